//! Skills that a site lists below `/.well-known/`.

use serde_json::json;
use sha2::{Digest, Sha256};
use skillkeep_core::{Decision, ErrorCode, Syncing, UpdateStatus, Verdict};
use skillkeep_testkit::{Reply, Server};

use super::*;
use crate::{ids, open, refused, yes};

const NEW: &str = "web/.well-known/agent-skills";
const OLD: &str = "web/.well-known/skills";
const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

fn digest(content: impl AsRef<[u8]>) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(content)))
}

fn index(home: &Home, folder: &str, skills: Value) {
    home.file(&format!("{folder}/index.json"), json!({ "$schema": SCHEMA, "skills": skills }).to_string());
}

fn lone(home: &Home, folder: &str, name: &str) -> Value {
    let content = home.skill_at(&format!("{folder}/{name}")).read(&format!("{folder}/{name}/SKILL.md"));
    let url = format!("{name}/SKILL.md");
    json!({ "name": name, "description": "Helps", "type": "skill-md", "url": url, "digest": digest(content) })
}

/// A site with `notes`, which is one file, and `forms`, which is an archive with `script` in it.
fn publish(home: &Home, script: &str) {
    let archive =
        home.skill_at("web/files/forms").file("web/files/forms/fill.txt", script).pack("web/files/forms");
    let forms = json!({ "name": "forms", "type": "archive", "url": "/files/forms.tar.gz", "digest": digest(archive) });
    index(home, NEW, json!([lone(home, NEW, "notes"), forms]));
}

/// Like most sites, it has a page for every address.
fn with_pages(home: &Home) -> Server {
    let root = home.path("web");
    Server::new(move |request| {
        let file = std::fs::read(root.join(request.target[1..].replace("%20", " ").replace("%23", "#")));
        Reply::Body(file.unwrap_or_else(|_| b"<!DOCTYPE html><p>Hello".into()))
    })
}

fn asked(server: &Server, ending: &str) -> usize {
    server.requests().iter().filter(|request| request.target.ends_with(ending)).count()
}

pub(super) fn statuses(keep: &Skillkeep) -> Vec<UpdateStatus> {
    keep.outdated(NONE, &Progress::default()).unwrap().iter().map(|check| check.status).collect()
}

/// A second home that has synced a project which uses `skill`.
pub(super) fn teammate(first: &Home, keep: &Skillkeep, skill: &str, variables: &[(&str, &str)]) -> Home {
    done(keep.use_in_project(&first.folder("app").path("app"), &[skill], ask()));
    let second = Home::default();
    second.file("app/skillkeep.lock", first.read("app/skillkeep.lock"));
    let keep = open_with(&second, variables);
    match keep.stage_sync(&second.path("app"), yes(), &Progress::default()).unwrap() {
        Syncing::Prepared { stage: Some(stage), .. } => commit(&keep, &stage),
        other => panic!("{other:?}"),
    };
    second
}

#[test]
fn a_site_offers_its_skills_and_only_the_chosen_one_is_downloaded() {
    let home = Home::default();
    publish(&home, "one");
    let (server, keep) = (with_pages(&home), open(&home));
    let Staging::Undecided(Decision::Select { offers, .. }) =
        keep.stage(&request(&server.url(""), &[]), ask(), &Progress::default()).unwrap()
    else {
        panic!("there are two skills")
    };
    assert_eq!(Vec::from_iter(offers.iter().map(|offer| &offer.name)), ["notes", "forms"]);
    let staged = try_stage(&keep, &request(&server.url(""), &["forms"])).unwrap();
    assert_eq!(staged.items[0].verification, Verdict::Verified);
    commit(&keep, &staged);
    assert_eq!(ids(&keep), ["personal/forms"]);
    assert_eq!((asked(&server, "SKILL.md"), asked(&server, "agent-skills/index.json")), (0, 2));
}

