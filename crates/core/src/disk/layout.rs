//! The names of the files and folders in a library.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub(crate) const USUAL_LIBRARY: &str = "~/.skillkeep";
pub(crate) const PLUGINS: &str = "plugins";
pub(crate) const SKILLS: &str = "skills";
pub(crate) const SKILL_FILE: &str = "SKILL.md";
pub(crate) const DASHBOARD_FILE: &str = "dashboard.yaml";
pub(crate) const DASHBOARD_PAGES: &str = "dashboard";
pub(crate) const ARCHIVE: &str = "plugins/.archive";
/// A folder in the archive for entries that cannot be stored at their original path. Each has a folder named
/// after its id.
pub(crate) const ENTRIES: &str = ".entries";
pub(crate) const INCOMING: &str = "plugins/.incoming";
/// What waits there is deleted once its operation has been committed.
pub(crate) const TRASH: &str = "plugins/.archive/.deleting";
/// Names the commit of the remote that last brought changes.
pub(crate) const SYNCED: &str = "plugins/.synced";
/// Names the commits that have been sent since.
pub(crate) const SENT: &str = "plugins/.sent";
pub(crate) const PROFILES: &str = "profiles";
pub(crate) const PLUGIN_DATA: &str = "plugin-data";
/// What a plugin's data is called in its archive entry.
pub(crate) const ARCHIVED_DATA: &str = ".plugin-data";
/// At the top of the library, or of another folder that is checked.
pub(crate) const ACCEPTED_FINDINGS: &str = "skillkeep-accepted.json";
pub(crate) const LEGACY_CONFIG: &str = "config.yaml";
pub(crate) const LEGACY_STATE: &str = "config/system/plugin_state.json";

pub(crate) const DISABLED: &str = ".disabled";
/// Followed by `.<agent>`: that agent gets a part although it cannot keep to the part's limits.
pub(crate) const ANYWAY: &str = ".anyway";
pub(crate) const PROJECT_ONLY: &str = ".project-only";
pub(crate) const MANUAL_ONLY: &str = ".manual-only";
/// A sync neither sends nor changes the `.disabled` beside it.
pub(crate) const THIS_MACHINE: &str = ".this-machine";
/// Followed by the tag.
pub(crate) const TAGGED: &str = ".tagged-";
pub(crate) const NOTE: &str = ".my-note";
pub(crate) const AUTO_UPDATE: &str = ".auto-update";
pub(crate) const STARTER: &str = ".starter";
pub(crate) const ARCHIVE_META: &str = ".archive-meta.json";
pub(crate) const PROVENANCE: &str = ".registry.json";
pub(crate) const TODO_NEW: &str = "TODO_NEWSKILL";
pub(crate) const TODO_BROKEN: &str = "TODO_BROKEN_DEP";
/// In a view or copy: what it was made from. It is the proof that a copy is ours.
pub(crate) const MIRROR_MARKER: &str = ".skillkeep-mirror.json";
pub(crate) const TEMPORARY_PREFIX: &str = ".skillkeep-tmp-";

/// A mount or mirror that is being made or deleted. What a kill leaves of one holds nothing of the user's.
pub(crate) const SPARE_PREFIX: &str = ".skillkeep-tmp-mount-";

/// Whether a file is one of our markers, which are never the user's edits.
pub(crate) fn is_marker(name: &str) -> bool {
    [
        DISABLED,
        PROJECT_ONLY,
        MANUAL_ONLY,
        THIS_MACHINE,
        AUTO_UPDATE,
        STARTER,
        ARCHIVE_META,
        PROVENANCE,
        MIRROR_MARKER,
        TODO_NEW,
        TODO_BROKEN,
    ]
    .iter()
    .any(|marker| name.eq_ignore_ascii_case(marker))
        || (name.starts_with('.') && [".disabled.", ".anyway."].iter().any(|marker| name.contains(marker)))
        || name.starts_with(TEMPORARY_PREFIX)
        || (name.starts_with('.')
            && [DISABLED, PROJECT_ONLY, MANUAL_ONLY, THIS_MACHINE, TODO_NEW, TODO_BROKEN]
                .iter()
                .any(|marker| name.ends_with(marker)))
        || is_tag_or_note(name)
}

/// Whether a file is a tag or the note of its folder, or of a link beside it.
pub(crate) fn is_tag_or_note(name: &str) -> bool {
    let ending = name.rfind('.').filter(|_| name.starts_with('.')).map_or("", |dot| &name[dot..]);
    ending.eq_ignore_ascii_case(NOTE) || tag_of(ending).is_some()
}

/// The tag that a marker of this plain name stands for, as it is spelled there.
pub(crate) fn tag_of(marker: &str) -> Option<&str> {
    let (start, tag) = marker.split_at_checked(TAGGED.len())?;
    (start.eq_ignore_ascii_case(TAGGED) && !tag.is_empty() && !tag.contains('.')).then_some(tag)
}

/// Folders that tools fill and that never hold a skill.
pub(crate) fn is_tool_folder(name: &str) -> bool {
    matches!(
        name,
        ".git"
            | ".hg"
            | ".svn"
            | ".jj"
            | "node_modules"
            | ".venv"
            | "__pycache__"
            | "__pypackages__"
            | "site-packages"
            | ".tox"
            | "__MACOSX"
    )
}

