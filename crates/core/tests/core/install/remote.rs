use std::sync::{Arc, Mutex};

use serde_json::json;
use skillkeep_core::{Decision, ErrorCode, UpdateStatus, Verdict};
use skillkeep_testkit::{Reply, Server, wait_until};

use super::*;
use crate::{ids, open, refused};

fn repository(home: &Home) -> String {
    home.skill_at("forge/acme/kit/skills/a")
        .skill_at("forge/acme/kit/skills/b")
        .file("forge/acme/kit/run.sh", "echo\r\n")
        .chmod("forge/acme/kit/run.sh", 0o755);
    home.file("forge/acme/kit/.gitattributes", "*.md text eol=crlf\nrun.sh -text export-ignore\n")
        .commit_all("forge/acme/kit");
    let first = home.git("forge/acme/kit", &["rev-parse", "HEAD"]).trim().to_owned();
    home.git("forge/acme/kit", &["branch", "release/1"]);
    home.git("forge/acme/kit", &["tag", "-am", "one", "v1"]);
    home.skill_at("forge/acme/kit/skills/c").commit_all("forge/acme/kit");
    first
}

fn forge(home: &Home) -> Server {
    let root = home.path("forge");
    Server::new(move |request| Reply::of_git(&root, request))
}

#[test]
fn git_sources_in_every_spelling() {
    let home = Home::default();
    let (first, server) = (repository(&home), forge(&home));
    let keep = open_with(&home, &[("GH_HOST", &server.url(""))]);
    let cases = [
        ("acme/kit".to_owned(), "kit: a b c"),
        ("acme/kit#v1".to_owned(), "kit: a b"),
        ("acme/kit@b".to_owned(), "kit: b"),
        ("acme/kit#release/1@a".to_owned(), "kit: a"),
        ("github:acme/kit/skills/c".to_owned(), "personal/c: c"),
        (server.url("acme/kit"), "kit: a b c"),
        (server.url("acme/kit/-/tree/release/1/skills/b"), "personal/b: b"),
        (server.url("acme/kit/-/blob/v1/skills/a/SKILL.md"), "personal/a: a"),
        (format!("{}#{}", file_url(&home, "forge/acme/kit"), &first[..10]), "kit: a b"),
        ("~/forge/acme/kit#v1:skills/a".to_owned(), "personal/a: a"),
    ];
    for (source, expected) in cases {
        let item =
            stage(&keep, &source).unwrap_or_else(|error| panic!("{source}: {error:?}")).items.remove(0);
        let names: Vec<&str> =
            item.skills.iter().filter(|skill| skill.enabled).map(|skill| skill.name.as_str()).collect();
        assert_eq!(
            (format!("{}: {}", item.id, names.join(" ")).as_str(), item.verification),
            (expected, Verdict::Unchecked),
            "{source}"
        );
    }
    let pinned = stage(&keep, &format!("acme/kit#{first}")).unwrap().items.remove(0);
    assert_eq!((pinned.verification, pinned.source.commit), (Verdict::Verified, Some(first)));
    refused(stage(&keep, "acme/kit#nope"), ErrorCode::NotInSource, "no branch, tag or commit `nope`");
    refused(stage(&keep, "acme/kit/nope"), ErrorCode::NotInSource, "no folder `nope`");
    refused(stage(&keep, "acme/nope"), ErrorCode::Fetch, "acme/nope");
    refused(stage(&keep, "ext::sh -c touch% ran"), ErrorCode::InvalidInput, "not a");
}

#[test]
fn the_tree_hash_comes_from_the_source_s_bytes_whatever_git_would_convert() {
    let home = Home::default();
    repository(&home);
    home.file(".gitconfig", "[core]\nautocrlf = true\n");
    let keep = open(&home);
    let hash = |source: &str| stage(&keep, source).unwrap().items.remove(0).tree_hash;
    assert_eq!(hash(&file_url(&home, "forge/acme/kit")), hash("~/forge/acme/kit"));
}

