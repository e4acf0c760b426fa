//! A skill that only the user may start is one in every agent that can say so.

use serde_json::json;

use super::*;

const MANUAL: &str = "---\nname: a\ndescription: A.\ndisable-model-invocation: true\n---\nBody\n";
const POLICY: &str = "policy:\n  allow_implicit_invocation: false\n";
const IN_CODEX: &str = ".codex/skills/a/agents/openai.yaml";
const IN_LIBRARY: &str = "@kit/skills/a/agents/openai.yaml";

#[test]
fn codex_gets_a_policy_and_the_agents_that_cannot_tell_are_named() {
    let home = Home::default();
    home.file("@kit/skills/a/SKILL.md", format!("\u{feff}{}", MANUAL.replace('\n', "\r\n")))
        .skills(&["kit/b"]);
    let before = home.tree("@");
    let keep = with(&home, &["claude-code", "codex", "gemini-cli", "github-copilot", "opencode", "goose"]);
    assert_eq!((home.read(IN_CODEX), home.tree("@")), (POLICY.to_owned(), before));
    assert_eq!(front(&home, ".codex/skills/a")["name"], "a");
    assert!(is_plain_link(&home, ".codex/skills/b") && is_plain_link(&home, ".copilot/skills/a"));
    let warned = |id| {
        let cells = keep.presence(id).unwrap().into_iter();
        let warned = cells.filter(|cell| cell.notes.iter().any(|note| note.contains("manual-only")));
        Vec::from_iter(warned.map(|cell| cell.agent))
    };
    assert_eq!(warned("a"), ["gemini-cli", "goose", "opencode"]);
    assert_eq!(warned("b"), [""; 0]);
    assert_eq!(mount(&keep).changes, []);
}

#[test]
fn the_skills_own_policy_file_is_merged_and_takes_an_edit_back() {
    let home = Home::default();
    let own = "# Mine\ninterface:\n  display_name: One\n";
    home.file("@kit/skills/a/SKILL.md", MANUAL).file(IN_LIBRARY, own.replace('\n', "\r\n"));
    let keep = with(&home, &["codex"]);
    assert_eq!(home.read(IN_CODEX), format!("{own}{POLICY}"));
    home.file(IN_CODEX, format!("{own}{POLICY}").replace("One", "Two"));
    skillkeep_testkit::wait_until("the edit to be taken in", || {
        mount(&keep);
        home.read(IN_LIBRARY).contains("Two")
    });
    assert_eq!(home.read(IN_LIBRARY), own.replace("One", "Two").replace('\n', "\r\n"));
    assert!(home.read(IN_CODEX).ends_with(POLICY));
}

#[test]
fn an_edit_of_a_generated_policy_is_kept_for_review() {
    let home = Home::default();
    let keep = with(home.file("@kit/skills/a/SKILL.md", MANUAL), &["codex"]);
    let edited = format!("{POLICY}interface:\n  display_name: Mine\n");
    home.file(IN_CODEX, &edited);
    skillkeep_testkit::wait_until("the edit to be taken in", || {
        mount(&keep);
        home.read(IN_CODEX) == POLICY
    });
    let archived = home.tree("@.archive").into_values();
    let is_edit = |node: &_| matches!(node, skillkeep_testkit::Node::File { content, .. } if *content == edited.replace('\n', "\\n"));
    assert_eq!(archived.filter(is_edit).count(), 1);
}

#[test]
fn a_policy_alone_makes_it_manual_only_for_the_others() {
    let home = Home::default();
    home.skills(&["kit/a"]).file(IN_LIBRARY, POLICY);
    let original = home.read("@kit/skills/a/SKILL.md");
    let keep = with(&home, &["claude-code", "codex", "github-copilot", "gemini-cli"]);
    for folder in [".claude/skills/a", ".copilot/skills/a"] {
        assert_eq!(front(&home, folder)["disable-model-invocation"], json!(true));
    }
    assert!(is_plain_link(&home, ".codex/skills/a") && is_plain_link(&home, ".gemini/skills/a"));
    assert!(cell(&keep, "a", "gemini-cli").notes[0].contains("manual-only"));

    // An edit right beside the added field goes back without it.
    let edit = |text: &str| text.replacen("description: ", "description: Now ", 1);
    home.file(".claude/skills/a/SKILL.md", edit(&home.read(".claude/skills/a/SKILL.md")));
    skillkeep_testkit::wait_until("the edit to be taken in", || {
        mount(&keep);
        home.read("@kit/skills/a/SKILL.md") != original
    });
    assert_eq!(home.read("@kit/skills/a/SKILL.md"), edit(&original));

    home.file(IN_LIBRARY, POLICY.replace("false", "true"));
    mount(&keep);
    assert!(is_plain_link(&home, ".claude/skills/a"));
}

#[test]
fn the_switch_makes_skills_and_commands_manual_without_editing_them() {
    let home = Home::default();
    let (described, bare) = ("---\ndescription: Goes.\n---\nGo.\n", "Stop.\n");
    home.plugin_at("@kit", "1", &["a"])
        .file("@kit/commands/go.md", described)
        .file("@kit/commands/stop.md", bare);
    home.skills(&["own/b"]).file("@own/commands/run.md", described).file("@own/agents/helper.md", described);
    let (keep, before) = (with(&home, &["claude-code", "codex"]), home.tree("@"));
    let files = [
        "skills/kit/skills/a/SKILL.md",
        "skills/kit/commands/go.md",
        "skills/kit/commands/stop.md",
        "skills/b/SKILL.md",
        "commands/run.md",
    ];
    let are_manual =
        || files.map(|file| home.read(&format!(".claude/{file}")).contains("disable-model-invocation: true"));
    refused(keep.set_manual_only(&["helper"], true, ask()), ErrorCode::State, "only skills and commands");
    let preview = done(keep.set_manual_only(&["kit", "b", "run"], true, dry()));
    assert_eq!(done(keep.set_manual_only(&["kit", "b", "run"], true, ask())).changes, preview.changes);
    assert_eq!((are_manual(), home.read(IN_CODEX)), ([true; 5], POLICY.to_owned()));

    // An agent's edit goes back to the library without what the switch added.
    for (name, original) in [("go", described), ("stop", bare)] {
        let (copy, own) =
            (format!(".claude/skills/kit/commands/{name}.md"), format!("@kit/commands/{name}.md"));
        home.append(&copy, "More.\n");
        skillkeep_testkit::wait_until("the edit to be taken in", || {
            mount(&keep);
            home.read(&own) == format!("{original}More.\n")
        });
        home.file(&own, original);
    }
    assert!(done(keep.set_manual_only(&["a"], false, ask())).notes[0].contains("`kit` is still manual-only"));
    done(keep.set_manual_only(&["kit", "b", "run"], false, ask()));
    assert!(are_manual() == [false; 5] && !home.has(IN_CODEX) && home.tree("@") == before);
}

#[test]
fn the_switch_asks_first_for_a_required_skill_and_names_one_that_nobody_could_start() {
    let home = Home::default();
    home.skills(&["kit/a", "kit/b"]).needs("kit/a", "b", "");
    let keep = open(
        home.file("@kit/skills/c/SKILL.md", "---\nname: c\ndescription: C.\nuser-invocable: false\n---\n"),
    );
    assert!(matches!(undecided(keep.set_manual_only(&["b"], true, ask())), Decision::Dependents { .. }));
    assert!(done(keep.set_manual_only(&["c"], true, ask())).notes[0].starts_with("nobody can start kit/c"));
}
