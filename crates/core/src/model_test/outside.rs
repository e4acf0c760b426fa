//! What the user, their agents and upstream do to the files without Skillkeep.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Dice;
use super::observe::{self, AGENTS};
use super::operations::{BUNDLES, pick};
use super::parts::{self, PROMPTS};
use super::world::World;

#[derive(Debug, Clone, Copy)]
pub enum Outside {
    /// In a skill of the library, or through a link, view or copy.
    Write,
    WritePrivately,
    WriteInEverySkill,
    WriteInPart,
    DeleteFile,
    DeleteSkill,
    RenameSkill,
    RenameBundle,
    DeleteMount,
    RenameMount,
    RenameAgentsFolder,
    AddSkill,
    AddSkillToAgent,
    TouchMarker,
    ChangeWhatRuns,
    Release,
}

use Outside::*;

pub const OUTSIDE: &[Outside] = &[
    Write,
    Write,
    Write,
    Write,
    WritePrivately,
    WritePrivately,
    WriteInPart,
    WriteInPart,
    DeleteFile,
    DeleteSkill,
    RenameSkill,
    RenameBundle,
    DeleteMount,
    DeleteMount,
    RenameMount,
    RenameAgentsFolder,
    AddSkill,
    AddSkillToAgent,
    TouchMarker,
    ChangeWhatRuns,
    ChangeWhatRuns,
    Release,
    Release,
];

pub const MEDDLING: &[Outside] = &[
    WriteInEverySkill,
    WriteInEverySkill,
    RenameAgentsFolder,
    RenameAgentsFolder,
    DeleteMount,
    RenameSkill,
    RenameBundle,
];

const FILES: [&str; 7] =
    ["notes.md", "notes.md", "SKILL.md", "deep/down/log", ".jj/store", "draft.tmp", ".env"];

impl World {
    /// `None` if there is nothing to do it to.
    pub fn outside(&mut self, change: Outside, Dice(first, second): Dice) -> Option<()> {
        let (library, agent) = (self.home.path("@"), self.home.path(AGENTS[second % 3].1));
        let in_library = pick(&observe::skill_folders(&library), first);
        let anywhere =
            if second % 5 < 2 { in_library.clone() } else { pick(&observe::skill_folders(&agent), first) };
        let mounts = observe::entries(&self.home, AGENTS[second % 3].1).0;
        match change {
            Write | WritePrivately => self
                .write(&anywhere?.join(FILES[second / 15 % FILES.len()]), matches!(change, WritePrivately)),
            WriteInEverySkill => observe::skill_folders(&library)
                .iter()
                .for_each(|skill| self.write(&skill.join("notes.md"), false)),
            WriteInPart => self.write(&pick(&parts::files(&self.home), first)?, false),
            DeleteFile => {
                let file = anywhere?.join(FILES[second / 15 % FILES.len()]);
                self.delete(
                    Some(file).filter(|file| file.is_file() && !file.ends_with("SKILL.md"))?.as_path(),
                );
            }
            DeleteSkill => self.delete(&in_library?),
            DeleteMount => self.delete(&pick(&mounts, first)?),
            RenameSkill => self.rename(&in_library?, "renamed"),
            RenameBundle => self.rename(
                Some(library.join(BUNDLES[first % 4])).filter(|bundle| bundle.is_dir())?.as_path(),
                "box",
            ),
            RenameMount => self.rename(&pick(&mounts, first)?, "mine"),
            RenameAgentsFolder => self.rename(Some(&agent).filter(|folder| folder.is_dir())?, "old"),
            AddSkill => self.add_skill(&format!("@{}/skills", BUNDLES[first % 3]), first % 4 == 0),
            AddSkillToAgent => self.add_skill(AGENTS[second % 3].1, false),
            TouchMarker => {
                fs::write(in_library?.join([".disabled", ".disabled.cursor"][second % 2]), "").unwrap()
            }
            ChangeWhatRuns => {
                let plugins = Vec::from_iter(
                    self.home.names("@").into_iter().filter(|name| self.home.has(&format!("@{name}/run.sh"))),
                );
                self.change_what_runs(&format!("@{}", pick(&plugins, first)?), second);
            }
            Release => self.release(first, second),
        }
        Some(())
    }

