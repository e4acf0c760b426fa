use skillkeep_core::Options;
use skillkeep_testkit::wait_until;

use crate::desktop::Desktop;
use crate::driver::*;
use crate::{home_with, open};

#[test]
fn the_new_skill_wizard_sets_up_opens_the_editor_or_ignores() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    let announce = |name: &str| {
        home.folder(&format!("@kit/skills/{name}"));
        window.see(TOASTS, &format!("New skill: kit/{name}"));
        window.press(TOASTS, "Set up");
    };
    announce("quick");
    window.fill("description", "Quick: and easy.");
    window.press(DIALOG, "Quick Setup");
    window.see(&row("kit/quick"), "Quick: and easy.");
    assert_eq!(home.names("@kit/skills/quick"), ["SKILL.md", "dashboard", "dashboard.yaml"]);
    assert!(home.has(".claude/skills/quick"));

    announce("manual");
    window.press(DIALOG, "Configure Manually");
    wait_until("the editor", || home.has("opened"));
    assert!(home.read("opened").trim().ends_with("kit/skills/manual"));

    announce("ignored");
    window.press(DIALOG, "Ignore");
    wait_until("no event to wait", || open(home).events().unwrap().iter().all(|event| event.acknowledged));
    assert_eq!(home.names("@kit/skills/ignored"), ["TODO_NEWSKILL"]);

    window.press(MAIN, "New skill");
    window.fill("name", "Bad Name");
    window.fill("description", &format!("Made here.{ENTER}"));
    window.see(DIALOG, "bad-name");
    window.fill("name", &format!("made{ENTER}"));
    window.see(DETAILS, "personal/made");
}

#[test]
fn the_removal_wizard_names_dependents_and_undoes_or_cleans_up() {
    let home = home_with(&["kit/base", "kit/user", "kit/fan"]);
    home.needs("kit/user", "base", "").needs("kit/fan", "", "base");
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    let mut consent = Options::default();
    consent.consent = true;
    open(home).uninstall(&["base"], None, consent).unwrap();
    window.press(TOASTS, "Review");
    window.see(DIALOG, "kit/user required");
    window.see(DIALOG, "kit/fan optional");
    window.press(DIALOG, "Undo");
    window.see(DETAILS, "Does base.");

    home.remove("@kit/skills/base");
    window.see(TOASTS, "Skill removed: kit/base");
    window.press(TOASTS, "Review");
    window.see(DIALOG, "not in the archive");
    assert_eq!(home.names(".skillkeep/runtime/todos"), ["TODO_SKILL_REMOVED_kit_base"]);
    window.press(DIALOG, "Clean Up");
    wait_until("the marker to go", || home.names(".skillkeep/runtime/todos").is_empty());
}

#[test]
fn the_bundle_wizards_add_a_starter_and_show_what_left() {
    let home = home_with(&["old/base", "old/other", "app/user", "app/top"]);
    home.needs("app/user", "base", "").needs("app/top", "user", "");
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    home.file("@garden/README.md", "# Garden");
    window.press(TOASTS, "Review");
    window.press(DIALOG, "Add starter skill");
    window.see(&format!("{DETAILS}//*[@role='tab'][@aria-selected='true']"), "Start here");
    window.see(SIDEBAR, "overview");
    assert!(!home.has(".claude/skills/overview"));

    home.remove("@old").folder("@empty");
    window.see(TOASTS, "2 changes");
    window.press(TOASTS, "Review");
    window.press("//li[contains(., 'Bundle removed: old')]", "Review");
    for text in ["The bundle contained 2 skills", "other", "app/user required", "app/top required"] {
        window.see(DIALOG, text);
    }
    window.press(DIALOG, "Clean Up");
    wait_until("the watcher's own starter", || home.has("@empty/skills/overview/SKILL.md"));
}

#[test]
fn dependents_need_consent_and_the_fix_is_one_click() {
    let home = home_with(&["kit/base", "kit/user"]);
    home.needs("kit/user", "base", "");
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.click(&format!("{}//*[@role='switch']", row("kit/base")));
    window.see(DIALOG, "kit/user required");
    assert!(!home.has("@kit/skills/base/.disabled"));
    window.press(DIALOG, "Disable anyway");
    window.click(&row("kit/user"));
    window.press(&format!("{DETAILS}//*[@role='note']"), "Enable");
    window.wait_until_gone(&format!("{DETAILS}//*[@role='note']"));

    window.press(DETAILS, "Dependencies");
    window.press(&format!("{DETAILS}//*[@aria-label='Uses']"), "base");
    window.see(DETAILS, "Does base.");
    window.press(DETAILS, "Uninstall");
    window.press(DIALOG, "Uninstall anyway");
    window.wait_until_gone(&row("kit/base"));
    window.click(&row("kit/user"));
    window.press(DETAILS, "Restore");
    window.find(&row("kit/base"));
}

#[test]
fn skills_are_renamed_moved_archived_and_migrated() {
    let home = home_with(&["kit/a", "kit/b"]);
    home.file(".skillkeep/config.yaml", "skills_state:\n  disabled: [b]\n");
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.press(MAIN, "Migrate");
    window.see(DIALOG, "kit/b");
    window.press(DIALOG, "Migrate");
    window.see(&row("kit/b"), "disabled");

    window.click(&row("kit/a"));
    window.press(DETAILS, "Rename");
    window.fill("name", &format!("z{ENTER}"));
    window.see(DETAILS, "kit/z");
    window.press(DETAILS, "Move");
    window.fill("bundle", &format!("new{ENTER}"));
    window.see(DETAILS, "new/z");
    assert_eq!(home.names(".claude/skills"), ["z"]);

    window.press(DETAILS, "Uninstall");
    window.press(SIDEBAR, "Archive");
    window.press(MAIN, "Preview");
    window.see("//*[@aria-label='Archive']", "SKILL.md");
    window.press(MAIN, "Restore");
    window.see(MAIN, "The archive is empty");
    window.chord(&[CONTROL, "z"]);
    window.press(MAIN, "Delete…");
    assert!(home.has("@.archive/new/skills/z/SKILL.md"));
    window.press(DIALOG, "Delete for good");
    wait_until("the deletion", || home.names("@.archive").is_empty());
}

#[test]
fn what_changed_while_it_was_closed_is_announced_at_the_start() {
    let home = home_with(&["kit/a"]);
    open(&home).run_cycle(Options::default()).unwrap();
    home.remove("@kit/skills/a");
    let desktop = Desktop::new(home);
    let window = Window::open(&desktop);
    window.press(TOASTS, "Review");
    window.see("//body", "Skill removed: kit/a");
}
