//! Brings along the files that a skill's text and scripts name outside what is taken.
//!
//! Such a file keeps its place if it has one in the bundle. Any other goes into a folder inside the skill
//! that uses it, so that it is there however the skill is mounted, and the path to it is rewritten.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::places::Route;
use super::walk::{Item, Piece, Reader, Walk};
use crate::disk::layout::{SKILL_FILE, SKILLS};
use crate::disk::read;
use crate::error::Result;
use crate::formats::outside_paths::{PLUGIN_ROOT, SKILL_FOLDER};
use crate::formats::references::{self, Reference, Start};
use crate::library::files::{SCRIPT_EXTENSIONS, extension};
use crate::library::model::last_part;
use crate::sources::paths::{Kind, followed, joined, parent, rest_of, upwards, way};
use crate::sources::urls::decoded;
use crate::words::listed;

const FOLDER: &str = "_from-source";
/// How many files one skill may bring along. Documents tend to link to each other without end.
const FILE_LIMIT: usize = 200;
/// They are for people, and link to the whole repository.
const NOT_READ: [&str; 4] = ["readme", "changelog", "contributing", "license"];

pub(super) struct Needed<'a, 'w> {
    walk: &'w mut Walk<'a>,
    /// Whether the bundle is one skill, without the plugin that it may be in.
    is_lone: bool,
    /// By the place of the skill that brought them.
    counts: HashMap<String, usize>,
    /// The places that have been given to something.
    brought: BTreeSet<String>,
    moved: BTreeSet<String>,
    missing: BTreeSet<String>,
    skills: BTreeSet<String>,
}

/// Something that a path names.
struct Target {
    /// As the path has it, from the top.
    path: String,
    /// With its links followed.
    real: String,
    /// If only the folder of what is named is known: the rest of the path.
    rest: String,
}

impl<'a, 'w> Needed<'a, 'w> {
    pub(super) fn new(walk: &'w mut Walk<'a>, is_lone: bool) -> Self {
        let (brought, moved, missing, skills) = Default::default();
        Self { walk, is_lone, counts: HashMap::new(), brought, moved, missing, skills }
    }

    /// Goes on until nothing that is taken names anything more.
    pub(super) fn bring_all(mut self) -> Result<()> {
        while !self.walk.pending.is_empty() {
            self.walk.list()?;
            for reader in std::mem::take(&mut self.walk.readers) {
                self.read(&reader)?;
            }
        }
        let notes = [
            (
                self.moved,
                format!(
                    "from elsewhere in the source, {{}} came along in `{FOLDER}`, and the paths were changed to match"
                ),
            ),
            (self.missing, "it uses {}, which is outside the source or too large to come along".to_owned()),
            (self.skills, "it refers to the skill in {}, which is not part of this install".to_owned()),
        ];
        for (paths, note) in notes.into_iter().filter(|(paths, _)| !paths.is_empty()) {
            let paths = Vec::from_iter(paths.iter().map(|path| format!("`{path}`")));
            self.walk.notes.insert(note.replace("{}", &listed(&paths)));
        }
        Ok(())
    }

