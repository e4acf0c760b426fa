use serde_json::json;
use skillkeep_core::{Decision, Effect, ErrorCode, RunnableKind, Verdict};

use super::*;
use crate::{CLAUDE, connected, dry, ids, open, refused, undecided};

#[test]
fn staging_touches_nothing_and_committing_mounts() {
    let home = Home::default();
    home.plugin_at("kit", "1.2.0", &["a", "b"])
        .file("kit/run.sh", "#!/bin/sh\n")
        .chmod("kit/run.sh", 0o755)
        .link("kit/skills/a/run", "../../run.sh");
    let keep = connected(&home);
    let staged = stage(&keep, "~/kit").unwrap();
    assert_eq!((home.names("@"), home.names(CLAUDE)), (vec![], vec![]));
    let item = &staged.items[0];
    assert_eq!(
        (item.effect, item.verification, item.version.as_deref()),
        (Effect::Install, Verdict::Unchecked, Some("1.2.0"))
    );
    assert_eq!(keep.read_staged_file(&staged.stage, "kit", "run.sh").unwrap().text.unwrap(), "#!/bin/sh\n");
    refused(
        keep.read_staged_file(&staged.stage, "kit", "../../stage.json"),
        ErrorCode::InvalidInput,
        "points outside",
    );

    assert_eq!(commit(&keep, &staged).summary, "Installed kit");
    let mut landed = home.tree("@kit");
    landed.remove(std::path::Path::new(".registry.json")).unwrap();
    assert_eq!(landed, home.tree("kit"));
    assert_eq!(
        (home.names(".claude/skills/kit/skills"), home.names(STAGES), home.names("@")),
        (vec!["a".into(), "b".into()], vec![], vec!["kit".into()])
    );
    assert_eq!(install(&keep, "~/kit").summary, "Already up to date: kit");

    done(keep.undo(None, ask()));
    assert_eq!((ids(&keep), home.names(CLAUDE), keep.archive().unwrap().len()), (vec![], vec![], 1));
}

#[test]
fn every_published_layout_installs() {
    let cases: [(&[&str], &[&str]); 10] = [
        (&["skills/a", "skills/b"], &["repo/a", "repo/b"]),
        (&["skills/.curated/a", "skills/writing/b"], &["repo/.curated/a", "repo/writing/b"]),
        (&["plugins/p/skills/a", "plugins/q/skills/b"], &["p/a", "q/b"]),
        (&["p/skills/a"], &["p/a"]),
        (&["plugins/group/p/skills/a"], &["p/a"]),
        (&["other-name/a", "other-name/b"], &["repo/a", "repo/b"]),
        (&["a", "b", ".claude/skills/theirs", "node_modules/x"], &["repo/a", "repo/b"]),
        (&[".agents/skills/a", ".claude/skills/a"], &["repo/a"]),
        (&["skills/a", "tests/fixture/skills/x"], &["repo/a"]),
        (&["plugins/p/skills/a", "loose/b"], &["p/a", "repo/b"]),
    ];
    for (folders, expected) in cases {
        let home = Home::default();
        folders.iter().for_each(|folder| _ = home.skill_at(&format!("repo/{folder}")));
        let keep = open(&home);
        install(&keep, "~/repo");
        assert_eq!(ids(&keep), expected, "{folders:?}");
        assert!(keep.verify(NONE).unwrap().iter().all(|drift| !drift.drifted));
    }
}

