use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use skillkeep_testkit::{wait_for, wait_until};

use crate::desktop::{Desktop, app};
use crate::driver::{DIALOG, MAIN, Window, row};
use crate::{home_with, open};

const SNAPSHOT: &str = ".skillkeep/runtime/plugin_watcher_snapshot.json";

/// How many of the app's menus are open.
fn open_menus(desktop: &Desktop) -> usize {
    let search = ["search", "--onlyvisible", "--name", "^skillkeep-app$"];
    let is_menu = |window: &&str| {
        desktop
            .try_run("xprop", &["-id", window, "_NET_WM_WINDOW_TYPE"])
            .is_some_and(|kind| kind.contains("MENU"))
    };
    desktop.try_run("xdotool", &search).unwrap_or_default().lines().filter(is_menu).count()
}

/// Opens the tray's menu and presses keys in it, until that has had its effect. The icon takes
/// a moment to dock, and a menu that is rebuilt closes.
fn use_tray(desktop: &Desktop, keys: &[&str], mut has_worked: impl FnMut() -> bool) {
    wait_until("the tray's menu to work", || {
        if has_worked() {
            return true;
        }
        if open_menus(desktop) == 0 {
            desktop.run("xdotool", &["mousemove", "12", "12", "click", "1"]);
        } else {
            desktop.run("xdotool", &[&["key", "--delay", "200"], keys].concat());
            // Only for a menu that is still open, or it would close a dialog that the choice opened.
            if open_menus(desktop) > 0 {
                desktop.run("xdotool", &["key", "Escape", "Escape"]);
            }
        }
        false
    });
}

#[test]
fn without_a_tray_the_app_is_never_invisible() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let mut running = desktop.start(&app(), &["--hidden"]);
    desktop.close_window();
    assert!(wait_for("the app to quit", || running.0.try_wait().unwrap()).success());
    assert!(desktop.home.names(".local/state/skillkeep")[0].ends_with(".log"));
}

#[test]
fn in_the_tray_it_keeps_watching_and_comes_back_as_it_was() {
    let mut desktop = Desktop::with_panel(home_with(&["kit/a"]));
    let mut running = desktop.start(&app(), &[]);
    desktop.run("wmctrl", &["-ir", &desktop.wait_for_window(), "-e", "0,200,150,900,600"]);
    let place = wait_for("the new size", || {
        desktop.window("Skillkeep").map(|window| window.1).filter(|place| place[2..] == [900, 600])
    });
    desktop.close_window();
    desktop.home.file("@kit/skills/a/.disabled", "");
    wait_until("the link to go", || !desktop.home.has(".claude/skills/a"));

    desktop.run(&app(), &[]);
    wait_until(&format!("the window at {place:?}"), || {
        desktop.window("Skillkeep").is_some_and(|window| window.1 == place)
    });
    desktop.close_window();
    desktop.remove_tray();
    desktop.wait_for_window();
    assert!(running.0.try_wait().unwrap().is_none());
}

/// A panel as KDE's and GNOME's are on the session bus. It counts how often it is asked whether it is there.
struct BusPanel(Arc<AtomicUsize>);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl BusPanel {
    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed);
        true
    }
}

#[test]
fn a_panel_on_the_bus_counts_as_a_tray_while_it_is_there() {
    let (desktop, asked) = (Desktop::new(home_with(&["kit/a"])), Arc::new(AtomicUsize::new(0)));
    let panel = zbus::blocking::connection::Builder::address(desktop.bus.as_str())
        .and_then(|bus| bus.serve_at("/StatusNotifierWatcher", BusPanel(asked.clone())))
        .and_then(|bus| bus.name("org.kde.StatusNotifierWatcher")?.build())
        .unwrap();
    let mut running = desktop.start(&app(), &[]);
    desktop.close_window();
    let at_closing = asked.load(Ordering::Relaxed);
    wait_until("the app to ask again", || {
        assert!(running.0.try_wait().unwrap().is_none(), "it quit, as if there were no tray");
        asked.load(Ordering::Relaxed) >= at_closing + 3
    });
    assert!(desktop.window("Skillkeep").is_none());

    panel.close().unwrap();
    desktop.wait_for_window();
    assert!(running.0.try_wait().unwrap().is_none());
}