#[test]
fn a_marketplace_s_remote_entries_are_checked_against_their_pins() {
    let home = Home::default();
    let first = repository(&home);
    home.plugin_at("web/box", "1.0.0", &["z"]).pack("web/box");
    let server = Server::of_files(&home.path("web"));
    let sum =
        String::from_utf8(home.command("sha256sum").arg("web/box.tar.gz").output().unwrap().stdout).unwrap();
    let git = |name: &str, sha: &str| json!({ "name": name, "source": { "source": "url", "url": file_url(&home, "forge/acme/kit"), "sha": sha } });
    let archive = |name: &str, sha: &str| json!({ "name": name, "source": { "source": "archive", "url": server.url("box.tar.gz"), "sha256": sha } });
    marketplace(
        &home,
        "shop",
        json!([
            git("pinned", &first),
            git("rewritten", &"1".repeat(40)),
            archive("packed", &sum[..64]),
            archive("swapped", &"0".repeat(64))
        ]),
    );
    let keep = open(&home);
    let staged = stage(&keep, "~/shop").unwrap();
    let verdicts: Vec<Verdict> = staged.items.iter().map(|item| item.verification).collect();
    assert_eq!(verdicts, [Verdict::Verified, Verdict::Mismatch, Verdict::Verified, Verdict::Mismatch]);
    assert!(matches!(staged.mismatch(), Some(Decision::Mismatch { of, .. }) if of == "commit"));
    done(keep.commit(
        &staged.stage,
        &accepting(|it| it.skip = vec!["rewritten".into(), "swapped".into()]),
        ask(),
    ));
    assert_eq!(ids(&keep), ["packed/z", "pinned/a", "pinned/b"]);
}

#[test]
fn downloads_follow_redirects_and_name_their_failures() {
    let home = Home::default();
    let archive = home.plugin_at("kit", "1.0.0", &["a"]).pack("kit");
    let server = Server::new(move |request| match request.target.as_str() {
        "/kit.tar.gz" => Reply::Body(archive.clone()),
        "/latest" => Reply::Redirect("/kit.tar.gz".into()),
        "/loop.zip" => Reply::Redirect("/loop.zip".into()),
        "/cut.tar.gz" => Reply::Cut(archive.clone()),
        "/private.zip" => Reply::Status(401),
        "/silent.zip" => Reply::Silence,
        _ => Reply::Status(404),
    });
    let keep = open_with(&home, &[("SKILLKEEP_TIMEOUT", "2")]);
    for (path, words) in [
        ("private.zip", "401"),
        ("missing.zip", "404"),
        ("loop.zip", "redirect"),
        ("cut.tar.gz", "cut.tar.gz"),
        ("silent.zip", "timed out"),
    ] {
        let error = stage(&keep, &server.url(path)).unwrap_err();
        assert!(error.message.contains(words), "{error:?}");
        assert_eq!(home.names(STAGES), NONE);
    }
    assert_eq!(install(&keep, &server.url("latest")).ids, ["kit"]);
}

