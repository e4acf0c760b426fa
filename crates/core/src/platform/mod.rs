//! All that differs between Linux, macOS and Windows. No other module asks which system it is on.

pub(crate) mod calls;
mod choices;
pub(crate) mod forced;
mod host;
pub(crate) mod memory;
pub(crate) mod names;
pub(crate) mod open_files;

pub(crate) use self::choices::{Choice, has};
pub use self::host::Host;

/// Whether files have modes with an execute bit, and a time of change that cannot be set back.
pub(crate) const HAS_MODES: bool = cfg!(unix);
/// Whether `xdg-open` opens files.
pub(crate) const USES_XDG_OPEN: bool = cfg!(target_os = "linux");
/// Whether one watch covers a whole tree. On Linux each folder needs its own.
pub(crate) const WATCHES_TREES: bool = !cfg!(target_os = "linux");
/// Whether most agents give a hook's command to PowerShell.
pub(crate) const USES_POWERSHELL: bool = cfg!(windows);
/// The shell for a plugin's commands. On Windows it comes with git.
pub(crate) const SHELL: &str = if cfg!(windows) { "bash" } else { "/bin/sh" };

/// A path as text that a shell or a skill can use on this system.
pub(crate) fn with_slashes(path: impl AsRef<std::path::Path>) -> String {
    path.as_ref().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
