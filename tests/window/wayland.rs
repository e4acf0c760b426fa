//! The window under a Wayland compositor, with no X server that it could fall back on.

use skillkeep_testkit::{Running, wait_until};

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
fn without_a_tray_it_opens_its_window_under_its_own_name_and_at_the_same_size_each_time() {
    const SIZE: &str = ".config/app.skillkeep.desktop/page-size.json";
    let desktop = Desktop::with_wayland(home_with(&["kit/a"]));
    let home = &desktop.home;
    let log = std::fs::File::create(home.file(SIZE, "[1000, 600]").path("protocol")).unwrap();
    let mut command = desktop.command(&app());
    let _app = Running(command.arg("--hidden").env("WAYLAND_DEBUG", "client").stderr(log).spawn().unwrap());
    // A shell finds the icon and the name by it.
    wait_until("the window's id", || home.read("protocol").contains(".set_app_id(\"skillkeep-app\")"));
    wait_until("the same size to be saved", || home.read(SIZE) == "[1000,600]");
}
