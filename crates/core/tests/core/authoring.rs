//! Making a skill, and exporting it for others.

use serde_json::{Value, json};
use skillkeep_core::{CheckRequest, ExportRequest, Severity};

use crate::install::install;
use crate::*;

const MANIFEST: &str = ".claude-plugin/plugin.json";

fn to(place: &str) -> ExportRequest {
    let mut request = ExportRequest::default();
    request.to = format!("~/{place}").into();
    request
}

fn json_in(home: &Home, file: &str) -> Value {
    serde_json::from_str(&home.read(file)).unwrap()
}

fn files(home: &Home, folder: &str) -> Vec<String> {
    let paths = home.tree(folder).into_keys().filter(|path| !home.path(folder).join(path).is_dir());
    paths.map(|path| path.display().to_string()).collect()
}

/// The rule and severity of each finding, with no policy and with the marketplace's.
fn findings(keep: &Skillkeep, folder: Option<std::path::PathBuf>) -> [Vec<(String, Severity)>; 2] {
    [None, Some("marketplace".to_owned())].map(|policy| {
        let mut request = CheckRequest::default();
        (request.folder, request.policy) = (folder.clone(), policy);
        keep.check(&request).unwrap().findings.into_iter().map(|it| (it.rule, it.severity)).collect()
    })
}

fn with_hook_and_server<'a>(home: &'a Home, bundle: &str) -> &'a Home {
    let hook = json!({"type": "command", "command": format!("sh ${{CLAUDE_PLUGIN_ROOT}}/{bundle}.sh")});
    home.file(
        &format!("@{bundle}/hooks/hooks.json"),
        json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string(),
    )
    .file(&format!("@{bundle}/.mcp.json"), json!({ bundle: {"command": "serve"} }).to_string())
    .file(&format!("@{bundle}/{bundle}.sh"), "exit 0\n")
    .file(&format!("@{bundle}/LICENSE"), bundle)
}

#[test]
fn a_new_skill_and_its_export_pass_the_check_under_every_policy() {
    let home = Home::default();
    let keep = open(&home);
    done(keep.create_skill("personal/write-notes", Some("Writes notes: use it #1."), ask()));
    done(keep.create_bundle("garden", ask()));
    assert_eq!(findings(&keep, None), [[], []]);
    assert_eq!(done(keep.export(&["write-notes"], &to("out"), ask())).notes, [""; 0]);
    assert_eq!(findings(&keep, Some(home.path("out"))), [[], []]);

    done(keep.create_skill("personal/pdf-tools", Some("Fills in forms."), ask()));
    assert_eq!(findings(&keep, None), [vec![], vec![("name-not-verb".to_owned(), Severity::Warning)]]);
    refused(
        keep.create_skill("personal/write_more", Some("A."), ask()),
        ErrorCode::InvalidInput,
        "try `write-more`",
    );
}

#[test]
fn every_policy_wants_a_name_unless_the_user_asks_for_none() {
    let home = Home::default();
    let keep =
        open(home.skills(&["kit/run-a"]).file("@kit/skills/run-b/SKILL.md", "---\ndescription: B.\n---\n"));
    let missing = [("name-missing".to_owned(), Severity::Error)];
    assert_eq!(findings(&keep, None), [missing.clone(), missing]);
    home.file(".skillkeep/skillkeep.toml", "[check.rules]\nname-redundant = 'warning'\n");
    let redundant = [("name-redundant".to_owned(), Severity::Warning)];
    assert_eq!(findings(&keep, None), [redundant.clone(), redundant]);
}

#[test]
fn an_export_has_what_its_skills_need_and_nothing_of_this_machine() {
    let home = Home::default();
    home.skills(&["kit/needed", "kit/other", "far/x"])
        .skill_at("dotfiles/linked")
        .link("@kit/skills/linked", "dotfiles/linked");
    home.file(
        "@kit/skills/a/SKILL.md",
        "---\nname: a\ndescription: A.\n---\nRead ${CLAUDE_PLUGIN_ROOT}/docs/style.md.\n",
    );
    home.needs("kit/a", "needed, x", "").file("@kit/docs/style.md", "Plain.").file("@kit/unused.md", "");
    for private in [".disabled.codex", ".env", "node_modules/x.js", ".git/HEAD", "a.pyc"] {
        home.file(&format!("@kit/skills/a/{private}"), "");
    }
    let (keep, library) = (open(&home), home.tree("@"));
    let plan = done(keep.export(&["a", "linked"], &to("My Kit"), dry()));
    assert!(!home.has("My Kit"));
    let report = done(keep.export(&["a", "linked"], &to("My Kit"), ask()));
    let expected = [
        ".claude-plugin/marketplace.json",
        MANIFEST,
        "docs/style.md",
        "gemini-extension.json",
        "plugin.json",
        "skills/a/SKILL.md",
        "skills/a/dashboard.yaml",
        "skills/linked/SKILL.md",
        "skills/needed/SKILL.md",
    ];
    assert_eq!(files(&home, "My Kit"), expected);
    assert_eq!((plan.changes, report.changes.len()), (report.changes.clone(), expected.len()));
    let notes = report.notes.concat();
    for said in ["`kit/skills/a/.env`", "links `kit/skills/linked`", "`kit/a` requires `x`"] {
        assert!(notes.contains(said), "{notes}");
    }
    assert_eq!(json_in(&home, "My Kit/plugin.json")["name"], "my-kit");
    assert_eq!((home.tree("@"), keep.history().unwrap().len()), (library, 0));
}

