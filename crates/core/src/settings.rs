//! The user's settings, and each library's connections on this machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::layout::USUAL_LIBRARY;
use crate::disk::record::{self, Loaded};
use crate::disk::{delete, lock, read, write};
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::{Bundle, Inventory};
use crate::platform::{Host, with_slashes};

/// Choices that hold for every library.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Preferences {
    /// The library to open when none is named, if not `~/.skillkeep`.
    pub library: Option<PathBuf>,
    /// The command that opens files, if not the system's choice.
    pub editor: Option<String>,
    /// Commands for particular file extensions, which are in lower case and without the dot.
    pub editors_by_extension: BTreeMap<String, String>,
    /// Whether the window's first run has been completed.
    pub first_run_done: bool,
    /// Whether the window has said that agents may need a restart.
    pub restart_hint_shown: bool,
    /// Whether the app and `skillkeep watch` look for updates once a day.
    pub check_updates: bool,
    /// Whether the app looks for a new version of itself once a day.
    pub check_new_versions: bool,
    /// Whether searches are also sent to the public directory skills.sh.
    pub search_directory: bool,
}

impl Preferences {
    /// Reads them from the settings file.
    pub fn load(host: &Host) -> Result<Self> {
        Ok(Settings::load(host)?.preferences)
    }

    /// Changes them in the settings file, and returns the result.
    pub fn update(host: &Host, change: impl FnOnce(&mut Self)) -> Result<Self> {
        Settings::update(host, |settings| {
            change(&mut settings.preferences);
            settings.preferences.validate(host)?;
            Ok(settings.preferences.clone())
        })
    }

    /// Fails if an editor command cannot be split into words.
    pub fn validate(&self, host: &Host) -> Result<()> {
        self.editor
            .iter()
            .chain(self.editors_by_extension.values())
            .try_for_each(|command| editor_words(host, command).map(drop))
    }

