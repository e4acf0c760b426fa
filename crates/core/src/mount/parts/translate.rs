//! Puts one part into one agent's format.

use std::path::Path;

use super::hooks;
use crate::agents::parts::format::PartFormat;
use crate::agents::parts::hook_format::HookSource;
use crate::agents::parts::translation::{Place, Source, Translation};
use crate::disk::layout::{Layout, PLUGINS, USUAL_LIBRARY};
use crate::formats::hook_calls::Filter;
use crate::formats::hooks::Hook;
use crate::formats::outside_paths::{PLUGIN_DATA, PLUGIN_ROOT, spellings};
use crate::formats::template::Piece;
use crate::formats::tools::ToolLimits;
use crate::library::parts::item::{Content, Part, PartKind};
use crate::library::parts::prompt_file::PromptFile;
use crate::mount::eject::place;
use crate::platform::{Host, with_slashes};
use crate::stamp;
use crate::words::listed;

/// How long a hook may take if it does not say, as in an agent that loads the plugin whole.
const HOOK_SECONDS: u64 = 600;

/// One agent in one place.
#[derive(Clone, Copy)]
pub(crate) struct Translator<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) launcher: &'a Path,
    /// The folder that takes the library's place, if the agent is being ejected.
    pub(crate) ejected_to: Option<&'a Path>,
    pub(crate) agent: &'a str,
    pub(crate) format: &'static dyn PartFormat,
    pub(crate) place: Place<'a>,
    /// As in [`Source::servers`], for the bundle of the part at hand.
    pub(crate) servers: &'a [(String, String)],
    /// As in [`Source::is_manual`], for the part at hand.
    pub(crate) is_manual: bool,
}

const USUAL_TAG: &str = "skillkeep";

/// The word that names a library in agents' folders. Only the usual library goes without a suffix.
pub(crate) fn tag(host: &Host, layout: &Layout) -> String {
    match crate::disk::read::is_same_folder(&layout.root, &host.expand(USUAL_LIBRARY)) {
        true => USUAL_TAG.to_owned(),
        false => tag_at(&layout.root),
    }
}

/// The same, and then those that it may have had before it was moved.
pub(super) fn tags(host: &Host, layout: &Layout) -> Vec<String> {
    let may_have_been_usual =
        !layout.former_roots.is_empty() && !host.expand(USUAL_LIBRARY).join(PLUGINS).exists();
    let former = layout.former_roots.iter().map(|root| tag_at(root));
    [tag(host, layout)]
        .into_iter()
        .chain(former)
        .chain(may_have_been_usual.then(|| USUAL_TAG.to_owned()))
        .collect()
}

fn tag_at(root: &Path) -> String {
    format!("{USUAL_TAG}-{}", &stamp::digest(&[&root.to_string_lossy()])[..6])
}

