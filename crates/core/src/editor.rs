//! Opens files in the user's editor. Paths go as arguments, never through a shell.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde::Serialize;

use crate::disk::layout::file_name;
use crate::error::{Error, ErrorCode, Result, plain_cause};
use crate::library::files::extension;
use crate::platform::Host;
use crate::settings::Preferences;
use crate::settings::editor_words;

/// Editors with a window of their own, and the programs that start them.
const KNOWN: [(&str, &[&str]); 13] = [
    ("Visual Studio Code", &["code", "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code"]),
    ("Cursor", &["cursor", "/Applications/Cursor.app/Contents/Resources/app/bin/cursor"]),
    ("Zed", &["zed", "zeditor", "/Applications/Zed.app/Contents/MacOS/cli"]),
    ("Sublime Text", &["subl", "/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl"]),
    ("Windsurf", &["windsurf"]),
    ("VSCodium", &["codium"]),
    ("IntelliJ IDEA", &["idea"]),
    ("Kate", &["kate"]),
    ("GNOME Text Editor", &["gnome-text-editor"]),
    ("gedit", &["gedit"]),
    ("GVim", &["gvim"]),
    ("Emacs", &["emacs"]),
    ("Notepad++", &["notepad++"]),
];

/// The system may run a script when asked to open it, so only these are handed to it.
const INERT_EXTENSIONS: [&str; 9] = ["md", "markdown", "txt", "json", "yaml", "yml", "toml", "png", "jpg"];
const PLACEHOLDER: &str = "{path}";
/// An editor that is still running after this long has started. Vim takes two seconds to give up without a terminal.
const EDITOR_START: Duration = Duration::from_secs(5);
/// The same for the system's opener, which may stay until the editor closes. A terminal waits for this.
const OPENER_START: Duration = Duration::from_secs(1);
const COMPLAINT_LIMIT: u64 = 4096;

/// An editor that is installed on this machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Editor {
    /// The name to show.
    pub name: String,
    /// The command to put in the preferences.
    pub command: String,
}

impl Editor {
    /// The well-known editors that can be found.
    pub fn detect(host: &Host) -> Vec<Self> {
        let installed = |(name, programs): &(&str, &[&str])| {
            let program = programs.iter().find(|program| find_program(host, program).is_some())?;
            Some(Self { name: (*name).to_owned(), command: shell_words::quote(program).into_owned() })
        };
        KNOWN.iter().filter_map(installed).collect()
    }
}

/// How a file will be opened.
#[derive(Debug)]
pub enum Opening {
    /// With the configured editor. The caller starts it, since a terminal waits for it and a window does not.
    Editor(Box<Command>),
    /// It has been handed to the system.
    Done,
}

impl Opening {
    /// Opens `path` with the system, or prepares the editor's command if one is configured.
    pub fn of(host: &Host, path: &Path) -> Result<Self> {
        Self::at_line(host, path, None)
    }

    /// The same, at a line if the editor is a well-known one or its command has `{line}`.
    pub fn at_line(host: &Host, path: &Path, line: Option<u32>) -> Result<Self> {
        let preferences = Preferences::load(host)?;
        if let Some(command) =
            preferences.editors_by_extension.get(&extension(path)).or(preferences.editor.as_ref())
        {
            return editor_command(host, command, path, line).map(|command| Self::Editor(Box::new(command)));
        }
        let is_inert = |metadata: std::fs::Metadata| match metadata.is_dir() {
            true => extension(path).is_empty(),
            false => INERT_EXTENSIONS.contains(&extension(path).as_str()),
        };
        if std::fs::metadata(path).is_ok_and(is_inert) {
            open_with_system(host, path)?;
        } else {
            Self::reveal(path)?;
        }
        Ok(Self::Done)
    }

    /// Starts the editor without a terminal, and leaves it running. It fails if the editor ends in an error
    /// within its first seconds, so call it on a thread that may wait that long.
    pub fn start(self) -> Result<()> {
        let Self::Editor(mut command) = self else { return Ok(()) };
        launch(&mut command, EDITOR_START).map_err(|cause| {
            let name = file_name(command.get_program().as_ref());
            Error::new(ErrorCode::Launch, format!("the editor `{name}` did not start: {cause}"))
        })
    }

    /// Shows `path` in the system's file manager.
    pub fn reveal(path: &Path) -> Result<()> {
        opener::reveal(path).map_err(|cause| system_refused(path, &cause))
    }
}

