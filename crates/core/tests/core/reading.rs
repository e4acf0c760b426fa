use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn every_odd_skill_gives_its_expected_name_and_description() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/odd-skills");
    let expected: serde_json::Map<String, serde_json::Value> =
        serde_json::from_slice(&std::fs::read(fixtures.join("expected.json")).unwrap()).unwrap();
    let home = Home::default();
    let keep = open(home.link("@odd/skills", fixtures.to_str().unwrap()));
    assert_eq!(ids(&keep).len(), expected.len());
    for (case, expected) in &expected {
        let detail = keep.show(&format!("odd/{case}")).unwrap();
        let skill = detail.skill.unwrap();
        assert_eq!(skill.name, expected["name"].as_str().unwrap_or(case), "{case}");
        assert_eq!(skill.description.as_deref(), expected["description"].as_str(), "{case}");
        let is_flawed = expected["strict_yaml"] == false
            || ["hash-in-description", "lowercase-filename", "no-description"].contains(&case.as_str());
        assert_eq!(!detail.problems.is_empty(), is_flawed, "{case}: {:?}", detail.problems);
    }
}

#[test]
fn utf16_and_crlf_read_like_a_clean_file() {
    let utf16 = |text: &str| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let home = Home::default();
    home.file("@kit/skills/a/SKILL.md", utf16("---\nname: a\ndescription: Café.\n---\n# Hi\n"))
        .file("@kit/skills/a/Dashboard.YAML", utf16("hub:\n  id: kit\n  title: Kit é\n"));
    let detail = open(&home).show("a").unwrap();
    assert_eq!(detail.skill.unwrap().description.unwrap(), "Café.");
    assert_eq!(detail.bundle.title, "Kit é");
    assert_eq!(detail.document.unwrap().html.unwrap(), "<h1>Hi</h1>\n");
    assert_eq!(detail.problems, []);
}

#[test]
fn a_file_in_a_code_page_is_not_guessed_at_and_never_rewritten() {
    let (home, bytes) = (Home::default(), b"---\nname: a\ndescription: Caf\xe9: open\n---\nOld.\n");
    home.file("@kit/skills/a/SKILL.md", bytes);
    let keep = open(&home);
    let detail = keep.show("a").unwrap();
    assert_eq!(detail.skill.unwrap().description.unwrap(), "Caf\u{fffd}: open");
    assert!(detail.problems[0].message.contains("not saved as UTF-8"), "{:?}", detail.problems);

    done(keep.connect(&["codex"], ask()));
    let view = ".codex/skills/a/SKILL.md";
    home.file(view, home.read(view).replace("Old.", "New."));
    done(keep.fix(&Default::default(), &[], ask()));
    assert!(
        keep.kept_edit_diff(&keep.kept_edits().unwrap()[0].id).unwrap().contains("-description: Caf\\xe9")
    );
    done(keep.rename("a", "b", ask()));
    assert_eq!(std::fs::read(home.path("@kit/skills/b/SKILL.md")).unwrap(), bytes);
    assert!(std::fs::read_to_string(&keep.kept_edits().unwrap()[0].path).unwrap().contains("New."));
}

#[test]
fn a_lock_file_or_template_in_a_code_page_is_not_rewritten_either() {
    let (home, lock) = (Home::default(), b"{\"format\": 1, \"items\": {\"x\": {\"source\": \"./caf\xe9\"}}}");
    home.skills(&["kit/a"])
        .file("app/skillkeep.lock", lock)
        .file("app/.workpad/adepts/_template/CLAUDE.md", b"caf\xe9");
    let (keep, app) = (open(&home), home.path("app"));
    refused(keep.use_in_project(&app, &["a"], ask()), ErrorCode::State, "UTF-8");
    assert_eq!(std::fs::read(app.join("skillkeep.lock")).unwrap(), lock);
    refused(keep.create_adept(&app, "auth", None, ask()), ErrorCode::State, "UTF-8");
}

