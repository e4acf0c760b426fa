//! Importing different skills that have one name.

use skillkeep_core::{Decision, ErrorCode, NameClash};

use super::*;
use crate::{CLAUDE, connected, dry, ids, open, refused, skill, undecided, with, yes};

const FOLDERS: [&str; 3] = [CLAUDE, ".codex/skills", ".cursor/skills"];

fn write(home: &Home, folder: &str, body: &str) {
    home.file(
        &format!("{folder}/SKILL.md"),
        format!("---\nname: pdf\ndescription: Reads PDFs.\n---\n{body}\n"),
    );
}

fn clashes(keep: &Skillkeep) -> Vec<NameClash> {
    keep.name_clashes(&keep.importable().unwrap()).unwrap()
}

fn prefer(ids: &[&str]) -> Vec<String> {
    ids.iter().map(|id| (*id).to_owned()).collect()
}

#[test]
fn a_clash_has_the_difference_in_each_file() {
    let home = Home::default();
    write(&home, "@kit/skills/pdf", "Theirs.");
    write(&home, ".claude/skills/my-pdf", "Mine.");
    home.file(".claude/skills/my-pdf/Logo.png", [0, 1]).skill_at(".claude/skills/alone");
    let keep = open(&home);
    let [NameClash { name, skills, .. }] = &clashes(&keep)[..] else { panic!("not one clash") };
    let members =
        Vec::from_iter(skills.iter().map(|it| (it.id.as_str(), it.in_library, it.differences.len())));
    assert_eq!((name.as_str(), members), ("pdf", vec![("kit/pdf", true, 0), ("personal/my-pdf", false, 2)]));
    let [text, logo] = &skills[1].differences[..] else { panic!("not two files") };
    assert!(text.path == "SKILL.md" && text.diff.ends_with("-Theirs.\n+Mine.\n"), "{text:?}");
    assert!(logo.path == "Logo.png" && logo.diff.contains("binary"), "{logo:?}");

    assert_eq!(keep.name_clashes(&keep.importable_among(&["alone"]).unwrap()).unwrap(), []);
    assert!(done(keep.import(&["my-pdf"], dry())).notes[0].contains("share the name `pdf`"));
    done(keep.disable(&["kit"], None, ask()));
    assert_eq!(clashes(&keep), []);
}

#[test]
fn the_preferred_skill_takes_the_name_in_every_agent_and_undo_gives_each_its_own_back() {
    for agents in [&[][..], &["claude-code", "codex", "cursor"]] {
        let home = Home::default();
        FOLDERS.iter().for_each(|folder| write(&home, &format!("{folder}/pdf"), folder));
        let (keep, before) = (open(&home), FOLDERS.map(|folder| home.tree(folder)));
        agents.iter().for_each(|agent| _ = done(keep.connect(&[agent], ask())));
        let mine = prefer(&["codex/pdf"]);
        done(keep.import_preferring(&["pdf"], &mine, dry()));
        assert_eq!(done(keep.import_preferring(&["pdf"], &mine, ask())).conflicts, []);
        for folder in FOLDERS {
            let text = home.read(&format!("{folder}/pdf/SKILL.md"));
            assert!(text.contains("name: pdf\n") && text.contains(".codex/skills"), "{folder}: {text}");
            assert_eq!(home.names(folder), ["pdf"]);
        }
        assert!(
            !skill(&keep, "personal/pdf").enabled
                && home.read("@personal/skills/pdf/SKILL.md").contains(CLAUDE)
        );

        done(keep.undo(None, ask()));
        assert_eq!((FOLDERS.map(|folder| home.tree(folder)), keep.archive().unwrap()), (before, vec![]));
        assert_eq!(ids(&keep), NONE);
    }
}

#[test]
fn either_the_librarys_skill_or_a_link_to_dotfiles_may_be_preferred() {
    for (id, body) in [("kit/pdf", "Theirs."), ("personal/pdf", "Mine.")] {
        let home = Home::default();
        write(&home, "@kit/skills/pdf", "Theirs.");
        write(&home, "dotfiles/pdf", "Mine.");
        let keep = with(home.link(".claude/skills/pdf", "dotfiles/pdf"), &["claude-code", "gemini-cli"]);
        let folders = || [CLAUDE, ".gemini/skills", "dotfiles", "@kit"].map(|folder| home.tree(folder));
        let before = folders();
        done(keep.import_preferring(&["pdf"], &prefer(&[id]), ask()));
        for folder in [CLAUDE, ".gemini/skills"] {
            assert!(
                home.names(folder) == ["pdf"] && home.read(&format!("{folder}/pdf/SKILL.md")).contains(body)
            );
        }
        assert_eq!(home.names("dotfiles/pdf"), ["SKILL.md"]);
        done(keep.undo(None, ask()));
        assert_eq!(folders(), before);
    }
}

#[test]
fn a_choice_that_makes_no_sense_is_refused_and_one_that_breaks_a_skill_is_asked_about() {
    let home = Home::default();
    home.skills(&["kit/pdf", "kit/report"]).needs("kit/report", "kit/pdf", "");
    write(&home, ".claude/skills/pdf", "Mine.");
    let keep = connected(&home);
    let import = |ids: &[&str], options| keep.import_preferring(&["pdf"], &prefer(ids), options);
    refused(import(&["kit/report"], ask()), ErrorCode::UnknownId, "shares its name");
    refused(
        import(&["kit/pdf", "personal/pdf"], ask()),
        ErrorCode::InvalidInput,
        "only one can be preferred",
    );
    assert!(matches!(undecided(import(&["personal/pdf"], ask())), Decision::Dependents { .. }));
    assert!(!home.path(".claude/skills/pdf").is_symlink());
    done(import(&["personal/pdf"], yes()));
    assert!(!skill(&keep, "kit/pdf").enabled);
}
