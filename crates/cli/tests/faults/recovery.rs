//! People touch their files between an interruption and the next start.

use skillkeep_testkit::Home;

use crate::{assert_fails, attempt, run, text};

const OWN: usize = 20;
const JOURNAL: &str = ".skillkeep/runtime/journal.json";

/// Sends a signal to the command when it has made this many steps.
fn interrupt(home: &Home, arguments: &str, signal: &str, steps: usize) -> std::process::Output {
    let strace = format!(
        "strace -f -o trace -e trace=ftruncate -e inject=ftruncate:signal={signal}:when={}",
        steps + 1
    );
    let output = attempt(home, &format!("{strace} skillkeep {arguments}"));
    assert!(home.read("trace").contains(&format!("SIG{signal}")), "{}", text(&output));
    output
}

fn with_own_skills() -> Home {
    let home = Home::default();
    (0..OWN).for_each(|number| _ = home.skill_at(&format!(".claude/skills/s{number:02}")));
    home
}

/// How many of those skills are real folders in one of these places.
fn surviving(home: &Home, places: &[&str]) -> usize {
    let is_in = |place: &&str, number| {
        home.tree(place).contains_key(std::path::Path::new(&format!("s{number:02}/SKILL.md")))
    };
    (0..OWN).filter(|number| places.iter().any(|place| is_in(place, *number))).count()
}

#[test]
fn what_an_import_cannot_put_back_stays_in_the_library() {
    for (touch, folder) in
        [("mv .claude/skills .claude/old", ".claude/old"), ("rm .claude/skills/s03", ".claude/skills")]
    {
        let home = with_own_skills();
        interrupt(&home, "import --all", "KILL", OWN);
        let said = run(&home, &format!("{touch}; skillkeep list"));
        assert!(said.contains("was interrupted") && said.contains("did not undo its changes"), "{said}");
        assert!(
            home.has("@personal/skills/s03/SKILL.md") && !home.has("@.archive") && !home.has("@.incoming")
        );
        assert_eq!(surviving(&home, &["@personal/skills", folder]), OWN);
        assert!(run(&home, "skillkeep history").contains("Recovered"));
    }
}

#[test]
fn recovery_finishes_though_the_imported_skill_was_renamed() {
    let home = with_own_skills();
    interrupt(&home, "import --all", "KILL", OWN);
    home.rename("@personal/skills/s01", "@personal/skills/mine");
    let said = run(&home, "skillkeep list");
    assert!(said.contains("mine") && said.contains("`plugins/personal/skills/s01`"), "{said}");
    assert!(!home.has(JOURNAL) && surviving(&home, &[".claude/skills"]) == OWN - 1);
}

#[test]
fn an_install_that_was_edited_before_its_recovery_is_archived() {
    for file in ["notes.md", "skills/p/SKILL.md"] {
        let home = Home::default();
        interrupt(home.plugin_at("pack", "1", &["p"]), "install ./pack --yes", "KILL", 1);
        home.file(&format!("@pack/{file}"), "mine");
        assert!(run(&home, "skillkeep list").contains("`plugins/pack` is in the archive"));
        run(&home, "skillkeep restore pack");
        assert_eq!(home.read(&format!("@pack/{file}")), "mine");
    }
}

#[test]
fn what_only_the_journal_still_holds_is_archived() {
    let home = Home::default();
    run(home.skills(&["kit/a"]), "skillkeep profile save mine");
    let saved = home.read(".skillkeep/profiles/mine.json");
    interrupt(&home, "profile delete mine", "KILL", 1);
    run(home.file(".skillkeep/profiles/mine.json", "another"), "skillkeep list");
    let entry = home.names("@.archive/.entries").remove(0);
    assert_eq!(home.read(&format!("@.archive/.entries/{entry}/mine.json")), saved);
}

#[test]
fn a_signal_lets_the_change_finish() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let home = with_own_skills();
        let output = interrupt(&home, "import --all", signal, OWN);
        assert_eq!((output.status.code(), home.has(JOURNAL)), (Some(code), false), "{}", text(&output));
        assert_eq!(surviving(&home, &["@personal/skills"]), OWN);
    }
}

#[test]
fn records_that_arrive_with_a_library_are_not_acted_on() {
    let (theirs, home) = (Home::default(), Home::bare());
    run(theirs.skills(&["kit/a", "kit/b"]), "skillkeep disable a");
    interrupt(&theirs, "disable b", "KILL", 1);
    run(&home, &format!("cp -a {} .", theirs.path(".skillkeep").display()));
    assert!(run(&home, "skillkeep list").contains("this machine did not write it"));
    assert_fails(&home, "skillkeep undo", "not written on this machine");
    assert!(home.has("@kit/skills/a/.disabled") && home.has("@kit/skills/b/.disabled"));

    let config = home.file("tool/config.yaml", "mine").path("tool/config.yaml");
    let step = serde_json::json!({"do": "edit_file", "path": config, "before": "theirs", "after": "mine"});
    for before in ["", "skillkeep connect codex; skillkeep enable a"] {
        run(&home, before);
        home.file(JOURNAL, serde_json::json!({"format": 1, "steps": [step]}).to_string());
        run(&home, "skillkeep list");
        assert_eq!((home.read("tool/config.yaml").as_str(), home.has(JOURNAL)), ("mine", false));
    }
}

#[test]
fn a_library_keeps_its_records_when_it_moves_and_a_copy_does_not_get_them() {
    let home = Home::default();
    run(home.skills(&["kit/a"]), "skillkeep disable a; cp -a .skillkeep copy; mv .skillkeep moved");
    assert_fails(&home, "skillkeep undo --library copy", "not written on this machine for this library");
    run(&home, "skillkeep undo --library moved");
    assert!(!home.has("moved/plugins/kit/skills/a/.disabled"));
}

#[test]
fn a_link_in_runtime_leads_no_sweep_outside() {
    let home = Home::default();
    home.file("documents/thesis/draft.md", "mine").link(".skillkeep/runtime/stages", "documents");
    run(&home, "skillkeep list");
    assert_eq!(home.read("documents/thesis/draft.md"), "mine");
}
