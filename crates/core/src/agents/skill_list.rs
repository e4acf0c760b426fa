//! The list of skills that an agent puts in every conversation: how much room it has, and what an entry takes.

use std::path::Path;

use crate::disk::layout::{SKILL_FILE, file_name};
use crate::words::count;

#[derive(Debug, Clone, Copy)]
pub(crate) struct SkillList {
    /// Past this many characters it cuts descriptions or leaves skills out. `None` if no limit is known.
    pub(crate) budget: Option<u32>,
    /// What its own skills take of that.
    pub(crate) built_in: u32,
    /// The characters around each entry's name, description and place.
    pub(crate) frame: u32,
    /// The most that it shows of a description.
    pub(crate) description_limit: u32,
    pub(crate) adds_when_to_use: bool,
    pub(crate) place: PlaceShown,
    /// Whether it puts a plugin's name in front of a skill that is only linked from that plugin.
    pub(crate) names_plugins: bool,
    pub(crate) escapes_xml: bool,
    /// Whether it counts each entry in whole tokens of four bytes.
    pub(crate) counts_tokens: bool,
    /// If it offers its model commands too: their folder, which lies beside its skills folder.
    pub(crate) commands_folder: Option<&'static str>,
}

/// What an entry says of where its skill is.
#[derive(Debug, Clone, Copy)]
pub(crate) enum PlaceShown {
    Nothing,
    FolderName,
    WholePath,
}

/// The texts of one entry.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    pub(crate) when_to_use: Option<&'a str>,
    pub(crate) folder: &'a Path,
}

impl SkillList {
    /// `- NAME: DESCRIPTION` on a line, which is taken for any agent that has not been measured.
    pub(crate) const PLAIN: Self = Self {
        budget: None,
        built_in: 0,
        frame: 5,
        description_limit: u32::MAX,
        adds_when_to_use: false,
        place: PlaceShown::Nothing,
        names_plugins: false,
        escapes_xml: false,
        counts_tokens: false,
        commands_folder: None,
    };
    /// An XML element for each skill, with its name, description and location, however many there are.
    pub(super) const XML: Self = Self { frame: 97, place: PlaceShown::WholePath, ..Self::PLAIN };

    pub(crate) fn length_of(&self, entry: Entry) -> u32 {
        let length = |text: &str| count(text.chars().map(|letter| self.length_of_letter(letter)).sum());
        let added = entry.when_to_use.filter(|_| self.adds_when_to_use).map_or(0, |text| length(text) + 3);
        let place = match self.place {
            PlaceShown::Nothing => 0,
            PlaceShown::FolderName => length(&file_name(entry.folder)),
            PlaceShown::WholePath => length(&entry.folder.join(SKILL_FILE).to_string_lossy()),
        };
        let description = (length(entry.description) + added).min(self.description_limit);
        let whole = self.frame + length(entry.name) + description + place;
        if self.counts_tokens { whole.next_multiple_of(4) } else { whole }
    }

    fn length_of_letter(&self, letter: char) -> usize {
        match letter {
            '"' | '\'' if self.escapes_xml => "&quot;".len(),
            '&' if self.escapes_xml => "&amp;".len(),
            '<' | '>' if self.escapes_xml => "&lt;".len(),
            _ if self.counts_tokens => letter.len_utf8(),
            _ => 1,
        }
    }
}

/// The number in a variable or a setting, unless that is not above zero.
pub(super) fn positive(text: Option<&str>) -> Option<u32> {
    text?.trim().parse().ok().filter(|number| *number > 0)
}