    /// The library that opens when none is named.
    pub fn default_library(&self, host: &Host) -> PathBuf {
        host.expand(self.library.as_deref().unwrap_or(Path::new(USUAL_LIBRARY)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    format: u32,
    #[serde(flatten)]
    pub(crate) preferences: Preferences,
    /// Agents that the user added or moved, by id.
    pub(crate) agents: BTreeMap<String, AgentChoice>,
    /// Folders that agents had before. Undo goes back only to these, never to one that a record merely claims.
    pub(crate) former_folders: BTreeSet<PathBuf>,
    /// What Discover searches.
    pub(crate) sources: Vec<String>,
    /// The program that agents start MCP servers with. Fixed, since the window and the command line are two.
    pub(crate) launcher: Option<PathBuf>,
    /// The home folder that the paths here start from: as the system names it, and with links resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) home: Option<[PathBuf; 2]>,
    /// By the library's real path.
    pub(crate) libraries: BTreeMap<PathBuf, LibrarySettings>,
    /// Keys of other releases, kept as they are.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AgentChoice {
    pub(crate) path: PathBuf,
    #[serde(default)]
    pub(crate) name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LibrarySettings {
    pub(crate) connections: Connections,
    /// The address of the git repository that the library is synced with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) remote: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) syncs_by_itself: bool,
    /// The watcher deletes archive entries older than this.
    pub(crate) prune_after_days: Option<u32>,
    /// The skills that were imported from each folder. They stay mounted there, connected or not.
    pub(crate) imported: BTreeMap<PathBuf, BTreeSet<String>>,
    /// The generated files that stand in for imported ones, each with the files that it needs beside it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) stand_ins: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The agents' folders that an import or eject has changed. Undo and recovery reach no others.
    pub(crate) handled_folders: BTreeSet<PathBuf>,
    /// Entries of agents' folders that the user does not want to be offered for import.
    pub(crate) dismissed: BTreeSet<PathBuf>,
    /// The folders in which the user has had files changed. Undo and recovery reach no others.
    #[serde(rename = "workplaces")]
    pub(crate) user_folders: BTreeSet<PathBuf>,
    /// By real path. What a project uses is in its own lock file.
    pub(crate) projects: BTreeMap<PathBuf, ProjectSettings>,
    /// For each bundle, the digests of the hooks and servers that the user has approved.
    pub(crate) approved: BTreeMap<String, BTreeSet<String>>,
    /// What we have put in agents' configuration files, by file.
    pub(crate) registered: BTreeMap<PathBuf, Registered>,
    /// The plugins of agents that bundles have taken over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) takeovers: Vec<Takeover>,
    /// The agents' own copies that we have switched off for those, in the order of the edits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) switched_off: Vec<SwitchedOff>,
    /// The ejects whose agents have not been connected again, or whose folders are still in use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) ejections: Vec<Ejection>,
    /// Where the library was before. What leads there is still ours, as in a project on a drive that was away.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) former_roots: BTreeSet<PathBuf>,
    /// The moves of the library and of the home folder, the oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) moves: Vec<Move>,
    /// The digest of an operation's changes to all this, from just before its steps until it is known whether they held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pending: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Registered {
    pub(crate) agent: String,
    /// By the name in the file: the server's id, and the entry as we wrote it.
    pub(crate) entries: BTreeMap<String, (String, serde_json::Value)>,
    pub(crate) made_file: bool,
    pub(crate) made_section: bool,
    /// The folders that were made for the file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) made_folders: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) project: Option<PathBuf>,
    /// Names a copy of the file from before our entries, if taking them out would not give its bytes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) original: Option<String>,
    /// Whether the entries have been handed over to the user. They become ours again with the agent's connection.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_ejected: bool,
}

impl Registered {
    /// Whether anything in the file is still to be undone.
    pub(crate) fn is_needed(&self) -> bool {
        !self.entries.is_empty() || self.made_file || self.original.is_some()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Move {
    /// When it was noticed. The history's earlier records have the old paths.
    pub(crate) at: String,
    /// The new place of each folder, by its old one.
    pub(crate) folders: BTreeMap<PathBuf, PathBuf>,
    /// Whether the links have followed.
    pub(crate) is_done: bool,
}

/// What one eject has left outside the agents' skills folders.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ejection {
    pub(crate) agents: BTreeSet<String>,
    /// It has what the agents still need of the library. It is not made if they need nothing.
    pub(crate) folder: PathBuf,
    /// The files in it that start a hook or server, each with the id of that.
    pub(crate) scripts: BTreeMap<PathBuf, String>,
    /// The ejected skills and plugins that refer to it.
    pub(crate) copies: BTreeSet<PathBuf>,
    /// By project, the paths that git was told to ignore.
    pub(crate) hidden: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl Ejection {
    pub(crate) fn is_reconnected(&self, settings: &LibrarySettings) -> bool {
        self.agents.iter().all(|agent| settings.connections.contains_key(agent))
    }
}

/// A bundle takes the place of a plugin that an agent installed, whenever that agent gets the bundle.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Takeover {
    pub(crate) agent: String,
    /// What the agent's settings call the plugin.
    pub(crate) key: String,
    /// Its name, which is the bundle's `pluginId`.
    pub(crate) plugin: String,
    pub(crate) bundle: String,
    /// The bundle's `installedAt`, which outlasts a rename.
    pub(crate) installed_at: String,
}

impl Takeover {
    pub(crate) fn is_of(&self, agent: &str, key: &str) -> bool {
        self.agent == agent && self.key == key
    }

    /// A bundle that has lost its source, or has got another, is known by its id and its name.
    pub(crate) fn bundle_in<'a>(&self, inventory: &'a Inventory) -> Option<&'a Bundle> {
        let installed_at = |bundle: &'a Bundle| {
            bundle.provenance.as_ref().filter(|own| own.plugin_id == self.plugin).map(|own| &own.installed_at)
        };
        let is_it = |bundle: &&'a Bundle| {
            installed_at(bundle).is_some() || bundle.manifest.name.as_ref() == Some(&self.plugin)
        };
        let renamed = || inventory.bundles.iter().find(|it| installed_at(it) == Some(&self.installed_at));
        inventory.bundle(&self.bundle).filter(is_it).or_else(renamed)
    }
}

/// What it takes to give an agent its own copy of a plugin back.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SwitchedOff {
    pub(crate) agent: String,
    pub(crate) key: String,
    /// The folder of the agent's configuration.
    pub(crate) home: PathBuf,
    /// The switch's value before our edit, and its place among the keys beside it.
    pub(crate) before: Option<serde_json::Value>,
    pub(crate) position: Option<usize>,
    pub(crate) reversal: Reversal,
    pub(crate) was_on: bool,
    /// Whether the library's copy was on for the agent, and approved, when it was last seen.
    pub(crate) is_wanted: bool,
    /// False from just before the file is edited until that is known to have happened.
    pub(crate) is_done: bool,
}

impl SwitchedOff {
    pub(crate) fn is_of(&self, agent: &str, key: &str) -> bool {
        self.agent == agent && self.key == key
    }
}

/// Takes an edit back exactly: in a text with the digest `of`, `text` replaces the bytes in `range`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reversal {
    pub(crate) of: String,
    pub(crate) range: (usize, usize),
    pub(crate) text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProjectSettings {
    pub(crate) may_run_just: bool,
    /// Tells the folder again after a move.
    pub(crate) identity: Option<String>,
    /// It has been removed, and is remembered only until our mounts are out of it.
    pub(crate) is_leaving: bool,
}

