//! Finds the plugins and skills in a folder that no marketplace describes.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::disk::layout::{SKILL_FILE, SKILLS, file_name, is_tool_folder};
use crate::disk::write::parent;
use crate::disk::{read, text};
use crate::formats::{frontmatter, manifest, validity};
use crate::library::scan;

const DEPTH_LIMIT: usize = 10;
/// A `SKILL.md` in a skill's folder of such a name, or its plural, is that skill's own material.
const MATERIAL: [&str; 7] = ["asset", "example", "fixture", "reference", "sample", "script", "template"];

/// The part of a source that becomes one bundle or one lone skill.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourcePart {
    pub(crate) folder: PathBuf,
    pub(crate) left_out: Vec<PathBuf>,
    /// The skills, if they lie loose in `folder`, which then becomes the bundle's `skills/`.
    pub(crate) loose: Vec<PathBuf>,
    /// If `folder` is one of those skills itself: the name of the folder that it gets beside the others.
    pub(crate) own_skill: Option<String>,
    pub(crate) is_skill: bool,
    /// If there are any, just these files are taken, each to its path in the bundle.
    pub(crate) only: Vec<(PathBuf, String)>,
    /// Whether it is one command, subagent or rule without its plugin.
    pub(crate) is_part: bool,
    /// What a marketplace's entry says of it.
    pub(crate) definition: Option<Value>,
}

impl SourcePart {
    pub(crate) fn whole(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..Self::default() }
    }
}

pub(crate) fn source_parts(root: &Path) -> Vec<SourcePart> {
    if primary_manifest(root).is_some() {
        return vec![SourcePart::whole(root)];
    }
    let has_own_skills = holds_skills(root);
    if !has_own_skills && is_skill(root) {
        return vec![
            with_skills_inside(root).unwrap_or(SourcePart { is_skill: true, ..SourcePart::whole(root) }),
        ];
    }
    let (mut plugins, mut loose) = (Vec::new(), Vec::new());
    // Anywhere else beside `skills/`, plugins are examples and fixtures.
    search(root, 1, &|name| !has_own_skills || name == "plugins", &mut plugins, &mut loose);
    let own = if has_own_skills {
        Some(SourcePart { left_out: plugins.clone(), ..SourcePart::whole(root) })
    } else {
        gather(root, loose, &plugins)
    };
    own.into_iter().chain(plugins.iter().map(|plugin| SourcePart::whole(plugin))).collect()
}

/// A skill whose folder has further skills directly in it becomes a bundle of them all.
fn with_skills_inside(root: &Path) -> Option<SourcePart> {
    let declared = |folder: &Path| Some(frontmatter::read(&text::read(&skill_file(folder)?).ok()?).0);
    let own = declared(root)?
        .name
        .filter(|name| validity::is_skill_name(name))
        .unwrap_or_else(|| "main".to_owned());
    let is_other_skill = |name: &String| {
        !name.starts_with('.')
            && !MATERIAL.contains(&name.to_lowercase().trim_end_matches('s'))
            && !name.eq_ignore_ascii_case(&own)
            && declared(&root.join(name))
                .is_some_and(|it| it.description.is_some() && it.name.as_ref() != Some(&own))
    };
    let folders =
        read::entries(root).ok()?.into_iter().filter(|entry| entry.kind.is_dir()).map(|entry| entry.name);
    let others = folders.filter(is_other_skill).map(|name| root.join(name));
    let loose = Vec::from_iter([root.to_owned()].into_iter().chain(others));
    (loose.len() > 1).then(|| SourcePart { loose, own_skill: Some(own), ..SourcePart::whole(root) })
}

/// Skills in dot-folders such as `.claude/skills` serve the repository's own authors, so they count
/// only where there is nothing else.
fn gather(root: &Path, skills: Vec<PathBuf>, plugins: &[PathBuf]) -> Option<SourcePart> {
    let dot_folder = |skill: &PathBuf| {
        skill
            .ancestors()
            .take_while(|above| *above != root)
            .filter(|above| file_name(above).starts_with('.'))
            .last()
            .map(Path::to_owned)
    };
    let (mut hidden, mut loose): (Vec<PathBuf>, Vec<PathBuf>) =
        skills.into_iter().partition(|skill| dot_folder(skill).is_some());
    if loose.is_empty() && plugins.is_empty() {
        // Each agent's folder usually repeats the same skills.
        let first = dot_folder(hidden.first()?);
        (loose, hidden) = hidden.into_iter().partition(|skill| dot_folder(skill) == first);
    }
    let folder = parent(loose.first()?)
        .ancestors()
        .find(|above| loose.iter().all(|skill| skill.starts_with(above)))?
        .to_owned();
    let left_out = hidden.iter().filter_map(dot_folder).chain(plugins.iter().cloned()).collect();
    Some(SourcePart { folder, left_out, loose, ..SourcePart::default() })
}

fn search(
    folder: &Path,
    depth: usize,
    is_wanted: &dyn Fn(&str) -> bool,
    plugins: &mut Vec<PathBuf>,
    loose: &mut Vec<PathBuf>,
) {
    let entries = read::entries(folder).unwrap_or_default();
    for entry in entries
        .iter()
        .filter(|entry| entry.kind.is_dir() && !is_tool_folder(&entry.name) && is_wanted(&entry.name))
    {
        let path = folder.join(&entry.name);
        if !entry.name.starts_with('.') && (primary_manifest(&path).is_some() || holds_skills(&path)) {
            plugins.push(path);
        } else if is_skill(&path) {
            loose.push(path);
        } else if depth < DEPTH_LIMIT && !path.join("pyvenv.cfg").exists() {
            search(&path, depth + 1, &|_| true, plugins, loose);
        }
    }
}

pub(crate) fn skill_file(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(&read::find(&read::entries(folder).ok()?, SKILL_FILE)?.name))
        .filter(|file| file.is_file())
}

fn is_skill(folder: &Path) -> bool {
    skill_file(folder).is_some()
}

fn holds_skills(folder: &Path) -> bool {
    let entries = read::entries(folder).unwrap_or_default();
    let Some(skills) = read::find(&entries, SKILLS).map(|entry| folder.join(&entry.name)) else {
        return false;
    };
    let is_plain_skill = |entry: &read::Entry| {
        !entry.name.starts_with('.') && !is_tool_folder(&entry.name) && is_skill(&skills.join(&entry.name))
    };
    // The first test spares most sources the scan.
    read::entries(&skills).unwrap_or_default().iter().any(is_plain_skill)
        || scan::as_bundle(folder, "source", None)
            .skills
            .iter()
            .any(|skill| !skill.is_draft() && !skill.is_bundle_root())
}

/// The manifest that decides whether a plugin loads. An Agent Plugins one outranks the agents' own.
pub(crate) fn primary_manifest(folder: &Path) -> Option<&'static str> {
    let is_standard = || {
        let json = serde_json::from_str(&text::read(&folder.join("plugin.json")).ok()?).ok()?;
        manifest::is_standard(&json).then_some("plugin.json")
    };
    is_standard().or_else(|| {
        manifest::LOCATIONS
            .iter()
            .map(|(location, _)| *location)
            .find(|location| read::occupied(&folder.join(location)))
    })
}