#[test]
fn a_fetch_reports_itself_and_can_be_cancelled() {
    for path in ["kit.zip", "kit.git"] {
        let (home, server) = (Home::default(), Server::new(|_| Reply::Silence));
        let said = Arc::new(Mutex::new(String::new()));
        let heard = Arc::clone(&said);
        let progress = Progress::new(move |status| heard.lock().unwrap().clone_from(&status.activity));
        std::thread::scope(|scope| {
            let staging = scope.spawn(|| open(&home).stage(&everything(&server.url(path)), ask(), &progress));
            wait_until("the request", || !server.requests().is_empty());
            progress.cancel();
            refused(staging.join().unwrap(), ErrorCode::Cancelled, "cancelled");
        });
        assert_eq!(
            (said.lock().unwrap().clone(), home.names(STAGES)),
            (format!("Fetching {}", server.url(path)), vec![])
        );
    }
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt() {
    let home = Home::default();
    let archive = home.plugin_at("kit", "1.0.0", &["a"]).pack("kit");
    let (proxy, origin) =
        (Server::new(move |_| Reply::Body(archive.clone())), Server::of_files(&home.path("")));
    stage(&open_with(&home, &[("http_proxy", &proxy.url(""))]), &origin.url("kit.tar.gz")).unwrap();
    assert_eq!((proxy.requests()[0].target.clone(), origin.requests().len()), (origin.url("kit.tar.gz"), 0));
    stage(
        &open_with(&home, &[("http_proxy", &proxy.url("")), ("NO_PROXY", "127.0.0.1")]),
        &origin.url("kit.tar.gz"),
    )
    .unwrap();
    assert_eq!((proxy.requests().len(), origin.requests().len()), (1, 1));
}

#[test]
fn a_token_goes_to_its_own_host_and_into_no_file() {
    const TOKEN: &str = "made-up-token";
    let home = Home::default();
    repository(&home);
    home.plugin_at("web/box", "1.0.0", &["z"]).pack("web/box");
    let other = Server::of_files(&home.path("web"));
    let (root, onward) = (home.path("forge"), other.url("box.tar.gz"));
    let own = Server::new(move |request| match request.target.as_str() {
        _ if !request.headers.contains_key("authorization") => Reply::Status(401),
        "/box.tar.gz" => Reply::Redirect(onward.clone()),
        _ => Reply::of_git(&root, request),
    });
    // With no login it fails at once, and does not wait for one to be typed.
    refused(
        stage(&open_with(&home, &[("GH_HOST", &own.url(""))]), "acme/kit"),
        ErrorCode::Fetch,
        "needs credentials",
    );

    home.file(".gitconfig", "[credential]\nhelper = store\n");
    let keep = open_with(
        &home,
        &[("GH_HOST", &own.url("")), ("GH_ENTERPRISE_TOKEN", TOKEN), ("GITHUB_TOKEN", TOKEN)],
    );
    install(&keep, "acme/kit");
    install(&keep, &own.url("box.tar.gz"));
    stage(&keep, &other.url("box.tar.gz")).unwrap();
    let typed = |path: &str| format!("http://me:{TOKEN}@{}/{path}", own.address);
    stage(&open(&home), &typed("box.tar.gz")).unwrap();
    assert!(!format!("{:?}", stage(&open(&home), &typed("nope.git")).unwrap_err()).contains(TOKEN));
    assert!(other.requests().iter().all(|request| !request.headers.contains_key("authorization")));
    assert!(!format!("{:?}", home.tree("")).contains(TOKEN));
}

#[test]
fn an_expired_token_is_left_out_or_named_as_the_cause() {
    let cases = [
        ("GH_HOST", "GH_ENTERPRISE_TOKEN", 404),
        ("GH_HOST", "GITHUB_ENTERPRISE_TOKEN", 403),
        ("GITLAB_HOST", "GITLAB_TOKEN", 401),
    ];
    for (host, variable, status) in cases {
        let home = Home::default();
        home.plugin_at("web/kit", "1.0.0", &["a"]).pack("web/kit");
        let root = home.path("web");
        let server = Server::new(move |request| match request.headers.contains_key("authorization") {
            true => Reply::Status(status),
            false => std::fs::read(root.join(&request.target[1..])).map_or(Reply::Status(404), Reply::Body),
        });
        let keep = open_with(&home, &[(host, &server.url("")), (variable, "made-up-old\n")]);
        install(&keep, &server.url("kit.tar.gz"));
        home.remove("web/kit.tar.gz");
        let check = |keep: &Skillkeep| keep.outdated(NONE, &Progress::default()).unwrap().remove(0);
        assert_eq!(
            (check(&keep).status, check(&open(&home)).status),
            (UpdateStatus::CouldNotCheck, UpdateStatus::Gone)
        );
        for failure in [check(&keep).error.unwrap(), stage(&keep, &server.url("kit.git")).unwrap_err()] {
            assert!(
                failure.message.contains(&format!("the token in {variable} may have expired")),
                "{failure:?}"
            );
            assert!(!format!("{failure:?}").contains("made-up"));
        }
    }
}
