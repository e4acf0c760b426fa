use skillkeep_core::Options;
use skillkeep_testkit::wait_until;

use crate::desktop::Desktop;
use crate::driver::{DIALOG, MAIN, TOASTS, Window, row};
use crate::{home_with, open};

#[test]
fn an_import_shows_how_two_skills_of_one_name_differ_and_asks() {
    let desktop = Desktop::new(home_with(&["kit/pdf"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    home.file(".codex/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Mine.\n---\nMy own way.\n");
    open(home).connect(&["codex"], Options::default()).unwrap();
    window.press(MAIN, "Import…");
    window.see(DIALOG, "2 skills are called pdf");
    window.see(DIALOG, "+My own way.");
    window.click(&format!("{DIALOG}//label[contains(., 'Only personal/pdf')]/input"));
    window.press(DIALOG, "Import 1 skill");
    window.see(TOASTS, "switched off");
    window.find(&format!("{}//*[@aria-checked='false']", row("kit/pdf")));
    wait_until("the preferred skill", || home.read(".claude/skills/pdf/SKILL.md").contains("My own way."));
}
