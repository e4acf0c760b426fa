//! How the processor time of every changing command grows from 200 to 2,000 skills.
//! A command that takes many skills is given all of them. Those that only write a setting are left out.

use std::fs::File;
use std::process::Stdio;

use skillkeep_testkit::{Home, folder_of};

use crate::figures::{Table, duration, given, median};
use crate::library;

const COUNTS: [usize; 2] = [200, 2000];
/// How often a story is told if one of its commands misses the target at first.
const ROUNDS: usize = 3;
const PLUGIN_SIZE: usize = 5;
const MOST_TIMES: f64 = 12.0;

pub fn growth(table: &mut Table) {
    for story in [installing, installing_plugins, importing, switching, organising, using_projects, tending] {
        let tell = |count: usize| {
            let mut session = Session { home: library::with_agents(), count, costs: Vec::new() };
            story(&mut session);
            session.costs
        };
        let mut runs = vec![COUNTS.map(tell)];
        let [small, large] = &runs[0];
        if small.iter().zip(large).any(|((_, small), (_, large))| large / small > MOST_TIMES) {
            runs.extend((1..ROUNDS).map(|_| COUNTS.map(tell)));
        }
        for (position, (work, _)) in runs[0][0].iter().enumerate() {
            let [small, large] = [0, 1].map(|size| median(runs.iter().map(|run| run[size][position].1)));
            table.row(
                &format!("{work}, 200 and 2,000"),
                format!("{} and {} of CPU: {:.1} times", duration(small), duration(large), large / small),
                &format!("at most {MOST_TIMES} times"),
                large / small <= MOST_TIMES,
            );
        }
    }
}

/// Commands that follow one another in one home.
struct Session {
    home: Home,
    count: usize,
    /// In milliseconds.
    costs: Vec<(String, f64)>,
}

impl Session {
    fn measure(&mut self, work: &str, line: &str) {
        self.measure_with(work, line, &[]);
    }

    fn measure_with(&mut self, work: &str, line: &str, more: &[String]) {
        let cost = self.run(line, more);
        self.costs.push((work.to_owned(), cost));
    }

    /// The shell's `time` counts milliseconds, where the program of that name counts tens.
    fn run(&self, line: &str, more: &[String]) -> f64 {
        let timed = r#"TIMEFORMAT="%3U %3S"; time "$@" --yes --json >output 2>&1"#;
        let mut command = self.home.command("unshare");
        command.args(["-rn", "bash", "-c", timed, "bash", &given("SKILLKEEP_CLI")]);
        command.args(line.split(' ')).args(more).stdin(Stdio::null());
        let status = command.stderr(File::create(self.home.path("times")).unwrap()).status().unwrap();
        assert!(status.success(), "{line}: {:.2000}", self.home.read("output"));
        self.home
            .read("times")
            .split_whitespace()
            .map(|seconds| seconds.parse::<f64>().unwrap() * 1000.0)
            .sum()
    }

    /// The id of the stage that the last command made.
    fn stage(&self) -> String {
        let json: serde_json::Value = serde_json::from_str(&self.home.read("output")).unwrap();
        json["stage"].as_str().unwrap().to_owned()
    }

    /// A command that left its work undone is not measured.
    #[track_caller]
    fn expect_mounted(&self, count: usize) {
        assert_eq!(self.home.names(".codex/skills").len(), count);
    }

    fn each(&self, describe: impl Fn(usize) -> String) -> Vec<String> {
        (0..self.count).map(describe).collect()
    }

    fn write_skills(&self, folder: impl Fn(usize) -> String) {
        (0..self.count).for_each(|number| library::skill(&self.home, &folder(number), number));
    }

    fn fill_library(&self) {
        library::fill(&self.home, self.count);
        self.run("scan", &[]);
    }

    /// Adds a file to each of these folders.
    fn touch(&self, folders: &[String], file: &str) {
        folders.iter().for_each(|folder| _ = self.home.file(&format!("{folder}/{file}"), "More.\n"));
    }
}

/// One bundle that holds them all.
fn installing(it: &mut Session) {
    let folders = it.each(|number| format!("source/skills/{}", library::name(number)));
    it.write_skills(|number| folders[number].clone());
    it.measure("`stage`", "stage ./source");
    it.measure("`discard`", &format!("discard {}", it.stage()));
    it.run("stage ./source", &[]);
    it.measure("`commit`", &format!("commit {}", it.stage()));
    it.measure("`undo` of an install", "undo");
    it.measure("`install`", "install ./source");
    it.expect_mounted(it.count);
    it.run("disable --agent claude-code", &it.each(library::name));
    it.touch(&folders, "references/more.md");
    it.measure("`update`", "update");
    it.measure("`rollback`", "rollback source");
    it.measure("`undo` of a rollback", "undo");
    it.touch(&it.each(|number| format!("@source/skills/{}", library::name(number))), "references/guide.md");
    it.measure("`repair`", "repair source --replace-edits");
    it.home.rename("source/skills", "source/group").rename("source/group", "source/skills/group");
    it.measure("`update` that moves every skill", "update");
    it.measure("`unlink`", "unlink source");
    it.measure("`adopt`", "adopt source ./source");
    it.measure("`uninstall` of a bundle", "uninstall source");
    it.measure("`restore` of a bundle", "restore source");
    it.expect_mounted(it.count);
}

