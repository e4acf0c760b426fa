//! Packages from an npm registry, which here is a folder behind a loopback server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use sha2::{Digest, Sha512};
use skillkeep_core::{ErrorCode, UpdateStatus, Verdict};
use skillkeep_testkit::{Reply, Server};

use super::sites::{statuses, teammate};
use super::*;
use crate::{open, refused};

const TOKEN: &str = "made-up-token";
const VERSION_FILE: &str = "@kit/version.txt";

struct Registry {
    files: Home,
    server: Server,
}

impl Registry {
    /// With `login`, it serves only those who send that header. A wrong one is always refused.
    fn new(login: Option<String>) -> Self {
        let files = Home::bare();
        let root = files.path("web");
        let server =
            Server::new(move |request| match request.headers.get("authorization") == login.as_ref() {
                true => {
                    std::fs::read(root.join(&request.target[1..])).map_or(Reply::Status(404), Reply::Body)
                }
                false => Reply::Status(401),
            });
        Self { files, server }
    }

    fn publish(&self, name: &str, version: &str, mut manifest: Value) -> &Self {
        (manifest["name"], manifest["version"]) = (name.into(), version.into());
        self.files.plugin_at("kit", version, &["a"]).file("kit/version.txt", version);
        let tarball = self
            .files
            .file("kit/package.json", manifest.to_string())
            .rename("kit", "package")
            .pack("package");
        let path = format!("tarballs/{name}-{version}.tgz");
        self.files.remove("package").file(&format!("web/{path}"), &tarball);
        let integrity = format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(&tarball)));
        self.edit(name, |all| {
            all["versions"][version]["dist"] =
                json!({ "tarball": self.server.url(&path), "integrity": integrity });
            all["dist-tags"][if version.contains('-') { "next" } else { "latest" }] = version.into();
        })
    }

    fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) -> &Self {
        let file = format!("web/{}", name.replace('/', "%2f"));
        let mut all = if self.files.has(&file) {
            serde_json::from_str(&self.files.read(&file)).unwrap()
        } else {
            json!({})
        };
        change(&mut all);
        self.files.file(&file, all.to_string());
        self
    }

    fn with_versions(versions: &[&str]) -> Self {
        let registry = Self::new(None);
        versions.iter().for_each(|version| _ = registry.publish("kit", version, json!({})));
        registry
    }

    fn open(&self, home: &Home) -> Skillkeep {
        open_with(home, &[("NPM_CONFIG_REGISTRY", &self.server.url(""))])
    }
}

#[test]
fn a_version_a_range_or_a_tag_gets_what_npm_would() {
    let home = Home::default();
    let registry = Registry::with_versions(&["1.0.0", "1.1.0", "1.2.0", "2.1.0", "2.0.0", "3.0.0-beta.1"]);
    let keep =
        registry.edit("kit", |all| all["versions"]["1.2.0"]["deprecated"] = "Broken".into()).open(&home);
    for (source, version) in [
        ("npm:kit", "2.0.0"),
        ("npm:kit@next", "3.0.0-beta.1"),
        ("npm:kit@^2", "2.0.0"),
        ("npm:kit@>2.0.0 <4", "2.1.0"),
        ("npm:kit@1.x", "1.1.0"),
        ("npm:kit@v1.0.0", "1.0.0"),
        ("npm:kit#1.2.0", "1.2.0"),
    ] {
        let item = stage(&keep, source).unwrap_or_else(|error| panic!("{source}: {error:?}")).items.remove(0);
        assert_eq!(
            (item.source.commit.as_deref(), item.verification),
            (Some(version), Verdict::Verified),
            "{source}"
        );
        assert_eq!(item.notes.concat().contains("deprecated"), version == "1.2.0");
    }
    refused(stage(&keep, "npm:kit@^9"), ErrorCode::NotInSource, "no version that fits `^9`");
    refused(stage(&keep, "npm:kit@nightly"), ErrorCode::NotInSource, "no version that fits `nightly`");
    refused(stage(&keep, "npm:other"), ErrorCode::NotInSource, "404");
    registry.files.file("web/page", "<html>");
    refused(stage(&keep, "npm:page"), ErrorCode::Fetch, "did not answer as an npm registry");
}

#[test]
fn an_update_follows_the_range_and_a_sync_gets_the_recorded_version() {
    for through_marketplace in [false, true] {
        let (home, registry) = (Home::default(), Registry::with_versions(&["1.0.0"]));
        let address = registry.server.url("");
        let source = json!({ "source": "npm", "package": "kit", "version": "^1.0.0", "registry": address });
        marketplace(&home, "shop", json!([{ "name": "kit", "source": source }]));
        let keep = open(&home);
        let typed = if through_marketplace {
            file_url(home.commit_all("shop"), "shop")
        } else {
            format!("npm:{address}kit@^1.0.0")
        };
        install(&keep, &typed);
        registry.publish("kit", "2.0.0", json!({}));
        assert_eq!(statuses(&keep), [UpdateStatus::Current]);
        registry.publish("kit", "1.1.0", json!({}));
        assert_eq!(teammate(&home, &keep, "a", &[]).read(VERSION_FILE), "1.0.0");
        home.remove(VERSION_FILE).remove(".skillkeep/runtime/pristine");
        commit(&keep, &keep.stage_repair("kit", ask(), &Progress::default()).unwrap());
        assert_eq!(home.read(VERSION_FILE), "1.0.0");
        commit(&keep, &stage_update(&keep));
        assert_eq!(home.read(VERSION_FILE), "1.1.0");
    }
}

