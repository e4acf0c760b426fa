//! The system's git, set up so that it can neither prompt nor run a repository's hooks.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result, plain_cause};
use crate::platform::{self, Choice, Host};

/// These would turn git to the repository of whoever called us, a commit hook for one.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];

/// git, working in `folder`, with the user's own configuration and credential helpers.
pub(crate) fn git(host: &Host, folder: &Path) -> Command {
    let mut command = host.command("git");
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    let quiet = [
        ("GIT_TERMINAL_PROMPT", "0"),
        ("GIT_ASKPASS", ""),
        ("SSH_ASKPASS_REQUIRE", "never"),
        ("GCM_INTERACTIVE", "never"),
        ("LC_ALL", "C"),
    ];
    command.current_dir(folder).envs(quiet).stdin(Stdio::null()).args([
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.hooksPath=/dev/null",
    ]);
    // The caller's list may be narrower than ours, never wider.
    let allowed = host.first_variable(&["GIT_ALLOW_PROTOCOL"]);
    let protocols = ["https", "http", "ssh", "git", "file"]
        .into_iter()
        .filter(|own| allowed.is_none_or(|list| list.split(':').any(|name| name == *own)));
    command.env("GIT_ALLOW_PROTOCOL", protocols.collect::<Vec<_>>().join(":"));
    if platform::has(Choice::ShortPaths) {
        command.args(["-c", "core.longpaths=true"]);
    }
    platform::calls::hide_console(&mut command);
    command
}

/// What a quick local command printed, or `None` if it failed.
pub(crate) fn ask(command: &mut Command) -> Result<Option<String>> {
    let output = command.output().map_err(|cause| not_started(&cause))?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
}

pub(crate) fn not_started(cause: &std::io::Error) -> Error {
    Error::fetch(format!("git cannot be started: {}", plain_cause(cause)))
        .with_help("install git, or use an archive of the repository")
}
