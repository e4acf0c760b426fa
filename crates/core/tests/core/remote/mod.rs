//! One library on several machines, each with a home of its own.

mod guards;
mod merging;
mod three_machines;

use skillkeep_core::{Progress, Side, SyncAnswers};

use crate::*;

struct Machine {
    home: Home,
    keep: Skillkeep,
}

const PAGE: &str = "@kit/skills/a/SKILL.md";

/// A server with an empty repository, and machines that have it as their remote.
fn machines<const N: usize>() -> (Home, [Machine; N]) {
    let server = Home::default();
    server.git("", &["init", "-q", "--bare", "-b", "main", "library.git"]);
    let machines = [(); N].map(|()| {
        let home = Home::default();
        let keep = connected(&home);
        keep.set_remote(server.path("library.git").to_str(), ask()).unwrap();
        Machine { home, keep }
    });
    (server, machines)
}

/// Two machines that both have `kit/a` and `kit/b`.
fn in_step() -> (Home, [Machine; 2]) {
    let (server, [one, two]) = machines();
    one.home.skills(&["kit/a", "kit/b"]).append(PAGE, "one\ntwo\nthree\nfour\nfive\n");
    one.sync();
    two.sync();
    (server, [one, two])
}

#[track_caller]
fn in_turn<const N: usize>(machines: [&Machine; N]) {
    for machine in machines {
        machine.sync();
    }
}

fn side(side: Side) -> SyncAnswers {
    let mut answers = SyncAnswers::default();
    answers.other_sides = Some(side);
    answers
}

impl Machine {
    fn try_sync(&self, answers: &SyncAnswers) -> Result<Outcome> {
        self.keep.sync_remote(answers, yes(), &Progress::default())
    }

    #[track_caller]
    fn sync(&self) -> Report {
        done(self.try_sync(&SyncAnswers::default()))
    }

    fn replace(&self, file: &str, old: &str, new: &str) {
        self.home.file(file, self.home.read(file).replace(old, new));
    }

    /// Each file that machines share, with its text.
    fn shared(&self) -> std::collections::BTreeMap<String, String> {
        let root = self.home.path(".skillkeep");
        let all = ["plugins", "profiles"]
            .into_iter()
            .flat_map(|top| walkdir::WalkDir::new(root.join(top)))
            .flatten();
        let files = all.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        let with_text = |file: std::path::PathBuf| {
            (file.strip_prefix(&root).unwrap().display().to_string(), std::fs::read_to_string(&file).unwrap())
        };
        files
            .map(with_text)
            .filter(|(path, _)| {
                !path.ends_with(".synced") && !path.ends_with(".sent") && !path.contains("TODO_")
            })
            .collect()
    }

    fn archived(&self, word: &str) -> bool {
        self.shared().iter().any(|(path, text)| path.contains(".archive") && text.contains(word))
    }
}

#[test]
fn a_clone_gets_every_byte_and_switch_and_sends_nothing() {
    let (server, [one]) = machines();
    one.home.plugin_at("pack", "1", &["p"]).file("pack/.gitignore", "*.log\n").file("pack/a.log", "shipped");
    one.home
        .file("pack/.gitattributes", "* text eol=lf")
        .file("pack/run.sh", "a\r\n")
        .chmod("pack/run.sh", 0o755);
    std::os::unix::fs::symlink("../../run.sh", one.home.path("pack/skills/p/run")).unwrap();
    install(&one, "pack");
    one.home.skills(&["kit/a", "kit/b"]).file("@kit/.gitignore", "private.md").file("@kit/private.md", "");
    one.home
        .file("@kit/node_modules/x", "")
        .commit_all("@kit")
        .skill_at("elsewhere")
        .link("@linked", "elsewhere");
    done(one.keep.disable(&["b"], None, ask()));
    assert_eq!(one.keep.remote_changes(&Progress::default()).unwrap().outgoing, ["kit", "pack"]);
    let sent = one.sync();
    assert_eq!(sent.summary, "Sent changes to kit and pack");
    assert!(sent.notes.concat().contains("stay on this machine: `plugins/linked`"), "{sent:?}");

    let home = Home::default();
    let (keep, url) =
        (connected(home.skills(&["own/diary"])), server.path("library.git").display().to_string());
    let clone =
        |options| done(keep.clone_remote(&url, &SyncAnswers::default(), options, &Progress::default()));
    let before = home.tree("");
    assert!(clone(dry()).ids == ["kit", "pack"] && home.tree("") == before);
    clone(ask());
    assert_eq!(home.names(CLAUDE), ["a", "diary", "pack"]);
    assert_eq!(home.names("@kit"), [".gitignore", "skills"]);
    assert!(home.tree("@pack") == one.home.tree("@pack"));
    assert_eq!(keep.remote_changes(&Progress::default()).unwrap().outgoing, ["own"]);
}

#[test]
fn a_sync_is_one_operation_and_what_an_undo_takes_back_arrives_again() {
    let (_server, [one, two]) = in_step();
    one.home.skills(&["kit/c", "new/d"]).append(PAGE, "six\n");
    one.sync();
    let (before, operations) = (two.shared(), two.keep.history().unwrap().len());
    assert_eq!(two.sync().summary, "Received changes to kit/a, kit/c and new");
    assert_eq!(two.sync().summary, "The library is in sync");
    assert_eq!(two.keep.history().unwrap().len(), operations + 1);
    done(two.keep.undo(None, ask()));
    assert!(
        before.iter().all(|(path, text)| two.shared()[path] == *text) && ids(&two.keep) == ["kit/a", "kit/b"]
    );
    two.sync();
    one.sync();
    assert!(one.shared() == two.shared() && ids(&one.keep).len() == 4 && one.home.read(PAGE).contains("six"));
}

#[test]
fn a_machine_keeps_its_own_switch_until_it_is_shared_again() {
    let (_server, [one, two]) = in_step();
    done(one.keep.disable(&["b"], None, ask()));
    done(two.keep.set_own_switch(&["a"], true, Some(false), ask()));
    done(two.keep.set_own_switch(&["b"], true, None, ask()));
    done(one.keep.rename("a", "z", ask()));
    let sync_both = || in_turn([&one, &two, &one]);
    sync_both();
    assert_eq!([one.home.names(CLAUDE), two.home.names(CLAUDE)], [["z"], ["b"]]);
    assert_eq!(two.keep.remote().unwrap().unwrap().own_switches, ["kit/b", "kit/z"]);
    done(two.keep.set_own_switch(&["b"], false, None, ask()));
    sync_both();
    assert_eq!(one.home.names(CLAUDE), ["b", "z"]);
}

fn install(machine: &Machine, folder: &str) {
    crate::install::install(&machine.keep, machine.home.path(folder).to_str().unwrap());
}
