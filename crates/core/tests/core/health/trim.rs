use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skillkeep_core::{Trim, TrimAction};
use skillkeep_testkit::folder_of;
use skillkeep_testkit::records::Claude;

use super::*;

/// What Claude Code's own skills take.
const BUILT_IN: u32 = 6500;

/// Writes a skill whose entry in Claude Code's list has this length.
fn skill_of_length(home: &Home, id: &str, length: u32, more: &str) {
    let name = id.rsplit('/').next().unwrap();
    let description = name.repeat(1000).split_at(length as usize - 5 - name.len()).0.to_owned();
    home.file(
        &format!("{}/SKILL.md", folder_of(id)),
        format!("---\nname: {name}\ndescription: {description}\n{more}---\n"),
    );
    home.age(&folder_of(id), 400);
}

/// Claude Code with this much room besides its own skills.
fn with_room(home: &Home, room: u32) -> Skillkeep {
    let budget = (BUILT_IN + room).to_string();
    connected(home.file(
        ".claude/settings.json",
        serde_json::json!({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": budget}}).to_string(),
    ))
}

fn propose(keep: &Skillkeep, choices: &[(&str, TrimAction)]) -> Trim {
    keep.propose_trim(None, &choices.iter().map(|(id, action)| ((*id).to_owned(), *action)).collect(), ask())
        .unwrap()
}

fn steps(trim: &Trim) -> BTreeMap<String, TrimAction> {
    trim.steps.iter().map(|step| (step.id.clone(), step.action)).collect()
}

fn in_order(trim: &Trim) -> Vec<(&str, TrimAction)> {
    trim.steps.iter().map(|step| (step.id.as_str(), step.action)).collect()
}

fn counted(keep: &Skillkeep) -> u32 {
    keep.health(dry()).unwrap().budget.agents[0].counted.characters
}

#[test]
fn a_trim_asks_first_does_what_it_showed_and_is_one_undo() {
    let home = Home::default();
    [("kit/a", 900), ("kit/b", 500), ("kit/c", 300), ("kit/d", 200)]
        .iter()
        .for_each(|(id, length)| skill_of_length(&home, id, *length, ""));
    let (keep, before) = (with_room(&home, 600), home.tree("@"));
    let health = keep.health(dry()).unwrap();
    assert!(health.score.grade == "B" && health.advice.starts_with("Trim your skills"), "{health:?}");

    let trim = propose(&keep, &[]);
    assert_eq!(in_order(&trim), [("kit/a", TrimAction::ManualOnly), ("kit/b", TrimAction::ManualOnly)]);
    assert_eq!(
        (trim.lists[0].before, trim.lists[0].after, trim.knows_usage),
        (BUILT_IN + 1900, BUILT_IN + 500, false)
    );
    assert!(
        matches!(undecided(keep.trim(&steps(&trim), ask())), Decision::Trim { .. })
            && home.tree("@") == before
    );
    assert_eq!(done(keep.trim(&steps(&trim), yes())).summary, "Trimmed the library: 2 manual-only");
    let health = keep.health(dry()).unwrap();
    assert_eq!(
        (counted(&keep), &*health.score.grade, &*health.advice),
        (BUILT_IN + 500, "A", "Nothing needs doing")
    );
    assert_eq!(propose(&keep, &[]).steps, []);
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@"), before);

    let trim = propose(&keep, &[("b", TrimAction::Keep), ("d", TrimAction::Off)]);
    let expected = [
        ("kit/a", TrimAction::ManualOnly),
        ("kit/b", TrimAction::Keep),
        ("kit/c", TrimAction::ManualOnly),
        ("kit/d", TrimAction::Off),
    ];
    assert_eq!(in_order(&trim), expected);
    assert!(propose(&keep, &[("kit", TrimAction::Keep)]).notes[0].contains("stays over its budget"));
    refused(keep.propose_trim(Some("codex"), &BTreeMap::new(), ask()), ErrorCode::State, "not connected");
}

#[test]
fn what_is_missed_least_goes_first_and_what_is_required_stays() {
    let home = Home::default();
    let names = ["busy", "rare", "typed", "idle", "local", "web", "needed", "top", "twin"];
    names.iter().for_each(|name| skill_of_length(&home, &format!("kit/{name}"), 300, ""));
    skill_of_length(&home, "kit/hidden", 300, "user-invocable: false\n");
    skill_of_length(&home, "other/twin", 300, "");
    home.needs("kit/top", "needed", "")
        .age("@kit/skills/top", 400)
        .file("app/README.md", "")
        .commit_all("app");
    let keep = with_room(&home, 1500);
    done(keep.use_in_project(&home.path("app"), &["local"], ask()));
    done(keep.use_in_project(&home.folder("web").path("web"), &["web"], ask()));
    Claude::new("two", &home.path("web")).calls(1, "web").save(&home);
    let talk = Claude::new("one", &home.path("app")).typed(1, "typed").calls(1, "rare").calls(1, "local");
    ["busy", "top", "twin"].repeat(3).into_iter().fold(talk, |talk, name| talk.calls(1, name)).save(&home);
    keep.set_usage_counting(true, ask()).unwrap();

    let trim = propose(&keep, &[]);
    let expected = [
        ("other/twin", TrimAction::Off),
        ("kit/typed", TrimAction::ManualOnly),
        ("kit/idle", TrimAction::ManualOnly),
        ("kit/local", TrimAction::ProjectOnly),
        ("kit/web", TrimAction::ProjectOnly),
        ("kit/rare", TrimAction::ManualOnly),
        ("kit/busy", TrimAction::ManualOnly),
    ];
    assert_eq!(in_order(&trim), expected);
    done(keep.trim(&steps(&trim), yes()));
    let cost = keep.health(dry()).unwrap().budget.agents.remove(0);
    assert_eq!(
        [cost.counted.characters, cost.projects[0].counted.characters],
        [BUILT_IN + 1200, BUILT_IN + 1500]
    );
    assert_eq!(Vec::from_iter(trim.lists.iter().map(|list| list.after - BUILT_IN)), [1200, 1500, 1500]);
}

#[test]
fn the_budget_counts_what_comes_from_elsewhere_which_no_trim_can_change() {
    let home = Home::default();
    skill_of_length(&home, "kit/a", 100, "");
    home.skill_at(".claude/skills/mine")
        .file(".claude/commands/go.md", "Go on.")
        .skill_at("app/.claude/skills/ours")
        .commit_all("app");
    home.plugin_at("cache/shop", "1", &["s"])
        .file("cache/shop/commands/c.md", "---\ndescription: C.\n---\n")
        .file("cache/shop/commands/plain.md", "Text.");
    let installed = serde_json::json!({"plugins": {"shop@m": [{"installPath": home.path("cache/shop")}]}});
    home.file(".claude/plugins/installed_plugins.json", installed.to_string());
    let keep = connected(home.file(
        ".claude/settings.json",
        r#"{"enabledPlugins": {"shop@m": true}, "skillListingBudgetFraction": 0.002}"#,
    ));
    done(keep.add_project(&home.path("app"), ask()));
    let cost = keep.health(dry()).unwrap().budget.agents.remove(0);
    let outside = "- mine: Does mine.\n- go: Go on.\n- shop:s: Does s.\n- shop:c: C.\n".len() as u32;
    assert_eq!(
        (cost.budget, cost.outside, cost.counted.characters),
        (Some(6000), 4, BUILT_IN + 100 + outside)
    );
    assert_eq!(
        cost.projects[0].counted.characters - cost.counted.characters,
        "- ours: Does ours.\n".len() as u32
    );
    let trim = propose(&keep, &[]);
    assert!(trim.steps.is_empty() && trim.notes[0].contains("built-in skills alone"), "{trim:?}");
}

#[test]
fn a_choice_that_would_leave_nobody_to_start_a_skill_is_refused() {
    let home = Home::default();
    skill_of_length(&home, "kit/a", 100, "user-invocable: false\n");
    let keep = connected(&home);
    for (action, cause) in
        [(TrimAction::ProjectOnly, "no project uses"), (TrimAction::ManualOnly, "only a model")]
    {
        let failure = keep.propose_trim(None, &[("a".to_owned(), action)].into(), ask()).unwrap_err();
        assert!(failure.message.starts_with(cause), "{failure}");
    }
    assert_eq!(propose(&keep, &[("a", TrimAction::Off)]).steps[0].reason, "you chose to");
}

#[test]
fn a_plugin_that_is_mounted_for_one_agent_is_not_from_outside_for_another_that_reads_its_folder() {
    let home = Home::default();
    home.plugin_at(&folder_of("kit"), "1", &["a", "b"]).folder(".claude").folder(".config/opencode");
    let keep = open(&home);
    done(keep.connect(&["claude-code", "opencode"], ask()));
    assert!(home.path(".claude/skills/kit").is_symlink());
    let costs = keep.health(dry()).unwrap().budget.agents;
    assert_eq!(Vec::from_iter(costs.iter().map(|cost| (cost.skills, cost.outside))), [(2, 0), (2, 0)]);
}

#[test]
fn each_agent_has_the_budget_that_its_settings_give_it() {
    let budget = |agent: &str, file: &str, text: &str| {
        let home = Home::default();
        with(home.file(file, text), &[agent]).health(dry()).unwrap().budget.agents[0].budget
    };
    let claude = |model: &str| {
        budget("claude-code", ".claude/settings.json", &format!("\u{feff}{{\"model\": \"{model}\"}}"))
    };
    let models = [
        "opus",
        "claude-opus-5-6",
        "claude-sonnet-4-5",
        "us.anthropic.claude-3-7-sonnet",
        "claude-sonnet-4-6[1m]",
    ];
    assert_eq!(models.map(claude), [30_000, 30_000, 8000, 8000, 40_000].map(Some));
    let codex = |text| budget("codex", ".codex/config.toml", text);
    let configs = ["", "model_context_window = 100000", "[skills]\r\nmax_context_tokens = 500"];
    assert_eq!(configs.map(codex), [21_760, 8000, 2000].map(Some));
    assert_eq!(
        ["github-copilot", "gemini-cli"].map(|agent| budget(agent, "unused", "")),
        [Some(15_000), None]
    );
}

#[test]
fn a_trim_fits_the_budget_and_has_no_step_that_it_could_do_without() {
    let config =
        Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let skills = prop::collection::vec((20..900u32, 0..3usize), 1..12);
    let result = TestRunner::new(config).run(&(skills, 0..3000u32), |(skills, room)| {
        let home = Home::default();
        let mut talk = Claude::new("one", &home.path("app")).says(1, "hi");
        for ((length, uses), name) in skills.iter().zip('a'..) {
            skill_of_length(&home, &format!("kit/{name}"), *length, "");
            talk = (0..*uses).fold(talk, |talk, _| talk.calls(1, &name.to_string()));
        }
        talk.save(&home);
        let keep = with_room(&home, room);
        keep.set_usage_counting(true, ask()).unwrap();
        let trim = propose(&keep, &[]);
        done(keep.trim(&steps(&trim), yes()));
        let after = counted(&keep);
        prop_assert!(after == trim.lists[0].after && after <= BUILT_IN + room);
        prop_assert!(trim.steps.iter().all(|step| after + step.saves > BUILT_IN + room));
        Ok(())
    });
    result.unwrap();
}
