//! A record counts once, however its file grows, is copied or goes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

const FILE: &str = ".claude/projects/-app/one.jsonl";

#[test]
fn a_fork_counts_only_what_it_adds_and_counts_outlast_the_files() {
    let home = home_with_old(&["kit/a"]);
    let first = talk(&home, "one").typed(3, "a").calls(3, "a");
    first.save(&home);
    let keep = counting(connected(&home));
    assert_eq!(uses(&keep, ["kit/a"]), [Some(2)]);
    home.file(".claude/projects/-app/fork.jsonl", first.text() + &talk(&home, "fork").calls(1, "a").text());
    assert_eq!(uses(&keep, ["kit/a"]), [Some(3)]);

    // A scan reads what is new too, so nobody has to look at the counts in time.
    talk(&home, "late").calls(0, "a").save(&home);
    cycle(&keep);
    home.remove(".claude/projects");
    assert_eq!(uses(&keep, ["kit/a"]), [Some(4)]);
}

#[test]
fn only_what_is_new_is_read_unless_the_file_was_rewritten() {
    let home = home_with_old(&["kit/a", "kit/b"]);
    let text = talk(&home, "one").calls(1, "a").says(1, &"x".repeat(200)).text();
    let keep = counting(connected(home.file(FILE, &text)));
    assert_eq!(uses(&keep, ["kit/a", "kit/b"]), [Some(1), Some(0)]);
    // A reader that started again would find `b` in the part that it has read.
    home.file(FILE, text.replace("\"a\"", "\"b\"") + &talk(&home, "more").calls(1, "a").text());
    assert_eq!(uses(&keep, ["kit/a", "kit/b"]), [Some(2), Some(0)]);
    home.file(FILE, talk(&home, "other").calls(1, "b").says(1, &"y".repeat(2000)).text());
    assert_eq!(uses(&keep, ["kit/a", "kit/b"]), [Some(2), Some(1)]);
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let saved: [fn(String) -> String; 5] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.trim_end().to_owned(),
        |text| format!("\n{}", text.replace("\":", "\": ").replace('\n', "\n\n")),
        |text| text + "{\"type\":\"assistant\",\"name\":\"Skill\",\"inp\n",
    ];
    for (number, save) in saved.into_iter().enumerate() {
        let home = home_with_old(&["kit/a", "kit/b"]);
        home.file(FILE, save(talk(&home, "one").typed(1, "A").calls(1, "a").text()));
        assert_eq!(uses(&counting(connected(&home)), ["kit/a", "kit/b"]), [Some(2), Some(0)], "{number}");
    }
}

#[test]
fn a_huge_line_is_passed_over_and_a_quoted_call_is_no_use() {
    let home = home_with_old(&["kit/a", "kit/b"]);
    let quoted = talk(&home, "quoted").typed(1, "b").calls(1, "b").text();
    talk(&home, "one").calls(1, "a").says(1, &"x".repeat(9 << 20)).says(1, &quoted).calls(1, "a").save(&home);
    assert_eq!(uses(&counting(connected(&home)), ["kit/a", "kit/b"]), [Some(2), Some(0)]);
}

#[test]
fn a_damaged_store_is_set_aside_and_counted_again() {
    let home = home_with_old(&["kit/a"]);
    talk(&home, "one").calls(1, "a").save(&home);
    let keep = counting(connected(&home));
    home.file(&format!("{STORE}/counts.json"), "{\"items\": [");
    assert_eq!(uses(&keep, ["kit/a"]), [Some(1)]);
    assert_eq!(home.names(STORE), ["counts.json", "counts.json.corrupt"]);
}

#[test]
fn a_transcript_that_is_read_while_it_grows_gives_the_same_count() {
    let config =
        Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let lengths = prop::collection::vec(prop_oneof![0..300usize, 100_000..300_000usize], 1..6);
    let cuts = prop::collection::vec(any::<prop::sample::Index>(), 0..5);
    let result = TestRunner::new(config).run(&(lengths, cuts), |(lengths, cuts)| {
        let home = home_with_old(&["kit/a"]);
        let keep = counting(open(&home));
        let whole = lengths
            .iter()
            .fold(talk(&home, "one"), |talk, length| talk.says(1, &"x".repeat(*length)).calls(1, "a"));
        let text = whole.text();
        let mut ends = Vec::from_iter(cuts.iter().map(|cut| cut.index(text.len())).chain([text.len()]));
        ends.sort_unstable();
        ends.into_iter().fold(0, |start, end| {
            home.append(FILE, &text[start..end]);
            assert_eq!(keep.usage(None, 30, ask()).unwrap().records[0].unknown_files, 0);
            end
        });
        prop_assert_eq!(uses(&keep, ["kit/a"]), [Some(lengths.len() as u32)]);
        Ok(())
    });
    result.unwrap();
}
