//! `skillkeep hook run`: the command that agents start, and what it does.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::agents::parts::hook_format::HookFormat;
use crate::disk::layout::Layout;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::hook_answer::{Answer, HookOutput};
use crate::formats::hook_calls::{self, Filter};
use crate::formats::hooks::Hook;
use crate::formats::placeholders::{DATA_NAMES, ROOT_NAMES};
use crate::formats::servers::expand;
use crate::formats::{command_line, json};
use crate::plans::plugin_data;
use crate::platform::{self, Host};
use crate::settings::Registered;

const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

/// The words that make Skillkeep run a hook. The hook's own command is not among them, so that no agent
/// fills in anything in it, and so that it is approved at the moment at which it runs.
pub(super) fn command_line(
    host: &Host,
    layout: &Layout,
    launcher: &Path,
    agent: &str,
    id: &str,
) -> Vec<String> {
    // The approval is in the settings, which the launcher must find.
    let before = host
        .moved_configuration()
        .into_iter()
        .flat_map(|folder| ["env".to_owned(), format!("XDG_CONFIG_HOME={}", folder.display())]);
    let (launcher, library) = (launcher.to_string_lossy(), layout.root.to_string_lossy());
    let words = [&launcher, "hook", "run", "--library", &library, "--agent", agent, "--", id];
    before.chain(words.map(str::to_owned)).collect()
}

/// Whether an entry among an agent's hooks does nothing but run a hook of this library.
pub(crate) fn is_our_entry(layout: &Layout, entry: &Value) -> bool {
    words_of(entry)
        .windows(4)
        .any(|words| words[..3] == ["hook", "run", "--library"] && layout.is_or_was_at(&words[3]))
}

/// The words of an entry that has just one command.
pub(super) fn words_of(entry: &Value) -> Vec<String> {
    let [handler] = json::items(&entry["hooks"]) else { return Vec::new() };
    handler["command"].as_str().map(command_line::words).unwrap_or_default()
}

/// The servers of a bundle in an agent's `files`, as in [`HookRun::servers`].
pub(crate) fn server_names<'a>(
    files: impl Iterator<Item = &'a Registered>,
    agent: &str,
    bundle: &str,
) -> Vec<(String, String)> {
    let entries = files.filter(|file| file.agent == agent).flat_map(|file| &file.entries);
    let own = entries.filter_map(|(here, (id, _))| {
        Some((id.strip_prefix(bundle)?.strip_prefix('/')?.to_owned(), here.clone()))
    });
    own.collect()
}

/// One hook, and what an agent has told it.
pub(crate) struct HookRun<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) format: &'static dyn HookFormat,
    pub(crate) bundle: &'a str,
    pub(crate) hook: &'a Hook,
    /// Each server of the bundle: the name that it declares, and a name that it has in the agent.
    pub(crate) servers: Vec<(String, String)>,
}