impl LibrarySettings {
    pub(crate) fn open_moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|it| !it.is_done)
    }

    pub(crate) fn projects(&self) -> impl Iterator<Item = (&PathBuf, &ProjectSettings)> {
        self.projects.iter().filter(|(_, project)| !project.is_leaving)
    }

    pub(crate) fn project(&self, folder: &Path) -> Option<&ProjectSettings> {
        self.projects.get(folder).filter(|project| !project.is_leaving)
    }

    /// Whether agents may have the hooks and servers that a bundle has outside its skills.
    pub(crate) fn approves_parts(&self, bundle: &Bundle) -> bool {
        self.is_approved(&bundle.id, bundle.parts().runs.as_ref().map(|runs| &runs.digest))
    }

    /// The same, and the hooks of its skills too.
    pub(crate) fn approves_all(&self, inventory: &Inventory, bundle: &Bundle) -> bool {
        inventory.runs(bundle).all(|runs| self.is_approved(&bundle.id, Some(&runs.digest)))
    }

    pub(crate) fn is_approved(&self, bundle: &str, digest: Option<&String>) -> bool {
        digest
            .is_none_or(|digest| self.approved.get(bundle).is_some_and(|approved| approved.contains(digest)))
    }
}

/// By agent id.
pub(crate) type Connections = BTreeMap<String, Connection>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Connection {
    /// Fixed when connecting, because the window and a terminal do not see the same variables.
    pub(crate) path: PathBuf,
    /// The folders that connecting made, which disconnecting removes again if they are empty.
    #[serde(default)]
    pub(crate) created: Vec<PathBuf>,
    /// The skills to which the user had already made links just like ours. Disconnecting leaves those.
    #[serde(default)]
    pub(crate) found: Vec<String>,
    /// The folder of the agent's own configuration, fixed like `path`.
    #[serde(default)]
    pub(crate) home: Option<PathBuf>,
    /// The other folders that it reads, fixed like `path`, if a variable has changed them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) also_reads: Option<Vec<PathBuf>>,
}

impl Settings {
    pub(crate) fn load(host: &Host) -> Result<Self> {
        let path = host.settings_file();
        match record::load(&path)? {
            Loaded::Found(settings) => Ok(settings),
            Loaded::Missing => Ok(Self::default()),
            Loaded::Corrupt(reason) => Err(Error::new(
                ErrorCode::Config,
                format!("the settings in `{}` cannot be understood: {reason}", path.display()),
            )
            .with_help(
                "correct the file, or move it away to start with the default settings; it was left as it is",
            )),
        }
    }

    pub(crate) fn update<T>(host: &Host, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let path = host.settings_file();
        write::create_folders(write::parent(&path))?;
        let _held = lock::hold(&path.with_extension("lock"), "the settings")?;
        delete::temporaries(write::parent(&path))?;
        let before = Self::load(host)?;
        let mut settings = before.clone();
        let result = change(&mut settings)?;
        if settings != before {
            settings.format = record::FORMAT;
            settings.home = settings.home.or_else(|| home_around_settings(host));
            record::save(&path, &settings)?;
        }
        Ok(result)
    }

    /// Clears away the half-written file that a kill may have left beside them.
    pub(crate) fn sweep(host: &Host) {
        if delete::temporaries_in(write::parent(&host.settings_file())).next().is_some() {
            Self::update(host, |_| Ok(()))
                .unwrap_or_else(|failure| tracing::debug!(%failure, "cannot sweep up"));
        }
    }

    pub(crate) fn of_library(&self, root: &Path) -> LibrarySettings {
        self.libraries.get(root).cloned().unwrap_or_default()
    }
}

/// `None` if the settings lie outside the home folder, and so may serve several.
pub(crate) fn home_around_settings(host: &Host) -> Option<[PathBuf; 2]> {
    let is_inside = host.settings_file().starts_with(host.home()) && host.home().to_str().is_some();
    is_inside.then(|| [host.home().to_owned(), read::real_path_so_far(host.home())])
}

/// A command as its program and arguments. The path of a program counts as one word, spaces and all.
pub(crate) fn editor_words(host: &Host, command: &str) -> Result<(String, Vec<String>)> {
    if host.expand(command).is_file() {
        return Ok((command.to_owned(), Vec::new()));
    }
    let invalid = |reason: &str| {
        Error::new(ErrorCode::Config, format!("the editor command `{command}` {reason}"))
            .with_help("give a program and its options, such as `code --wait`")
    };
    let mut words = shell_words::split(&with_slashes(command))
        .map_err(|_| invalid("has a quote that is not closed"))?
        .into_iter();
    Ok((words.next().ok_or_else(|| invalid("is empty"))?, words.collect()))
}
