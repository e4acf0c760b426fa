use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn every_layout_is_read() {
    let home = Home::default();
    home.skills(&["kit/plain", "kit/writing/edit", "kit/.curated/pick"])
        .skill_at("@solo")
        .skill_at("@solo/examples/inner");
    home.folder("@none")
        .folder("@kit/skills/draft/notes")
        .folder("@kit/skills/writing/begun")
        .file("@kit/skills/writing/shared/a.md", "");
    home.skill_at("checkout/skills/far")
        .link("@linked", "checkout")
        .skill_at("lone")
        .link("@kit/skills/near", "lone");
    let keep = open(&home);

    assert_eq!(
        ids(&keep),
        [
            "kit/.curated/pick",
            "kit/draft",
            "kit/near",
            "kit/plain",
            "kit/writing/begun",
            "kit/writing/edit",
            "linked/far",
            "solo"
        ]
    );
    assert_eq!(keep.inventory().unwrap().bundles.len(), 4);
    assert_eq!(skill(&keep, "draft").status, SkillStatus::Draft);
    assert_eq!(skill(&keep, "far").linked_to.unwrap(), home.path("checkout/skills/far").to_str().unwrap());
    assert_eq!(problems(&keep), [""; 0]);
}

#[test]
fn a_skill_file_inside_a_skill_or_a_tools_folder_is_no_skill() {
    let home = Home::default();
    home.skills(&[
        "kit/a",
        "kit/a/inner",
        "kit/node_modules/x",
        "kit/.git/x",
        "kit/.venv/x",
        "kit/env/lib/x",
    ])
    .file("@kit/skills/env/pyvenv.cfg", "");
    assert_eq!(ids(&open(&home)), ["kit/a"]);
}

#[test]
fn a_manifests_list_is_joined_by_the_direct_children_only() {
    let home = Home::default();
    home.skills(&["kit/direct", "kit/group/listed", "kit/group/unlisted"]).skill_at("@kit/extra/one");
    home.file(
        "@kit/.claude-plugin/plugin.json",
        r#"{"name": "kit", "skills": ["./skills/group/listed", "./extra/", "./gone", "../other"]}"#,
    );
    let keep = open(&home);
    assert_eq!(ids(&keep), ["kit/direct", "kit/extra/one", "kit/group/listed"]);
    let problems = problems(&keep);
    assert!(
        problems.len() == 2 && problems[0].contains("outside the bundle") && problems[1].starts_with("gone:"),
        "{problems:?}"
    );
}

#[test]
fn an_agent_plugins_bundle_has_direct_children_only() {
    let home = Home::default();
    home.skills(&["kit/direct", "kit/group/deep"]).skill_at("@kit/extra");
    home.file("@kit/plugin.json", r#"{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit", "skills": "./extra"}"#);
    assert_eq!(ids(&open(&home)), ["kit/direct"]);
}

#[test]
fn metadata_comes_from_every_kind_of_manifest() {
    let plain = r#"{"name": "x", "version": "1.2.3", "description": "Things."}"#;
    let entry = r#"{"plugins": [{"name": "x", "source": "./", "version": "1.2.3", "description": "Things."}, {"name": "y", "source": "./y"}]}"#;
    let files = [
        ".claude-plugin/plugin.json",
        "plugin.json",
        ".codex-plugin/plugin.json",
        ".cursor-plugin/plugin.json",
        ".plugin/plugin.json",
        "gemini-extension.json",
    ];
    for (file, text) in
        files.map(|file| (file, plain)).into_iter().chain([(".claude-plugin/marketplace.json", entry)])
    {
        let home = Home::default();
        let bundle = open(home.file(&format!("@kit/{file}"), format!("\u{feff}{text}\r\n")))
            .show("kit")
            .unwrap()
            .bundle;
        assert_eq!(
            (bundle.version.as_deref(), bundle.description.as_deref()),
            (Some("1.2.3"), Some("Things.")),
            "{file}"
        );
    }
}

#[test]
fn link_loops_end() {
    let home = Home::default();
    home.skills(&["kit/group/a"])
        .link("@kit/skills/group/up", "@kit/skills")
        .link("@kit/skills/home", "")
        .link("@kit/skills/me", "@kit/skills/me");
    home.link("one/next", "two").link("two/next", "one").link("@kit/skills/ring", "one");
    let keep = open(&home);
    assert_eq!(ids(&keep), ["kit/group/a", "kit/ring"]);
    assert_eq!(problems(&keep).len(), 3, "{:?}", problems(&keep));
}

#[test]
fn a_broken_part_hides_nothing_else() {
    let home = Home::default();
    home.skills(&["kit/fine"])
        .file("@kit/plugin.json", "{oops")
        .folder("@kit/skills/folder/SKILL.md")
        .folder("@kit/skills/pipe");
    home.link("@kit/skills/dangling/SKILL.md", "nowhere")
        .link("@away", "nowhere")
        .plugin_at("@flat", "1", &[])
        .skill_at("@flat/misplaced");
    std::fs::File::create(home.folder("@kit/skills/huge").path("@kit/skills/huge/SKILL.md"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    assert!(home.command("mkfifo").arg(home.path("@kit/skills/pipe/SKILL.md")).status().unwrap().success());
    let keep = connected(&home);

    let all = problems(&keep).join("\n");
    for cause in [
        "not valid JSON",
        "it is a folder",
        "not a regular file",
        "limit of 2 MiB",
        "no such file",
        "the target does not exist",
        "belongs in `flat/skills/",
    ] {
        assert!(all.contains(cause), "{cause} is not in {all}");
    }
    assert_eq!(ids(&keep).len(), 5);
    assert_eq!(home.names(CLAUDE), ["fine", "flat"]);
}

#[test]
fn short_ids_resolve_and_wrong_ones_get_help() {
    let home = Home::default();
    let keep = open(home.skills(&["career/resume-writer", "kit/writing/edit", "a/setup", "b/setup"]));
    for typed in
        ["edit", "writing/edit", "kit/edit", "kit:edit", "KIT/Writing/edit", "kit/skills/writing/edit/"]
    {
        assert_eq!(keep.show(typed).unwrap().id, "kit/writing/edit");
    }
    refused(keep.show("setup"), ErrorCode::Ambiguous, "`a/setup`, `b/setup`");
    refused(keep.show("resume-writter"), ErrorCode::UnknownId, "did you mean `career/resume-writer`?");
}

#[test]
fn a_file_outside_the_bundle_is_never_shown() {
    let home = Home::default();
    home.skills(&["kit/a"])
        .file("secret", "x")
        .link("@kit/skills/a/out", "secret")
        .file("@kit/shared.md", "ok")
        .link("@kit/skills/a/in", "@kit/shared.md");
    let keep = open(&home);
    for file in ["out", "../../../../../secret", home.path("secret").to_str().unwrap()] {
        refused(keep.read_file("a", file), ErrorCode::InvalidInput, "points outside");
    }
    assert_eq!(keep.read_file("a", "in").unwrap().text.unwrap(), "ok");
}

#[test]
fn only_the_default_library_is_made_on_first_use() {
    let home = Home::bare();
    refused(Skillkeep::open(&host(&home), Some(&home.path("other"))), ErrorCode::Config, "does not exist");
    assert_eq!(home.names(""), [""; 0]);
    assert_eq!(ids(&open(&home)), [""; 0]);
    assert!(home.has("@"));
}

#[test]
fn naming_the_plugins_folder_means_its_library() {
    let home = Home::default();
    assert_eq!(ids(&Skillkeep::init(&host(&home), &home.skills(&["kit/a"]).path("@")).unwrap()), ["kit/a"]);
}
