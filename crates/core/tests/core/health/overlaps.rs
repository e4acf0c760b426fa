use skillkeep_core::OverlapKind;

use super::*;

fn pairs(keep: &Skillkeep) -> Vec<(OverlapKind, String)> {
    keep.overlaps().unwrap().into_iter().map(|overlap| (overlap.kind, overlap.ids.join(" "))).collect()
}

#[test]
fn copies_versions_and_descriptions_that_say_the_same_are_found() {
    let home = Home::default();
    let steps = "One.\nTwo.\nThree.\nFour.\n";
    let tests = |language: &str| {
        format!("Writes unit tests for {language} with fixtures and mocks. Use when testing {language} code.")
    };
    for (id, description, body) in [
        ("a/pdf", "Fills in forms.", steps),
        ("b/forms", "Fills in forms.", &steps.replace('\n', "\r\n")),
        ("c/pdf", "Reads scanned pages.", &format!("{steps}Five.\n")),
        ("a/commit", "Writes a commit message from the staged changes.", "A"),
        ("b/message", "Use when the staged changes need a commit message.", "B"),
        ("a/rust", &tests("Rust"), "C"),
        ("b/python", &tests("Python"), "D"),
    ] {
        let name = &id[2..];
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}");
        home.file(&format!("{}/SKILL.md", skillkeep_testkit::folder_of(id)), text);
    }
    let keep = open(&home);
    let expected = [
        (OverlapKind::Identical, "a/pdf b/forms".to_owned()),
        (OverlapKind::Versions, "a/pdf c/pdf".to_owned()),
        (OverlapKind::Alike, "a/commit b/message".to_owned()),
    ];
    assert_eq!(pairs(&keep), expected);
    done(keep.set_manual_only(&["commit"], true, ask()));
    done(keep.disable(&["forms"], None, ask()));
    assert_eq!(pairs(&keep), expected[1..2]);
}
