//! Commands that need more than one call, or a word with the user: init, open, enable, allow and setup.

use std::path::PathBuf;

use serde_json::json;
use skillkeep_core::{
    Decision, Error, ErrorCode, Opening, Outcome, Preferences, PresenceState, Result, Skillkeep,
};

use super::{Context, choose, install};
use crate::args::AcceptArgs;
use crate::terminal::{PLAIN, tilde};
use crate::{Exit, report};

const PLACEHOLDER: &str = "Not described yet. Use only when the user asks for this skill by name.";

pub fn init(
    context: &Context,
    folder: Option<PathBuf>,
    make_default: bool,
    add_setup_skill: bool,
) -> Result<Exit> {
    let Context { host, options, terminal, .. } = context;
    let default = Preferences::load(host)?.default_library(host);
    let folder = host.expand(folder.or_else(|| context.library.clone()).unwrap_or_else(|| default.clone()));
    let mut root = std::path::absolute(&folder).unwrap_or(folder);
    let is_new = !root.join("plugins").is_dir();
    if !options.dry_run {
        let mut keep = Skillkeep::init(host, &root)?;
        keep.root().clone_into(&mut root);
        if make_default {
            keep.make_default()?;
        }
        keep.take_notices().iter().for_each(|notice| terminal.warning(notice));
        if add_setup_skill {
            keep.add_setup_skill(*options)?;
        }
    }
    terminal.json_or(
        &json!({ "library": root.to_string_lossy(), "created": is_new, "dry_run": options.dry_run }),
        || {
            let summary = if is_new { "Created a library in" } else { "There is already a library in" };
            terminal.line(
                PLAIN,
                format!("{}{summary} {}", if options.dry_run { "Dry run: " } else { "" }, tilde(&root)),
            );
            if !make_default && root != default && context.library.is_none() {
                terminal.note(
                    "to use it, give --library to each command, or run this command again with --default",
                );
            }
        },
    );
    Ok(Exit::Done)
}

pub fn open(context: &Context, id: &str, file: Option<&str>, reveal: bool) -> Result<Exit> {
    let path = context.open()?.locate(id, file)?;
    if reveal && !context.options.dry_run {
        Opening::reveal(&path)?;
    } else if !context.options.dry_run
        && let Opening::Editor(mut editor) = Opening::of(&context.host, &path)?
    {
        if context.terminal.json {
            editor.stdout(std::io::stderr());
        }
        let failed = |cause: String| Error::new(ErrorCode::Launch, format!("the editor failed: {cause}"));
        let status = editor.status().map_err(|cause| failed(cause.to_string()))?;
        if !status.success() {
            return Err(failed(status.to_string()));
        }
    }
    context
        .terminal
        .json_or(&json!({ "path": path.to_string_lossy() }), || context.terminal.line(PLAIN, path.display()));
    Ok(Exit::Done)
}

pub fn enable(context: &Context, ids: &[String], with_dependencies: bool) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let finish = |outcome| match outcome {
        Outcome::Done(done) => {
            let exit = report::show(terminal, &done);
            choose::hint_at_more_and_less(context, &done, &[]);
            Ok(exit)
        }
        // What was only on offer has been fetched, and raises a question.
        Outcome::Undecided(decision) => {
            let stage = keep.review(decision.stage().unwrap_or_default())?;
            install::review_and_commit_or_discard(context, &keep, &stage, &AcceptArgs::default())
        }
    };
    let with_needs = || finish(keep.enable_with_needs(ids, context.options)?);
    if with_dependencies || context.options.consent {
        return with_needs();
    }
    let needs = match keep.enable_or_ask(ids, context.options)? {
        Outcome::Undecided(Decision::Needs { needs, .. }) => needs.join(", "),
        outcome => return finish(outcome),
    };
    if terminal.confirm(&format!("This requires {needs}. Enable that too?")) {
        return with_needs();
    }
    let exit = report::with_consent(terminal, context.options, |options| keep.enable(ids, options))?;
    if !terminal.json {
        terminal.warning(format!(
            "these required dependencies are still disabled: {needs}; add --with-dependencies to enable them too"
        ));
    }
    Ok(exit)
}

/// Gives held-back parts to an agent, and says which limits they lose there.
pub fn allow(context: &Context, ids: &[String], agent: &str) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let mut warnings = Vec::new();
    // An id that is wrong is left for the change to report.
    for id in ids.iter().filter(|_| !terminal.json) {
        let cells = keep
            .presence(id)
            .into_iter()
            .flatten()
            .filter(|presence| presence.agent.eq_ignore_ascii_case(agent) && !presence.allowed);
        warnings.extend(cells.filter_map(|presence| match (presence.state, presence.message) {
            (PresenceState::HeldBack, Some(reason)) => Some(format!("{id} loses a limit there: {reason}")),
            (PresenceState::Unsupported, Some(reason)) => {
                Some(format!("the agent still does not get {id}: {reason}"))
            }
            (PresenceState::Mounted, _) => {
                Some(format!("{id} was not held back there, so nothing changes for now"))
            }
            _ => None,
        }));
    }
    let exit =
        report::with_consent(terminal, context.options, |options| keep.allow_for(ids, agent, true, options))?;
    warnings.iter().for_each(|warning| terminal.warning(warning));
    if !context.options.dry_run {
        terminal.hint("to take this back, run the same command with --keep-limits instead of --anyway");
    }
    Ok(exit)
}

pub fn set_up(context: &Context, id: &str, description: Option<String>) -> Result<Exit> {
    let keep = context.open()?;
    with_description(context, description, |text| keep.set_up(id, text, context.options))
}

/// Makes a change, and asks for a description if it turns out to need one.
pub fn with_description(
    context: &Context,
    description: Option<String>,
    change: impl Fn(Option<&str>) -> Result<Outcome>,
) -> Result<Exit> {
    let (terminal, options) = (context.terminal, context.options);
    let mut outcome = change(description.as_deref())?;
    if matches!(outcome, Outcome::Undecided(_)) {
        let answer = if options.consent || options.dry_run {
            Some(PLACEHOLDER.to_owned())
        } else {
            terminal.ask("What does it do, and when should an agent use it?")
        };
        outcome = change(answer.as_deref())?;
    }
    Ok(match outcome {
        Outcome::Done(done) => report::show(terminal, &done),
        Outcome::Undecided(decision) => {
            terminal.json_or(&decision, || {
                terminal.note(
                    "nothing was changed, because a new skill needs a description; add --description TEXT",
                )
            });
            Exit::Undecided
        }
    })
}
