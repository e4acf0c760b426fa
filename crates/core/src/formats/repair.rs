//! Rewrites a `SKILL.md`, its policy file or a command so that every agent loads it as it was meant, and takes an edit of
//! that back to the original.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_yaml::{Mapping, Value};

use super::frontmatter::{self, Frontmatter};
use super::invocation::MANUAL_FIELD;
use super::validity::DESCRIPTION_LIMIT;
use super::{invocation, outside_paths, yaml};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Repair {
    pub(crate) name: String,
    pub(crate) drops_hooks: bool,
    /// Each variable, and the folder that it stands for.
    pub(crate) variables: Vec<(String, String)>,
    /// The skill's folder in the library.
    pub(crate) folder: String,
    /// The `../` paths that get that folder put in front.
    pub(crate) anchored: BTreeSet<String>,
    /// The paths through an agent's skills folder that lead to that folder instead.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) relocated: BTreeSet<String>,
    /// The fields that get another value, which is YAML on one line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fields: Vec<(String, String)>,
    /// Whether the mirror lacks each `SKILL.md` in a subfolder, so that the text must say where those are.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) hides_skills: bool,
    /// The file is not the `SKILL.md` but its policy file, which is made to say that the skill is manual-only.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_of_policy: bool,
    /// The file is a command, which is only made to say that it is manual-only.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_of_command: bool,
}

impl Repair {
    /// Texts have `\n` line ends.
    pub(crate) fn apply(&self, original: &str) -> String {
        if self.is_of_policy {
            return invocation::made_manual(original);
        }
        if self.is_of_command {
            return manual_command(original);
        }
        let mended = self.mend(original);
        let (head, body) = split(&mended);
        [&self.with_fields(head), &self.notice(), body].concat()
    }

    /// All but the fields and the notice, which come on top.
    fn mend(&self, original: &str) -> String {
        let original = &quoted_if_enough(original);
        let (front, body) = frontmatter::read(original);
        let head =
            self.kept_head(&front, original, body).unwrap_or_else(|| self.new_head(&front, original, body));
        head + &self.with_paths(body)
    }

    /// Applies to the original the changes between its repaired form and `edited`. `None` if they cannot be
    /// separated from the repair.
    pub(crate) fn carry(&self, original: &str, edited: &str) -> Option<String> {
        let merged = || diffy::merge(&self.apply(original), edited, original).ok();
        (!self.is_of_policy).then(merged).flatten().or_else(|| self.take_out(original, edited))
    }

    /// `edited` without the repair, for an edit that touches repaired lines or is of an earlier original.
    pub(crate) fn take_out(&self, original: &str, edited: &str) -> Option<String> {
        if self.is_of_policy {
            return Some(invocation::as_before(original, edited));
        }
        if self.is_of_command {
            return Some(command_as_before(original, edited));
        }
        let repaired = self.mend(original);
        let edited = &self.without_additions(split(&repaired).0, edited);
        let ((front, body), (edited_front, edited_body)) =
            (frontmatter::read(original), frontmatter::read(edited));
        let edited_head = edited.strip_suffix(edited_body)?;
        let is_head_unedited = repaired.strip_suffix(frontmatter::read(&repaired).1) == Some(edited_head);
        let head = match original.strip_suffix(body).filter(|_| is_head_unedited) {
            Some(head) => head.to_owned(),
            None if self.drops_hooks => return None,
            None if edited_front.name.as_ref() != Some(&self.name) => edited_head.to_owned(),
            None => match &front.name {
                Some(name) => frontmatter::with_name(edited_head, &self.name, name)?,
                None => edited_head.replacen(&self.name_line(), "", 1),
            },
        };
        // Lines that were not edited go back exactly as they were.
        let (quoted, with_paths) = (quoted_if_enough(original), self.with_paths(body));
        let restored =
            |text: &str, repaired: &str, original: &str, otherwise: &dyn Fn(&str) -> String| -> String {
                let originals: HashMap<&str, &str> =
                    repaired.split_inclusive('\n').zip(original.split_inclusive('\n')).collect();
                text.split_inclusive('\n')
                    .map(|line| {
                        originals.get(line).map_or_else(|| otherwise(line), |line| (*line).to_owned())
                    })
                    .collect()
            };
        Some(
            restored(&head, &quoted, original, &str::to_owned)
                + &restored(edited_body, &with_paths, body, &|line| self.without_paths(line)),
        )
    }

    fn with_fields(&self, head: &str) -> String {
        let set = |head: String, (key, value): &(String, String)| {
            frontmatter::with_lines(&head, key, &format!("{key}: {value}\n"))
        };
        self.fields.iter().fold(head.to_owned(), set)
    }

    fn notice(&self) -> String {
        match self.hides_skills {
            true => format!("\nRead any SKILL.md of this skill's subfolders from `{}`.\n", self.folder),
            false => String::new(),
        }
    }

    /// `edited` without the notice, and with each field that was not edited as it is in `mended_head`.
    fn without_additions(&self, mended_head: &str, edited: &str) -> String {
        let edited = edited.replacen(&self.notice(), "", 1);
        let (head, body) = split(&edited);
        let restore = |head: String, (key, value): &(String, String)| match frontmatter::lines_of(&head, key)
            == format!("{key}: {value}\n")
        {
            true => frontmatter::with_lines(&head, key, frontmatter::lines_of(mended_head, key)),
            false => head,
        };
        self.fields.iter().fold(head.to_owned(), restore) + body
    }

