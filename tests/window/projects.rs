use skillkeep_core::{Acceptance, Host, Options, Progress, Skillkeep, StageRequest, Staging};
use skillkeep_testkit::wait_until;

use crate::desktop::Desktop;
use crate::driver::*;
use crate::home_with;

#[test]
fn a_project_is_added_synced_given_a_suggestion_and_follows_its_lock() {
    let home = home_with(&["py/fastapi-routes", "py/other"]);
    home.plugin_at("kit", "1", &["shared"])
        .file("app/requirements.txt", "fastapi\n")
        .skill_at("app/.claude/skills/ours");
    let (first, options, mut request) = (
        Skillkeep::init(&Host::new(home.path(""), []), &home.path("first")).unwrap(),
        Options::default(),
        StageRequest::default(),
    );
    request.source = "~/kit".to_owned();
    let Staging::Staged(stage) = first.stage(&request, options, &Progress::default()).unwrap() else {
        panic!("not staged")
    };
    first.commit(&stage.stage, &Acceptance::default(), options).unwrap();
    first.use_in_project(&home.path("app"), &["kit"], options).unwrap();

    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.press(SIDEBAR, "Projects");
    window.press(MAIN, "Add a project");
    window.fill("folder", "~/app");
    window.press(DIALOG, "Add");
    window.press(MAIN, "Sync");
    window.press(DIALOG, "Fetch");
    window.press("//footer", "Install");
    window.see("//*[@aria-label='In use']", "kit");
    window.see("//*[@aria-label='Suggested']", "the project uses FastAPI");
    window.press("//*[@aria-label='Suggested']", "py/fastapi-routes");
    window.see("//*[@aria-label='In use']", "py/fastapi-routes");
    assert_eq!(home.names("app/.claude/skills"), ["fastapi-routes", "ours", "shared"]);

    home.file("app/skillkeep.lock", r#"{"format": 1, "items": {"py/other": {}}}"#);
    window.see("//*[@aria-label='In use']", "py/other");
    wait_until("the links to follow", || home.names("app/.claude/skills") == ["other", "ours"]);
    window.press(MAIN, "Its own skills");
    window.see(MAIN, "Does ours.");
    home.rename("app", "renamed");
    window.see("//*[@aria-label='Projects']", "is now ~/renamed");
}

#[test]
fn a_disabled_skill_is_switched_on_for_a_project_and_then_copied_into_it() {
    let home = home_with(&["own/notes"]);
    home.file("app/skillkeep.lock", r#"{"format": 1, "items": {"own/notes": {}}}"#)
        .file("@own/skills/notes/.disabled", "");
    crate::open(&home).add_project(&home.path("app"), Options::default()).unwrap();
    let desktop = Desktop::new(home);
    let (home, window, entry) = (&desktop.home, Window::open(&desktop), "app/.claude/skills/notes");
    window.press(SIDEBAR, "Projects");
    window.press(MAIN, "Open app");
    window.press(MAIN, "Switch on");
    wait_until("the link", || home.path(entry).is_symlink());
    window.press(MAIN, "Copy into the project");
    window.see("//*[@aria-label='New in the project']", ".claude/skills/notes");
    window.press(DIALOG, "Copy");
    window.see(MAIN, "Its own skills (1)");
    assert!(!home.path(entry).is_symlink() && !home.read("app/skillkeep.lock").contains("notes"));
}

#[test]
fn a_profile_is_saved_previewed_applied_and_undone() {
    let desktop = Desktop::new(home_with(&["kit/a", "kit/b"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.press(MAIN, "Profiles");
    window.fill("name", "all");
    window.press(DIALOG, "Save");
    window.see(MAIN, "Profile: all");
    window.press(&row("kit/b"), "kit/b");
    window.press(MAIN, "Profiles");
    window.press(DIALOG, "Apply all");
    window.see("//*[@aria-label='Switched on']", "kit/b");
    window.press(DIALOG, "Apply");
    window.see(TOASTS, "Applied the profile all");
    assert_eq!(home.names(".claude/skills"), ["a", "b"]);
    window.chord(&[CONTROL, "z"]);
    wait_until("the undo", || home.has("@kit/skills/b/.disabled"));
}

#[test]
fn the_adepts_tab_shows_drift_and_creates_a_domain() {
    let home = home_with(&[]);
    home.file("app/.workpad/adepts/auth/CLAUDE.md", "---\nsummary: Login: tokens\ncovers: src\n---\n")
        .file("app/.workpad/adepts/auth/2026-01-02-09-journal-a.md", "x")
        .commit_all("app");
    home.file(
        "app/.workpad/adepts/auth/handoff.md",
        format!("---\nverified-at: {}---\n", home.git("app", &["rev-parse", "HEAD"])),
    )
    .file("app/src/a.rs", "")
    .commit_all("app");
    crate::open(&home).add_project(&home.path("app"), Options::default()).unwrap();
    let desktop = Desktop::new(home);
    let (home, window, adepts) = (&desktop.home, Window::open(&desktop), "//*[@aria-label='Adepts']");
    window.press(SIDEBAR, "Projects");
    window.press(MAIN, "Open app");
    window.press(MAIN, "Adepts");
    window.see(adepts, "Login: tokens");
    window.see(adepts, "1 commit since it was verified");
    window.press(MAIN, "Move into place");
    wait_until("the move", || home.has("app/.workpad/adepts/auth/journal/2026-01-02-09-journal-a.md"));
    window.press(MAIN, "New domain");
    window.fill("slug", "billing");
    window.fill("covers", "src");
    window.press(DIALOG, "Create");
    window.see(adepts, "billing");
    assert!(home.read("app/.workpad/adepts/billing/CLAUDE.md").contains("covers: [\"src\"]"));
}