/// Starts a program, and says why if it fails within `patience`.
fn launch(command: &mut Command, patience: Duration) -> Result<(), String> {
    // Unlike a pipe, a file can still be written to after we have quit.
    let complaints = tempfile::tempfile().ok();
    let stderr =
        complaints.as_ref().and_then(|file| file.try_clone().ok()).map_or_else(Stdio::null, Stdio::from);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
    let mut child = command.spawn().map_err(|cause| plain_cause(&cause))?;
    let (sender, ended) = mpsc::channel();
    // Waiting also keeps a closed editor from lingering as a zombie.
    std::thread::spawn(move || sender.send(child.wait()).ok());
    match ended.recv_timeout(patience) {
        Ok(Ok(status)) if !status.success() => Err(match complaints.and_then(last_line) {
            Some(line) => format!("{line} ({status})"),
            None => format!("it ended at once ({status})"),
        }),
        _ => Ok(()),
    }
}

fn last_line(mut file: std::fs::File) -> Option<String> {
    let start = file.metadata().ok()?.len().saturating_sub(COMPLAINT_LIMIT);
    let mut bytes = Vec::new();
    file.seek(std::io::SeekFrom::Start(start)).ok()?;
    file.take(COMPLAINT_LIMIT).read_to_end(&mut bytes).ok()?;
    String::from_utf8_lossy(&bytes).lines().map(str::trim).rfind(|line| !line.is_empty()).map(str::to_owned)
}

/// `opener` does not look at how `xdg-open` ends, and so would not tell us that nothing can open the file.
fn open_with_system(host: &Host, path: &Path) -> Result<()> {
    let is_desktop_linux = crate::platform::USES_XDG_OPEN && host.variable("WSL_DISTRO_NAME").is_none();
    match find_program(host, "xdg-open").filter(|_| is_desktop_linux) {
        Some(program) => {
            launch(Command::new(program).arg(path), OPENER_START).map_err(|cause| not_opened(path, &cause))
        }
        None => opener::open(path).map_err(|cause| system_refused(path, &cause)),
    }
}

fn system_refused(path: &Path, cause: &opener::OpenError) -> Error {
    match cause {
        opener::OpenError::Io(cause) => not_opened(path, &plain_cause(cause)),
        other => not_opened(path, &other.to_string()),
    }
}

fn not_opened(path: &Path, cause: &str) -> Error {
    Error::new(ErrorCode::Launch, format!("the system could not open `{}`: {cause}", path.display()))
}

/// How well-known editors are told a line.
fn arguments_for_line(program: &str) -> &'static [&'static str] {
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        "code" | "codium" | "cursor" | "windsurf" => &["--goto", "{path}:{line}"],
        "zed" | "zeditor" | "cli" | "subl" | "hx" => &["{path}:{line}"],
        "idea" | "kate" => &["--line", "{line}", PLACEHOLDER],
        "notepad++" => &["-n{line}", PLACEHOLDER],
        "gedit" | "gnome-text-editor" | "gvim" | "vim" | "nvim" | "vi" | "nano" | "emacs" => {
            &["+{line}", PLACEHOLDER]
        }
        _ => &[PLACEHOLDER],
    }
}

fn editor_command(host: &Host, command: &str, path: &Path, line: Option<u32>) -> Result<Command> {
    let (program, mut arguments) = editor_words(host, command)?;
    if !command.contains(PLACEHOLDER) {
        arguments.extend(
            line.map_or(&[PLACEHOLDER][..], |_| arguments_for_line(&program))
                .iter()
                .map(|word| (*word).to_owned()),
        );
    }
    arguments
        .iter_mut()
        .for_each(|argument| *argument = argument.replace("{line}", &line.unwrap_or(1).to_string()));
    let found = find_program(host, &program)
        .ok_or_else(|| Error::new(ErrorCode::Launch, format!("the editor `{program}` was not found")))?;
    let filled = |argument: &String| match argument.split_once(PLACEHOLDER) {
        Some((before, after)) => [before.as_ref(), path.as_os_str(), after.as_ref()].into_iter().collect(),
        None => OsString::from(argument),
    };
    let mut process = Command::new(found);
    process.args(arguments.iter().map(filled));
    Ok(process)
}

fn find_program(host: &Host, program: &str) -> Option<PathBuf> {
    which::which_in(host.expand(program), host.variable("PATH"), host.home()).ok()
}
