//! The list of skills that each agent gives its model, entry by entry, outside projects and in each of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::agents::skill_list::{Entry, SkillList};
use crate::agents::{Agent, Duplicates};
use crate::disk::text;
use crate::formats::invocation::{self, MANUAL_FIELD};
use crate::formats::{frontmatter, yaml};
use crate::library::model::{Inventory, Skill, SkillStatus};
use crate::library::parts::item::{Part, PartKind};
use crate::library::parts::prompt_file::PromptFile;
use crate::library::scan;
use crate::platform::Host;
use crate::words::count;

/// What one agent is offered outside projects, or what one project adds to that.
#[derive(Debug)]
pub(crate) struct Offered<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) project: Option<&'a Path>,
    /// The ids of the library's skills and commands that the project's lock asks for.
    pub(crate) locked: BTreeSet<&'a str>,
    pub(crate) skills: Vec<Given<'a, Skill>>,
    /// The parts other than servers.
    pub(crate) parts: Vec<Given<'a, Part>>,
    /// The folders of the skills and plugins that it loads from outside the library.
    pub(crate) outside: Vec<PathBuf>,
    /// The files of the commands that it has from outside the library.
    pub(crate) outside_commands: Vec<PathBuf>,
}

/// Something of the library's, as one agent has it.
#[derive(Debug)]
pub(crate) struct Given<'a, T> {
    pub(crate) item: &'a T,
    pub(crate) name: &'a str,
    pub(crate) path: &'a Path,
    /// The agent has the user's own file, on which no switch has any effect.
    pub(crate) is_original: bool,
    pub(crate) is_in_plugin: bool,
}

/// One agent's list in one place. Lengths are in characters.
#[derive(Debug, Clone)]
pub(crate) struct List<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) project: Option<&'a Path>,
    pub(crate) locked: BTreeSet<&'a str>,
    pub(crate) format: SkillList,
    /// The library's skills and commands, by id.
    pub(crate) entries: BTreeMap<&'a str, Listed>,
    /// The lengths of the entries from outside the library.
    pub(crate) outside: Vec<u32>,
    /// The descriptions of the subagents in plugins from outside the library, which are in a list of their own.
    pub(crate) outside_subagents: u32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Listed {
    pub(crate) length: u32,
    pub(crate) is_command: bool,
    /// No switch takes it out of the list.
    pub(crate) is_fixed: bool,
}

/// What a scan does not keep of a skill's file.
#[derive(Debug, Default)]
pub(crate) struct SkillText {
    when_to_use: Option<String>,
    pub(super) body_length: u32,
    pub(super) is_for_model_only: bool,
}

/// By the skill's id.
pub(crate) type SkillTexts<'a> = HashMap<&'a str, SkillText>;

pub(crate) fn read_texts(inventory: &Inventory) -> SkillTexts<'_> {
    let ready = inventory.skills.par_iter().filter(|skill| skill.status == SkillStatus::Ready);
    ready.filter_map(|skill| Some((skill.id.as_str(), SkillText::of(skill)?))).collect()
}

impl SkillText {
    fn of(skill: &Skill) -> Option<Self> {
        let content = text::read(&skill.file()?).ok()?;
        let fields = frontmatter::fields(&content);
        Some(Self {
            when_to_use: yaml::text_field(&fields, "when_to_use"),
            body_length: count(frontmatter::read(&content).1.chars().count()),
            is_for_model_only: invocation::is_for_model_only(&fields),
        })
    }
}

/// An agent's place outside projects must come before its projects.
pub(crate) fn all<'a>(
    host: &Host,
    inventory: &Inventory,
    texts: &SkillTexts,
    offers: &[Offered<'a>],
) -> Vec<List<'a>> {
    let mut lists: Vec<List> = Vec::new();
    for offered in offers {
        let everywhere = lists.iter().find(|list| list.agent.id == offered.agent.id).cloned();
        let mut list = everywhere.unwrap_or_else(|| List {
            agent: offered.agent,
            project: None,
            locked: BTreeSet::new(),
            format: offered.agent.skill_list(host),
            entries: BTreeMap::new(),
            outside: Vec::new(),
            outside_subagents: 0,
        });
        (list.project, list.locked) = (offered.project, offered.locked.clone());
        list.add_library(inventory, texts, offered);
        list.add_outside(offered);
        lists.push(list);
    }
    lists
}

impl<'a> List<'a> {
    /// All that counts against the agent's budget.
    pub(crate) fn length(&self) -> u32 {
        let entries = self.entries.values().map(|entry| entry.length).chain(self.outside.iter().copied());
        entries.fold(self.format.built_in, u32::saturating_add)
    }

