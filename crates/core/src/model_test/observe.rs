//! Reads the disk without Skillkeep's own code, so that a fault there cannot hide itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use skillkeep_testkit::Home;

/// One that gets links and whole plugins, one that gets links, and one that gets copies.
pub const AGENTS: [(&str, &str); 3] =
    [("claude-code", ".claude/skills"), ("codex", ".codex/skills"), ("cursor", ".cursor/skills")];

const MANUAL: &str = ".manual-only";
const TAG: &str = ".tagged-work";
pub const NOTE: &str = ".my-note";

pub type Words = BTreeSet<String>;

/// The words of the form `KIND-12` in a file.
pub fn words_in(file: &Path, kind: &str) -> Words {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    let word =
        |rest: &str| format!("{kind}-{}", String::from_iter(rest.chars().take_while(char::is_ascii_digit)));
    text.split(&format!("{kind}-")).skip(1).map(word).collect()
}

pub fn words_below(folder: &Path, kind: &str) -> Words {
    files(folder).iter().flat_map(|file| words_in(file, kind)).collect()
}

/// The files that somebody who looks through this folder finds. Links are followed.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let is_hidden = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && (name.starts_with(".skillkeep") || [".archive", ".incoming"].contains(&&*name))
    };
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !is_hidden(entry)).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

pub fn skill_folders(folder: &Path) -> Vec<PathBuf> {
    let skills = files(folder).into_iter().filter(|file| file.ends_with("SKILL.md"));
    skills.map(|file| file.parent().unwrap().to_owned()).collect()
}

/// The word in its description, by which a skill is known under any name.
pub fn label(skill: &Path) -> String {
    words_in(&skill.join("SKILL.md"), "SKILL").pop_first().unwrap_or_default()
}

/// What group and others may do with a file, given the folders that it lies in.
pub fn exposure(home: &Home, file: &Path) -> u32 {
    let mode = |path: &Path| path.metadata().map_or(0, |metadata| metadata.mode());
    let (root, file) = (home.path(""), file.canonicalize().unwrap());
    let is_shielded =
        file.ancestors().skip(1).take_while(|folder| *folder != root).any(|folder| mode(folder) & 0o011 == 0);
    if is_shielded { 0 } else { mode(&file) & 0o066 }
}

/// The entries of an agent's folder that Skillkeep made, and the user's. The user's links are all named `mine…`.
pub fn entries(home: &Home, folder: &str) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let paths = home.names(folder).into_iter().map(|name| home.path(folder).join(name));
    paths.partition(|path| {
        !path.file_name().unwrap().to_string_lossy().starts_with("mine")
            && (path.is_symlink() || path.join(".skillkeep-mirror.json").exists())
    })
}

/// The library's skills and switches.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Switches {
    pub bundles: BTreeMap<String, Words>,
    pub skills: Vec<Skill>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skill {
    pub id: String,
    pub bundle: String,
    pub label: String,
    pub markers: Words,
}

impl Switches {
    pub fn read(home: &Home) -> Self {
        let markers = |folder: &Path| {
            // The markers of a link lie beside it.
            let prefix = format!(".{}", folder.file_name().unwrap().to_string_lossy());
            let beside = home.names(folder.parent().unwrap().to_str().unwrap()).into_iter();
            let beside = beside.filter_map(|name| name.strip_prefix(&prefix).map(str::to_owned));
            let names = home.names(folder.to_str().unwrap()).into_iter().chain(beside);
            names
                .filter(|name| {
                    name.starts_with(".disabled") || [".project-only", MANUAL, TAG, NOTE].contains(&&**name)
                })
                .collect()
        };
        let mut found = Self::default();
        for bundle in home.names("@").into_iter().filter(|name| !name.starts_with('.')) {
            let root = home.path(&format!("@{bundle}"));
            let folders = skill_folders(&root.join("skills")).into_iter();
            found.skills.extend(folders.filter(|folder| !label(folder).is_empty()).map(|folder| Skill {
                id: format!("{bundle}/{}", folder.strip_prefix(root.join("skills")).unwrap().display()),
                bundle: bundle.clone(),
                label: label(&folder),
                markers: markers(&folder),
            }));
            found.bundles.insert(bundle, markers(&root));
        }
        found
    }

    pub fn markers_of(&mut self, id: &str) -> &mut Words {
        match self.skills.iter_mut().find(|skill| skill.id == id) {
            Some(skill) => &mut skill.markers,
            None => self.bundles.entry(id.to_owned()).or_default(),
        }
    }

    /// A profile leaves tags and notes as they are.
    pub fn with_tags_of(mut self, other: &mut Self) -> Self {
        let skills = self.skills.iter_mut().map(|skill| (&skill.id, &mut skill.markers));
        for (id, markers) in self.bundles.iter_mut().chain(skills) {
            for own in [TAG, NOTE] {
                markers.remove(own);
                markers.extend(other.markers_of(id).get(own).cloned());
            }
        }
        self
    }

    /// A skill that arrives beside a copy that the user has renamed is a new one, though it has the same label.
    pub fn drop_new_twins(&mut self, before: &Self) {
        let is_old = |skill: &Skill| before.skills.iter().any(|old| old.id == skill.id);
        let stayed = Vec::from_iter(self.skills.iter().filter(|skill| is_old(skill)).cloned());
        self.skills.retain(|skill| {
            is_old(skill) || !stayed.iter().any(|old| old.bundle == skill.bundle && old.label == skill.label)
        });
    }

    /// A repair makes one skill of two renamed copies, and it may have the switches of either.
    pub fn drop_merged_twins(&mut self, after: &Self) {
        let before = self.skills.clone();
        self.skills.retain(|skill| {
            let is_twin = |other: &&Skill| other.bundle == skill.bundle && other.label == skill.label;
            match Vec::from_iter(after.skills.iter().filter(is_twin))[..] {
                [only] if before.iter().filter(is_twin).any(|twin| twin.markers == only.markers) => {
                    skill.markers == only.markers
                }
                _ => true,
            }
        });
    }

    /// For each skill, by its bundle and label, the agents that its switches give it to, and whether it is manual-only,
    /// is tagged or has a note.
    pub fn grid(&self) -> BTreeMap<(String, String), BTreeSet<&'static str>> {
        let mut grid: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for skill in &self.skills {
            let has =
                |marker: &str| skill.markers.contains(marker) || self.bundles[&skill.bundle].contains(marker);
            let is_on = |agent: &&str| {
                !has(".disabled") && !has(".project-only") && !has(&format!(".disabled.{agent}"))
            };
            let agents = AGENTS.iter().map(|(agent, _)| *agent).filter(is_on);
            grid.entry((skill.bundle.clone(), skill.label.clone())).or_default().extend(
                agents
                    .chain([MANUAL, TAG].into_iter().filter(|marker| has(marker)))
                    .chain(skill.markers.contains(NOTE).then_some(NOTE)),
            );
        }
        grid
    }
}
