//! New versions of the app, from a server on loopback and signed with Tauri's own tool.

use std::sync::{Arc, Mutex};

use serde_json::json;
use skillkeep_core::{Host, Preferences};
use skillkeep_testkit::{Home, Reply, Server, wait_until};

use crate::desktop::Desktop;
use crate::driver::*;
use crate::home_with;

const SWITCH: &str = "Look for new versions of Skillkeep";
/// It stands in for the new AppImage, which has to be a program.
const NEW_APP: &str = "/usr/bin/true";

fn tauri(home: &Home, line: &str) {
    let mut command = home.command(concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/.bin/tauri"));
    let output = command.args(line.split(' ')).args(["--password", ""]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn nothing_is_asked_of_the_release_address_until_the_user_wants_that() {
    let (desktop, server) = (Desktop::new(home_with(&["kit/a"])), Server::new(|_| Reply::Status(204)));
    let variables =
        [("SKILLKEEP_RELEASE_URL", &*server.url("latest.json")), ("SKILLKEEP_RELEASE_KEY", "any")];
    let window = Window::launch(&desktop, &[], &variables);
    window.press(SIDEBAR, "Settings");
    window.press(MAIN, SWITCH);
    wait_until("the setting", || {
        Preferences::load(&Host::new(desktop.home.path(""), [])).unwrap().check_new_versions
    });
    assert!(server.requests().is_empty());
    window.press(MAIN, "Look for a new version");
    window.see(MAIN, "This is the latest version");
}

#[test]
fn a_new_version_is_announced_and_is_installed_only_if_it_is_signed() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let (home, new_app) = (&desktop.home, std::fs::read(NEW_APP).unwrap());
    home.file("Skillkeep.AppImage", "the old one").chmod("Skillkeep.AppImage", 0o755).file("new", &new_app);
    let signed = |key: &str, version: &str| {
        tauri(home, &format!("signer sign new --private-key-path {key} --app-version {version}"));
        home.read("new.sig")
    };
    ["ours", "theirs"]
        .iter()
        .for_each(|key| tauri(home, &format!("signer generate --ci --write-keys {key}")));
    let signature = Arc::new(Mutex::new(String::new()));
    let (offered, download) = (Arc::clone(&signature), new_app.clone());
    let server = Server::new(move |request| {
        let url = format!("http://{}/app", request.headers["host"]);
        let release = json!({"version": "99.0.0", "url": url, "signature": *offered.lock().unwrap()});
        Reply::Body(if request.target == "/app" { download.clone() } else { release.to_string().into() })
    });
    let (address, key, image) =
        (server.url("latest.json"), home.read("ours.pub"), home.path("Skillkeep.AppImage"));
    let variables = [
        ("SKILLKEEP_RELEASE_URL", &*address),
        ("SKILLKEEP_RELEASE_KEY", &key),
        ("APPIMAGE", image.to_str().unwrap()),
    ];

    Preferences::update(&Host::new(home.path(""), []), |it| it.check_new_versions = true).unwrap();
    let window = Window::launch(&desktop, &[], &variables);
    window.press(TOASTS, "Review");
    window.see(MAIN, "Version 99.0.0 is available");
    // Another's key, and an old release that is passed off as a new one.
    for wrong in [signed("theirs", "99.0.0"), signed("ours", "0.0.1")] {
        *signature.lock().unwrap() = wrong;
        window.press(MAIN, "Install and restart");
        window.see(MAIN, "Skillkeep 99.0.0 was not installed");
        assert_eq!(home.read("Skillkeep.AppImage"), "the old one");
        window.press(MAIN, "Look for a new version");
    }
    *signature.lock().unwrap() = signed("ours", "99.0.0");
    window.press(MAIN, "Install and restart");
    wait_until("the new version", || std::fs::read(&image).is_ok_and(|now| now == new_app));
    wait_until("the old one to end", || desktop.window("Skillkeep").is_none());
}