/// A marketplace of many small plugins.
fn installing_plugins(it: &mut Session) {
    let plugin = |number: usize| format!("plugin-{:03}", number / PLUGIN_SIZE);
    let folders = it.each(|number| format!("shop/{}/skills/{}", plugin(number), library::name(number)));
    it.write_skills(|number| folders[number].clone());
    let entry = |number| format!(r#"{{"name": "{0}", "source": "./{0}"}}"#, plugin(number));
    let entries = Vec::from_iter((0..it.count).step_by(PLUGIN_SIZE).map(entry));
    let list = format!(r#"{{"name": "shop", "plugins": [{}]}}"#, entries.join(","));
    it.home.file("shop/.claude-plugin/marketplace.json", list);
    it.measure("`sources add`", "sources add ./shop");
    it.measure("`sources refresh`", "sources refresh");
    it.measure("`install` of many plugins", "install ./shop --all");
    it.touch(&folders, "references/more.md");
    it.measure("`update` of many plugins", "update");
    it.expect_mounted(it.count);
}

fn importing(it: &mut Session) {
    it.write_skills(|number| format!(".claude/skills/{}", library::name(number)));
    it.measure("`import --dry-run`", "import --all --dry-run");
    it.measure("`import`", "import --all");
    it.expect_mounted(it.count);
    it.measure("`undo` of an import", "undo");
    it.measure_with("`import` by name", "import", &it.each(library::name));
    it.measure("`eject`", "eject");
    it.measure("`undo` of an eject", "undo");
    it.expect_mounted(it.count);
}

fn switching(it: &mut Session) {
    library::fill(&it.home, it.count);
    it.measure("`scan`", "scan");
    let (ids, names) = (it.each(library::id), it.each(library::name));
    it.measure("`profile save`", "profile save all");
    it.measure_with("`disable`", "disable", &names);
    it.expect_mounted(0);
    it.measure("`profile apply`", "profile apply all");
    it.measure("`undo` of a profile", "undo");
    it.measure_with("`enable`", "enable", &ids);
    it.measure_with("`disable --agent`", "disable --agent codex", &ids);
    it.measure_with("`enable --agent`", "enable --agent codex", &ids);
    it.measure("`profile delete`", "profile delete all");
    it.measure("`disconnect`", "disconnect claude-code codex");
    it.measure("`connect`", "connect claude-code codex");
    it.measure("`connect` of an agent that gets copies", "connect cursor");
    it.measure("`mount`", "mount");
    it.measure("`mount --clean`", "mount --clean");
}

fn organising(it: &mut Session) {
    it.fill_library();
    let ids = it.each(library::id);
    let moving = [&ids[..], &["all".to_owned()]].concat();
    it.measure_with("`move --dry-run`", "move --dry-run", &moving);
    it.measure_with("`move`", "move", &moving);
    it.measure("`rename`", "rename all every");
    it.measure("`setup`", "setup every/new --description New.");
    it.measure_with("`uninstall`", "uninstall", &it.each(library::name));
    it.measure("`undo` of an uninstall", "undo");
    it.run("uninstall", &it.each(library::name));
    it.measure("`restore`", &format!("restore {}", library::name(0)));
    let half = Vec::from_iter((1..it.count / 2).map(|number| format!("every/{}", library::name(number))));
    it.measure_with("`archive delete`", "archive delete", &half);
    it.measure("`archive prune`", "archive prune --older-than 0d");
    it.measure("`events ack`", "events ack --all");
    it.expect_mounted(2);
}

fn using_projects(it: &mut Session) {
    it.fill_library();
    let ids = it.each(library::id);
    it.home.folder("app");
    it.measure("`project add`", "project add app");
    it.measure_with("`project only`", "project only", &ids);
    it.expect_mounted(0);
    it.measure_with("`project use`", "project use --project app", &ids);
    it.measure("`sync`", "sync --project app");
    it.measure("`adepts new`", "adepts new billing app --summary Invoices.");
    it.measure_with("`project drop`", "project drop --project app", &ids);
    it.measure("`project remove`", "project remove app");
}

fn tending(it: &mut Session) {
    it.fill_library();
    let folders = it.each(|number| folder_of(&library::id(number)));
    for file in folders.iter().map(|folder| format!("{folder}/SKILL.md")) {
        it.home.file(&file, format!("\u{feff}{}", it.home.read(&file)));
    }
    it.measure("`check --fix`", "check --fix");
    it.measure("`health`", "health");
    let hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    let bundles = it.home.names("@");
    bundles.iter().for_each(|bundle| _ = it.home.file(&format!("@{bundle}/hooks/hooks.json"), hooks));
    it.measure_with("`approve`", "approve", &bundles);
    it.measure_with("`approve --revoke`", "approve --revoke", &bundles);
    it.run("connect cursor", &[]);
    for folder in &folders {
        let name = folder.rsplit('/').next().unwrap();
        it.home.file(&format!(".cursor/skills/{name}/notes.md"), "Mine.\n");
    }
    it.measure("`mount` that collects an edit from every copy", "mount");
    assert!(it.home.has(&format!("{}/notes.md", folders[0])));
    it.run("disconnect cursor", &[]);
    it.touch(&folders, "TODO_NEWSKILL");
    it.measure_with("`todos clear`", "todos clear", &it.each(library::id));
    let states = it.each(|number| format!(r#""{}": false"#, library::name(number)));
    it.home.file(".skillkeep/config/system/plugin_state.json", format!("{{{}}}", states.join(",")));
    it.measure("`migrate`", "migrate");
    it.expect_mounted(0);
}
