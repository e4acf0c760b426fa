//! The trait behind which everything that is particular to one agent lives.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::own_plugins::store::PluginStore;
use super::parts::format::PartFormat;
use super::records::reader::Records;
use super::server_entry::{LocalServer, RemoteServer};
use super::skill_list::SkillList;
use crate::formats::agent_config::ServerConfig;
use crate::formats::json;
use crate::formats::server_settings::Setting;
use crate::library::components::Server;
use crate::platform::Host;

/// What an agent does beyond its row in `table.tsv`, which holds its skill folders, the variable that
/// moves them and the other folders that it reads. The defaults describe an agent that has only a row.
pub(crate) trait Adapter: Sync {
    /// Whether `scripts/conformance` checks what Skillkeep gives it with the real program.
    fn is_tried(&self) -> bool {
        false
    }

    /// The folder of its configuration, if that is not the one above its skills folder.
    fn home(&self, _host: &Host) -> Option<PathBuf> {
        None
    }

    /// Whether, with this machine's variables, it reads a folder that its row lists under "also reads".
    fn reads_other_folder(&self, _host: &Host, _folder: &Path) -> bool {
        true
    }

    /// Its formats for commands, subagents, rules and hooks.
    fn parts(&self) -> Option<&'static dyn PartFormat> {
        None
    }

    /// The entries of its skills folder that it uses for itself, in lower case.
    fn reserved_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// How it keeps the plugins that it installs by itself.
    fn plugin_store(&self) -> Option<&'static dyn PluginStore> {
        None
    }

    /// Whether an import prefers its copy of a skill that several agents have.
    fn is_imported_first(&self) -> bool {
        false
    }

    /// What it can do besides loading plain skills.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// The flaws that it overlooks. A skill with any other flaw is repaired for it.
    fn tolerates(&self) -> Tolerates {
        Tolerates::default()
    }

    /// The defects for which it has been seen to drop a skill. Lint messages name the agent for these.
    fn drops_skills_with(&self) -> &'static [Defect] {
        &[]
    }

    /// The events that a plugin's hooks can run on.
    fn hook_events(&self) -> &'static [&'static str] {
        &[]
    }

    /// The file in which we register its MCP servers. Without one, the user has to paste the entries.
    fn config_file(&self) -> Option<ConfigFile> {
        None
    }

    /// The file in which we register the servers of a project. It has the same format.
    fn project_config(&self, _root: &Path) -> Option<ProjectConfig> {
        None
    }

    /// What such a file holds besides the servers, if we have to make it.
    fn new_config(&self, _is_for_project: bool) -> &'static str {
        ""
    }

    /// The entry for a server that runs on this machine, as a JSON object.
    fn local_entry(&self, server: &LocalServer) -> Value {
        server.common_entry()
    }

    /// The entry for a server that is reached over HTTP, or the reason why the agent cannot use it.
    /// What works differently goes in `notes`.
    fn remote_entry(&self, server: &RemoteServer, _notes: &mut Vec<String>) -> Result<Value, String> {
        server.common_entry()
    }

    /// The keys to add to an entry for a setting that the plugin wrote under `key`. `None` if it has none.
    fn server_setting(&self, _key: &str, _setting: &Setting) -> Option<Value> {
        None
    }

    /// Whether it starts a server as the declaration means it, if it finds that in a plugin.
    fn reads_as_written(&self, _server: &Server) -> bool {
        false
    }

    /// Reads the program and its arguments back from a local entry. That is how we know our own entries.
    fn command_in<'a>(&self, entry: &'a Value) -> Vec<&'a str> {
        let words = json::items(&entry["command"]).iter().chain(json::items(&entry["args"]));
        words.filter_map(Value::as_str).collect()
    }

    /// Reads the address back from a remote entry, for the same purpose.
    fn url_in<'a>(&self, entry: &'a Value) -> Option<&'a Value> {
        entry.get("url")
    }

    /// How it lists skills to its model, with the settings in the folder of its configuration.
    fn skill_list(&self, _host: &Host, _home: &Path) -> SkillList {
        SkillList::PLAIN
    }

    /// How it records its conversations.
    fn records(&self) -> Option<&'static dyn Records> {
        None
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Capabilities {
    /// It loads a plugin in its skills folder whole, with commands, subagents, hooks and servers.
    pub(crate) loads_plugins: bool,
    /// It looks deep enough to find the skills inside a plugin that is mounted for another agent.
    pub(crate) finds_skills_in_plugins: bool,
    /// It runs the hooks in a skill's frontmatter, so those wait for approval.
    pub(crate) runs_skill_hooks: bool,
    /// It names a skill after its folder or link, whatever name the skill declares.
    pub(crate) names_skills_by_folder: bool,
    /// It fills in the variables with which a skill refers to its own folder and its plugin's.
    pub(crate) fills_in_variables: bool,
    /// It takes a `SKILL.md` in a subfolder of a skill for another skill.
    pub(crate) finds_nested_skills: bool,
    /// How many folders may lie between its skills folder and a skill that it finds.
    pub(crate) grouping_levels: u8,
    pub(crate) manual_only: ManualOnly,
    pub(crate) duplicates: Duplicates,
}

