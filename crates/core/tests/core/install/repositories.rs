//! Repositories that are large, or have submodules or files in Git LFS.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use skillkeep_core::{ErrorCode, UpdateStatus};
use skillkeep_testkit::{Reply, Server};

use super::*;
use crate::{ids, refused};

const MIB: usize = 1024 * 1024;

fn open_with_git(home: &Home) -> Skillkeep {
    open_with(home, &[("PATH", &std::env::var("PATH").unwrap())])
}

/// Bytes that do not compress.
fn noise(seed: u64, length: usize) -> Vec<u8> {
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(Some(seed), next)
        .flat_map(|state| ((state >> 32) as u32).to_le_bytes())
        .take(length)
        .collect()
}

/// Serves the home's repositories, and counts the bytes that it sends.
fn serve(forge: &Home) -> (Server, Arc<AtomicUsize>) {
    let (root, sent) = (forge.path(""), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&sent);
    let server = Server::new(move |request| {
        let reply = Reply::of_git(&root, request);
        if let Reply::Cgi(bytes) = &reply {
            counter.fetch_add(bytes.len(), Ordering::Relaxed);
        }
        reply
    });
    (server, sent)
}

#[test]
fn only_the_large_files_that_are_installed_are_fetched() {
    let forge = Home::bare();
    let manifest = json!({"name": "big", "commands": "./odd/place"});
    forge.skill_at("big/skills/tiny").skill_at("big/skills/art").file("big/odd/place/ship.md", "Ship.");
    forge.file("big/skills/art/font.bin", noise(1, MIB)).file("big/video.bin", noise(2, 3 * MIB));
    forge.file("big/.claude-plugin/plugin.json", manifest.to_string()).commit_all("big");
    for allows_filter in ["true", "false"] {
        forge.git("big", &["config", "uploadpack.allowFilter", allows_filter]);
        let (home, (server, sent)) = (Home::default(), serve(&forge));
        let (keep, source) = (open_with_git(&home), server.url("big/.git"));
        let is_under = |limit: usize| sent.swap(0, Ordering::Relaxed) < limit || allows_filter == "false";
        keep.add_source(&source, ask(), &Progress::default()).unwrap();
        assert_eq!(keep.search("").unwrap()[0].offer.parts[0].id, "commands/ship");
        install_some(&keep, &source, &["tiny"]);
        assert!(is_under(MIB / 10));
        done(keep.enable(&["art"], ask()));
        assert!(
            is_under(2 * MIB)
                && std::fs::read(home.path("@big/skills/art/font.bin")).unwrap() == noise(1, MIB)
        );
    }
}

#[test]
fn a_project_that_also_has_skills_gives_only_those() {
    let home = Home::default();
    home.skill_at("app/skills/a").file("app/data.bin", vec![0; 33 * MIB]).commit_all("app");
    let keep = open_with_git(&home);
    let staged = stage(&keep, &file_url(&home, "app")).unwrap();
    assert!(staged.items[0].notes[0].contains("more than 32 MiB") && staged.items[0].files == 1);
    commit(&keep, &staged);
    home.skill_at("app/skills/b").commit_all("app");
    commit(&keep, &stage_update(&keep));
    assert_eq!((enabled(&keep).len(), home.has("@app/data.bin")), (2, false));
}

fn add_submodule(home: &Home, repository: &str, path: &str, url: &str, of: &str) {
    let commit = home.git(of, &["rev-parse", "HEAD"]);
    home.folder(repository).git(repository, &["init", "-q"]);
    for (key, value) in [("path", path), ("url", url)] {
        home.git(repository, &["config", "-f", ".gitmodules", &format!("submodule.{path}.{key}"), value]);
    }
    home.folder(&format!("{repository}/{path}"));
    home.git(
        repository,
        &["update-index", "--add", "--cacheinfo", &format!("160000,{},{path}", commit.trim())],
    );
    home.commit_all(repository);
}

#[test]
fn a_submodule_comes_at_its_pinned_commit_and_is_shown() {
    let forge = Home::bare();
    forge.skill_at("inner/a").commit_all("inner").plugin_at("outer", "1", &[]);
    let pinned = forge.git("inner", &["rev-parse", "HEAD"]);
    add_submodule(&forge, "outer", "skills", "../../inner/.git", "inner");
    forge.skill_at("inner/later").commit_all("inner");
    let (home, (server, _)) = (Home::default(), serve(&forge));
    let (keep, source) = (open_with_git(&home), server.url("outer/.git"));
    let staged = stage(&keep, &source).unwrap();
    assert!(staged.items[0].notes[0].contains(&format!("/inner/.git` at {}", pinned.trim())), "{staged:?}");
    commit(&keep, &staged);
    install(&keep, &format!("{source}#:skills/a"));
    assert_eq!(ids(&keep), ["outer/a", "personal/a"]);
    refused(stage(&keep, forge.path("outer").to_str().unwrap()), ErrorCode::Refused, "is a git submodule");
}

#[test]
fn a_submodule_s_address_is_held_to_the_rules_for_any_source() {
    let forge = Home::bare();
    forge.skill_at("inner/a").commit_all("inner");
    let (home, (server, _)) = (Home::default(), serve(&forge));
    // To git, this name is the loopback server. To Skillkeep it is a server elsewhere.
    home.file(".gitconfig", format!("[url \"{}\"]\ninsteadOf = https://forge.example/\n", server.url("")));
    let keep = open_with_git(&home);
    let local = file_url(&forge, "inner");
    for (number, (url, reason)) in
        [(&*local, "on this machine"), ("ext::sh -c x", "not that of a repository")].iter().enumerate()
    {
        add_submodule(&forge, &format!("outer{number}"), "skills", url, "inner");
        refused(
            stage(&keep, &format!("https://forge.example/outer{number}/.git")),
            ErrorCode::NotInSource,
            reason,
        );
    }
}

#[test]
fn a_file_in_git_lfs_is_fetched_or_else_named() {
    let home = Home::default();
    home.skill_at("repo/skills/a").file("repo/skills/a/model.bin", "the weights");
    for command in [&["init", "-q"][..], &["lfs", "install", "--local"], &["lfs", "track", "*.bin"]] {
        home.git("repo", command);
    }
    let source = file_url(home.commit_all("repo"), "repo") + "#:skills/a";

    let real = which::which("git").unwrap();
    home.file(
        "bin/git",
        format!("#!/bin/sh\ncase \"$*\" in *' lfs '*) exit 1;; esac\nexec {} \"$@\"\n", real.display()),
    );
    let path =
        format!("{}:{}", home.chmod("bin/git", 0o755).path("bin").display(), std::env::var("PATH").unwrap());
    let notes = stage(&open_with(&home, &[("PATH", &path)]), &source).unwrap().items[0].notes.join("\n");
    assert!(notes.contains("`git-lfs` is not installed: `model.bin`"), "{notes}");

    let keep = open_with_git(&home);
    install(&keep, &source);
    assert_eq!(home.read("@personal/skills/a/model.bin"), "the weights");
    assert_eq!(keep.outdated(NONE, &Progress::default()).unwrap()[0].status, UpdateStatus::Current);
}
