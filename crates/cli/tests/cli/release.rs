//! The files that describe a release.

use serde_json::{Value, json};
use skillkeep_testkit::Home;

fn describe(home: &Home, version: &str) -> bool {
    let mut script = home.command(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/describe-release"));
    script.args(["dist", version, "https://example.org/skillkeep"]).output().unwrap().status.success()
}

#[test]
fn a_release_gets_checksums_a_formula_and_a_list_for_the_updater() {
    let home = Home::bare();
    for name in
        ["linux-x86_64.deb", "linux-x86_64.AppImage", "darwin-aarch64.app.tar.gz", "windows-x86_64.exe"]
    {
        home.file(&format!("dist/skillkeep-1.2.0-{name}"), "app")
            .file(&format!("dist/skillkeep-1.2.0-{name}.sig"), name);
    }
    home.file("dist/skillkeep-cli-1.2.0-darwin-aarch64.tar.gz", "abc");
    assert!(!describe(&home, "1.3.0") && describe(&home, "1.2.0"));

    let (url, hash) = (
        "https://example.org/skillkeep/releases/download/v1.2.0/skillkeep",
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    );
    assert!(
        home.read("dist/SHA256SUMS")
            .contains(&format!("{hash}  skillkeep-cli-1.2.0-darwin-aarch64.tar.gz\n"))
    );
    let formula = Vec::from_iter(home.read("dist/skillkeep.rb").split_whitespace()).join(" ");
    let entry = format!(
        "on_macos do on_arm do url \"{url}-cli-1.2.0-darwin-aarch64.tar.gz\" sha256 \"{hash}\" end end"
    );
    assert!(formula.contains(&entry) && !formula.contains("on_linux"), "{formula}");
    let latest: Value = serde_json::from_str(&home.read("dist/latest.json")).unwrap();
    let platforms = Vec::from_iter(latest["platforms"].as_object().unwrap().keys());
    assert_eq!(platforms, ["darwin-aarch64", "linux-x86_64-appimage", "linux-x86_64-deb", "windows-x86_64"]);
    let deb = json!({"url": format!("{url}-1.2.0-linux-x86_64.deb"), "signature": "linux-x86_64.deb"});
    assert_eq!((&latest["version"], &latest["platforms"]["linux-x86_64-deb"]), (&json!("1.2.0"), &deb));
}
