//! Looks for one prerequisite on this machine. A program is run only if the user has asked for that.

use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use regex::Regex;

use super::subject::BundleContents;
use crate::formats::json::items;
use crate::formats::prerequisites::{Kind, Prerequisite};
use crate::platform::Host;

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const OUTPUT_LIMIT: u64 = 4 * 1024 * 1024;
const LEVELS_UP: usize = 8;

pub(super) enum Answer {
    Present,
    Absent(String),
    Unverified(&'static str),
}

pub(super) fn look_for(entry: &Prerequisite, host: &Host, contents: &BundleContents) -> Answer {
    let (detect, start) =
        (&entry.detect, contents.subject.project.as_ref().unwrap_or(&contents.subject.root));
    let upward = |below: &str| {
        start.ancestors().take(LEVELS_UP + 1).map(|folder| folder.join(below)).find(|path| path.exists())
    };
    let is_alias =
        |path: &PathBuf| detect.reject_store_alias && path.iter().any(|part| part == "WindowsApps");
    let on_path = |name: &String| {
        which::which_in(name, host.variable("PATH"), host.home()).ok().filter(|path| !is_alias(path))
    };
    let program = detect
        .any
        .iter()
        .find_map(on_path)
        .or_else(|| items(&detect.local_bin).iter().find_map(|path| upward(path.as_str()?)));
    let present_if =
        |holds: bool, fault: &str| if holds { Answer::Present } else { Answer::Absent(fault.to_owned()) };
    let needs_program = matches!(entry.kind, Kind::SystemLib | Kind::PythonPkg) || detect.version.is_some();
    match (entry.kind, program) {
        (Kind::Mcp, _) => Answer::Present,
        (Kind::Env, _) => {
            present_if(detect.name.as_ref().is_some_and(|name| host.variable(name).is_some()), "is not set")
        }
        (Kind::NodePkg, _) => {
            let module = format!("node_modules/{}", detect.module.as_deref().unwrap_or_default());
            let root = contents.bundle.path.to_string_lossy();
            let mut folders = detect
                .paths
                .iter()
                .map(|path| contents.bundle.path.join(path.replace("${CLAUDE_PLUGIN_ROOT}", &root)))
                .chain([contents.bundle.path.clone()]);
            present_if(
                upward(&module).is_some() || folders.any(|folder| folder.join(&module).is_dir()),
                "is not installed",
            )
        }
        (Kind::Cli | Kind::Runtime | Kind::PythonPkg, None) => Answer::Absent("was not found".to_owned()),
        _ if needs_program && !contents.subject.may_probe => {
            Answer::Unverified("checking it would run a program; add `--probe` to allow that")
        }
        (Kind::SystemLib, _) => {
            let matches = detect.probe.as_ref().and_then(|probe| {
                let (program, arguments) = probe.args.split_first()?;
                Some(Regex::new(&probe.pattern).ok()?.is_match(&run(host, &on_path(program)?, arguments)?.1))
            });
            matches.map_or(Answer::Unverified("the program that checks for it could not be run"), |matches| {
                present_if(matches, "was not found")
            })
        }
        (Kind::PythonPkg, Some(python)) => {
            let arguments = [
                "-c",
                "import importlib, sys; importlib.import_module(sys.argv[1])",
                detect.import.as_deref().unwrap_or_default(),
            ];
            present_if(
                run(host, &python, &arguments).is_some_and(|(succeeded, _)| succeeded),
                "cannot be imported",
            )
        }
        (_, program) => {
            let Some((probe, program)) = detect.version.as_ref().zip(program) else { return Answer::Present };
            let version = run(host, &program, &probe.args).and_then(|(_, output)| {
                let found = Regex::new(&probe.pattern).ok()?.captures(&output)?;
                Some(found.get(1).or(found.get(0))?.as_str().to_owned())
            });
            match version.and_then(|version| Some((probe.accepts(&version)?, version))) {
                Some((fits, version)) => {
                    let bounds = [("at least", &probe.min), ("below", &probe.below)]
                        .into_iter()
                        .filter_map(|(word, bound)| Some(format!("{word} {}", bound.as_ref()?)));
                    present_if(
                        fits,
                        &format!(
                            "is version {version}, and must be {}",
                            Vec::from_iter(bounds).join(" and ")
                        ),
                    )
                }
                None => Answer::Unverified("its version cannot be read"),
            }
        }
    }
}

/// Whether it succeeded, and what it printed. `None` if it did not start, or did not end in time.
fn run(host: &Host, program: &Path, arguments: &[impl AsRef<OsStr>]) -> Option<(bool, String)> {
    let (mut output, started) = (tempfile::tempfile().ok()?, Instant::now());
    let mut command = host.command(program);
    command
        .args(arguments)
        .current_dir(host.home())
        .stdin(Stdio::null())
        .stdout(output.try_clone().ok()?)
        .stderr(output.try_clone().ok()?);
    let mut child = command.spawn().ok()?;
    let status = loop {
        match child.try_wait().ok()? {
            Some(status) => break status,
            None if started.elapsed() < PROBE_TIMEOUT => std::thread::sleep(Duration::from_millis(5)),
            None => return child.kill().and_then(|()| child.wait()).ok().and(None),
        }
    };
    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.take(OUTPUT_LIMIT).read_to_end(&mut bytes)).ok()?;
    Some((status.success(), String::from_utf8_lossy(&bytes).into_owned()))
}
