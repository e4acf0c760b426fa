//! Searching the public directory, which here is a loopback server.

use serde_json::json;
use skillkeep_core::{ErrorCode, Preferences};
use skillkeep_testkit::{Reply, Server};

use super::*;
use crate::refused;

fn turn_on(home: &Home) {
    Preferences::update(&crate::host(home), |preferences| preferences.search_directory = true).unwrap();
}

#[test]
fn nothing_is_sent_until_it_is_turned_on_and_only_public_sources_come_back() {
    let (home, progress) = (Home::default(), Progress::default());
    let skills = json!([
        { "id": "acme/kit/a", "skillId": "a", "name": "a", "installs": 5, "source": "acme/kit" },
        { "name": "Site Guide", "installs": 9, "source": "docs.example" },
        { "id": "acme/kit/b", "skillId": "b", "name": "$(b)", "installs": "many" },
        { "name": "a", "installs": 1, "source": "acme/kit" },
        { "name": "--all", "source": "acme/kit" },
        null
    ]);
    let odd = [
        "/etc",
        "../kit",
        "~/kit",
        "-o/r",
        "o/..",
        "o/r#x",
        "file:///kit",
        "npm:kit",
        "localhost",
        "127.1",
        "a.localhost",
    ];
    let odd = odd.map(|source| json!({ "name": "odd", "source": source }));
    let answer = json!({ "skills": Value::from_iter(skills.as_array().unwrap().iter().cloned().chain(odd)) });
    let server = Server::new(move |_| Reply::Body(answer.to_string().into()));
    let keep = open_with(&home, &[("SKILLS_API_URL", &server.url("")), ("GH_HOST", &server.url(""))]);
    refused(keep.search_directory("pdf", &progress), ErrorCode::Refused, "turned off");
    turn_on(&home);
    assert!(
        keep.search("pdf").unwrap().is_empty() && keep.search_directory(" p ", &progress).unwrap().is_empty()
    );
    assert!(server.requests().is_empty());

    let found = keep.search_directory("pdf & c#", &progress).unwrap();
    assert_eq!(server.requests()[0].target, "/api/search?q=pdf+%26+c%23&limit=20");
    let hub = "https://github.com/acme/kit";
    assert_eq!(
        Vec::from_iter(found.iter().map(|skill| (
            skill.name.as_str(),
            skill.source.as_str(),
            skill.installs
        ))),
        [("Site Guide", "https://docs.example", 9), ("a", hub, 5), ("b", hub, 0)]
    );
    super::entries::github_in_folder(&home)
        .plugin_at("forge/acme/kit", "1.0.0", &["a"])
        .commit_all("forge/acme/kit");
    install_some(&keep, &found[1].source, &[&found[1].name]);
    let installed = keep.search_directory("pdf", &progress).unwrap().into_iter().map(|skill| skill.installed);
    assert_eq!(Vec::from_iter(installed), [None, Some("kit/a".to_owned()), None]);
}

#[test]
fn a_directory_that_fails_says_why() {
    let home = Home::default();
    let server = Server::new(|request| match request.target.split(['=', '&']).nth(1).unwrap() {
        "down" => Reply::Status(503),
        "page" => Reply::Body(b"<html>".into()),
        "huge" => Reply::Body(vec![b' '; 2 << 20]),
        _ => Reply::Silence,
    });
    turn_on(&home);
    let keep = open_with(&home, &[("SKILLS_API_URL", &server.url("")), ("SKILLKEEP_TIMEOUT", "2")]);
    for (query, words) in
        [("down", "503"), ("page", "list of skills"), ("huge", "1 MiB"), ("slow", "timed out")]
    {
        refused(keep.search_directory(query, &Progress::default()), ErrorCode::Fetch, words);
    }
}
