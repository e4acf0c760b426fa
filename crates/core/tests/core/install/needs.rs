//! What a skill needs from elsewhere in its source comes with it.

use serde_json::json;
use skillkeep_core::{ErrorCode, UpdateStatus};

use super::*;
use crate::{ids, open, refused, with};

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n---\n{body}\n")
}

/// What the path in backticks in a mounted skill leads to, read as an agent would.
fn followed(home: &Home, mount: &str) -> String {
    let text = home.read(&format!("{mount}/SKILL.md"));
    let path = text.split('`').nth(1).unwrap().replace("${CLAUDE_SKILL_DIR}/", "");
    let url = url::Url::from_directory_path(home.path(mount)).unwrap().join(&path).unwrap();
    std::fs::read_to_string(url.to_file_path().unwrap())
        .unwrap_or_else(|_| panic!("{path} is not found from {mount}"))
}

#[test]
fn a_shared_file_is_found_from_every_kind_of_mount_however_the_skill_was_installed() {
    for (fragment, select) in [("#:skills/a", NONE), ("", &["a"]), ("", NONE)] {
        let home = Home::default();
        home.file("repo/skills/a/SKILL.md", skill("a", "Read `../_shared/rules.md`."))
            .file("repo/skills/_shared/rules.md", "See more.md.")
            .file("repo/skills/_shared/more.md", "more")
            .skill_at("repo/skills/b")
            .commit_all("repo");
        let keep = with(&home, &["codex", "cursor"]);
        install_some(&keep, &(file_url(&home, "repo") + fragment), select);
        for mount in [".codex/skills/a", ".cursor/skills/a"] {
            assert_eq!(followed(&home, mount), "See more.md.", "{fragment} {select:?}");
        }
        assert!(home.tree("@").keys().any(|path| path.ends_with("_shared/more.md")));
        assert_eq!(keep.outdated(NONE, &Progress::default()).unwrap()[0].status, UpdateStatus::Current);
    }
}

#[test]
fn a_script_that_was_brought_along_runs() {
    let home = Home::default();
    home.plugin_at("repo/plugins/p", "1", &["other"])
        .file(
            "repo/plugins/p/skills/a/SKILL.md",
            skill("a", "Run `${CLAUDE_PLUGIN_ROOT}/scripts/tool.sh`. See ../other/SKILL.md."),
        )
        .file("repo/plugins/p/skills/a/bin/run.sh", ". \"$(dirname \"$0\")/../../../../../lib/words.sh\"\n")
        .file("repo/plugins/p/scripts/tool.sh", "tool")
        .file("repo/plugins/p/scripts/neighbour.sh", "")
        .file("repo/lib/words.sh", "echo found\n")
        .chmod("repo/plugins/p/skills/a/bin/run.sh", 0o755);
    let keep = with(&home, &["cursor"]);
    let staged = stage(&keep, "~/repo#:plugins/p/skills/a").unwrap();
    let notes = staged.items[0].notes.join("\n");
    assert!(notes.contains("`lib`") && notes.contains("the skill in `plugins/p/skills/other`"), "{notes}");
    commit(&keep, &staged);
    assert_eq!((followed(&home, ".cursor/skills/a"), ids(&keep)), ("tool".into(), vec!["personal/a".into()]));
    let output = home.command("sh").arg(home.path(".cursor/skills/a/bin/run.sh")).output().unwrap();
    assert_eq!(output.stdout, b"found\n");
    assert!(home.has("@personal/skills/a/_from-source/plugins/p/scripts/neighbour.sh"));
}

#[test]
fn a_file_that_a_skill_reads_does_not_become_a_part() {
    let home = Home::default();
    home.plugin_at("kit", "1", &["b"])
        .file(
            "kit/skills/a/SKILL.md",
            skill("a", "Use `../../agents/critic.md` and ../../.mcp.json and ../b/table.csv."),
        )
        .file("kit/skills/b/table.csv", "1")
        .file("kit/agents/critic.md", skill("critic", ""))
        .file("kit/.mcp.json", json!({"db": {"command": "serve"}}).to_string());
    let keep = with(&home, &["cursor"]);
    install_some(&keep, "~/kit", &["a"]);
    assert_eq!((keep.inventory().unwrap().parts.len(), ids(&keep)), (0, vec!["kit/a".into()]));
    assert!(followed(&home, ".cursor/skills/a").contains("critic") && home.has("@kit/skills/b/table.csv"));
}