    fn read(&mut self, reader: &Reader) -> Result<()> {
        let name = last_part(&reader.route.to).to_lowercase();
        let is_rest = reader.piece.route == self.walk.places.root && reader.piece.is_shared;
        // Of the rest of a plugin, only what its hooks start is known to be in use.
        let is_used = reader.skill.is_some()
            || (self.walk.is_chosen && (!is_rest || reader.route.to.starts_with("hooks/")));
        if !is_used || NOT_READ.iter().any(|start| name.starts_with(start)) {
            return Ok(());
        }
        let bytes = read::bytes(&self.walk.tree.path(&reader.route.from), read::FILE_LIMIT).ok();
        let Some(mut bytes) = bytes.filter(|bytes| !bytes.contains(&0)) else { return Ok(()) };
        // Each byte that is no UTF-8 keeps its room, so that a place in the text is one in the file.
        let pieces =
            bytes.utf8_chunks().map(|piece| piece.valid().to_owned() + &"?".repeat(piece.invalid().len()));
        let text = String::from_iter(pieces);
        let is_all_in_place =
            !self.walk.is_chosen && !reader.piece.is_shared && self.walk.places.moved.is_empty();
        if is_all_in_place && !text.contains("../") && !(self.is_lone && text.contains(PLUGIN_ROOT)) {
            return Ok(());
        }
        let mut edits = Vec::new();
        for reference in references::find(&text) {
            match &reference.start {
                Start::Plain if is_all_in_place => {}
                Start::PluginRoot(variable) => {
                    edits.extend(self.follow_from_root(reader, &reference, variable)?)
                }
                _ => edits.extend(self.follow(reader, &reference)?),
            }
        }
        if self.walk.is_chosen {
            self.add_programs(reader, &text)?;
            self.add_python_modules(reader, &text)?;
        }
        if !edits.is_empty() {
            edits.into_iter().rev().for_each(|(at, path)| drop(bytes.splice(at, path.bytes())));
            self.walk
                .items
                .insert(reader.route.to.clone(), Item::Rewritten(reader.route.from.clone(), bytes));
        }
        Ok(())
    }

    /// A path starts in the folder of its file, or of its skill. Returns the new one and where it goes, if it needs
    /// to change.
    fn follow(&mut self, reader: &Reader, reference: &Reference) -> Result<Option<(Range<usize>, String)>> {
        if let Some(written) = reference.with_spaces {
            let (path, at) = (decoded(written), reference.at.start..reference.at.start + written.len());
            let whole = Reference { path: &path, at, with_spaces: None, ..reference.clone() };
            if self
                .find(reader, parent(&reader.route.from), &whole)?
                .is_some_and(|target| target.rest.is_empty())
            {
                let spelled = |new: String| if path == written { new } else { new.replace(' ', "%20") };
                return Ok(self.follow(reader, &whole)?.map(|(at, new)| (at, spelled(new))));
            }
        }
        let own =
            Route { from: parent(&reader.route.from).to_owned(), to: parent(&reader.route.to).to_owned() };
        for start in [Some(&own), reader.skill.as_deref()].into_iter().flatten() {
            let Some(target) = self.find(reader, &start.from, reference)? else { continue };
            let Some(place) = self.bring(reader, &target)? else { return Ok(None) };
            let is_right = followed(&start.to, reference.path) == Some(joined(&place, &target.rest));
            return Ok((!is_right)
                .then(|| (reference.at.clone(), finished(&way(&start.to, &place), &target, reference))));
        }
        let tree = self.walk.tree;
        if reference.start == Start::Upward {
            // Only a folder on this machine has anything above its top.
            let is_above = followed(&own.from, reference.path).is_none() && tree.source.local_path.is_some();
            if is_above && tree.sha256.is_none() && tree.path(&own.from).join(reference.path).is_file() {
                self.missing.insert(reference.path.to_owned());
            }
        } else if self.walk.is_chosen && reference.path.contains('/') && !reference.path.starts_with('.') {
            // Authors also write paths from the top of their plugin, and leave it to the agent to find that.
            let target = self.find(reader, &self.walk.places.root.from, reference)?;
            let is_free =
                |it: &Target| self.walk.places.of_path(&it.path).is_some_and(|to| !self.walk.is_loaded(&to));
            target.filter(is_free).map(|target| self.bring(reader, &target)).transpose()?;
        }
        Ok(None)
    }