#[test]
fn the_review_names_what_is_neither_installed_nor_run() {
    let (home, registry) = (Home::default(), Registry::new(None));
    let manifest = json!({
        "dependencies": { "left": "1", "packed": "1" },
        "bundleDependencies": ["packed"],
        "scripts": { "postinstall": format!("touch {}", home.path("ran").display()), "test": "true" }
    });
    let keep = registry.publish("kit", "1.0.0", manifest).open(&home);
    let staged = stage(&keep, "npm:kit").unwrap();
    assert_eq!(
        staged.items[0].notes,
        [
            "its npm dependencies are not installed, so what uses `left` may not work",
            "its npm install scripts are not run, so what `postinstall` would set up is missing"
        ]
    );
    commit(&keep, &staged);
    assert!(!home.has("ran"));
}

#[test]
fn the_strongest_hash_decides() {
    let (home, registry) = (Home::default(), Registry::with_versions(&["1.0.0"]));
    let keep = registry.open(&home);
    let sum = registry.files.command("sha1sum").arg("web/tarballs/kit-1.0.0.tgz").output().unwrap().stdout;
    let sha1 = std::str::from_utf8(&sum[..40]).unwrap();
    let weak = format!("sha1-{}", BASE64_STANDARD.encode(hex::decode(sha1).unwrap()));
    for (integrity, shasum, verdict) in [
        (json!(null), json!(sha1), Verdict::Verified),
        (json!(weak), json!(null), Verdict::Verified),
        (json!(format!("{weak} sha512-{}", BASE64_STANDARD.encode([0; 64]))), json!(sha1), Verdict::Mismatch),
        (json!("sha512-!"), json!(sha1), Verdict::Mismatch),
        (json!(null), json!(null), Verdict::Unchecked),
    ] {
        registry.edit("kit", |all| {
            let dist = &mut all["versions"]["1.0.0"]["dist"];
            (dist["integrity"], dist["shasum"]) = (integrity.clone(), shasum);
        });
        assert_eq!(stage(&keep, "npm:kit").unwrap().items[0].verification, verdict, "{integrity}");
    }
    for tarball in ["file:///kit.tgz", "http://cdn.example/kit.tgz"] {
        registry.edit("kit", |all| all["versions"]["1.0.0"]["dist"]["tarball"] = tarball.into());
        refused(stage(&keep, "npm:kit"), ErrorCode::Refused, "not served over HTTPS");
    }
    let source = json!({ "source": "npm", "package": "kit", "registry": "http://npm.example" });
    marketplace(&home, "shop", json!([{ "name": "kit", "source": source }]));
    refused(stage(&keep, "~/shop"), ErrorCode::Refused, "not served over HTTPS");
}

#[test]
fn a_scope_s_token_goes_to_its_own_registry_and_is_never_kept_or_shown() {
    let (home, public) = (Home::default(), Registry::with_versions(&["1.0.0"]));
    let private = Registry::new(Some(format!("Bearer {TOKEN}")));
    private.publish("@acme/kit", "1.0.0", json!({})).publish("@acme/far", "1.0.0", json!({}));
    let elsewhere = public.server.url("tarballs/kit-1.0.0.tgz");
    private.edit("@acme/far", |all| all["versions"]["1.0.0"]["dist"]["tarball"] = elsewhere.into());
    let (usual, own) = (public.server.url(""), &private.server.address);
    home.file(
        ".npmrc",
        format!("\u{feff}; Mine\r\nRegistry = \"{usual}\"\r\n@acme:registry=http://{own} # Work\r\n//{own}/:_authToken=${{WORK}}\r\n"),
    );
    let keep = open_with(&home, &[("WORK", TOKEN)]);
    install(&keep, "npm:@acme/kit");
    stage(&keep, "npm:kit").unwrap();
    stage(&keep, "npm:@acme/far").unwrap();
    assert!(public.server.requests().iter().all(|request| !request.headers.contains_key("authorization")));
    assert!(!format!("{:?}", home.tree("")).contains(TOKEN));

    let expired = open_with(&home, &[("WORK", "made-up-old")]);
    let failure = stage(&expired, "npm:@acme/kit").unwrap_err();
    assert!(
        failure.message.contains(".npmrc` may have expired") && !format!("{failure:?}").contains("made-up")
    );
    assert_eq!(statuses(&expired), [UpdateStatus::CouldNotCheck]);
}

#[test]
fn a_registry_may_take_a_user_and_a_password() {
    let (home, login) = (Home::default(), BASE64_STANDARD.encode("me:word"));
    let registry = Registry::new(Some(format!("Basic {login}")));
    let own = &registry.publish("kit", "1.0.0", json!({})).server.address;
    let password = BASE64_STANDARD.encode("word");
    for settings in [
        format!("registry=http://{own}\n//{own}/:_auth={login}"),
        format!("registry=http://{own}\n//{own}/:username=me\n//{own}/:_password='{password}'"),
        format!("registry=http://me:word@{own}/"),
    ] {
        home.file("settings", &settings);
        stage(&open_with(&home, &[("NPM_CONFIG_USERCONFIG", "~/settings")]), "npm:kit").expect(&settings);
    }
}
