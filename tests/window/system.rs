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

/// Chooses a path in the system's dialog with this title, or cancels it.
fn use_picker(desktop: &Desktop, title: &str, path: Option<&str>) {
    let picker = wait_for(title, || desktop.window(title)).0;
    let path = path.map(|path| desktop.home.path(path));
    // A dialog that is still starting drops keys, so the path is typed again if Return has done nothing for long.
    let mut presses = 0;
    wait_until("the picker to close", || {
        let is_open = desktop.window(title).is_some();
        if is_open && presses % 12 == 0 {
            desktop.try_run("xdotool", &["windowactivate", "--sync", &picker]);
            for path in path.iter().map(|path| path.to_str().unwrap()) {
                desktop.run("xdotool", &["key", "ctrl+a", "type", "--delay", "40", path]);
            }
        }
        if is_open {
            desktop.run("xdotool", &["key", "--delay", "500", path.as_ref().map_or("Escape", |_| "Return")]);
            presses += 1;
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

#[test]
fn an_editor_that_only_the_login_shell_knows_is_found() {
    let home = home_with(&["kit/a"]);
    home.file("tools/my-editor", format!("#!/bin/sh\n{}", home.read("editor")))
        .chmod("tools/my-editor", 0o755);
    // Start-up files print things, and leave programs running.
    home.file(".bash_profile", "echo PATH=/nowhere\nsleep 5 &\nPATH=$HOME/tools:$PATH\n");
    Preferences::update(&Host::new(home.path(""), []), |it| it.editor = Some("my-editor".to_owned()))
        .unwrap();
    let desktop = Desktop::new(home);
    let window = Window::launch(&desktop, &[], &[("SHELL", "/bin/bash")]);
    window.click(&row("kit/a"));
    window.press(DETAILS, "Open in editor");
    wait_until("the editor", || desktop.home.has("opened"));
}

#[test]
fn a_library_that_is_moved_while_the_app_runs_is_missed_and_followed_once_it_is_chosen() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.find(&row("kit/a"));
    home.rename(".skillkeep", "skills");
    window.see(MAIN, "If you have moved the library");
    window.press(MAIN, "Choose library");
    window.press(MAIN, "Open another");
    use_picker(&desktop, "Choose a library", Some("skills"));
    window.see(TOASTS, "connected agents have followed");
    assert!(home.has(".claude/skills/a/SKILL.md") && !home.has(".skillkeep"));
}
