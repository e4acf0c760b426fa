//! What rules look at: everything that is checked, one bundle of it, and one file of that.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use serde_json::Value;
use serde_yaml::Mapping;

use super::config::Config;
use crate::disk::file_cache::FileCache;
use crate::disk::layout::{is_junk, is_marker, is_tool_folder, slashed};
use crate::disk::{read, text, walk};
use crate::formats::catalogue::{self, Address};
use crate::formats::frontmatter::{self, Undescribed};
use crate::formats::{json, manifest};
use crate::library::model::{Bundle, Inventory, Skill, SkillStatus};
use crate::library::{files, layouts, parts, scan};
use crate::platform::Host;

const FILE_COUNT_LIMIT: usize = 100_000;
const PACKAGE_FOLDERS: [&str; 4] = ["node_modules", ".venv", "site-packages", "__pypackages__"];

pub(crate) struct Subject<'a> {
    pub(crate) root: PathBuf,
    pub(crate) inventory: &'a Inventory,
    pub(crate) config: Config,
    /// The machine. If it is `None`, nothing is looked for on this machine.
    pub(crate) host: Option<&'a Host>,
    /// Whether this is a library, where a dependency that was not found is certain to be missing.
    pub(crate) is_library: bool,
    /// Whether programs that plugins name may be run, to learn their versions.
    pub(crate) may_probe: bool,
    /// Where to look for what plugins have retired.
    pub(crate) project: Option<PathBuf>,
    /// Files that need not be read from the disk.
    pub(crate) cache: Option<&'a FileCache>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(root: &Path, inventory: &'a Inventory) -> Self {
        Self {
            root: root.to_owned(),
            inventory,
            config: Config::default(),
            host: None,
            is_library: false,
            may_probe: false,
            project: None,
            cache: None,
        }
    }

    /// The marketplaces at the root and in bundles, each with the folder that its paths start from.
    pub(crate) fn marketplaces(&self) -> Vec<(&Path, File)> {
        let folders: BTreeSet<&Path> = self
            .inventory
            .bundles
            .iter()
            .map(|bundle| bundle.path.as_path())
            .chain([self.root.as_path()])
            .collect();
        let places = folders.into_iter().flat_map(|folder| manifest::MARKETPLACES.map(|name| (folder, name)));
        places.filter_map(|(folder, name)| Some((folder, File::read(folder, &folder.join(name))?))).collect()
    }
}

/// The plugins and skills in any folder, as a library of them.
pub(crate) fn inventory_of(root: &Path) -> Inventory {
    let cuts = layouts::source_parts(root)
        .into_iter()
        .flat_map(|cut| if cut.loose.is_empty() { vec![cut.folder] } else { cut.loose });
    let lists = manifest::MARKETPLACES.iter().filter_map(|name| files::read_json(&root.join(name)));
    let listed =
        lists.filter_map(|json| catalogue::read(&json)).flatten().filter_map(|entry| match entry.address {
            Ok(Address::Path(path)) => read::real_path(&root.join(path))
                .ok()
                .filter(|folder| folder.is_dir() && folder.starts_with(root)),
            _ => None,
        });
    let mut folders: BTreeSet<PathBuf> = cuts.chain(listed).collect();
    let has_parts = ["hooks", "commands", "agents", ".mcp.json", "mcp.json"]
        .iter()
        .any(|name| read::occupied(&root.join(name)));
    folders.extend((folders.is_empty() && has_parts).then(|| root.to_owned()));
    scan::as_library(folders)
}

/// One bundle with its text files.
pub(crate) struct BundleContents<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) bundle: &'a Bundle,
    pub(super) files: Vec<File>,
    pub(super) pages: Vec<Page<'a>>,
    /// Scripts and Markdown that are too large to read.
    pub(super) unread: Vec<PathBuf>,
    /// The files that were not read as text.
    pub(super) binaries: Vec<PathBuf>,
    /// The folders of installed packages inside skills, which are not read.
    pub(super) packages: Vec<PathBuf>,
    /// Whether it has more files than are read.
    pub(super) is_cut_short: bool,
    /// The files that hooks and servers name, from the bundle's root.
    pub(super) started: HashSet<String>,
}

pub(crate) struct Page<'a> {
    skill: &'a Skill,
    front: &'a Undescribed,
    file: usize,
    /// Parsed for the first rule that looks at skills.
    fields: OnceLock<Mapping>,
}

/// A skill with its `SKILL.md`.
pub(crate) struct SkillFile<'a> {
    pub(super) skill: &'a Skill,
    pub(super) front: &'a Undescribed,
    pub(super) file: &'a File,
    pub(super) fields: &'a Mapping,
}

pub(crate) struct File {
    pub(super) path: PathBuf,
    /// From the bundle's root.
    pub(super) name: String,
    /// With `\n` line ends.
    pub(super) text: String,
    pub(super) is_executable: bool,
    /// Whether it has carriage returns, which `text` leaves out.
    pub(super) has_returns: bool,
    /// Worked out for the first finding.
    lines: OnceLock<Vec<Line>>,
}

