//! What every agent's store of plugins can tell.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::disk::{read, text};
use crate::error::plain_cause;
use crate::formats::config_value::Syntax;
use crate::library::parts::item::PartKind;

pub(crate) const SETTINGS_LIMIT: u64 = 16 * 1024 * 1024;

pub(crate) trait PluginStore: Sync {
    /// `home` is the agent's folder, and `user` the user's. The error names a file, and says what is wrong with it.
    fn list(&self, home: &Path, user: &Path) -> Result<Vec<OwnPlugin>, String>;

    fn switch(&self, home: &Path, key: &str) -> PluginSwitch;

    /// Whether the agent loads such parts from a plugin that it has installed.
    fn loads(&self, kind: PartKind) -> bool {
        kind != PartKind::Rule
    }
}

/// One install of a plugin, as the agent has recorded it.
#[derive(Debug, Clone, Default)]
pub(crate) struct OwnPlugin {
    /// What the agent's settings call it.
    pub(crate) key: String,
    pub(crate) name: String,
    pub(crate) marketplace: Option<String>,
    pub(crate) version: Option<String>,
    /// The files that the agent loads.
    pub(crate) folder: Option<PathBuf>,
    /// The entries of that folder which the agent has added for itself.
    pub(crate) bookkeeping: &'static [&'static str],
    pub(crate) project: Option<String>,
    pub(crate) is_on: bool,
    pub(crate) source: Option<OwnSource>,
    pub(crate) commit: Option<String>,
    /// The agent's copy of the marketplace.
    pub(crate) catalogue: Option<PathBuf>,
    /// Where the plugin has kept its data.
    pub(crate) data: Option<PathBuf>,
    /// Why it is not the user's alone to hand over.
    pub(crate) obstacle: Option<String>,
    /// What the agent would lose without its own copy, as a clause.
    pub(crate) needs_own_copy: Option<String>,
    pub(crate) notes: Vec<String>,
}

/// The marketplace that lists a plugin, or without one, the plugin's own repository or folder.
#[derive(Debug, Clone, Default)]
pub(crate) struct OwnSource {
    pub(crate) address: String,
    pub(crate) reference: Option<String>,
    pub(crate) path: Option<String>,
}

/// The value in an agent's settings that decides whether it loads its own copy. `None` stands for no key.
#[derive(Debug, Clone)]
pub(crate) struct PluginSwitch {
    pub(crate) file: PathBuf,
    pub(crate) syntax: Syntax,
    pub(crate) tables: Vec<String>,
    pub(crate) key: String,
    pub(crate) on: Option<Value>,
    /// Off, in a way that lets the agent load the library's copy.
    pub(crate) off: Option<Value>,
}

/// A file of the agent's. One that is missing says nothing.
pub(super) fn read_record(file: &Path, syntax: Syntax) -> Result<Value, String> {
    let bytes = read::optional(read::bytes(file, SETTINGS_LIMIT)).map_err(|cause| plain_cause(&cause));
    let format = if syntax == Syntax::Json { "JSON" } else { "TOML" };
    bytes
        .and_then(|bytes| syntax.read(&text::decode(&bytes.unwrap_or_default()).text))
        .map_err(|_| format!("`{}` cannot be read as {format}", file.display()))
}

/// Splits `plugin@marketplace`.
pub(super) fn named(key: &str) -> OwnPlugin {
    let (name, marketplace) = key.rsplit_once('@').unzip();
    OwnPlugin {
        key: key.to_owned(),
        name: name.unwrap_or(key).to_owned(),
        marketplace: marketplace.map(str::to_owned),
        ..OwnPlugin::default()
    }
}
