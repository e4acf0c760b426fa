use crate::*;

/// `~/app` uses the plugin beside it, which the default library does not have yet.
fn cloned() -> Home {
    let home = Home::default();
    home.plugin_at("kit", "1", &["fastapi-routes", "other"])
        .file("app/requirements.txt", "fastapi\n")
        .folder("first/plugins");
    object(&home, "install ./kit --yes --library first", 0);
    object(&home, "project use other --project app --library first", 0);
    home
}

#[test]
fn projects_profiles_and_adepts_read_well() {
    let lines = [
        "connect claude-code",
        "sync --project app --check",
        "sync --project app",
        "sync --project app --yes",
        "project suggest app",
        "project use fastapi-routes --project app",
        "project show app",
        "project vendor fastapi-routes --project app",
        "project list",
        "profile save all",
        "disable other",
        "profile apply all",
        "adepts app",
        "adepts new billing --project app --summary Invoices",
        "adepts app",
        "adepts check app",
    ];
    assert_snapshot!(transcript(&cloned(), &lines));
}

#[test]
fn a_script_gets_decisions_states_and_the_promised_keys() {
    let home = cloned();
    assert_eq!(object(&home, "sync --project kit --check", 1)["error"]["code"], "E006");
    assert_eq!(object(&home, "sync --project app --check", 1)["items"][0]["state"], "missing");
    assert_eq!(object(&home, "sync --project app", 3)["decision"], "sources");
    object(&home, "sync --project app --yes --dry-run", 0);
    home.file("kit/extra.md", "");
    assert_eq!(object(&home, "sync --project app --yes", 3)["decision"], "mismatch");
    assert!(home.remove("kit/extra.md").names("@").is_empty());
    assert_eq!(object(&home, "sync --project app --yes", 0)["in_sync"], true);
    assert!(
        command(&home, "sync --check")
            .current_dir(home.folder("app/src").path("app/src"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_keys(&object(&home, "project suggest app", 0)["suggestions"][0], "id reason");
    object(&home, "disable other", 0);
    assert_eq!(object(&home, "sync --project app --check", 1)["items"][0]["state"], "disabled");
    assert_eq!(object(&home, "sync --project app", 0)["sync_notes"].as_array().unwrap().len(), 1);
    assert_eq!(object(&home, "project vendor other --project app --agent codex", 0)["ids"][0], "kit/other");
    assert_eq!(home.names("app/.agents/skills/other"), ["SKILL.md"]);
    object(&home, "adepts new billing app --covers src --covers docs", 0);
    assert_eq!(object(&home, "adepts app", 0)["adepts"][0]["covers"][1], "docs");
    assert_keys(&object(&home, "adepts app", 0)["adepts"][0], "slug summary status newest sessions stale");
    home.file("app/.workpad/adepts/billing/gotchas.md", "");
    assert_eq!(object(&home, "adepts check app", 1)["findings"][0]["rule"], "adept-unlisted");
}
