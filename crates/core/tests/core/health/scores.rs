use skillkeep_core::Trend;

use super::*;

fn penalties(keep: &Skillkeep) -> Vec<(String, u32)> {
    keep.health(ask())
        .unwrap()
        .score
        .penalties
        .into_iter()
        .map(|penalty| (penalty.name, penalty.points))
        .collect()
}

#[test]
fn one_error_rules_out_an_a_and_snapshots_follow_changes() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a", "kit/b", "kit/c", "kit/d", "kit/e"]).commit_all(".skillkeep"));
    home.file("@kit/skills/a/SKILL.md", "no frontmatter");
    assert_eq!([penalties(&keep), penalties(&keep)], [[("errors".into(), 11)], [("errors".into(), 11)]]);
    assert!(keep.health(dry()).unwrap().advice.starts_with("Fix the error in `kit/a`"));
    home.file("@kit/skills/b/SKILL.md", "no frontmatter");
    assert_eq!(penalties(&keep), [("errors".into(), 20)]);

    let health = keep.health(ask()).unwrap();
    assert_eq!(
        (health.score.grade.as_str(), health.history.len(), health.deltas[0].trend),
        ("B", 2, Trend::Degrading)
    );
    assert_eq!(
        health.history[1].commit.as_deref(),
        Some(home.git(".skillkeep", &["rev-parse", "HEAD"]).trim())
    );
    assert_eq!(
        (health.skills["kit/a"].score, health.skills["kit/c"].score, health.bundles["kit"].grade.as_str()),
        (80, 100, "C")
    );
    done(keep.disable(&["a", "b"], None, ask()));
    assert_eq!(keep.health(dry()).unwrap().deltas[0].trend, Trend::Improving);
    assert_eq!(home.names(".skillkeep/runtime/health").len(), 2);
}

#[test]
fn snapshots_are_bounded_and_old_todos_cost_at_most_fifteen() {
    let home = Home::default();
    (1..=200)
        .for_each(|number| _ = home.file(&format!(".skillkeep/runtime/health/{number:08}.json"), "corrupt"));
    for name in ["a", "b", "c", "d"] {
        let marker = format!("@kit/skills/{name}/TODO_NEWSKILL");
        assert!(
            home.file(&marker, "")
                .command("touch")
                .args(["-t", "202001010000"])
                .arg(home.path(&marker))
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(penalties(&open(&home)), [("waiting".into(), 15)]);
    assert_eq!(home.names(".skillkeep/runtime/health").len(), 200);
}

#[test]
fn the_budget_counts_what_each_agent_lists() {
    let home = Home::default();
    let skill = |name: &str, more: &str| {
        format!("---\nname: {name}\ndescription: {}\n{more}---\nBody é", "x".repeat(994))
    };
    ('a'..='l').for_each(|name| {
        _ = home.file(&format!("@kit/skills/{name}/SKILL.md"), skill(&name.to_string(), ""))
    });
    home.file("@kit/skills/m/SKILL.md", skill("m", "disable-model-invocation: true\n"))
        .file("@kit/hooks/hooks.json", hook("true"));
    let keep = connected(&home);
    done(keep.connect(&["codex", "gemini-cli"], ask()));
    let budget = keep.health(ask()).unwrap().budget;
    let in_gemini = home.path(".gemini/skills/a/SKILL.md").as_os_str().len() as u32;
    assert_eq!(
        Vec::from_iter(budget.agents.iter().map(|agent| (agent.listing.characters, agent.budget))),
        [(12_000, Some(30_000)), (12 * 28, Some(21_760)), (13 * (1092 + in_gemini), None)]
    );
    assert_eq!(
        (budget.skills[0].listing.tokens, budget.skills[0].invoked.characters, budget.hooks["Stop"].len()),
        (250, 6, 1)
    );
    assert_eq!(penalties(&keep), []);
    home.file(".claude/settings.json", r#"{"model": "claude-sonnet-4-5"}"#);
    assert_eq!(penalties(&keep), [("budget".into(), 30)]);
}

#[test]
fn a_skill_that_a_conflict_keeps_from_an_agent_rules_out_an_a() {
    let home = Home::default();
    let keep = connected(home.skills(&["kit/a"]).skill_at(".claude/skills/a"));
    assert_eq!(penalties(&keep), [("conflicts".into(), 11)]);
    assert!(keep.health(dry()).unwrap().advice.starts_with("Resolve the conflict that keeps kit/a"));
}