struct Line {
    start: usize,
    /// Its trimmed text, which all findings on it share.
    anchor: OnceLock<Arc<str>>,
}

impl<'a> BundleContents<'a> {
    pub(super) fn read(subject: &'a Subject<'a>, bundle: &'a Bundle) -> Self {
        let (root, skills) = (&bundle.path, subject.inventory.skills_of(&bundle.id));
        let is_inner =
            |other: &&Bundle| !subject.is_library && other.path != *root && other.path.starts_with(root);
        let inner: Vec<&Bundle> = subject.inventory.bundles.iter().filter(is_inner).collect();
        let packages = Mutex::new(BTreeSet::new());
        let is_own = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if PACKAGE_FOLDERS.contains(&&*name) && skills.iter().any(|skill| path.starts_with(&skill.path)) {
                packages.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
            }
            // Outside Python's cache, compiled code is there to be run.
            let is_compiled = name.ends_with(".pyc");
            !(is_tool_folder(&name)
                || (is_junk(&name) && !is_compiled)
                || is_marker(&name)
                || inner.iter().any(|other| other.path == path))
        };
        let linked = skills.iter().filter(|skill| skill.linked_to.is_some()).map(|skill| &skill.path);
        let walks =
            [root].into_iter().chain(linked).flat_map(|top| walk::below(top, is_own, FILE_COUNT_LIMIT).found);
        let components = &bundle.parts().components;
        let actions = components
            .hooks
            .iter()
            .map(|(_, hook)| hook.action())
            .chain(components.servers.iter().map(|server| server.transport.describe()));
        let started: HashSet<String> = actions.flat_map(|action| parts::named_files(root, &action)).collect();
        let mut found = walks.filter(|entry| entry.kind.is_file()).map(|entry| entry.path);
        let mut paths: BTreeSet<PathBuf> = found.by_ref().take(FILE_COUNT_LIMIT).collect();
        let is_cut_short = found.next().is_some();
        paths.extend(skills.iter().filter_map(Skill::file).chain(started.iter().map(|file| root.join(file))));

        let files: Vec<File> =
            paths.par_iter().filter_map(|path| File::read_from(subject.cache, root, path)).collect();
        let positions: HashMap<&PathBuf, usize> =
            files.iter().enumerate().map(|(position, file)| (&file.path, position)).collect();
        let page = |skill: &'a Skill| {
            let file = *positions.get(&skill.file()?)?;
            Some(Page { skill, front: &skill.source.as_ref()?.frontmatter, fields: OnceLock::new(), file })
        };
        let pages =
            skills.par_iter().filter(|skill| skill.status == SkillStatus::Ready).filter_map(page).collect();
        let binaries: Vec<PathBuf> =
            paths.iter().filter(|path| !positions.contains_key(path)).cloned().collect();
        let is_too_large = |path: &&PathBuf| {
            let extension = files::extension(path);
            (extension == "md" || files::SCRIPT_EXTENSIONS.contains(&extension.as_str()))
                && path.metadata().is_ok_and(|metadata| metadata.len() > read::FILE_LIMIT)
        };
        let unread = binaries.iter().filter(is_too_large).cloned().collect();
        Self {
            subject,
            bundle,
            files,
            pages,
            unread,
            binaries,
            packages: Vec::from_iter(packages.into_inner().unwrap_or_else(PoisonError::into_inner)),
            is_cut_short,
            started,
        }
    }

    pub(super) fn skill(&'a self, page: &'a Page) -> SkillFile<'a> {
        let file = &self.files[page.file];
        let fields = page.fields.get_or_init(|| frontmatter::fields(&file.text));
        SkillFile { skill: page.skill, front: page.front, file, fields }
    }

    pub(super) fn skills(&'a self) -> impl Iterator<Item = SkillFile<'a>> {
        self.pages.iter().map(|page| self.skill(page))
    }

    pub(super) fn file(&self, name: &str) -> Option<&File> {
        self.files.iter().find(|file| file.name == name)
    }

    /// The manifests that parse.
    pub(super) fn manifests(&self) -> impl Iterator<Item = (&File, Value)> {
        manifest::LOCATIONS
            .iter()
            .filter_map(|(name, _)| self.file(name))
            .filter_map(|file| Some((file, file.json()?)))
    }

    /// Whether an agent reads this file as instructions, as opposed to documents for people.
    pub(super) fn instructs(&self, file: &File) -> bool {
        let is_readme = file.name.to_lowercase().ends_with("readme.md");
        file.is_markdown()
            && !is_readme
            && (file.name.starts_with("commands/")
                || file.name.starts_with("agents/")
                || self.skill_holding(file).is_some())
    }

    pub(super) fn skill_holding(&self, file: &File) -> Option<&'a Skill> {
        let inventory = self.subject.inventory;
        let id_of = |folder: &Path| {
            let below = slashed(folder.strip_prefix(&self.bundle.path).ok()?);
            Some(
                format!("{}/{}", self.bundle.id, below.strip_prefix("skills/").unwrap_or(&below))
                    .trim_end_matches('/')
                    .to_owned(),
            )
        };
        file.path.ancestors().skip(1).map_while(id_of).find_map(|id| inventory.skill(&id))
    }
}

