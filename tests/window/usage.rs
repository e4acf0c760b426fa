//! Counting uses, trimming, overlaps, tags and notes.

use skillkeep_testkit::records::Claude;
use skillkeep_testkit::{Home, wait_until};

use crate::desktop::Desktop;
use crate::driver::*;
use crate::{home_with, set_up};

#[test]
fn counting_starts_with_consent_and_sorts_filters_and_charts() {
    let home = Home::default();
    home.skills(&["kit/idle", "kit/rare", "kit/used"]).age("@kit/skills/idle", 90);
    let desktop = Desktop::new(set_up(home));
    let home = &desktop.home;
    Claude::new("one", &home.path("app")).calls(3, "used").typed(1, "used").calls(1, "rare").save(home);
    let window = Window::open(&desktop);
    window.press(MAIN, "Unused");
    window.press(MAIN, "Count uses");
    window.see(DIALOG, "~/.claude/projects");
    assert!(!home.has(".skillkeep/runtime/usage"));
    window.press(DIALOG, "Start counting");
    window.find(&row("kit/idle"));
    assert!(!window.has(&row("kit/used")));

    window.press(MAIN, "All");
    window.press(MAIN, "Uses in 30 days");
    window.click(&format!("{}[@aria-rowindex=1]", row("kit/used")));
    window.see("//*[@aria-label='Usage']", "2 uses in 30 days");
    window.see("//*[@aria-label='Usage']", "You started 1, and a model 1");

    window.press(SIDEBAR, "Settings");
    window.press(MAIN, "Count uses");
    window.press(DIALOG, "Stop and delete");
    wait_until("the counts to go", || !home.has(".skillkeep/runtime/usage"));
    window.press(SIDEBAR, "Library");
    window.find(&row("kit"));
}

#[test]
fn health_leads_to_a_trim_that_follows_a_choice_and_is_one_undo() {
    let home = home_with(&["kit/longest-name", "kit/longer", "kit/a"]);
    home.file(".claude/settings.json", r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6555"}}"#);
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.press(SIDEBAR, "Health");
    window.see(MAIN, "Trim your skills");
    window.press(MAIN, "Trim…");
    window.press("//*[@aria-label='What to do with kit/longest-name']", "Keep");
    window.press("//*[@aria-label='What to do with kit/longer']", "Off");
    window.press(MAIN, "Trim now");
    window.see(MAIN, "nothing to trim");
    assert!(home.has("@kit/skills/longer/.disabled") && !home.has("@kit/skills/longest-name/.manual-only"));
    window.chord(&[CONTROL, "z"]);
    window.see("//*[@aria-label='Changes']", "kit/longest-name");
    assert!(!home.has("@kit/skills/longer/.disabled"));
}

#[test]
fn one_skill_of_an_overlap_is_switched_off_beside_the_other() {
    let desktop = Desktop::new(home_with(&["kit/pdf", "copy/pdf"]));
    let window = Window::open(&desktop);
    window.press(SIDEBAR, "Health");
    window.press(MAIN, "Overlaps");
    window.see(MAIN, "The same skill twice");
    window.press(MAIN, "Switch off copy/pdf");
    window.see(MAIN, "No two enabled skills overlap");
    assert!(desktop.home.has("@copy/skills/pdf/.disabled"));
}

#[test]
fn a_skill_gets_a_tag_a_note_and_the_manual_switch_and_a_tag_switches_its_skills() {
    let desktop = Desktop::new(home_with(&["kit/a", "kit/b", "kit/c"]));
    let (home, window) = (desktop.home.file("@kit/skills/b/.tagged-work", ""), Window::open(&desktop));
    window.click(&row("kit/a"));
    window.press(DETAILS, "Add note");
    window.fill("note", "Slow on scans");
    window.press(DIALOG, "Save");
    window.see(DETAILS, "Slow on scans");
    window.press(DETAILS, "Agents");
    window.press(DETAILS, "Manual-only");
    window.see(&row("kit/a"), "manual-only");
    window.press(DETAILS, "Add tag");
    window.press(DIALOG, "#work");
    window.press(DIALOG, "Add");
    window.press(DETAILS, "#work");
    window.wait_until_gone(&row("kit/c"));
    window.press(MAIN, "Everything tagged work");
    wait_until("both to go", || home.names(".claude/skills") == ["c"]);

    window.press(MAIN, "Profiles");
    window.click(&format!("{DIALOG}//input[@value='work']"));
    window.fill("name", "Work");
    window.press(DIALOG, "Save");
    wait_until("the profile", || home.has(".skillkeep/profiles/Work.json"));
    assert!(home.read(".skillkeep/profiles/Work.json").contains("\"tags\""));
}