#[test]
fn what_cannot_come_along_is_named() {
    let home = Home::default();
    home.file("repo/a/SKILL.md", skill("a", "Read ../rules.md and all of ../many/."))
        .file("repo/rules.md", "rules");
    (0..201).for_each(|number| _ = home.file(&format!("repo/many/{number}.md"), ""));
    let keep = open(&home);
    let notes = |source| stage(&keep, source).unwrap().items[0].notes.join("\n");
    assert!(
        notes("~/repo/a").contains("it uses `../rules.md`") && notes("~/repo#:a").contains("it uses `many`")
    );
}

#[test]
fn a_link_gives_way_to_its_target_unless_that_is_outside_the_source() {
    let home = Home::default();
    home.skill_at("repo/skills/guide")
        .file("repo/docs/one.md", "one")
        .link("repo/skills/guide/docs", "../../docs");
    home.link("repo/skills/guide/references/again", "../SKILL.md").link("repo/docs/all", "..");
    home.plugin_at("repo/plugins/p", "1", &["own"]).plugin_at("repo/plugins/q", "1", &["lent"]);
    home.link("repo/plugins/p/skills/lent", "../../q/skills/lent");
    marketplace(&home, "repo", json!([{"name": "p", "source": "./plugins/p"}]));
    home.skill_at("repo/skills/bad").file("secret", "secret").link("repo/skills/bad/key", "../../../secret");
    home.skill_at("repo/skills/nosy").link("repo/skills/nosy/config", "../../.git/config").commit_all("repo");
    for source in [file_url(&home, "repo"), home.path("repo").display().to_string()] {
        let other = Home::default();
        let keep = open(&other);
        install(&keep, &format!("{source}#:skills/guide"));
        assert_eq!(other.read("@personal/skills/guide/docs/one.md"), "one");
        assert!(
            other.path("@personal/skills/guide/references/again").is_symlink()
                && !other.has("@personal/skills/guide/docs/all")
        );
        install_some(&keep, &source, &["p/lent"]);
        assert_eq!(ids(&keep), ["p/lent", "personal/guide"]);
        install(&keep, &source);
        assert_eq!(ids(&keep), ["p/lent", "p/own", "personal/guide"]);
        for name in ["bad", "nosy"] {
            refused(
                stage(&keep, &format!("{source}#:skills/{name}")),
                ErrorCode::Refused,
                "points outside the source",
            );
        }
    }
}

#[test]
fn a_skill_at_the_root_and_those_beside_it_are_all_offered() {
    let home = Home::default();
    home.file("stack/SKILL.md", skill("stack", "See `ship/SKILL.md`."))
        .file("stack/ship/SKILL.md", skill("ship", "Run `../bin/tool`."))
        .file("stack/bin/tool", "tool")
        .skill_at("stack/review")
        .skill_at("stack/examples")
        .commit_all("stack");
    let (keep, source) = (with(&home, &["cursor"]), file_url(&home, "stack"));
    install_some(&keep, &source, &["ship"]);
    assert_eq!(
        (ids(&keep), followed(&home, ".cursor/skills/ship")),
        (vec!["stack/ship".into()], "tool".into())
    );
    assert_eq!(try_stage(&keep, &request(&source, &["stack"])).unwrap().items[0].skills.len(), 2);
    install(&keep, &source);
    assert_eq!(enabled(&keep), ["stack/review", "stack/ship", "stack/stack"]);
    assert!(followed(&home, ".cursor/skills/stack").contains("name: ship"));
}

#[test]
fn a_lone_skill_stays_one_when_others_appear_in_its_folder() {
    let home = Home::default();
    let keep = open(home.skill_at("stack"));
    install(&keep, "~/stack");
    home.skill_at("stack/ship");
    commit(&keep, &stage_update(&keep));
    assert_eq!(ids(&keep), ["personal/stack"]);
}