#[test]
fn a_site_s_skill_is_updated_repaired_synced_and_found() {
    let home = Home::default();
    publish(&home, "one");
    let (server, keep, progress) = (Server::of_files(&home.path("web")), open(&home), Progress::default());
    install_some(&keep, &server.url(""), &["forms"]);
    keep.add_source(&server.url(""), ask(), &progress).unwrap();
    assert_eq!(keep.search("forms").unwrap()[0].installed.as_deref(), Some("personal/forms"));
    assert_eq!(statuses(&keep), [UpdateStatus::Current]);
    publish(&home, "two");
    assert_eq!(statuses(&keep), [UpdateStatus::UpdateAvailable]);
    commit(&keep, &stage_update(&keep));
    let file = "@personal/skills/forms/fill.txt";
    home.remove(file);
    commit(&keep, &keep.stage_repair("personal/forms", ask(), &progress).unwrap());
    assert_eq!(
        (home.read(file), teammate(&home, &keep, "forms", &[]).read(file)),
        ("two".into(), "two".into())
    );

    home.rename(NEW, OLD);
    assert_eq!(statuses(&keep), [UpdateStatus::Current]);
    home.remove("web/files");
    assert_eq!(statuses(&keep), [UpdateStatus::CouldNotCheck]);
    index(&home, OLD, json!([lone(&home, OLD, "notes")]));
    assert_eq!(statuses(&keep), [UpdateStatus::Gone]);
    keep.remove_source(&server.url(""), ask()).unwrap();
}

#[test]
fn the_earlier_forms_of_the_index_list_each_file() {
    let home = Home::default();
    // The digests of `hello` are the example in the RFC.
    home.file(&format!("{OLD}/hello/SKILL.md"), "# Hello\n")
        .file(&format!("{OLD}/hello/scripts/run.sh"), "#!/bin/sh\n");
    let files = json!([
        { "path": "scripts/run.sh", "digest": "sha256:a8076d3d28d21e02012b20eaf7dbf75409a6277134439025f282e368e3305abf" },
        { "path": "SKILL.md", "digest": "sha256:90f8ec5669cd34183b9b0fdf8b94f5efb4c3672876330f4aa76088c2b4ad17be" }
    ]);
    let whole = "sha256:34f7a8c484e9991f3e71a309f31332d6335efc01f544105c4185a7c4ab12eb1e";
    home.skill_at(&format!("{OLD}/plain")).file(&format!("{OLD}/plain/c# notes.md"), "Sharp");
    home.skill_at(&format!("{OLD}/changed")).skill_at(&format!("{OLD}/short"));
    let skills = json!([
        { "name": "hello", "digest": whole, "files": files },
        { "name": "plain", "description": "Plain", "files": ["skill.md", "./c# notes.md"] },
        { "name": "changed", "files": [{ "path": "SKILL.md", "digest": digest("other") }] },
        { "name": "short", "files": ["SKILL.md", "missing.md"] }
    ]);
    home.file(&format!("{OLD}/index.json"), format!("\u{feff}{:#}\r\n", json!({ "skills": skills })));
    let staged = stage(&open(&home), &with_pages(&home).url("")).unwrap();
    let verdicts = Vec::from_iter(staged.items.iter().map(|item| item.verification));
    assert_eq!(verdicts, [Verdict::Verified, Verdict::Unchecked, Verdict::Mismatch]);
    assert!(staged.failures[0].error.message.contains("not the file `missing.md`"), "{:?}", staged.failures);
}

#[test]
fn each_address_of_a_site_finds_its_own_index() {
    let home = Home::default();
    let docs = "web/docs/.well-known/skills";
    publish(&home, "one");
    index(&home, docs, json!([lone(&home, docs, "guide")]));
    let (server, keep) = (with_pages(&home), open(&home));
    for (path, expected) in [
        ("docs", "guide"),
        ("docs/.well-known/skills/", "guide"),
        ("docs/.well-known/agent-skills/index.json", "guide"),
        ("blog/", "notes forms"),
        (".well-known/agent-skills/forms", "forms"),
        (".well-known/agent-skills/notes/SKILL.md", "notes"),
    ] {
        let staged = stage(&keep, &server.url(path)).unwrap_or_else(|error| panic!("{path}: {error:?}"));
        let names = Vec::from_iter(staged.items.iter().map(|item| item.id.trim_start_matches("personal/")));
        assert_eq!(names.join(" "), expected, "{path}");
        assert_eq!(staged.notes.concat().contains("whole site"), path == "blog/");
    }
    home.file(
        "web/.well-known/agent-skills/index.json",
        r#"{"$schema": "https://example.com/9", "skills": []}"#,
    );
    refused(stage(&keep, &server.url("")), ErrorCode::Refused, "a version that Skillkeep does not know");
    home.remove("web/.well-known");
    refused(stage(&keep, &server.url("")), ErrorCode::Fetch, "has no skills index");
}

