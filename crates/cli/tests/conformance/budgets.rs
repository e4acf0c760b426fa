//! The estimate of each agent's list, against what the agent really sends to its model.

use serde_json::Value;
use skillkeep_testkit::Home;

use crate::session::{self, prompt};
use crate::{answer, run};

/// Skills with descriptions of several lengths. Every other bundle is a plugin, with a command.
fn home_with(agent: &str, count: usize) -> Home {
    let home = Home::default();
    session::configure(&home);
    for number in 0..count {
        let (bundle, name) = (format!("bundle-{}", number / 5), format!("review-changes-{number:03}"));
        let description =
            format!("Starts {number}. {}Ends here.", "Use for \"notes\" & more. ".repeat(2 + number % 9));
        let text = format!("---\nname: {name}\ndescription: '{description}'\n---\nBODY-{number}.\n");
        home.file(&format!("@{bundle}/skills/{name}/SKILL.md"), text);
        if number % 10 == 5 {
            home.plugin_at(&format!("@{bundle}"), "1.0.0", &[])
                .file(&format!("@{bundle}/commands/go.md"), "---\ndescription: Goes.\n---\nCOMMAND-BODY\n");
        }
    }
    run(&home, &format!("connect {agent}"));
    home
}

/// The list in what the model was sent.
fn real_list(home: &Home, agent: &str) -> String {
    let (start, end) = match agent {
        "claude-code" => ("with the Skill tool:\n\n", "\n\n"),
        "codex" => ("### Skill roots\n", "</skills_instructions>"),
        _ => ("<available_skills>\n", "</available_skills>"),
    };
    let sent = prompt(home, agent, "hi", &[]).sent;
    let mut waiting = Vec::from_iter(sent.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) if text.contains(start) && text.contains("review-changes") => {
                return text.split_once(start).unwrap().1.split(end).next().unwrap().to_owned();
            }
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => waiting.extend(fields.into_values()),
            _ => {}
        }
    }
    panic!("{agent} sent no list: {sent:.2000}")
}

/// Checks the estimate if the list fits, and that the agent cuts it if not. Returns whether it fits.
fn compare(home: &Home, agent: &str) -> bool {
    let (cost, list) = (&answer(home, "health")["budget"]["agents"][0], real_list(home, agent));
    let [skills, estimate] =
        [&cost["skills"], &cost["counted"]["characters"]].map(|it| it.as_u64().unwrap() as usize);
    let whole = list.matches(if agent == "codex" { "r0/review-changes" } else { "Ends here." }).count();
    let fits = cost["budget"].as_u64().is_none_or(|budget| estimate <= budget as usize);
    println!(
        "{agent:16} {skills:3} skills, {whole:3} listed whole; estimate {estimate:6}, sent {:6}",
        list.len()
    );
    assert_eq!(whole == skills, fits, "{agent}");
    // Gemini CLI and OpenCode have a few skills of their own, which matter to no budget.
    let tolerance = if cost["budget"].is_null() { 1500 } else { list.len() / 20 };
    assert!(!fits || estimate.abs_diff(list.len()) <= tolerance, "{agent}: {list}");
    fits
}

#[test]
fn the_estimate_is_what_each_agent_lists_and_a_trim_makes_it_list_all_that_is_left() {
    for (agent, counts) in [
        ("codex", &[(10, true), (100, true), (500, false)][..]),
        ("claude-code", &[(10, true), (100, true), (500, false)]),
        ("github-copilot", &[(10, true), (100, false)]),
        ("gemini-cli", &[(500, true)]),
        ("opencode", &[(500, true)]),
    ] {
        for (count, fits) in counts {
            let home = home_with(agent, *count);
            assert_eq!(compare(&home, agent), *fits, "{agent} with {count}");
            if !fits {
                run(&home, "trim --yes");
                assert!(compare(&home, agent), "{agent} after a trim");
            }
        }
    }
}

#[test]
fn what_is_manual_only_is_not_listed_but_can_be_called() {
    for (agent, skill, command) in [
        ("claude-code", "/bundle-1:review-changes-005", "/bundle-1:go"),
        ("codex", "$bundle-1:review-changes-005", "$bundle-1-go"),
        ("github-copilot", "/review-changes-005", "/bundle-1-go"),
    ] {
        let home = home_with(agent, 10);
        run(&home, "manual review-changes-005 go");
        let list = real_list(&home, agent);
        assert!(
            list.contains("changes-006") && !list.contains("changes-005") && !list.contains("Goes."),
            "{agent}: {list}"
        );
        assert!(prompt(&home, agent, skill, &[]).sent.contains("BODY-5."), "{agent}");
        assert!(prompt(&home, agent, command, &[]).sent.contains("COMMAND-BODY"), "{agent}");
    }
}
