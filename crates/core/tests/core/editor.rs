//! Starting an editor without a terminal.

use skillkeep_core::{Opening, Preferences};

use crate::*;

fn program(home: &Home, name: &str, script: &str) -> Host {
    home.file(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n")).chmod(&format!("bin/{name}"), 0o755);
    home.file("notes.md", "");
    Host::new(home.path(""), [("PATH".into(), home.path("bin").into())])
}

#[test]
fn an_editor_that_ends_in_an_error_is_reported_with_its_last_words() {
    let home = Home::default();
    let start = |script: &str| {
        let host = program(&home, "edit.sh", script);
        let command = format!("/bin/sh {}", home.path("bin/edit.sh").display());
        Preferences::update(&host, |preferences| preferences.editor = Some(command)).unwrap();
        Opening::of(&host, &home.path("notes.md"))?.start()
    };
    let script = "echo starting >&2; echo 'cannot open display' >&2; echo >&2; exit 3";
    refused(start(script), ErrorCode::Launch, "`sh` did not start: cannot open display (exit status: 3)");
    refused(start("exit 1"), ErrorCode::Launch, "it ended at once");
    start("echo 'only a warning' >&2").unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn so_is_a_system_that_has_nothing_to_open_the_file_with() {
    let home = Home::default();
    let host = program(&home, "xdg-open", "echo 'no method available' >&2; exit 3");
    refused(Opening::of(&host, &home.path("notes.md")), ErrorCode::Launch, "no method available");
}
