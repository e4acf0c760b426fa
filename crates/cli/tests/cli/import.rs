use crate::*;

#[test]
fn all_takes_only_skills_and_parts_takes_only_what_comes_back_unchanged() {
    let home = Home::default();
    home.skill_at(".claude/skills/pdf").file(".claude/rules/tone.md", "Be kind.\n");
    home.file(".claude/commands/init.md", "Mine.\n")
        .file(".claude.json", r#"{"mcpServers": {"db": {"command": "serve"}}}"#);
    object(&home, "connect claude-code", 0);
    let listing = object(&home, "import", 0);
    assert_keys(&listing, "skills parts managed");
    assert_keys(&listing["parts"][0], "id kind name paths agents merges in_all changes notes obstacle");
    assert_eq!(object(&home, "import --all --dry-run", 0)["ids"], json!(["personal/pdf"]));
    assert_eq!(object(&home, "import --parts --dry-run", 0)["ids"], json!(["personal/rules/tone"]));
    assert_snapshot!(transcript(&home, &["import", "import --all", "import db"]));
    object(&home, "import --parts", 0);
    assert_eq!(object(&home, "health personal/rules/tone", 0)["cost"]["listing"]["characters"], 9);
    assert!(transcript(&home, &["health"]).contains("claude-code  1 rule  9 characters"));
}

#[test]
fn a_plugin_is_taken_over_only_by_name_or_with_its_flag_and_after_a_review() {
    let home = Home::default();
    home.plugin_at(".codex/plugins/cache/shop/kit/1.0.0", "1.0.0", &["greet"]).skill_at(".codex/skills/pdf");
    home.file(".codex/config.toml", "[plugins.\"kit@shop\"]\nenabled = true\n");
    object(&home, "connect codex", 0);
    assert_keys(
        &object(&home, "import", 0)["managed"][0],
        "id name marketplace version managed_by path project enabled origin taken_over_by obstacle notes",
    );
    assert_eq!(
        object(&home, "import kit pdf", 1)["error"]["help"],
        "name the plugins in one command, and the rest in another"
    );
    assert_eq!(object(&home, "import --all --yes", 0)["ids"], json!(["personal/pdf"]));
    assert_eq!(object(&home, "import --plugins --dry-run", 0)["ids"], json!(["kit"]));
    assert_eq!(object(&home, "import kit", 3)["decision"], "review");
    assert!(home.read(".codex/config.toml").contains("true") && !home.has("@kit"));
    assert_eq!(object(&home, "import --plugins --yes", 0)["summary"], "Took over kit");
    assert!(home.read(".codex/config.toml").contains("false") && home.has(".codex/skills/greet"));
    assert_eq!(object(&home, "import --plugins", 0)["summary"], "There is no plugin to take over");
}
