use skillkeep_core::{Host, Preferences};
use skillkeep_testkit::wait_until;

use crate::desktop::Desktop;
use crate::driver::*;
use crate::home_with;

#[test]
fn a_finding_opens_at_its_line_is_fixed_and_the_score_follows() {
    let home = home_with(&["kit/a"]);
    home.file("@kit/skills/b/SKILL.md", "---\nname: b\ndescription: Use when: it breaks\n---\n");
    Preferences::update(&Host::new(home.path(""), []), |preferences| {
        preferences.editor.as_mut().unwrap().push_str(" {line}")
    })
    .unwrap();
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.press(SIDEBAR, "Health");
    window.see(MAIN, "75 of 100");
    window.press(MAIN, "Findings");
    window.press(MAIN, "kit/skills/b/SKILL.md:3");
    wait_until("the editor", || home.has("opened"));
    assert!(home.read("opened").starts_with("3\n"));
    window.press(MAIN, "Fix…");
    window.see(DIALOG, "+description:");
    window.press(DIALOG, "Fix");
    window.see(MAIN, "No problems were found");
    window.press(MAIN, "Overview");
    window.see("//*[@aria-label='Metrics']/li[1]", "improving");
    window.press(MAIN, "Context budget");
    window.press("//*[@aria-label='What uses the most context']", "kit");
    window.see(MAIN, "0 skills");
}

#[test]
fn a_high_risk_has_a_consent_of_its_own() {
    let desktop = Desktop::new(home_with(&[]));
    desktop.home.plugin_at("kit", "1", &["a"]).file("kit/run.sh", "rm -rf ~\n");
    let window = Window::open(&desktop);
    window.chord(&[CONTROL, "i"]);
    window.fill("source", "~/kit");
    window.press(DIALOG, "Review");
    window.see("//*[@aria-label='Findings']", "high risk");
    window.find("//footer//button[@disabled][normalize-space()='Install']");
    window.click("//input[@name='accept-risk']");
    window.press("//footer", "Install");
    window.find(&row("kit/a"));
}