    fn add_library(&mut self, inventory: &Inventory, texts: &SkillTexts, offered: &Offered<'a>) {
        for Given { item: skill, name, path, is_original, .. } in &offered.skills {
            let is_manual = if *is_original { skill.says_it_is_manual() } else { inventory.is_manual(skill) };
            let Some(text) = texts.get(skill.id.as_str()) else { continue };
            if !(is_manual && self.agent.hides_manual_skills()) {
                let bundle = inventory.bundle(&skill.bundle).filter(|_| self.format.names_plugins);
                let plugin = bundle.and_then(|bundle| bundle.manifest.name.as_ref());
                let name = plugin.map_or_else(|| (*name).to_owned(), |plugin| format!("{plugin}:{name}"));
                let length = self.length_of_skill(skill, text, &name, path);
                self.entries.insert(&skill.id, Listed { length, is_command: false, is_fixed: *is_original });
            }
        }
        for Given { item: part, name, is_original, is_in_plugin, .. } in &offered.parts {
            let is_fixed = *is_original || !part.has_own_file();
            let file = part.prompt_file().filter(|_| part.kind == PartKind::Command);
            let length = file.and_then(|file| self.length_of_command(file, name, *is_in_plugin));
            if let Some(length) = length.filter(|_| is_fixed || !inventory.is_switched_to_manual(part)) {
                self.entries.insert(&part.id, Listed { length, is_command: true, is_fixed });
            }
        }
    }

    fn add_outside(&mut self, offered: &Offered) {
        let (found, can) = (scan::as_library(offered.outside.iter().cloned()), self.agent.capabilities());
        let mut names =
            HashSet::<String>::from_iter(offered.skills.iter().map(|given| given.name.to_owned()));
        for bundle in &found.bundles {
            let plugin = bundle.manifest.name.as_ref();
            let named =
                |name: &str| plugin.map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"));
            let is_found = |skill: &&Skill| {
                (skill.is_bundle_root() || plugin.is_some() || can.grouping_levels > 0)
                    && !(skill.says_it_is_manual() && self.agent.hides_manual_skills())
            };
            for skill in Vec::from_iter(found.skills_of(&bundle.id).iter().filter(is_found)) {
                let name = if skill.is_bundle_root() { skill.name.clone() } else { named(&skill.name) };
                let length =
                    SkillText::of(skill).map(|text| self.length_of_skill(skill, &text, &name, &skill.path));
                self.outside
                    .extend(length.filter(|_| names.insert(name) || can.duplicates != Duplicates::Merged));
            }
            for part in found.parts_of(&bundle.id).iter().filter(|_| plugin.is_some()) {
                match (part.kind, part.prompt_file()) {
                    (PartKind::Command, Some(file)) => {
                        self.outside.extend(self.length_of_command(file, &named(&part.name), true))
                    }
                    (PartKind::Subagent, Some(file)) => {
                        self.outside_subagents +=
                            SkillList::PLAIN.length_of(entry_of(file, &named(&part.name)));
                    }
                    _ => {}
                }
            }
        }
        for path in &offered.outside_commands {
            let (file, name) =
                (PromptFile::read(path, None, true, None).ok(), path.file_stem().unwrap_or_default());
            self.outside
                .extend(file.and_then(|file| self.length_of_command(&file, &name.to_string_lossy(), false)));
        }
    }

    fn length_of_skill(&self, skill: &Skill, text: &SkillText, name: &str, folder: &Path) -> u32 {
        let description = skill.description.as_deref().unwrap_or_default();
        self.format.length_of(Entry { name, description, when_to_use: text.when_to_use.as_deref(), folder })
    }

    /// `None` if the model is not offered it. A plugin's command is offered only if it describes itself.
    fn length_of_command(&self, file: &PromptFile, name: &str, is_in_plugin: bool) -> Option<u32> {
        let entry = entry_of(file, name.trim_start_matches('/'));
        let is_described = file.prompt.description.is_some() || entry.when_to_use.is_some();
        let is_offered = self.format.commands_folder.is_some() && !file.prompt.is_set(MANUAL_FIELD);
        (is_offered && (is_described || !is_in_plugin)).then(|| self.format.length_of(entry))
    }
}

fn entry_of<'a>(file: &'a PromptFile, name: &'a str) -> Entry<'a> {
    let when_to_use = file.prompt.field("when_to_use").and_then(|value| value.as_str());
    Entry { name, description: file.prompt.about().unwrap_or_default(), when_to_use, folder: &file.path }
}