#[test]
fn a_lone_skill_goes_to_personal_or_where_the_user_says() {
    let home = Home::default();
    home.skill_at("one/pdf").skill_at("two/pdf").file("two/pdf/extra.md", "more").pack("two/pdf");
    let keep = open(&home);
    install(&keep, "~/one/pdf/SKILL.md");
    assert_eq!(
        (marker(&home, "@personal/skills/pdf")["pluginId"].as_str(), home.has("@personal/.registry.json")),
        (Some("pdf"), false)
    );

    let before = home.tree("@");
    let staged = stage(&keep, "~/two/pdf.tar.gz").unwrap();
    assert_eq!(staged.items[0].effect, Effect::NameTaken);
    assert!(
        matches!(undecided(keep.commit(&staged.stage, &Acceptance::default(), crate::yes())), Decision::Name { id, .. } if id == "personal/pdf")
    );
    let named = |name: &str| accepting(|it| it.names = [("pdf".to_owned(), name.to_owned())].into());
    refused(
        keep.commit(&staged.stage, &named("../up"), ask()),
        ErrorCode::InvalidInput,
        "is not a valid name",
    );
    refused(
        keep.commit(&staged.stage, &accepting(|it| it.bundle = Some("../up".into())), ask()),
        ErrorCode::InvalidInput,
        "is not a valid name",
    );
    assert_eq!(home.tree("@"), before);
    done(keep.commit(&staged.stage, &named("pdf2"), ask()));
    done(keep.commit(
        &stage(&keep, "~/two/pdf").unwrap().stage,
        &accepting(|it| it.bundle = Some("work".into())),
        ask(),
    ));
    assert_eq!(ids(&keep), ["personal/pdf", "personal/pdf2", "work/pdf"]);
}

fn shop() -> Home {
    let home = Home::default();
    home.plugin_at("shop/plugins/kit", "1.0.0", &["a", "same"]).plugin_at(
        "shop/plugins/box",
        "1.0.0",
        &["b", "same"],
    );
    home.file("shop/plugins/broken/.claude-plugin/plugin.json", "{").file("shop/plugins/empty/README.md", "");
    let entries = ["kit", "box", "broken", "empty", "missing"]
        .map(|name| json!({ "name": name, "source": format!("./plugins/{name}") }));
    let others = [
        json!({ "name": "up", "source": "../outside" }),
        json!({ "name": "node", "source": { "source": "npm", "package": "../x" } }),
        json!({ "name": "shell", "source": { "source": "command", "command": "touch ran" } }),
    ];
    marketplace(&home, "shop", entries.into_iter().chain(others).collect());
    home
}

#[test]
fn a_marketplace_asks_and_one_bad_entry_fails_alone() {
    let home = shop();
    let keep = open(&home);
    let Staging::Undecided(Decision::Select { offers, .. }) =
        keep.stage(&request("~/shop", &[]), ask(), &Progress::default()).unwrap()
    else {
        panic!()
    };
    assert_eq!((offers.len(), offers[0].skills.len(), home.names(STAGES)), (8, 2, vec![]));
    let report = install(&keep, "~/shop");
    assert_eq!(report.ids, ["kit", "box"]);
    let reasons = ["not valid JSON", "no manifest", "has no folder", "`..`", "npm", "running a command"];
    assert_eq!(report.failures.len(), reasons.len());
    report
        .failures
        .iter()
        .zip(reasons)
        .for_each(|(failure, reason)| assert!(failure.error.message.contains(reason), "{failure:?}"));
    refused(try_stage(&keep, &request("~/shop", &["node"])), ErrorCode::Refused, "npm");
}

#[test]
fn skills_are_chosen_by_name_among_entries() {
    let home = shop();
    let keep = open(&home);
    refused(try_stage(&keep, &request("~/shop", &["same"])), ErrorCode::Ambiguous, "`kit/same`, `box/same`");
    refused(try_stage(&keep, &request("~/shop", &["kti"])), ErrorCode::NotInSource, "no plugin or skill");
    refused(
        try_stage(&keep, &request("~/shop", &["kit/zzz"])),
        ErrorCode::NotInSource,
        "no skill named `zzz`",
    );
    install_some(&keep, "~/shop", &["a", "box/same"]);
    assert_eq!((ids(&keep).len(), enabled(&keep)), (2, vec!["box/same".into(), "kit/a".into()]));
    install_some(&keep, "~/shop", &["b"]);
    assert_eq!(enabled(&keep), ["box/b", "box/same", "kit/a"]);
}

#[test]
fn entries_that_share_a_folder_get_their_own_skills() {
    let home = Home::default();
    home.skill_at("shop/skills/pdf").skill_at("shop/skills/xlsx").skill_at("shop/skills/art");
    let entry = |name: &str, skills: Value| json!({ "name": name, "source": "./", "strict": false, "description": name, "skills": skills });
    marketplace(
        &home,
        "shop",
        json!([
            entry("documents", json!(["./skills/pdf", "./skills/xlsx"])),
            entry("examples", json!(["./skills/art"]))
        ]),
    );
    let keep = open(&home);
    install(&keep, "~/shop");
    assert_eq!(ids(&keep), ["documents/pdf", "documents/xlsx", "examples/art"]);
    assert_eq!(keep.show("examples").unwrap().bundle.description.unwrap(), "examples");
}

