//! Regular expressions that are written in the code.

/// A regular expression that is compiled on first use. Every one is written in this crate, and run by a test.
macro_rules! pattern {
    ($text:expr) => {{
        #[allow(clippy::unwrap_used)]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).unwrap());
        &*PATTERN
    }};
}
pub(super) use pattern;