    fn follow_from_root(
        &mut self,
        reader: &Reader,
        reference: &Reference,
        variable: &Range<usize>,
    ) -> Result<Vec<(Range<usize>, String)>> {
        let root = &self.walk.places.root;
        // A script that has the plugin's folder may use anything in it. In prose it is more often just explained.
        if reference.path.is_empty()
            && self.walk.is_chosen
            && is_code(&reader.route.from)
            && self.brought.insert(root.to.clone())
        {
            let skills = joined(&root.from, SKILLS);
            let note = if self.walk.tree.files_below(&root.from, FILE_LIMIT, |path| path == skills)?.is_some()
            {
                self.walk.take(root, true)?;
                "so its other files come along"
            } else {
                "which is too large to come along; install the whole plugin if it needs more"
            };
            self.walk.notes.insert(format!("`{}` uses the plugin's folder, {note}", reader.route.to));
        }
        // A lone skill's plugin is one of the folders above it.
        for start in upwards(&root.from).take(if self.is_lone { usize::MAX } else { 1 }) {
            let Some(target) = self.find(reader, start, reference)? else { continue };
            let Some(place) = self.bring(reader, &target)? else { break };
            let is_right = followed("", reference.path) == Some(joined(&place, &target.rest));
            let path = (!is_right).then(|| (reference.at.clone(), finished(&place, &target, reference)));
            let variable = self.is_lone.then(|| (variable.clone(), SKILL_FOLDER.to_owned()));
            return Ok(variable.into_iter().chain(path).collect());
        }
        Ok(Vec::new())
    }