#[test]
fn the_trays_menu_switches_a_bundle_and_quits() {
    let desktop = Desktop::with_panel(home_with(&["kit/a"]));
    let mut running = desktop.start(&app(), &["--hidden"]);
    wait_until("the baseline", || desktop.home.has(SNAPSHOT));
    use_tray(&desktop, &["End", "Up", "Right", "Return"], || desktop.home.has("@kit/.disabled"));
    wait_until("the link to go", || !desktop.home.has(".claude/skills/a"));
    use_tray(&desktop, &["End", "Return"], || running.0.try_wait().unwrap().is_some());
    assert!(running.0.wait().unwrap().success());
}

#[test]
fn a_click_on_a_notification_opens_its_wizard() {
    let desktop = Desktop::with_panel(home_with(&["kit/a"]));
    let (home, _app) = (&desktop.home, desktop.start(&app(), &["--hidden"]));
    wait_until("the baseline", || home.has(SNAPSHOT));
    home.skills(&["kit/new"]);
    wait_until("a notification", || desktop.run("dunstctl", &["count", "displayed"]).trim() == "1");
    assert!(desktop.window("Skillkeep").is_none());
    desktop.run("dunstctl", &["action", "0"]);
    desktop.wait_for_window();
    desktop.run("dunstctl", &["close-all"]);
    assert!(desktop.run("dunstctl", &["history"]).contains("New skill: kit/new"));

    // The wizard opens with Quick Setup focused; without it, Return does nothing.
    wait_until("Quick Setup", || {
        home.has("@kit/skills/new/dashboard.yaml") || desktop.try_run("xdotool", &["key", "Return"]).is_none()
    });
    wait_until("the event to be dealt with", || open(home).events().unwrap()[0].acknowledged);
}

#[test]
fn a_profile_chosen_in_the_tray_is_applied_after_its_preview() {
    let home = home_with(&["kit/a", "kit/b"]);
    open(&home).save_profile("only-a", &["a"], Default::default()).unwrap();
    let desktop = Desktop::with_panel(home);
    let _app = desktop.start(&app(), &["--hidden"]);
    use_tray(&desktop, &["End", "Up", "Up", "Right", "Return"], || desktop.window("Skillkeep").is_some());
    assert!(desktop.home.has(".claude/skills/b"));
    wait_until("the preview to be confirmed", || {
        desktop.run("xdotool", &["key", "Return"]);
        !desktop.home.has(".claude/skills/b")
    });
}

#[test]
fn the_tray_lists_a_profile_that_was_saved_in_the_window_and_its_preview_can_be_cancelled() {
    let desktop = Desktop::with_panel(home_with(&["kit/a", "kit/b"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    let choose_profile =
        || use_tray(&desktop, &["End", "Up", "Up", "Right", "Return"], || window.has(DIALOG));
    window.press(MAIN, "Profiles");
    window.fill("name", "everything");
    window.press(DIALOG, "Save");
    window.wait_until_gone(DIALOG);
    window.click(&format!("{}//*[@role='switch']", row("kit/b")));
    wait_until("the link to go", || !home.has(".claude/skills/b"));

    choose_profile();
    window.see(DIALOG, "Apply the profile “everything”?");
    window.see(&format!("{DIALOG}//*[@aria-label='Switched on']"), "kit/b");
    window.press(DIALOG, "Cancel");
    window.wait_until_gone(DIALOG);
    assert!(!home.has(".claude/skills/b"));
    choose_profile();
    window.press(DIALOG, "Apply");
    window.see(MAIN, "Profile: everything");
    assert!(home.has(".claude/skills/b"));
}

#[test]
fn the_trays_menu_syncs_with_the_remote() {
    let home = home_with(&["kit/a"]);
    home.git("", &["init", "-q", "--bare", "remote.git"]);
    open(&home).set_remote(home.path("remote.git").to_str(), Default::default()).unwrap();
    let desktop = Desktop::with_panel(home);
    let _app = desktop.start(&app(), &["--hidden"]);
    wait_until("the baseline", || desktop.home.has(SNAPSHOT));
    use_tray(&desktop, &["End", "Up", "Up", "Return"], || desktop.window("Skillkeep").is_some());
    wait_until("the push", || !desktop.home.git("remote.git", &["branch"]).is_empty());
}