#[test]
fn a_plugin_with_nothing_to_load_is_refused() {
    let home = Home::default();
    home.file("kit/.claude-plugin/plugin.json", r#"{"name": "kit", "skills": "./gone"}"#)
        .file("kit/README.md", "");
    refused(
        stage(&open(&home), "~/kit"),
        ErrorCode::Refused,
        "nothing else for an agent to load; the manifest lists",
    );
}

#[test]
fn an_update_follows_a_folder_that_has_moved_with_its_switch_and_edits() {
    let home = Home::default();
    home.skill_at("repo/skills/a").skill_at("repo/skills/b").commit_all("repo");
    let keep = open(&home);
    install(&keep, &format!("{}#:skills/a", file_url(&home, "repo")));
    done(keep.disable(&["a"], None, ask()));
    home.file("@personal/skills/a/mine.md", "mine");
    home.rename("repo/skills/a", "repo/skills/writing/a")
        .skill_at("repo/.claude/skills/a")
        .commit_all("repo");
    let update = stage_update(&keep);
    assert!(update.items[0].notes[0].contains("moved"));
    commit(&keep, &update);
    assert!(
        marker(&home, "@personal/skills/a")["source"]["location"]
            .as_str()
            .unwrap()
            .ends_with("#:skills/writing/a")
    );
    assert!(enabled(&keep).is_empty() && home.has("@personal/skills/a/mine.md"));
    let status = || keep.outdated(NONE, &Progress::default()).unwrap()[0].status;
    assert_eq!(status(), UpdateStatus::Current);
    // With two that it could be, no guess is made.
    home.rename("repo/skills/writing", "repo/skills/one").skill_at("repo/skills/two/a").commit_all("repo");
    assert_eq!(status(), UpdateStatus::Gone);
}

#[test]
fn an_update_follows_a_marketplace_s_renames() {
    let home = Home::default();
    home.plugin_at("shop/old", "1", &["a", "b"]);
    marketplace(&home, "shop", json!([{"name": "old", "source": "./old"}]));
    let keep = open(&home);
    install(&keep, "~/shop");
    done(keep.disable(&["a"], None, ask()));
    home.remove("shop/old").plugin_at("shop/new", "2", &["a", "b"]);
    let list = |renames: Value| {
        let list =
            json!({"name": "shop", "renames": renames, "plugins": [{"name": "new", "source": "./new"}]});
        home.file("shop/.claude-plugin/marketplace.json", list.to_string());
    };
    for ending in [json!({"old": null}), json!({"old": "loop", "loop": "old"})] {
        list(ending);
        assert_eq!(keep.outdated(NONE, &Progress::default()).unwrap()[0].status, UpdateStatus::Gone);
    }
    list(json!({"old": "between", "between": "new"}));
    assert_eq!(try_stage(&keep, &request("~/shop", &["new"])).unwrap().items[0].id, "old");
    commit(&keep, &stage_update(&keep));
    assert_eq!(
        (enabled(&keep), marker(&home, "@old")["source"]["entry"].clone()),
        (vec!["old/b".into()], json!("new"))
    );
    assert_eq!(install_some(&keep, "~/shop", &["new"]).summary, "Already up to date: old");
    done(keep.rollback("old", ask()));
}

#[test]
fn a_path_is_followed_however_it_is_spelled() {
    let home = Home::default();
    let body = "`../../docs/two words.md`, [x](../../docs/My%20Guide.md), ${CLAUDE_PLUGIN_ROOT:-.}/tools/build.py. Caf";
    home.file("kit/skills/a/SKILL.md", [skill("a", body).as_bytes(), b"\xe9"].concat());
    home.file("kit/docs/two words.md", "two")
        .file("kit/docs/My Guide.md", "${CLAUDE_PLUGIN_ROOT} is the plugin's folder.");
    home.file("kit/tools/build.py", "from lib.x import y\n")
        .file("kit/lib/x.py", "")
        .file("kit/unused.txt", "");
    let keep = open(&home);
    install_some(&keep, "~/kit", &["a"]);
    let has = |file: &str| home.has(&format!("@kit/{file}"));
    assert!(has("docs/two words.md") && has("docs/My Guide.md") && has("lib/x.py") && !has("unused.txt"));
    install(&keep, "~/kit#:skills/a");
    let text = std::fs::read(home.path("@personal/skills/a/SKILL.md")).unwrap();
    let new = "`./_from-source/docs/two words.md`, [x](./_from-source/docs/My%20Guide.md), ${CLAUDE_SKILL_DIR:-.}/_from-source/tools";
    assert!(text.ends_with(b"\xe9") && String::from_utf8_lossy(&text).contains(new));
}

#[test]
fn what_runs_is_shown_also_behind_a_link_or_among_the_documents() {
    let home = Home::default();
    home.file(
        "kit/.claude-plugin/plugin.json",
        r#"{"name": "kit", "commands": ["./docs/listed.md", "./commands"]}"#,
    );
    home.file("kit/docs/l.md", "---\nname: l\ndescription: L.\nallowed-tools: Read\n---\n")
        .link("kit/skills/l/SKILL.md", "../../docs/l.md");
    home.file("kit/docs/c.txt", "!`uptime`")
        .link("kit/commands/c.md", "../docs/c.txt")
        .file("kit/docs/listed.md", "!`date`");
    let shown = stage(&open(&home), "~/kit").unwrap().items.remove(0).runnables;
    assert_eq!(Vec::from_iter(shown.iter().map(|one| one.detail.as_str())), ["uptime", "date", "Read"]);
}