    /// An agent puts a plugin's `bin/` on the `PATH`, so its programs are called by their names alone.
    fn add_programs(&mut self, reader: &Reader, text: &str) -> Result<()> {
        let folder = joined(&self.walk.places.root.from, "bin");
        if self.walk.tree.kind(&folder) == Some(Kind::Folder) {
            let is_called = |name: &str| {
                text.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it)).any(|it| it == name)
            };
            if self.walk.tree.children(&folder)?.iter().any(|(name, _)| is_called(name)) {
                self.bring(reader, &Target { path: folder.clone(), real: folder, rest: String::new() })?;
            }
        }
        Ok(())
    }

    /// A script of a plugin often puts a folder above it on Python's path, and imports from there.
    fn add_python_modules(&mut self, reader: &Reader, text: &str) -> Result<()> {
        let imports = text.lines().filter(|_| extension(&reader.route.from) == "py").filter_map(|line| {
            let module =
                ["from ", "import "].iter().find_map(|start| line.trim_start().strip_prefix(start))?;
            module.split(|it: char| !it.is_alphanumeric() && it != '_').next().filter(|name| !name.is_empty())
        });
        let (tree, root) = (self.walk.tree, &self.walk.places.root.from);
        for module in BTreeSet::from_iter(imports) {
            let folders =
                upwards(parent(&reader.route.from)).take_while(|above| rest_of(above, root).is_some());
            let mut places =
                folders.flat_map(|above| [joined(above, module), joined(above, &format!("{module}.py"))]);
            let is_python = |path: &String| match tree.kind(path) {
                Some(Kind::Folder) => {
                    tree.children(path).is_ok_and(|all| all.iter().any(|(name, _)| name.ends_with(".py")))
                }
                kind => kind == Some(Kind::File) && path.ends_with(".py"),
            };
            if let Some(path) =
                places.find(is_python).filter(|path| rest_of(&reader.route.from, path).is_none())
            {
                self.bring(reader, &Target { path: path.clone(), real: path, rest: String::new() })?;
            }
        }
        Ok(())
    }

    /// What a path names from the folder `start`, if that is in the source.
    fn find(&self, reader: &Reader, start: &str, reference: &Reference) -> Result<Option<Target>> {
        let (tree, is_plain) = (self.walk.tree, reference.start == Start::Plain);
        let Some(whole) = followed(start, reference.path) else { return Ok(None) };
        // An import leaves the file's ending off.
        let is_rough = !is_plain && (reference.is_unfinished || is_code(&reader.route.from));
        let guesses = [Some((&*whole, "")), is_rough.then(|| (parent(&whole), last_part(&whole)))];
        for (path, rest) in guesses.into_iter().flatten() {
            let Some(real) = tree.resolve(path)? else { return Ok(None) };
            let is_own = rest_of(&reader.route.from, &real).is_some();
            match tree.kind(&real) {
                Some(Kind::File) if rest.is_empty() => {}
                Some(Kind::Folder | Kind::Submodule) if !is_plain && !is_own => {}
                Some(_) => return Ok(None),
                None => continue,
            }
            return Ok(Some(Target { path: path.to_owned(), real, rest: rest.to_owned() }));
        }
        Ok(None)
    }

    /// Returns its place in the bundle, or `None` if it does not come.
    fn bring(&mut self, reader: &Reader, target: &Target) -> Result<Option<String>> {
        let (walk, tree) = (&*self.walk, self.walk.tree);
        let usual = walk.places.of_path(&target.path);
        let near = [(!reader.piece.is_shared).then_some(&reader.piece.route), reader.skill.as_deref()];
        // A skill that was reached through a link has another place than its folder would have.
        let mut linked =
            near.into_iter().flatten().filter(|it| walk.places.of_path(&it.from).as_ref() != Some(&it.to));
        let present = usual
            .clone()
            .filter(|place| !walk.is_chosen || walk.items.contains_key(place) || walk.is_taken(&target.path));
        if let Some(place) = linked.find_map(|route| route.place_of(&target.path)).or(present) {
            return Ok(Some(place));
        }
        let is_skill_file = last_part(&target.real).eq_ignore_ascii_case(SKILL_FILE);
        if is_skill_file || walk.is_skill(&target.real)? {
            // A skill of the same plugin is offered instead.
            let folder = if is_skill_file { parent(&target.path) } else { &target.path };
            if usual.is_some() {
                let user = reader.skill.as_ref().map_or(&reader.route.to, |skill| &skill.to);
                self.walk.used_skills.insert((folder.to_owned(), last_part(user).to_owned()));
            } else {
                self.skills.insert(folder.to_owned());
            }
            return Ok(None);
        }
        let home = reader.skill.as_ref().map_or("", |skill| &skill.to);
        let in_place = usual.filter(|place| !walk.is_loaded(place));
        let place = in_place.clone().unwrap_or_else(|| joined(&joined(home, FOLDER), &target.path));
        if upwards(&place).any(|above| self.brought.contains(above) && (above == place || !above.is_empty()))
        {
            return Ok(Some(place));
        }
        // A script may load its neighbours in ways that cannot be seen.
        let folder = parent(&target.real);
        let has_neighbours = is_code(&target.real)
            && target.real == target.path
            && rest_of(&reader.route.from, folder).is_none()
            && rest_of(&walk.places.root.from, folder).is_none()
            && !walk.is_skill(folder)?;
        let whole_folder =
            has_neighbours.then(|| Route { from: folder.to_owned(), to: parent(&place).to_owned() });
        let count = self.counts.entry(home.to_owned()).or_default();
        for route in whole_folder.into_iter().chain([Route { from: target.real.clone(), to: place.clone() }])
        {
            let room = FILE_LIMIT - *count;
            let size = match tree.kind(&route.from) {
                Some(Kind::File) => (room > 0).then_some(1),
                _ => tree.files_below(&route.from, room, |_| false)?.map(|files| files.len()),
            };
            if let Some(size) = size {
                *count += size;
                self.brought.insert(route.to.clone());
                self.moved.extend(in_place.is_none().then(|| route.from.clone()));
                self.walk.pending.push(Piece {
                    route,
                    is_shared: true,
                    skill: reader.skill.clone(),
                    links: Vec::new(),
                });
                return Ok(Some(place));
            }
        }
        self.missing.insert(target.path.clone());
        Ok(None)
    }
}

fn is_code(file: &str) -> bool {
    SCRIPT_EXTENSIONS.contains(&extension(file).as_str())
}

/// `start` with what followed the target in the old path.
fn finished(start: &str, target: &Target, reference: &Reference) -> String {
    joined(start, &target.rest) + if reference.path.ends_with('/') { "/" } else { "" }
}
