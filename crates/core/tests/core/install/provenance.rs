use serde_json::json;
use skillkeep_core::{Decision, ErrorCode, Hashes, Verdict};

use super::*;
use crate::{open, refused, undecided, yes};

fn with_hash(source: &str, hash: &str) -> StageRequest {
    let mut request = everything(source);
    request.hash = Some(hash.to_owned());
    request
}

#[test]
fn either_hash_verifies_and_a_mismatch_is_a_decision() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a"]);
    let (keep, hashes) = (open(&home), Hashes::of(&home.path("kit")).unwrap());
    let content_hash = hashes.content_hash.unwrap();
    let verdict = |hash: &str| try_stage(&keep, &with_hash("~/kit", hash)).unwrap().items[0].verification;
    assert_eq!([verdict(&hashes.tree_hash), verdict(&content_hash.to_uppercase())], [Verdict::Verified; 2]);
    refused(try_stage(&keep, &with_hash("~/kit", "abc")), ErrorCode::InvalidInput, "not a hash");
    home.file("kit/.mcp.json", "{}");
    assert_eq!([verdict(&hashes.tree_hash), verdict(&content_hash)], [Verdict::Mismatch, Verdict::Verified]);

    let staged = try_stage(&keep, &with_hash("~/kit", "000000000000")).unwrap();
    let Decision::Mismatch { expected, actual, .. } =
        undecided(keep.commit(&staged.stage, &Acceptance::default(), yes()))
    else {
        panic!()
    };
    assert_eq!((expected.as_str(), &actual, home.names("@")), ("000000000000", &content_hash, vec![]));
    done(keep.commit(&staged.stage, &accepting(|it| it.accept_mismatch = true), ask()));
    let marker = marker(&home, "@kit");
    assert_eq!(
        (&marker["contentHash"], &marker["acceptedMismatch"][0]["expected"]),
        (&json!(content_hash), &json!("000000000000"))
    );
    assert_eq!(marker["treeHash"], Hashes::of(&home.path("@kit")).unwrap().tree_hash);
    assert!(!keep.verify(NONE).unwrap()[0].drifted);
}

fn feed(home: &Home, ids: &[&str]) {
    home.file(
        "repo/tools/plugin.json",
        json!({ "$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "tools" })
            .to_string(),
    );
    home.skill_at("repo/tools/skills/a")
        .skill_at("repo/lone")
        .file("repo/stamp", ids.join(""))
        .commit_all("repo");
    let entry = |key: &str, id: &str, path: &str| json!({ key: id, "name": id, "source": { "url": file_url(home, "repo"), "path": path }, "contentHash": Hashes::of(&home.path(&format!("repo/{path}"))).unwrap().content_hash });
    let plugins: Vec<Value> = ids
        .iter()
        .map(|id| entry("pluginId", id, "tools"))
        .chain([entry("pluginId", "x/bare", "lone")])
        .collect();
    home.file(
        "all.json",
        json!({ "plugins": plugins, "skills": [entry("skillId", "io.acme/lone", "lone")] }).to_string(),
    );
}

#[test]
fn a_feed_s_ids_give_folders_and_qualifiers() {
    let home = Home::default();
    let ids = ["io.acme/tools", "io.other/tools", "a/b", "a_b"];
    feed(&home, &ids);
    let (keep, server) = (open(&home), skillkeep_testkit::Server::of_files(&home.path("")));
    let staged = stage(&keep, &server.url("all.json")).unwrap();
    assert!(
        staged
            .items
            .iter()
            .all(|item| item.verification == Verdict::Verified && item.source.commit.is_some())
    );
    assert!(staged.failures[0].error.message.contains("has no manifest"));
    assert_eq!(
        commit(&keep, &staged).ids,
        ["io.acme_tools", "io.other_tools", "a_b", "a_b-2", "personal/lone"]
    );
    let qualifier = |folder: &str| marker(&home, folder)["qualifier"].as_str().unwrap().to_owned();
    assert_eq!([qualifier("@io.acme_tools"), qualifier("@io.other_tools")], ["tools", "io.other_tools"]);

    let installed_at = marker(&home, "@io.other_tools")["installedAt"].clone();
    done(keep.uninstall(&["io.acme_tools"], None, ask()));
    home.skill_at("repo/tools/skills/b").commit_all("repo");
    let stale = stage_update(&keep);
    assert!(matches!(stale.mismatch(), Some(Decision::Mismatch { of, .. }) if of == "contentHash"));
    feed(&home, &ids[1..]);
    commit(&keep, &stage_update(&keep));
    assert!(home.has("@io.other_tools/skills/b"));
    assert_eq!(
        (qualifier("@io.other_tools"), &marker(&home, "@io.other_tools")["installedAt"]),
        ("io.other_tools".into(), &installed_at)
    );
}

#[test]
fn data_survives_updates_and_follows_its_plugin() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a"]);
    let keep = open(&home);
    install(&keep, "~/kit");
    assert!(home.has(".skillkeep/plugin-data/kit"));
    home.file(".skillkeep/plugin-data/kit/db", "rows").plugin_at("kit", "2.0.0", &[]);
    commit(&keep, &stage_update(&keep));
    done(keep.uninstall(&["kit"], None, ask()));
    assert!(!home.has(".skillkeep/plugin-data/kit"));
    done(keep.restore("kit", ask()));
    done(keep.rename("kit", "tools", ask()));
    assert_eq!(home.read(".skillkeep/plugin-data/tools/db"), "rows");
    done(keep.rollback("tools", ask()));
    assert_eq!(keep.show("tools").unwrap().version.unwrap(), "1.0.0");
}

#[test]
fn adopting_writes_the_marker_alone() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a", "b"])
        .plugin_at("@kit", "1.0.0", &["a", "b"])
        .file("@kit/mine.md", "mine");
    home.plugin_at("@other", "1.0.0", &[])
        .skills(&["personal/b"])
        .plugin_at("away/kit", "1.0.0", &[])
        .link("@linked", "away/kit");
    let (keep, before) = (open(&home), home.tree("@"));
    let adopt = |id: &str| keep.adopt(id, "~/kit", ask(), &Progress::default());
    refused(adopt("other"), ErrorCode::State, "the name that an install would give it");
    refused(adopt("linked"), ErrorCode::State, "link to a checkout");
    refused(keep.verify(&["kit"]), ErrorCode::State, "adopt");
    assert_eq!((done(adopt("kit")).changes.len(), done(adopt("personal/b")).changes.len()), (1, 1));
    refused(adopt("kit"), ErrorCode::State, "already has a source");
    assert_eq!(keep.verify(&["kit"]).unwrap()[0].added, ["mine.md"]);
    done(keep.unlink("kit", ask()));
    done(keep.unlink("personal/b", ask()));
    assert_eq!(home.tree("@"), before);

    done(adopt("personal/b"));
    home.file("kit/skills/b/new.md", "new");
    commit(&keep, &stage_update(&keep));
    assert!(home.has("@personal/skills/b/new.md"));
}