#[test]
fn a_repository_or_an_archive_on_the_same_site_keeps_its_meaning() {
    let home = Home::default();
    publish(&home, "one");
    home.plugin_at("web/kit", "1.0.0", &["a"]).commit_all("web/kit");
    let (root, archive) = (home.path("web"), home.plugin_at("box", "1.0.0", &["z"]).pack("box"));
    let server = Server::new(move |request| match request.target.as_str() {
        "/latest" => Reply::Body(archive.clone()),
        "/private" | "/kit" => Reply::Body(b"<html>Sign in".into()),
        target if target.starts_with("/private/info") => Reply::Status(401),
        target if target.starts_with("/kit/") => Reply::of_git(&root, request),
        target => std::fs::read(root.join(&target[1..])).map_or(Reply::Status(404), Reply::Body),
    });
    let keep = open(&home);
    assert_eq!(install(&keep, &server.url("kit")).ids, ["kit"]);
    assert_eq!(install(&keep, &server.url("latest")).ids, ["box"]);
    refused(stage(&keep, &server.url("missing.zip")), ErrorCode::NotInSource, "404");
    assert_eq!(asked(&server, "index.json"), 0);
    for path in ["private", "typo"] {
        let failure = stage(&keep, &server.url(path)).unwrap_err();
        assert!(failure.message.contains("needs credentials"), "{failure:?}");
        assert!(failure.help.contains("the skills that the site lists"));
    }
}

#[test]
fn an_index_leads_only_to_https_and_stays_in_the_skill_s_folder() {
    let home = Home::default();
    let at =
        |name: &str, url: &str| json!({ "name": name, "type": "skill-md", "url": url, "digest": digest("") });
    let cases = [
        (at("file", &file_url(&home, "secret.md")), "not served over HTTPS"),
        (at("plain", "http://cdn.example/SKILL.md"), "not served over HTTPS"),
        (at("../up", "SKILL.md"), "its name"),
        (json!({ "name": "out", "files": ["SKILL.md", "../notes/SKILL.md"] }), "`..`"),
        (json!({ "name": "root", "files": ["SKILL.md", "/notes"] }), "absolute"),
        (json!({ "name": "many", "files": vec!["SKILL.md"; 1001] }), "more than 1000"),
        (json!({ "name": "bare", "type": "archive", "url": "a.zip" }), "no `digest`"),
        (json!({ "name": "weak", "type": "archive", "url": "a.zip", "digest": "md5:00" }), "64 hex digits"),
        (json!({ "name": "new", "type": "oci", "url": "a", "digest": digest("") }), "unknown type"),
    ];
    let mut swapped = lone(&home, NEW, "swapped");
    swapped["digest"] = digest("other").into();
    index(&home, NEW, cases.iter().map(|(entry, _)| entry.clone()).chain([swapped]).collect());
    let staged = stage(&open(&home), &Server::of_files(&home.path("web")).url("")).unwrap();
    assert!(matches!(staged.mismatch(), Some(Decision::Mismatch { of, .. }) if of == "sha256"));
    assert_eq!(staged.failures.len(), cases.len());
    for (failure, (_, reason)) in staged.failures.iter().zip(&cases) {
        assert!(failure.error.message.contains(reason), "{failure:?}");
    }
}

#[test]
fn a_login_for_a_site_goes_to_no_other_and_into_no_file() {
    let home = Home::default();
    let (other, root) = (Server::of_files(&home.path("cdn")), home.path("web"));
    let mut far = lone(&home, "cdn", "far");
    far["url"] = other.url("far/SKILL.md").into();
    index(&home, NEW, json!([lone(&home, NEW, "near"), far]));
    let own = Server::new(move |request| match request.headers.contains_key("authorization") {
        true => std::fs::read(root.join(&request.target[1..])).map_or(Reply::Status(404), Reply::Body),
        false => Reply::Status(401),
    });
    let keep = open(&home);
    refused(stage(&keep, &own.url("")), ErrorCode::Fetch, "index.json`: the server answered 401");
    install(&keep, &format!("http://me:made-up-word@{}", own.address));
    assert_eq!(ids(&keep), ["personal/far", "personal/near"]);
    assert!(!other.requests()[0].headers.contains_key("authorization"));
    assert!(!format!("{:?}", home.tree("")).contains("made-up-word"));
}