    /// A sound frontmatter keeps its comments and layout.
    fn kept_head(&self, front: &Frontmatter, original: &str, body: &str) -> Option<String> {
        let head = original.strip_suffix(body).filter(|_| front.is_strict && !self.drops_hooks)?;
        let head = match &front.name {
            Some(name) if *name == self.name => head.to_owned(),
            Some(name) => frontmatter::with_name(head, name, &self.name)?,
            None => format!("---\n{}{}", self.name_line(), head.split_once('\n')?.1),
        };
        let now = frontmatter::read(&head).0;
        let takes_fields = || frontmatter::read(&self.with_fields(&head)).0.is_strict;
        (now.is_strict
            && takes_fields()
            && now.name.as_ref() == Some(&self.name)
            && now.description == front.description)
            .then_some(head)
    }

    fn new_head(&self, front: &Frontmatter, original: &str, body: &str) -> String {
        let description =
            front.description.clone().or_else(|| opening(body)).unwrap_or_else(|| self.name.clone());
        let is_replaced = |key: &str| {
            ["name", "description"].contains(&key.to_lowercase().as_str())
                || (self.drops_hooks && key == "hooks")
        };
        let others = frontmatter::fields(original).into_iter().filter_map(|(key, value)| {
            let name = key.as_str().filter(|name| !is_replaced(name))?;
            match &value {
                Value::String(text) => Some(format!("{}: {}\n", yaml::scalar(name), yaml::quoted(text))),
                _ => serde_yaml::to_string(&Mapping::from_iter([(key, value)])).ok(),
            }
        });
        format!(
            "---\n{}description: {}\n{}---\n",
            self.name_line(),
            yaml::quoted(&description),
            String::from_iter(others)
        )
    }

    fn name_line(&self) -> String {
        format!("name: {}\n", yaml::scalar(&self.name))
    }

    fn with_paths(&self, body: &str) -> String {
        let body = &self.with_own_folder(body);
        let (mut text, mut copied) = (String::new(), 0);
        for (at, _) in outside_paths::upward_paths(body).filter(|(_, path)| self.anchored.contains(*path)) {
            text.extend([&body[copied..at], &self.folder, "/"]);
            copied = at;
        }
        self.variables.iter().fold(text + &body[copied..], |text, (variable, folder)| {
            outside_paths::spellings(variable)
                .iter()
                .fold(text, |text, spelling| text.replace(spelling, folder))
        })
    }

    fn with_own_folder(&self, body: &str) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for (at, path) in
            outside_paths::installed_paths(body).filter(|(_, path)| self.relocated.contains(*path))
        {
            text.extend([&body[copied..at], &self.folder]);
            copied = at + outside_paths::split_installed(path).0.len();
        }
        text + &body[copied..]
    }

    fn without_paths(&self, body: &str) -> String {
        let text = self
            .anchored
            .iter()
            .fold(body.to_owned(), |text, path| text.replace(&format!("{}/{path}", self.folder), path));
        let text = match self.relocated.first() {
            Some(path) => text.replace(&self.folder, outside_paths::split_installed(path).0),
            None => text,
        };
        let mut variables: Vec<_> = self.variables.iter().collect();
        variables.sort_by_key(|(_, folder)| std::cmp::Reverse(folder.len()));
        variables.into_iter().fold(text, |text, (variable, folder)| {
            text.replace(folder, &outside_paths::spellings(variable)[0])
        })
    }
}

fn manual_line() -> String {
    format!("{MANUAL_FIELD}: true\n")
}

fn manual_command(original: &str) -> String {
    match split(original) {
        ("", _) => format!("---\n{}---\n{original}", manual_line()),
        (head, body) => frontmatter::with_lines(head, MANUAL_FIELD, &manual_line()) + body,
    }
}

/// `edited` without what `manual_command` added, unless that was edited too.
fn command_as_before(original: &str, edited: &str) -> String {
    let ((old_head, _), (head, body)) = (split(original), split(edited));
    match frontmatter::lines_of(head, MANUAL_FIELD) == manual_line() {
        true if old_head.is_empty() && head == manual_command("") => body.to_owned(),
        true => {
            frontmatter::with_lines(head, MANUAL_FIELD, frontmatter::lines_of(old_head, MANUAL_FIELD)) + body
        }
        false => edited.to_owned(),
    }
}

/// The text before the body, and the body.
fn split(text: &str) -> (&str, &str) {
    let body = frontmatter::read(text).1;
    text.strip_suffix(body).map_or(("", text), |head| (head, body))
}

/// Most loose YAML only lacks quotes, and then keeps its comments, and numbers as they are written.
fn quoted_if_enough(original: &str) -> String {
    frontmatter::quoted_to_strict(original).unwrap_or_else(|| original.to_owned())
}

/// The first paragraph, or else the first heading.
pub(super) fn opening(body: &str) -> Option<String> {
    let lines = || body.lines().map(str::trim);
    let is_prose = |line: &&str| {
        !line.is_empty() && !line.starts_with(['#', '<']) && !line.starts_with("```") && *line != "---"
    };
    let paragraph: Vec<&str> = lines().skip_while(|line| !is_prose(line)).take_while(is_prose).collect();
    let text = match paragraph.join(" ") {
        text if text.is_empty() => {
            lines().find_map(|line| line.strip_prefix('#'))?.trim_matches(['#', ' ']).to_owned()
        }
        text => text,
    };
    Some(text.chars().take(DESCRIPTION_LIMIT).collect()).filter(|text: &String| !text.is_empty())
}
