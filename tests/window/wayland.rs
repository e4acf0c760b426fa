//! The window under a Wayland compositor, with no X server that it could fall back on.

use skillkeep_testkit::{wait_for, wait_until};

use crate::desktop::{Desktop, app};
use crate::driver::*;
use crate::home_with;

#[test]
fn the_window_shows_the_library_and_a_switch_reaches_the_agent() {
    let desktop = Desktop::with_wayland(home_with(&["kit/a", "kit/b"]));
    let window = Window::open(&desktop);
    window.click(&format!("{}//*[@role='switch']", row("kit/a")));
    wait_until("the link to go", || desktop.home.names(".claude/skills") == ["b"]);
    desktop.home.skills(&["kit/c"]);
    window.find(&row("kit/c"));
}

#[test]
fn without_a_tray_it_opens_its_window_under_the_name_of_its_desktop_entry() {
    let desktop = Desktop::with_wayland(home_with(&["kit/a"]));
    let log = std::fs::File::create(desktop.home.path("protocol")).unwrap();
    let mut command = desktop.command(&app());
    let _app = skillkeep_testkit::Running(
        command.arg("--hidden").env("WAYLAND_DEBUG", "client").stderr(log).spawn().unwrap(),
    );
    let id = wait_for("the window's id", || {
        Some(desktop.home.read("protocol").split_once(".set_app_id(\"")?.1.split_once('"')?.0.to_owned())
    });
    // A shell finds the icon and the name by it.
    assert_eq!(id, "skillkeep-app");
}