impl Translator<'_> {
    /// Without the `body` of a command, subagent or rule, everything but the text of the output is right.
    /// The error says why the agent cannot have the part.
    pub(crate) fn translate(
        &self,
        part: &Part,
        name: &str,
        body: Option<&str>,
    ) -> Result<Translation, String> {
        let translation = match &part.content {
            _ if !self.format.kinds().contains(&part.kind) => None,
            Content::Prompt(file) => self.prompt(part, file, name, body),
            Content::Hook(hook) => return self.hook(part, hook, name),
            Content::Server => None,
        };
        translation.ok_or_else(|| unsupported(part.kind))
    }

    fn prompt(&self, part: &Part, file: &PromptFile, name: &str, body: Option<&str>) -> Option<Translation> {
        let prompt = &file.prompt;
        let pieces = match body.map(|body| self.with_folders(part, body)) {
            Some(body) if part.kind == PartKind::Command => prompt.pieces(&body),
            Some(body) => vec![Piece::Text(body)],
            None => file.samples.clone(),
        };
        let path = self.ejected_to.and_then(|folder| place::counterpart(self.layout, folder, &part.path));
        let source = Source {
            id: &part.id,
            kind: part.kind,
            servers: self.servers,
            name,
            path: path.as_ref().map_or(&part.path, |(_, copy)| copy),
            prompt,
            pieces: &pieces,
            scope: file.scope(),
            is_manual: self.is_manual,
        };
        let (mut translation, mut unkept) = match part.kind {
            PartKind::Command => {
                let denies = ["disallowed-tools", "disallowedTools"]
                    .into_iter()
                    .filter(|key| prompt.field(key).is_some());
                (self.format.command(&self.place, &source), denies.map(str::to_owned).collect())
            }
            PartKind::Subagent => {
                (self.format.subagent(&self.place, &source)?, ToolLimits::read(&prompt.fields).unreadable)
            }
            _ => return Some(self.format.rule(&self.place, &source)),
        };
        // Hooks in its frontmatter may be there to block, and no approval covers them outside a plugin.
        unkept.extend(prompt.field("hooks").map(|_| "hooks".to_owned()));
        let unkept = Vec::from_iter(unkept.iter().map(|field| format!("`{field}`")));
        translation.widened.extend(
            (!unkept.is_empty()).then(|| format!("Skillkeep cannot pass on its {}", listed(&unkept))),
        );
        Some(translation)
    }

    /// The folder in which the agent finds the files of bundles.
    pub(super) fn root(&self) -> &Path {
        self.ejected_to.unwrap_or(&self.layout.root)
    }

    /// Only an agent that loads the plugin whole fills in its folders.
    fn with_folders(&self, part: &Part, body: &str) -> String {
        if !body.contains("CLAUDE_P") {
            return body.to_owned();
        }
        let [root, data] = place::folders_of(self.root(), &part.bundle);
        let folders = [(PLUGIN_ROOT, root), (PLUGIN_DATA, data)];
        let project = self.place.project.unwrap_or(Path::new("."));
        let text = body.replace("${CLAUDE_PROJECT_DIR}", &with_slashes(project));
        folders.iter().fold(text, |text, (variable, folder)| {
            spellings(variable)
                .iter()
                .fold(text, |text, spelling| text.replace(spelling, &with_slashes(folder)))
        })
    }

    fn hook(&self, part: &Part, hook: &Hook, name: &str) -> Result<Translation, String> {
        let format = self.format.hooks().ok_or_else(|| unsupported(part.kind))?;
        let event = format
            .event(&hook.event)
            .ok_or_else(|| format!("the agent has no event like `{}`", hook.event))?;
        hook.plain_command().ok_or("only a hook that is a plain command can be passed on")?;
        if hook.action().contains("${user_config.") {
            return Err(
                "it needs options that only an agent which loads the whole plugin can ask you for".to_owned()
            );
        }
        let filter = Filter::of(hook)?;
        let seconds = hook.handler["timeout"].as_f64().filter(|seconds| *seconds > 0.0);
        let words = match self.ejected_to {
            Some(folder) => place::hook_command(folder, self.agent, &part.id),
            None => hooks::command_line(self.host, self.layout, self.launcher, self.agent, &part.id),
        };
        let source = HookSource {
            id: &part.id,
            name: &name.replace('/', "-"),
            usual_event: &hook.event,
            event,
            words: &words,
            seconds: seconds.map_or(HOOK_SECONDS, |seconds| seconds.ceil().min(86_400.0) as u64),
        };
        let mut translation = format.register(&self.place, &source);
        let hidden = format
            .hidden_tools()
            .iter()
            .filter(|tool| hook.event.ends_with("ToolUse") && filter.singles_out(tool));
        let hidden = Vec::from_iter(hidden.filter_map(|tool| Some(format!("`{}`", tool.usual_name()?))));
        let unseen = (!hidden.is_empty())
            .then(|| format!("the agent does not show hooks its use of {}", listed(&hidden)));
        if hook.event == "PreToolUse" { &mut translation.widened } else { &mut translation.notes }
            .extend(unseen);
        if hook.is_in_background() {
            translation.widened.clear();
            translation
                .notes
                .push("it runs in the background, and the agent does not get its output".to_owned());
        }
        Ok(translation)
    }
}

pub(crate) fn unsupported(kind: PartKind) -> String {
    format!("Skillkeep cannot give {}s to this agent", kind.noun())
}
