use skillkeep_testkit::wait_until;

use crate::desktop::Desktop;
use crate::driver::*;
use crate::home_with;

#[test]
fn a_skill_is_exported_from_its_details_and_everything_is_ejected_from_the_settings() {
    let desktop = Desktop::new(home_with(&["kit/a", "kit/b"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.click(&row("kit/a"));
    window.click("//button[@aria-label='Export as a plugin']");
    window.press(DIALOG, "Export");
    window.see(TOASTS, "Exported the plugin a");
    assert_eq!(home.names("a/skills"), ["a"]);

    window.click(&format!("{SIDEBAR}//button[contains(., 'Settings')]"));
    window.press(MAIN, "Eject…");
    window.see(DIALOG, "its own copies");
    window.press(DIALOG, "Eject");
    wait_until("the copies", || !home.path(".claude/skills/b").is_symlink());
    window.see(TOASTS, "Ejected 2 skills");
}