/// Whether this is a repository or an environment. A tool owns it, but cannot simply make it again.
pub(crate) fn is_tool_state(path: &Path, is_folder: bool) -> bool {
    let name = file_name(path);
    (is_tool_folder(&name) && !is_junk(&name))
        || name == "venv"
        || (is_folder && path.join("pyvenv.cfg").is_file())
}

/// Whether this is a cache that its tool makes again when needed. Only these names may be deleted without
/// other proof.
pub(crate) fn is_cache(name: &str) -> bool {
    matches!(
        name,
        "__pycache__" | ".pytest_cache" | ".mypy_cache" | ".ruff_cache" | ".tox" | ".DS_Store" | "Thumbs.db"
    )
}

/// Whether this is a cache or a file that the system adds. These are not part of a skill, so they are not
/// copied, checked or compared.
pub(crate) fn is_junk(name: &str) -> bool {
    is_cache(name)
        || matches!(name, "desktop.ini" | "__MACOSX")
        || name.ends_with(".pyc")
        || name.starts_with("._")
        || name.starts_with(TEMPORARY_PREFIX)
}

/// The marker that switches something off for one agent.
pub(crate) fn disabled_for(agent: &str) -> String {
    format!("{DISABLED}.{agent}")
}

/// The marker that gives a part to one agent in spite of its limits.
pub(crate) fn anyway_for(agent: &str) -> String {
    format!("{ANYWAY}.{agent}")
}

/// A library's root, with links resolved, and the places below it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) root: PathBuf,
    /// Where it was before it was moved.
    pub(crate) former_roots: Vec<PathBuf>,
    /// The agents' folders in which steps may swap folders and links. Empty for most operations.
    pub(crate) agent_folders: Vec<PathBuf>,
    /// The user's own folders in which steps may change files. Empty for most operations.
    pub(crate) user_folders: Vec<PathBuf>,
}

impl Layout {
    pub(crate) fn plugins(&self) -> PathBuf {
        self.root.join(PLUGINS)
    }

    /// Its root, and then the former ones.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.root].into_iter().chain(&self.former_roots)
    }

    pub(crate) fn is_or_was_at(&self, root: impl AsRef<Path>) -> bool {
        self.roots().any(|own| own == root.as_ref())
    }

    /// Where a path in a former root is now. Any other stays as it is.
    pub(crate) fn after_move<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let inside = self.roots().filter_map(|root| Some((path.strip_prefix(root).ok()?, root)));
        match inside.min_by_key(|(below, _)| below.as_os_str().len()) {
            Some((below, root)) if *root != self.root => self.root.join(below).into(),
            _ => path.into(),
        }
    }

    /// Fails unless `plugins/` can be listed, so that a missing drive never reads as an empty library.
    pub(crate) fn require_plugins(&self) -> Result<()> {
        std::fs::read_dir(self.plugins()).map(drop).map_err(|cause| self.unavailable(&cause))
    }

    pub(crate) fn unavailable(&self, cause: &std::io::Error) -> Error {
        Error::read(&self.plugins(), cause)
            .with_help("reconnect the drive or put the folder back; until then, your agents keep their links. If you have moved the library, open it once in its new place, and they follow")
    }

    pub(crate) fn archive(&self) -> PathBuf {
        self.absolute(ARCHIVE)
    }

    pub(crate) fn runtime(&self) -> PathBuf {
        self.root.join("runtime")
    }

    pub(crate) fn data_of(&self, bundle: &str) -> PathBuf {
        self.root.join(PLUGIN_DATA).join(bundle)
    }

    pub(crate) fn views(&self) -> PathBuf {
        self.runtime().join("views")
    }

    pub(crate) fn stages(&self) -> PathBuf {
        self.runtime().join("stages")
    }

    /// A place for what can be worked out or fetched again.
    pub(crate) fn cache(&self, name: &str) -> PathBuf {
        self.runtime().join("cache").join(name)
    }

    pub(crate) fn snapshot(&self) -> PathBuf {
        self.runtime().join("plugin_watcher_snapshot.json")
    }

    pub(crate) fn events(&self) -> PathBuf {
        self.runtime().join("plugin_events.json")
    }

    pub(crate) fn todos(&self) -> PathBuf {
        self.runtime().join("todos")
    }

    pub(crate) fn history(&self) -> PathBuf {
        self.runtime().join("history")
    }

    /// `path` as records hold it: from the root and with `/`, or whole if it lies outside.
    pub(crate) fn relative(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(below) => slashed(below),
            Err(_) => path.to_string_lossy().into_owned(),
        }
    }

    pub(crate) fn absolute(&self, recorded: &str) -> PathBuf {
        self.root.join(recorded).components().collect()
    }
}

/// A relative path with `/` between its parts on every system.
pub(crate) fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The last part of a path.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The id of the skill or bundle that is, or was, at this path below `plugins/`.
pub(crate) fn id_at(below_plugins: &Path) -> Option<String> {
    let mut parts: Vec<&str> = below_plugins.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    if parts.len() > 2 && parts[1].eq_ignore_ascii_case(SKILLS) {
        parts.remove(1);
    }
    super::read::stays_below(below_plugins).then(|| parts.join("/"))
}

/// A path as listings spell it.
pub(crate) fn below(root: &Path, path: &Path) -> String {
    slashed(path.strip_prefix(root).unwrap_or(path))
}