/// For an agent that is not known to stop at any depth.
pub(super) const ANY_LEVEL: u8 = 15;

impl Capabilities {
    /// The deepest level at which it finds a skill. An entry of its skills folder is at level 1.
    pub(crate) fn skill_depth(self) -> usize {
        usize::from(self.grouping_levels) + 1
    }
}

/// How a skill tells an agent that only the user may start it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ManualOnly {
    #[default]
    Unknown,
    Never,
    /// With a field of its frontmatter.
    ByField,
    /// With a policy file in its folder.
    ByPolicy,
}

/// What an agent does with a skill that it finds in two of the folders that it reads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Duplicates {
    /// It lists both, or warns of them.
    #[default]
    Kept,
    /// It lists both, unless they are links to one real folder.
    MergedIfOneFolder,
    /// It lists one, and does not trouble the user.
    Merged,
}

/// An agent that nobody has tried is taken to be strict.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tolerates {
    pub(crate) missing_name: bool,
    /// A name that the Agent Skills specification does not allow.
    pub(crate) invalid_name: bool,
    pub(crate) byte_order_mark: bool,
    /// A `SKILL.md` that is itself a link.
    pub(crate) linked_skill_file: bool,
}

/// Something wrong with a `SKILL.md`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defect {
    /// The file's name is in other capitals.
    FileName,
    ByteOrderMark,
    /// There is no frontmatter on the first line.
    NoFrontmatter,
    UnclosedFrontmatter,
    /// A value starts with a backtick or `@`, which YAML reserves.
    ReservedCharacter,
    /// A value has `: ` in it, and no quotes around it.
    UnquotedColon,
    /// Any other YAML error.
    BrokenYaml,
    NoName,
    NoDescription,
    /// The last three are repaired only for an agent that lists them, because their repair loses something.
    LongDescription,
    /// The name has letters outside ASCII.
    ForeignLetters,
    /// A known field has a value of the wrong kind.
    MistypedField,
}

/// Where an agent keeps its MCP servers, and in what format.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ConfigFile {
    /// Takes the agent's home, which is the folder above its default skills folder.
    pub(crate) path: fn(home: &Path) -> PathBuf,
    pub(crate) parse: ParseConfig,
}

#[derive(Debug, Clone)]
pub(crate) struct ProjectConfig {
    pub(crate) path: PathBuf,
    /// Whether other agents read it too.
    pub(crate) is_shared: bool,
}

impl ProjectConfig {
    pub(super) fn own(path: PathBuf) -> Self {
        Self { path, is_shared: false }
    }
}

/// Takes the file's text, which is empty if there is no file yet. An error must not quote the text,
/// because that may hold secrets.
pub(crate) type ParseConfig = fn(&str) -> Result<Box<dyn ServerConfig>, String>;