impl File {
    /// `None` unless it is text within the size limit.
    pub(super) fn read(root: &Path, path: &Path) -> Option<Self> {
        Self::read_from(None, root, path)
    }

    fn read_from(cache: Option<&FileCache>, root: &Path, path: &Path) -> Option<Self> {
        let nothing = FileCache::default();
        let (bytes, is_executable) = cache.unwrap_or(&nothing).read(path).ok()?;
        let content = text::unix_lines(text::decode(&bytes).text);
        // A script can hold a NUL and still run, and an agent still reads such instructions.
        let is_text = !content.contains('\0')
            || content.starts_with("#!")
            || files::extension(path) == "md"
            || files::SCRIPT_EXTENSIONS[..16].contains(&files::extension(path).as_str());
        is_text.then(|| Self {
            name: slashed(path.strip_prefix(root).unwrap_or(path)),
            path: path.to_owned(),
            is_executable,
            has_returns: memchr::memchr(b'\r', &bytes).is_some(),
            text: content,
            lines: OnceLock::new(),
        })
    }

    pub(super) fn is_markdown(&self) -> bool {
        matches!(files::extension(&self.name).as_str(), "md" | "mdc" | "mdx" | "markdown")
    }

    pub(super) fn is_script(&self) -> bool {
        !self.is_markdown()
            && (self.text.starts_with("#!")
                || files::SCRIPT_EXTENSIONS.contains(&files::extension(&self.name).as_str()))
    }

    pub(super) fn json(&self) -> Option<Value> {
        json::parse(&self.text, &mut Vec::new())
    }

    fn lines(&self) -> &[Line] {
        self.lines.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            [0].into_iter().chain(later).map(|start| Line { start, anchor: OnceLock::new() }).collect()
        })
    }

    pub(super) fn line_number(&self, offset: usize) -> usize {
        self.lines().partition_point(|line| line.start <= offset)
    }

    pub(super) fn line_start(&self, offset: usize) -> usize {
        self.lines()[self.line_number(offset) - 1].start
    }

    pub(super) fn line_at(&self, offset: usize) -> &str {
        let end = self.lines().get(self.line_number(offset)).map_or(self.text.len(), |next| next.start - 1);
        &self.text[self.line_start(offset)..end]
    }

    pub(super) fn anchor_at(&self, offset: usize) -> Arc<str> {
        let line = &self.lines()[self.line_number(offset) - 1];
        Arc::clone(line.anchor.get_or_init(|| self.line_at(offset).trim().into()))
    }

    /// Where this text first is, as it stands or as JSON writes it; else the start.
    pub(super) fn find(&self, text: &str) -> usize {
        let first = text.lines().next().unwrap_or_default();
        self.text
            .find(first)
            .or_else(|| self.text.find(Value::from(first).to_string().trim_matches('"')))
            .unwrap_or(0)
    }

    /// Where a frontmatter's or JSON object's key is; else the start.
    pub(super) fn key(&self, key: &str) -> usize {
        self.text
            .find(&format!("\n{key}:"))
            .map(|at| at + 1)
            .or_else(|| self.text.find(&format!("\"{key}\"")))
            .unwrap_or(0)
    }

    /// Where the line that a parser's message names starts; else where the first thing that it quotes is.
    pub(super) fn place_of(&self, message: &str) -> usize {
        let number = message.split_once("at line ").and_then(|(_, rest)| {
            rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<usize>().ok()
        });
        match number {
            Some(number) => {
                self.text.split_inclusive('\n').take(number.saturating_sub(1)).map(str::len).sum()
            }
            None => message.split('`').nth(1).map_or(0, |quoted| self.find(quoted)),
        }
    }

    /// Each line outside fenced code, with its offset.
    pub(super) fn prose(&self) -> impl Iterator<Item = (usize, &str)> {
        let (mut offset, mut fence) = (0, "");
        self.text.split_inclusive('\n').filter_map(move |line| {
            let (start, content) = (offset, line.trim_start());
            offset += line.len();
            let marks = &content[..content.len() - content.trim_start_matches(['`', '~']).len()];
            let was_open = !fence.is_empty();
            if was_open && marks.starts_with(fence) && content.trim_end() == marks {
                fence = "";
            } else if !was_open && marks.len() >= 3 && !content[marks.len()..].contains('`') {
                fence = marks;
            }
            (!was_open && fence.is_empty()).then_some((start, line.trim_end()))
        })
    }
}
