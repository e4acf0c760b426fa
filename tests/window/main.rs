//! The real app on a virtual desktop, with a scratch home.

#![cfg(target_os = "linux")]
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod agents;
mod clashes;
mod concurrency;
mod desktop;
mod drag;
mod driver;
mod health;
mod hostile;
mod importing;
mod install;
mod library;
mod lifecycle;
mod manners;
mod parts;
mod projects;
mod remote;
mod sharing;
mod shell;
mod system;
mod tour;
mod updater;
mod usage;
mod wayland;

use skillkeep_core::{Host, Options, Preferences, Skillkeep};
use skillkeep_testkit::Home;

fn open(home: &Home) -> Skillkeep {
    Skillkeep::open(&Host::new(home.path(""), []), None).unwrap()
}

fn home_with(skills: &[&str]) -> Home {
    let home = Home::default();
    home.skills(skills);
    set_up(home)
}

/// Connects Claude Code, and sets an editor that notes what it is given in `~/opened`.
fn set_up(home: Home) -> Home {
    home.file(
        "editor",
        "printf '%s\\n' \"$@\" > \"$HOME/opening\" && mv \"$HOME/opening\" \"$HOME/opened\"\n",
    );
    open(&home).connect(&["claude-code"], Options::default()).unwrap();
    let editor = format!("sh {}", home.path("editor").display());
    Preferences::update(&Host::new(home.path(""), []), |preferences| {
        (preferences.editor, preferences.first_run_done) = (Some(editor), true)
    })
    .unwrap();
    home
}