    /// Appends, so that nothing the user wrote before is overwritten by the user.
    fn write(&mut self, file: &Path, is_private: bool) {
        let word = self.new_word("TEXT");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, format!("{}{word}\n", fs::read_to_string(file).unwrap_or_default())).unwrap();
        if is_private {
            fs::set_permissions(file, fs::Permissions::from_mode(0o600)).unwrap();
        }
        date_back(file);
        self.written.insert(word, fs::metadata(file).unwrap().permissions().mode() & 0o066);
    }

    fn delete(&mut self, path: &Path) {
        let words =
            if path.is_symlink() { observe::Words::new() } else { observe::words_below(path, "TEXT") };
        self.written.retain(|word, _| !words.contains(word));
        self.home.remove(path.to_str().unwrap());
    }

    fn rename(&mut self, path: &Path, stem: &str) {
        fs::rename(path, path.with_file_name(self.new_word(stem))).unwrap();
    }

    pub fn add_skill(&mut self, folder: &str, has_hooks: bool) {
        let label = self.new_word("SKILL");
        let name = label.to_lowercase();
        let hooks = if has_hooks {
            format!("hooks: {{Stop: [{{hooks: [{{command: echo {}}}]}}]}}\n", self.new_word("RUN"))
        } else {
            String::new()
        };
        // Some need a repair, and so get a view.
        let name_line =
            if self.counter.is_multiple_of(3) { "hint: a: b".to_owned() } else { format!("name: {name}") };
        let file = format!("{folder}/{name}/SKILL.md");
        self.home.file(
            &file,
            format!("---\n{name_line}\ndescription: {label}\n{hooks}---\n\nFirst.\n\nSecond.\n\nThird.\n"),
        );
        if !folder.starts_with("pack") {
            self.write(&self.home.path(&file), false);
        }
    }

    pub fn add_plugin(&mut self, folder: &str) {
        self.home.plugin_at(folder, "1", &[]);
        (0..3).for_each(|part| self.change_what_runs(folder, part));
        (0..2).for_each(|_| self.add_skill(&format!("{folder}/skills"), false));
        for (_, file) in PROMPTS {
            let (file, label) = (format!("{folder}/{file}"), self.new_word("PART"));
            self.home
                .file(&file, format!("---\ndescription: {label}\ntools: Read\n---\n\nFirst.\n\nSecond.\n"));
            if folder != "pack" {
                self.write(&self.home.path(&file), false);
            }
        }
    }

    fn change_what_runs(&mut self, folder: &str, part: usize) {
        let (file, text) = self.new_thing_to_run(part);
        self.home.file(&format!("{folder}/{file}"), text);
    }

    /// A file of a plugin, and its new text.
    pub fn new_thing_to_run(&mut self, part: usize) -> (&'static str, String) {
        let word = self.new_word("RUN");
        match part % 4 {
            0 => ("run.sh", format!("echo {word}\n")),
            1 => (".mcp.json", format!(r#"{{"db": {{"command": "serve", "args": ["{word}"]}}}}"#)),
            2 => (
                "hooks/hooks.json",
                format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{{"command": "./run.sh {word}"}}]}}]}}}}"#),
            ),
            _ => ("hooks/hooks.json", format!(r#"{{"modules": ["./{word}.js"]}}"#)),
        }
    }

    /// Upstream changes what runs, edits a skill and a part, moves a skill, or adds one.
    fn release(&mut self, first: usize, second: usize) {
        let skill: PathBuf = pick(&observe::skill_folders(&self.home.path("pack")), second).unwrap();
        match first % 4 {
            0 => self.change_what_runs("pack", second),
            1 => {
                let text = fs::read_to_string(skill.join("SKILL.md")).unwrap();
                fs::write(skill.join("SKILL.md"), text.replacen("First", "First, again", 1)).unwrap();
                let part = format!("pack/{}", PROMPTS[second % PROMPTS.len()].1);
                self.home.file(&part, self.home.read(&part).replacen("First", "First, again", 1));
            }
            2 => {
                let to = format!(
                    "pack/skills/{}/{}",
                    self.new_word("group"),
                    skill.file_name().unwrap().display()
                );
                self.home.rename(skill.to_str().unwrap(), &to);
            }
            _ => self.add_skill("pack/skills", false),
        }
    }
}

/// A file that has just been written would be watched for a moment, in case more is coming.
pub fn date_back(file: &Path) {
    fs::File::open(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(1)).unwrap();
}
