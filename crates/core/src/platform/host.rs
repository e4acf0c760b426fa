//! The machine as the caller describes it.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// A home folder and the environment variables that move things within it.
#[derive(Debug, Clone)]
pub struct Host {
    home: PathBuf,
    variables: HashMap<OsString, OsString>,
    pub(crate) program: Option<PathBuf>,
}

impl Host {
    /// Describes a machine. `home` must be absolute.
    pub fn new(home: impl Into<PathBuf>, variables: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        // Windows ignores the case of variable names and spells PATH as `Path`.
        let canonical = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        let variables = variables.into_iter().map(|(name, value)| (canonical(name), value)).collect();
        Self { home: home.into(), variables, program: None }
    }

    /// Names the program that understands `mcp run`. Without it, agents look for `skillkeep` on their `PATH`.
    pub fn with_program(self, program: impl Into<PathBuf>) -> Self {
        Self { program: Some(program.into()), ..self }
    }

    /// The user's home folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The file that holds the settings.
    pub fn settings_file(&self) -> PathBuf {
        self.configuration_folder().join("skillkeep").join("settings.json")
    }

    /// The folder in which programs keep their settings.
    pub(crate) fn configuration_folder(&self) -> PathBuf {
        self.system_folder(
            ("XDG_CONFIG_HOME", ".config"),
            "Library/Application Support",
            ("APPDATA", "AppData/Roaming"),
        )
    }

    /// The value of `XDG_CONFIG_HOME` that another process needs to find the settings, if it needs one.
    pub(crate) fn moved_configuration(&self) -> Option<PathBuf> {
        let folder = self.folder_variable("XDG_CONFIG_HOME");
        folder.filter(|folder| cfg!(target_os = "linux") && *folder != self.home.join(".config"))
    }

    /// The folder for log files.
    pub fn log_folder(&self) -> PathBuf {
        self.system_folder(
            ("XDG_STATE_HOME", ".local/state"),
            "Library/Logs",
            ("LOCALAPPDATA", "AppData/Local"),
        )
        .join("skillkeep")
    }

    /// `path` with a leading `~` replaced by the home folder.
    pub fn expand(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        match path.strip_prefix("~") {
            Ok(below) => self.home.components().chain(below.components()).collect(),
            Err(_) => path.to_owned(),
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// The first of these variables that is set.
    pub(crate) fn first_variable(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.variable(name)?.to_str())
    }

    /// A program that sees this machine's variables, whatever those of our own process are.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> std::process::Command {
        let mut command = std::process::Command::new(program);
        command.env_clear().envs(&self.variables).env("HOME", &self.home);
        command
    }

    /// The folder a variable names. A relative value is ignored: it would move with the working folder.
    pub(crate) fn folder_variable(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(|value| self.expand(value)).filter(|path| path.is_absolute())
    }

    fn system_folder(&self, linux: (&str, &str), macos: &str, windows: (&str, &str)) -> PathBuf {
        let movable = |(variable, default): (&str, &str)| {
            self.folder_variable(variable).unwrap_or_else(|| self.home.join(default))
        };
        if cfg!(target_os = "macos") {
            self.home.join(macos)
        } else if cfg!(windows) {
            movable(windows)
        } else {
            movable(linux)
        }
    }
}