impl HookRun<'_> {
    /// What the hook is to be told, in the words that plugins expect: nothing if it is not for this
    /// occasion, and one payload for each file of a patch.
    pub(crate) fn payloads(&self, input: &str) -> Result<Vec<Value>> {
        let mut payload =
            serde_json::from_str::<Value>(input).ok().filter(Value::is_object).ok_or_else(|| {
                Error::new(ErrorCode::InvalidInput, "the input is not a JSON object")
                    .with_help("an agent starts this command, and describes the event on its standard input")
            })?;
        if self.format.is_started_by_another(self.host) {
            return Ok(Vec::new());
        }
        let filter = Filter::of(self.hook).map_err(Error::state)?;
        payload["hook_event_name"] = self.hook.event.as_str().into();
        for (usual, other) in
            [("tool_response", "tool_result"), ("last_assistant_message", "prompt_response")]
        {
            if let Some(value) = payload.get(other).filter(|_| payload.get(usual).is_none()).cloned() {
                payload[usual] = value;
            }
        }
        if payload["source"] == "new" {
            payload["source"] = "startup".into();
        }
        let Some(name) = payload["tool_name"].as_str() else {
            let field = hook_calls::matched_field(&self.hook.event);
            let is_meant =
                field.and_then(|field| payload[field].as_str()).is_none_or(|word| filter.matches(word));
            return Ok(Vec::from_iter(is_meant.then_some(payload)));
        };
        let servers = self.format.as_server_tool(&payload).into_iter().flat_map(|(server, tool)| {
            // A server whose name was taken has another in the agent than the one that the hook knows.
            let declared =
                self.servers.iter().filter(|(_, here)| *here == server).map(|(declared, _)| declared.clone());
            Vec::from_iter(declared.chain([server.clone()]).map(|server| (server, tool.clone())))
        });
        let servers = servers.collect();
        let calls = hook_calls::tool_calls(name, &payload["tool_input"], &self.folder(&payload), servers);
        let for_call = |call: &hook_calls::ToolCall| {
            let mut payload = payload.clone();
            (payload["tool_name"], payload["tool_input"]) =
                (filter.name_for(call)?.into(), call.input.clone());
            Some(payload)
        };
        Ok(calls.iter().filter_map(for_call).collect())
    }

    /// Runs the hook once for each payload, and returns what the agent is to be told.
    pub(crate) fn run(&self, payloads: &[Value]) -> Result<HookOutput> {
        let (mut answer, mut last) = (Answer::default(), HookOutput::default());
        for payload in payloads {
            last = self.start(payload)?;
            answer = answer.and(Answer::read(&self.hook.event, &last, &payload["tool_input"]));
        }
        Ok(self.format.reply(&self.hook.event, &answer).unwrap_or(last))
    }

    fn folder(&self, payload: &Value) -> PathBuf {
        payload["cwd"].as_str().map_or_else(|| PathBuf::from("."), PathBuf::from)
    }

    fn start(&self, payload: &Value) -> Result<HookOutput> {
        plugin_data::create_now(self.layout, self.bundle)?;
        let failed =
            |cause: std::io::Error| Error::new(ErrorCode::Launch, format!("cannot start the hook: {cause}"));
        let output = || if self.hook.is_in_background() { Stdio::null() } else { Stdio::piped() };
        let mut child = self
            .process(payload)
            .stdin(Stdio::piped())
            .stdout(output())
            .stderr(output())
            .spawn()
            .map_err(failed)?;
        let (input, text) = (child.stdin.take(), payload.to_string());
        // A hook need not read its input, and may write much before it does.
        let feeding = std::thread::spawn(move || input.map(|mut input| input.write_all(text.as_bytes())));
        if self.hook.is_in_background() {
            feeding.join().ok();
            return Ok(HookOutput::default());
        }
        let output = child.wait_with_output().map_err(failed)?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Ok(HookOutput { stdout, stderr, code: output.status.code().unwrap_or(1) })
    }

    fn process(&self, payload: &Value) -> Command {
        let project = self.host.folder_variable(PROJECT_VARIABLE).unwrap_or_else(|| self.folder(payload));
        let (root, data) = (self.layout.plugins().join(self.bundle), self.layout.data_of(self.bundle));
        let variables =
            ROOT_NAMES.iter().map(|name| (*name, &root)).chain(DATA_NAMES.iter().map(|name| (*name, &data)));
        let variables = Vec::from_iter(variables.chain([(PROJECT_VARIABLE, &project)]));
        let value_of = |name: &str| {
            Some(variables.iter().find(|(own, _)| *own == name)?.1.to_string_lossy().into_owned())
        };
        let command = self.hook.plain_command().unwrap_or_default();
        let mut process = match self.hook.handler.get("args") {
            Some(arguments) => {
                let mut process = self.host.command(expand(command, value_of));
                process.args(
                    json::items(arguments)
                        .iter()
                        .filter_map(Value::as_str)
                        .map(|word| expand(word, value_of)),
                );
                process
            }
            None => {
                // The shell fills in the others from its variables, so that no folder's name becomes shell code.
                let is_one_word = |path: &String| shell_words::quote(path) == *path;
                let mut process = self.host.command(platform::SHELL);
                process.arg("-c").arg(expand(command, |name| value_of(name).filter(is_one_word)));
                process
            }
        };
        process.envs(variables.iter().copied());
        process
    }
}
