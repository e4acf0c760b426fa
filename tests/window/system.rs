//! Where the window meets other programs: a file manager's drag, the system's pickers, and its default editor.

use skillkeep_core::{Host, Preferences};
use skillkeep_testkit::{wait_for, wait_until};

use crate::desktop::Desktop;
use crate::drag::Drag;
use crate::driver::*;
use crate::home_with;

const DROP_ZONE: &str = "//h2[contains(., 'Drop it here')]";

#[test]
fn a_dropped_folder_and_archive_wait_for_their_reviews() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let home = &desktop.home;
    home.plugin_at("my downloads/docs", "1.0.0", &["pdf"]).plugin_at("web", "1.0.0", &["css"]);
    home.file("web.tar.gz", home.pack("web"));
    let window = Window::open(&desktop);
    let hold_over = || {
        let drag = Drag::enter(&desktop, &[home.path("web.tar.gz"), home.path("my downloads/docs")]);
        wait_until("the window to notice the files", || {
            drag.hover();
            window.has(DROP_ZONE)
        });
        drag
    };

    let taken_away = hold_over();
    taken_away.leave();
    window.wait_until_gone(DROP_ZONE);
    assert!(home.names(".skillkeep/runtime/stages").is_empty());

    let drag = hold_over();
    drag.release();
    wait_until("the review", || {
        drag.answer();
        window.has("//h1[.='Install docs']")
    });
    assert!(!window.has(DROP_ZONE) && home.names("@") == ["kit"]);
    window.press("//footer", "Install");
    window.find(&row("docs/pdf"));
    window.press(SIDEBAR, "To review");
    window.see("//h1", "Install web");
}

/// Presses keys in the system's dialog with this title, until it has closed.
fn use_picker(desktop: &Desktop, title: &str, path: Option<&str>) {
    let picker = wait_for(title, || desktop.window(title)).0;
    desktop.run("xdotool", &["windowactivate", "--sync", &picker]);
    if let Some(path) = path {
        desktop.run("xdotool", &["key", "ctrl+l", "type", desktop.home.path(path).to_str().unwrap()]);
    }
    wait_until("the picker to close", || {
        let is_open = desktop.window(title).is_some();
        if is_open {
            desktop.run("xdotool", &["key", "--delay", "500", path.map_or("Escape", |_| "Return")]);
        }
        !is_open
    });
}

#[test]
fn the_pickers_fill_in_a_folder_or_an_archive_and_cancelling_keeps_what_was_there() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let home = &desktop.home;
    home.plugin_at("docs", "1.0.0", &["pdf"]).file("packed.tgz", home.pack("docs")).folder("project");
    let window = Window::open(&desktop);
    let is_filled = |field: &str, path: &str| {
        wait_until(path, || window.value(field) == home.path(path).to_str().unwrap());
    };

    window.chord(&[CONTROL, "i"]);
    window.press(DIALOG, "Choose folder");
    use_picker(&desktop, "Choose a folder to install", Some("docs"));
    is_filled("source", "docs");
    window.press(DIALOG, "Choose archive");
    use_picker(&desktop, "Choose an archive to install", None);
    is_filled("source", "docs");
    window.press(DIALOG, "Choose archive");
    use_picker(&desktop, "Choose an archive to install", Some("packed.tgz"));
    is_filled("source", "packed.tgz");
    window.press(DIALOG, "Review");
    window.press("//footer", "Install");
    window.find(&row("docs/pdf"));

    window.press(SIDEBAR, "Projects");
    window.press(MAIN, "Add a project");
    window.press(DIALOG, "Choose…");
    use_picker(&desktop, "Choose a project", Some("project"));
    is_filled("folder", "project");
}

#[test]
fn without_an_editor_the_systems_default_opens_a_skill_but_is_never_given_a_script() {
    let home = home_with(&["kit/a"]);
    Preferences::update(&Host::new(home.path(""), []), |preferences| preferences.editor = None).unwrap();
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Notes\nExec=sh {} %f\n",
        home.path("editor").display()
    );
    let kinds = ["text/markdown", "text/plain", "text/x-shellscript", "inode/directory"];
    let defaults = String::from_iter(kinds.map(|kind| format!("{kind}=notes.desktop\n")));
    home.file(".local/share/applications/notes.desktop", entry)
        .file(".config/mimeapps.list", format!("[Default Applications]\n{defaults}"))
        .file("@kit/skills/a/run.sh", "#!/bin/sh\n");
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    let take_opened = || {
        wait_until("the default program", || home.has("opened"));
        let opened = std::path::PathBuf::from(home.read("opened").trim());
        home.remove("opened");
        opened
    };

    window.click(&row("kit/a"));
    window.press(DETAILS, "Open in editor");
    assert_eq!(take_opened(), home.path("@kit/skills/a/SKILL.md"));
    window.press(DETAILS, "Files");
    window.press(DETAILS, "run.sh");
    window.see(DETAILS, "#!/bin/sh");
    window.press(&format!("{DETAILS}//*[@role='tabpanel']"), "Edit");
    assert_eq!(take_opened(), home.path("@kit/skills/a"));
}
