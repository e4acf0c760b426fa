//! What a change costs: at most two scans and one mount pass.

use skillkeep_testkit::Home;

use crate::counters::{self, Counts};
use crate::{
    Acceptance, CheckRequest, Host, Options, Outcome, Progress, Result, Skillkeep, StageRequest, Staging,
};

const YES: Options = Options { dry_run: false, consent: true, seen: true, attended: false };
const SKILL: &str = "---\nname: a\ndescription: Does: things.\n---\nOne.\n";

fn library() -> (Home, Skillkeep) {
    let home = Home::default();
    home.file("@kit/skills/a/SKILL.md", SKILL)
        .file("@kit/skills/b/SKILL.md", "---\nname: b\ndescription: Does.\n---\n")
        .folder("app");
    let keep = Skillkeep::open(&Host::new(home.path(""), []), None).unwrap();
    keep.connect(&["claude-code", "antigravity"], YES).unwrap();
    (home, keep)
}

#[track_caller]
fn costs(scans: u32, mount_passes: u32, change: impl FnOnce() -> Result<Outcome>) {
    let (outcome, counts) = counters::during(change);
    assert!(matches!(outcome, Ok(Outcome::Done(_))), "{outcome:?}");
    assert_eq!(counts, Counts { scans, mount_passes });
}

#[test]
fn a_change_takes_two_scans_and_one_mount_pass() {
    let (home, keep) = library();
    costs(2, 1, || keep.disable(&["a"], None, YES));
    costs(2, 1, || keep.undo(None, YES));
    costs(2, 1, || keep.disable_for(&["a"], "antigravity", None, YES));
    costs(2, 1, || keep.save_profile("work", &["kit/b"], YES));
    costs(2, 1, || keep.apply_profile("work", YES));
    costs(2, 1, || keep.create_skill("kit/c", Some("Sees."), YES));
    costs(2, 1, || keep.rename("c", "d", YES));
    costs(2, 1, || keep.move_skills(&["d"], "other", YES));
    costs(2, 1, || keep.uninstall(&["d"], None, YES));
    costs(2, 1, || keep.restore("d", YES));
    costs(2, 1, || keep.fix(&CheckRequest::default(), &[], YES));
    costs(2, 1, || keep.use_in_project(&home.path("app"), &["b"], YES));
    costs(2, 1, || keep.approve(&["kit"], &[], YES));

    home.file("pack/SKILL.md", SKILL.replace("name: a", "name: pack"));
    let request = StageRequest { source: "~/pack".to_owned(), ..StageRequest::default() };
    let Staging::Staged(stage) = keep.stage(&request, YES, &Progress::default()).unwrap() else { panic!() };
    costs(2, 1, || keep.commit(&stage.stage, &Acceptance::default(), YES));
}

#[test]
fn what_happened_outside_costs_nothing_more() {
    let (home, keep) = library();
    keep.run_cycle(YES).unwrap();
    let copy = keep.presence("b").unwrap().into_iter().find(|cell| cell.agent == "antigravity").unwrap();
    let edit = |text: &str| std::fs::write(copy.path.as_ref().unwrap().join("notes.md"), text).unwrap();

    home.folder("@kit/skills/draft");
    edit("first");
    costs(2, 1, || keep.rename("a", "z", YES));
    assert_eq!(home.read("@kit/skills/b/notes.md"), "first");
    assert!(keep.events().unwrap().iter().any(|event| !event.acknowledged && event.subject() == "kit/draft"));

    edit("second");
    costs(2, 1, || keep.disable(&["z"], None, YES));
    assert_eq!(home.read("@kit/skills/b/notes.md"), "second");
}

#[test]
fn a_dry_run_and_a_change_without_steps_take_one_scan() {
    let (_home, keep) = library();
    costs(1, 0, || keep.uninstall(&["a"], None, Options { dry_run: true, ..YES }));
    costs(1, 1, || keep.connect(&["codex"], YES));
    costs(1, 1, || keep.disconnect(&["codex"], YES));
    costs(1, 1, || keep.mount(false, YES));
    costs(1, 1, || keep.run_cycle(YES));
    costs(1, 1, || keep.clean_up(&[""; 0], YES));
}
