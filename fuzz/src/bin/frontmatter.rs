#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| skillkeep_core::fuzzing::frontmatter(bytes));
