//! Usage, trimming, overlaps, tags and notes, as a person reads them.

use skillkeep_testkit::records::Claude;

use super::*;

#[test]
fn counting_and_trimming_read_well() {
    let home = career();
    home.skills(&["career/letter", "copy/letter", "career/fresh"])
        .file("app/README.md", "")
        .commit_all("app");
    ["resume-writer", "job-search", "letter"]
        .iter()
        .for_each(|name| _ = home.age(&format!("@career/skills/{name}"), 90));
    Claude::new("one", &home.path("app"))
        .calls(9, "resume-writer")
        .typed(1, "resume-writer")
        .calls(1, "resume-writer")
        .save(&home);
    home.file(".claude/settings.json", r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6590"}}"#);
    let lines = [
        "connect claude-code cursor",
        "usage",
        "usage --enable",
        "usage --unused",
        "usage resume-writer --since 2w",
        "overlaps",
        "trim",
        "trim --keep career/letter --yes",
        "trim",
        "list",
        "undo",
        "usage --disable",
    ];
    let time = regex::Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d").unwrap();
    assert_snapshot!(time.replace_all(&transcript(&home, &lines), "YYYY-MM-DD HH:MM"));
}

#[test]
fn tags_and_notes_read_well() {
    let home = career();
    home.skills(&["web/css"]);
    let lines = [
        "tag",
        "tag resume-writer work,urgent",
        "tag web work",
        "tag css a/b",
        "tag",
        "list --tag work",
        "list --tag wrok",
        "disable --tag work",
        "note css Needs a newer browser",
        "note css",
        "manual job-search",
        "show css",
        "untag css work",
        "untag tag:work work",
    ];
    assert_snapshot!(transcript(&home, &lines));
}

#[test]
fn a_check_takes_an_id_but_makes_no_library_for_a_path_that_is_missing() {
    assert_eq!(object(&career(), "check job-search", 0)["skills"], 1);
    let home = Home::bare();
    object(&home, "check job-search", 1);
    assert!(!home.has(".skillkeep"));
}
