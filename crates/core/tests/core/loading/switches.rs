use super::*;

#[test]
fn a_switch_for_one_agent_leaves_the_others_alone() {
    let home = Home::default();
    home.skills(&["kit/a", "kit/b"]).skill_at("elsewhere/c").link("@kit/skills/c", "elsewhere/c");
    let keep = with(&home, &["codex", "gemini-cli"]);
    let planned = done(keep.disable_for(&["a", "c"], "codex", None, dry())).changes;
    assert_eq!(done(keep.disable_for(&["a", "c"], "Codex", None, ask())).changes, planned);
    assert!(home.has("@kit/skills/a/.disabled.codex") && home.has("@kit/skills/.c.disabled.codex"));
    assert_eq!((home.names(CODEX), home.names(GEMINI).len()), (vec!["b".into()], 3));
    assert_eq!(
        done(keep.enable(&["a"], ask())).notes,
        ["`kit/a` stays off for codex, because it was switched off there separately"]
    );

    done(keep.disable_for(&["kit"], "codex", None, ask()));
    assert!(
        done(keep.enable_for(&["a"], "codex", ask())).notes[0]
            .contains("its bundle `kit` is disabled for that agent")
    );
    assert_eq!(home.names(CODEX), [""; 0]);
    done(keep.enable_for(&["kit", "c"], "codex", ask()));
    assert_eq!(home.names(CODEX).len(), 3);
    refused(keep.disable_for(&["a"], "../x", None, ask()), ErrorCode::UnknownResource, "no agent");
}

#[test]
fn it_asks_only_if_that_agent_has_a_dependent() {
    let home = Home::default();
    let keep = with(home.skills(&["kit/a", "kit/b"]).needs("kit/a", "b", ""), &["codex"]);
    undecided(keep.disable_for(&["b"], "codex", None, ask()));
    done(keep.disable_for(&["a"], "codex", None, ask()));
    done(keep.disable_for(&["b"], "codex", None, ask()));
}

#[test]
fn the_grid_says_what_is_true() {
    use PresenceState::*;
    let home = Home::default();
    home.skills(&["kit/a", "kit/b"])
        .file("@kit/skills/c/SKILL.md", "---\ndescription: C.\n---\n")
        .skill_at(".codex/skills/b");
    let keep = with(&home, &["claude-code", "codex", "opencode"]);
    done(keep.disable_for(&["a"], "codex", None, ask()));
    let notes = done(keep.disable_for(&["a"], "opencode", None, ask())).notes;
    assert_eq!(notes, ["OpenCode sees it anyway, because it also reads the folder of Claude Code"]);
    let grid = keep.grid().unwrap();
    let states: Vec<Vec<_>> =
        grid.rows.iter().map(|row| row.cells.iter().map(|cell| cell.state).collect()).collect();
    assert_eq!(grid.agents, ["claude-code", "codex", "opencode"]);
    assert_eq!(
        states,
        [[Mounted; 3], [Mounted, Off, Shared], [Mounted, Conflict, Mounted], [Mounted, Mounted, Repaired]]
    );
}

#[test]
fn a_folder_that_claude_code_shares_gets_single_skills() {
    let home = Home::default();
    home.plugin_at("@kit", "1", &["a"]).folder(CLAUDE).link(GEMINI, CLAUDE);
    let keep = with(&home, &["claude-code"]);
    done(keep.connect(&["gemini-cli"], ask()));
    done(keep.disable_for(&["a"], "gemini-cli", None, ask()));
    assert_eq!(
        (home.names(CLAUDE), cell(&keep, "a", "gemini-cli").state),
        (vec!["a".into()], PresenceState::Shared)
    );
}
