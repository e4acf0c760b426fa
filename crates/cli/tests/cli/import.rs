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

#[test]
fn skills_of_one_name_are_listed_with_their_difference_and_one_can_be_preferred() {
    let home = Home::default();
    home.skill_at(".claude/skills/pdf")
        .skill_at(".codex/skills/pdf")
        .file(".codex/skills/pdf/tips.md", "Mine.\n");
    let clash = &object(&home, "import", 0)["clashes"][0];
    assert_keys(&clash["skills"][1], "id in_library paths differences");
    assert_eq!(clash["skills"][1]["differences"][0]["path"], "tips.md");
    let listing = transcript(&home, &["import"]);
    assert!(
        listing.contains("tips.md, from personal/pdf (-) to codex/pdf (+)") && listing.contains("+Mine.")
    );
    assert!(object(&home, "import --all --dry-run", 0)["notes"].to_string().contains("share the name"));
    object(&home, "import --all --prefer pdf", 1);
    object(&home, "import --all --prefer codex/pdf", 0);
    assert_eq!(home.read(".claude/skills/pdf/tips.md"), "Mine.\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_person_sees_the_difference_and_is_asked_until_the_answer_is_a_choice() {
    let home = Home::default();
    home.skills(&["kit/pdf"]).skill_at(".codex/skills/pdf").file(".codex/skills/pdf/tips.md", "Mine.\n");
    let line = format!("printf '3\\n2\\n' | script -qec '{PROGRAM} import pdf' /dev/null");
    let output = home.command("sh").args(["-c", &line]).output().unwrap();
    let screen = String::from_utf8_lossy(&output.stdout);
    for words in ["2 skills are called pdf", "+Mine.", "[1/2/All]", "`3` is not one of the choices"] {
        assert!(screen.contains(words), "{words} is not in {screen}");
    }
    assert!(output.status.success() && home.has("@kit/skills/pdf/.disabled"));
}