#[test]
fn a_folder_and_a_zip_file_install_as_the_bundle_that_was_exported() {
    let home = Home::default();
    with_hook_and_server(&home, "kit").skills(&["kit/a", "kit/group/b"]).folder("@kit/skills/draft");
    home.file("@kit/commands/go.md", "Go.\n").file("@kit/skills/a/.disabled", "").chmod("@kit/kit.sh", 0o755);
    let keep = open(&home);
    let parts =
        |keep: &Skillkeep| Vec::from_iter(keep.inventory().unwrap().parts.iter().map(|part| part.id.clone()));
    for place in ["out", "out.zip"] {
        done(keep.export(&["kit"], &to(place), ask()));
        let theirs = Home::default();
        let other = open(&theirs);
        install(&other, home.path(place).to_str().unwrap());
        assert_eq!(
            (ids(&other), parts(&other)),
            (vec!["kit/a".to_owned(), "kit/group/b".to_owned()], parts(&keep))
        );
        assert!(skill(&other, "a").enabled && !theirs.has("@kit/plugin.json"));
        assert_eq!(
            theirs.tree("@kit").get(std::path::Path::new("kit.sh")),
            home.tree("@kit").get(std::path::Path::new("kit.sh"))
        );
        assert_eq!(json_in(&theirs, &format!("@kit/{MANIFEST}"))["skills"], json!(["./skills/group/b"]));
    }
    done(keep.export(&["kit"], &to("again.zip"), ask()));
    assert_eq!(std::fs::read(home.path("again.zip")).unwrap(), std::fs::read(home.path("out.zip")).unwrap());
}

#[test]
fn several_bundles_add_up_unless_something_would_be_lost() {
    let home = Home::default();
    with_hook_and_server(with_hook_and_server(&home, "one"), "two").plugin_at("@one", "2.0.0", &["a"]);
    let keep = open(home.skills(&["two/b", "three/a"]).file("@three/skills/a/more.md", ""));
    done(keep.export(&["one", "two"], &to("both"), ask()));
    assert_eq!(json_in(&home, "both/hooks/hooks.json")["hooks"]["Stop"].as_array().unwrap().len(), 2);
    assert_eq!(json_in(&home, "both/.mcp.json")["mcpServers"].as_object().unwrap().len(), 2);
    assert_eq!([home.read("both/LICENSE"), home.read("both/two-LICENSE")], ["one", "two"]);
    refused(keep.export(&["one", "three"], &to("clash"), ask()), ErrorCode::State, "their own `skills/a`");
    home.file(&format!("@one/{MANIFEST}"), r#"{"name": "one", "mcpServers": {"x": {"command": "x"}}}"#);
    refused(keep.export(&["one", "two"], &to("clash"), ask()), ErrorCode::State, "declares its `mcpServers`");
    assert!(!home.has("clash"));
}

#[test]
fn an_export_replaces_nothing_and_names_what_is_wrong() {
    let home = Home::default();
    home.skills(&["kit/a"]).folder("@kit/skills/draft").folder("@empty").file("@kit/README.md", "ours");
    let keep = open(home.file("repo/README.md", "theirs").commit_all("repo").file("old.zip", "old"));
    done(keep.export(&["kit"], &to("repo"), ask()));
    assert!(home.read("repo/README.md") == "theirs" && home.has("repo/skills/a/SKILL.md"));
    let before = home.tree("");
    let (mut named, mut versioned) = (to("new"), to("new"));
    (named.name, versioned.version) = (Some("My Kit".into()), Some("one".into()));
    for (id, request, code, words) in [
        ("kit", to("repo"), ErrorCode::InvalidInput, "is not empty"),
        ("kit", to("old.zip"), ErrorCode::InvalidInput, "already exists"),
        ("kit", to(".skillkeep/plugins/new"), ErrorCode::InvalidInput, "inside the library"),
        ("kit", ExportRequest::default(), ErrorCode::InvalidInput, "no destination"),
        ("kit", named, ErrorCode::InvalidInput, "not a valid name"),
        ("kit", versioned, ErrorCode::InvalidInput, "not a version"),
        ("draft", to("new"), ErrorCode::State, "not ready"),
        ("empty", to("new"), ErrorCode::State, "nothing to export"),
    ] {
        refused(keep.export(&[id], &request, ask()), code, words);
    }
    assert_eq!(home.tree(""), before);
}

#[test]
fn a_renamed_bundle_is_exported_under_its_new_name() {
    let home = Home::default();
    let keep = open(home.plugin_at("@kit", "1.0.0", &["run-a"]));
    done(keep.rename("kit", "box", ask()));
    done(keep.export(&["box"], &to("out"), ask()));
    assert_eq!(json_in(&home, "out/.claude-plugin/plugin.json")["name"], "box");
}