#[test]
fn a_marketplace_that_leads_nowhere_is_read_as_a_folder() {
    let home = Home::default();
    home.skill_at("shop/skills/a");
    marketplace(&home, "shop", json!([{ "name": "gone", "source": "./gone" }]));
    let staged = stage(&open(&home), "~/shop").unwrap();
    assert_eq!((staged.items[0].skills.len(), staged.notes.len()), (1, 1));
}

#[test]
fn the_review_names_everything_that_can_run() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &[])
        .file("kit/bin/tool", "#!/bin/sh\n")
        .file("kit/node_modules/x/index.js", "");
    home.file("kit/hooks/hooks.json", json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./guard" }] }] } }).to_string());
    home.file(
        "kit/.mcp.json",
        json!({ "mcpServers": { "db": { "command": "serve", "args": ["--all"] } } }).to_string(),
    );
    let front = "name: a\ndescription: A.\nallowed-tools: Bash(git:*) Read\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: tidy}";
    home.file(
        "kit/skills/a/SKILL.md",
        format!("---\n{front}\n---\nNow: !`date`. Wow!`not this`\n```!\nwhoami\n```\n"),
    );
    let staged = stage(&open(&home), "~/kit").unwrap();
    let runs: Vec<_> = staged.items[0]
        .runnables
        .iter()
        .map(|it| (it.kind, if it.detail.is_empty() { it.file.as_str() } else { it.detail.as_str() }))
        .collect();
    use RunnableKind::*;
    assert_eq!(
        runs,
        [
            (Hook, "./guard"),
            (Hook, "tidy"),
            (Server, "serve --all"),
            (Injected, "date"),
            (Injected, "whoami"),
            (AllowedTools, "Bash(git:*) Read"),
            (Script, "bin/tool"),
            (Script, "node_modules/x/index.js")
        ]
    );
}

#[test]
fn faults_below_the_manifest_are_isolated() {
    let home = Home::default();
    let schema = |file: &str| format!("https://agent-plugins.org/schemas/1.0.0/{file}.schema.json");
    home.file("kit/plugin.json", json!({ "$schema": schema("plugin"), "name": "kit" }).to_string())
        .skill_at("kit/skills/good")
        .file("kit/skills/bad/SKILL.md", "No frontmatter");
    let servers = json!({ "fine": { "type": "stdio", "command": "serve", "cwd": "${PLUGIN_DATA}/work/db" }, "escapes": { "type": "stdio", "command": "./../out" } });
    home.file("kit/mcp.json", json!({ "$schema": schema("mcp"), "mcpServers": servers }).to_string());
    let keep = open(&home);
    let staged = stage(&keep, "~/kit").unwrap();
    let notes = staged.items[0].notes.join("\n");
    assert!(
        notes.contains("`bad` will be installed disabled")
            && notes.contains("the server `escapes` is skipped"),
        "{notes}"
    );
    commit(&keep, &staged);
    assert_eq!(enabled(&keep), ["kit/good"]);
    assert!(home.path(".skillkeep/plugin-data/kit/work/db").is_dir());

    home.file("kit/plugin.json", json!({ "$schema": schema("plugin"), "name": "Not Valid" }).to_string());
    refused(stage(&keep, "~/kit"), ErrorCode::Refused, "`plugin.json` is invalid");
}

#[test]
fn a_dry_run_writes_nothing_and_foresees_the_mounts() {
    let home = shop();
    let keep = connected(&home);
    let before = home.tree("");
    let Staging::Staged(staged) =
        keep.stage(&request("~/shop", &["a"]), dry(), &Progress::default()).unwrap()
    else {
        panic!()
    };
    let foreseen = done(keep.commit(&staged.stage, &Acceptance::default(), dry()));
    refused(
        keep.commit(&staged.stage, &Acceptance::default(), ask()),
        ErrorCode::UnknownResource,
        "no stage",
    );
    assert_eq!(home.tree(""), before);
    assert_eq!(install_some(&keep, "~/shop", &["a"]).changes, foreseen.changes);
}