#[test]
fn a_nul_hides_no_skill_from_the_check() {
    let (home, text) = (Home::default(), "---\nname: a\ndescription: A.\n---\n");
    home.file("@kit/skills/a/SKILL.md", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let findings = open(&home).check(&Default::default()).unwrap().findings;
    assert!(findings.iter().any(|finding| finding.rule == "encoding"), "{findings:?}");
}

#[test]
fn pages_become_tabs_and_tsx_stays_source() {
    let home = Home::default();
    home.skills(&["garden/beds"])
        .file("@garden/skills/beds/dashboard/notes.md", "# N")
        .file("@garden/skills/beds/dashboard/plan/page.tsx", "<b/>");
    home.file("@garden/skills/beds/dashboard.yaml", "hub: {id: g, role: primary, title: Garden, icon: Leaf}\ntabs:\n- {id: plan, label: The plan, default: true}\n- {id: later}\n");
    let keep = open(&home);
    let detail = keep.show("garden").unwrap();
    let tabs: Vec<_> = detail
        .pages
        .iter()
        .map(|page| (page.label.as_str(), page.file.as_deref(), page.is_default))
        .collect();
    assert_eq!(
        tabs,
        [
            ("The plan", Some("dashboard/plan/page.tsx"), true),
            ("Later", None, false),
            ("Notes", Some("dashboard/notes.md"), false)
        ]
    );
    assert_eq!(detail.bundle.icon.unwrap(), "Leaf");
    let source = keep.read_file("beds", "dashboard/plan/page.tsx").unwrap();
    assert_eq!((source.text.unwrap().as_str(), source.html), ("<b/>", None));
}

#[test]
fn settings_that_are_corrupt_or_newer_are_refused_and_kept() {
    for (text, code) in [("{oops", ErrorCode::Config), (r#"{"format": 2}"#, ErrorCode::NewerFormat)] {
        let home = Home::default();
        let keep = open(home.skills(&["kit/a"]));
        let before = home.file(".config/skillkeep/settings.json", text).tree("@");
        refused(keep.disable(&["a"], None, ask()), code, "settings.json");
        refused(
            Preferences::update(&host(&home), |preferences| preferences.first_run_done = true),
            code,
            "left as it is",
        );
        assert_eq!((home.read(".config/skillkeep/settings.json").as_str(), home.tree("@")), (text, before));
    }
}

#[test]
fn saving_settings_keeps_unknown_keys_and_a_link_to_them() {
    let home = Home::default();
    connected(
        home.file("dotfiles/settings.json", r#"{"later": [1]}"#)
            .link(".config/skillkeep/settings.json", "dotfiles/settings.json"),
    );
    let saved: serde_json::Value = serde_json::from_str(&home.read("dotfiles/settings.json")).unwrap();
    assert_eq!((&saved["later"][0], &saved["format"]), (&1.into(), &1.into()));
}

#[test]
fn pasted_and_hand_edited_files_read_as_meant_with_a_problem() {
    let home = Home::default();
    home.skills(&["kit/group/a", "kit/group/b"])
        .file("@kit/skills/group/a/dashboard.yaml", "```yaml\ntitle:\u{a0}Mine\n```\n");
    let keep =
        open(home.file("@kit/plugin.json", "{\n\t// chosen\n\t\"skills\": [\"./skills/group/a\",],\n}"));
    assert_eq!(
        (ids(&keep), skill(&keep, "a").title.unwrap().as_str(), problems(&keep).len()),
        (vec!["kit/group/a".into()], "Mine", 2)
    );
}

#[test]
fn comments_and_stray_commas_in_json_cost_no_key_and_are_reported() {
    let manifests = [
        "{\"name\": \"kit\", // ours\n\"description\": \"a // b /* c */\",\n\"version\": \"2.0.0\"}",
        "/* ours */ {\"description\": /* short */ \"a // b /* c */\", \"version\": \"2.0.0\",}",
        "```json\n{\"description\": \"a // b /* c */\" // why: \"so\"\r\n, \"version\": \"2.0.0\"}\n```\n",
    ];
    for manifest in manifests {
        let home = Home::default();
        let keep = open(home.skills(&["kit/a"]).file("@kit/plugin.json", manifest));
        let bundle = keep.show("kit").unwrap().bundle;
        assert_eq!(
            (bundle.description.as_deref(), bundle.version.as_deref()),
            (Some("a // b /* c */"), Some("2.0.0"))
        );
        assert!(problems(&keep)[0].contains("not valid JSON"), "{manifest}");
    }
}

#[test]
fn json_that_nests_too_deeply_is_not_mended() {
    for depth in [100, 500, 500_000] {
        let manifest =
            format!("{{\"version\": \"2.0.0\", // x\n\"a\": {}{}}}", "[".repeat(depth), "]".repeat(depth));
        let home = Home::default();
        let keep = open(home.skills(&["kit/a"]).file("@kit/plugin.json", manifest));
        assert_eq!((keep.show("kit").unwrap().bundle.version, problems(&keep).len()), (None, 1));
    }
}
