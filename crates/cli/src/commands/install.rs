//! `skillkeep install`, `stage`, `stages`, `commit` and `discard`

use serde_json::{Value, json};
use skillkeep_core::{
    Acceptance, Decision, Error, ErrorCode, Outcome, Report, Result, Skillkeep, Stage, StageRequest,
    StagedItem, Staging,
};

use super::{Context, choose, discover, import, show, update};
use crate::args::{AcceptArgs, DestinationArgs, InstallCommand, SourceArgs};
use crate::terminal::{DIM, PLAIN, cell, counted, local_time};
use crate::{Exit, clashes, progress, report, review};

/// How far the user has come with a stage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    Nothing,
    /// Its review has just been printed.
    Review,
    /// They have agreed to it already, as by naming it.
    Agreed,
}

pub fn run(context: &Context, command: InstallCommand) -> Result<Exit> {
    let keep = &context.open()?;
    match command {
        InstallCommand::Install { source, destination, accept } => {
            let Some(stage) = stage(context, keep, source)? else { return Ok(Exit::Undecided) };
            let stage = choose::offer_needs(context, keep, stage)?;
            let result = acceptance(&stage, destination, &accept)
                .and_then(|accepted| review_and_commit(context, keep, &stage, accepted));
            discarding_on_failure(context, keep, &stage, result)
        }
        InstallCommand::Stage { source } => {
            Ok(stage(context, keep, source)?.map_or(Exit::Undecided, |stage| show_staged(context, &stage)))
        }
        InstallCommand::Stages { stage: None, .. } => list(context, keep),
        InstallCommand::Stages { stage: Some(stage), file, item, files, diff } => {
            inspect(context, keep, &keep.review(&stage)?, item.as_deref(), file.as_deref(), (files, diff))
        }
        InstallCommand::Commit { stage, destination, accept, skip, select } => {
            let (mut stage, is_seen) = choose::narrowed(context, keep, keep.review(&stage)?, &select)?;
            stage.items.retain(|item| !skip.contains(&item.name));
            let mut accepted = acceptance(&stage, destination, &accept)?;
            accepted.skip = skip;
            match is_seen {
                true => commit(context, keep, &stage, accepted, Seen::Agreed),
                false => review_and_commit(context, keep, &stage, accepted),
            }
        }
        InstallCommand::Discard { stages, all } => discard(
            context,
            keep,
            if all { keep.stages()?.into_iter().map(|stage| stage.stage).collect() } else { stages },
        ),
        InstallCommand::Verify { ids } => update::verify(context, keep, &ids),
        InstallCommand::Outdated { ids } => update::outdated(context, keep, &ids),
        InstallCommand::Update { ids, auto: true, .. } => context.change(|keep, options| {
            progress::with_spinner(context.terminal, |progress| {
                keep.apply_auto_updates(&ids, options, progress)
            })
        }),
        InstallCommand::AutoUpdate { ids, off } => {
            context.change(|keep, options| keep.set_auto_update(&ids, !off, options))
        }
        InstallCommand::Slim { id, accept } => {
            let stage = progress::with_spinner(context.terminal, |progress| {
                keep.stage_slim(&id, context.options, progress)
            })?;
            review_and_commit_or_discard(context, keep, &stage, &accept)
        }
        InstallCommand::Update { ids, diff, accept, .. } => {
            update::update(context, keep, &ids, diff, &accept)
        }
        InstallCommand::Repair { id, accept } => update::repair(context, keep, &id, &accept),
        InstallCommand::Rollback { id } => context.change(|keep, options| keep.rollback(&id, options)),
        InstallCommand::Adopt { id, source } => context.change(|keep, options| {
            progress::with_spinner(context.terminal, |progress| keep.adopt(&id, &source, options, progress))
        }),
        InstallCommand::Unlink { id } => context.change(|keep, options| keep.unlink(&id, options)),
        InstallCommand::Import { plugins: true, .. } => import::all_plugins(context, keep),
        InstallCommand::Import { names, all, parts, prefer, .. } => {
            import::run(context, keep, names, all, parts, prefer)
        }
        InstallCommand::Eject { agents } => context.change(|keep, options| keep.eject(&agents, options)),
        InstallCommand::Sources { action } => discover::sources(context, keep, action),
        InstallCommand::Search { query } => discover::search(context, keep, &query.join(" ")),
    }
}

/// `None` if the user has yet to select.
fn stage(context: &Context, keep: &Skillkeep, source: SourceArgs) -> Result<Option<Stage>> {
    let (terminal, mut request) = (context.terminal, StageRequest::default());
    SourceArgs {
        source: request.source,
        select: request.select,
        all: request.all,
        hash: request.hash,
        reference: request.reference,
        path: request.path,
    } = source;
    loop {
        let decision = match progress::with_spinner(terminal, |progress| {
            keep.stage(&request, context.options, progress)
        })? {
            Staging::Staged(stage) => return Ok(Some(*stage)),
            Staging::Undecided(decision) => decision,
        };
        terminal.json_or(&decision, || report::show_decision(terminal, &decision));
        match terminal
            .ask("Which do you want? Type their names, or `all`:")
            .filter(|answer| !answer.is_empty())
        {
            Some(answer) if answer == "all" => request.all = true,
            Some(answer) => {
                request.select =
                    answer.split([' ', ',']).filter(|name| !name.is_empty()).map(str::to_owned).collect()
            }
            None => {
                terminal.hint("add --select NAME... to choose some, or --all to take everything");
                return Ok(None);
            }
        }
    }
}

pub fn acceptance(stage: &Stage, destination: DestinationArgs, accept: &AcceptArgs) -> Result<Acceptance> {
    let mut accepted = Acceptance::default();
    (accepted.accept_mismatch, accepted.replace_edits, accepted.bundle) =
        (accept.accept_mismatch, accept.replace_edits, destination.bundle);
    accepted.accept_risk = accept.accept_risk;
    clashes::answer_all(&mut accepted, accept);
    match (destination.name, &stage.items[..]) {
        (Some(name), [only]) => drop(accepted.names.insert(only.name.clone(), name)),
        (Some(_), _) => {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                "--name can rename only one plugin or skill, but several are being installed",
            )
            .with_help("use --select to install the one that you want to rename by itself"));
        }
        (None, _) => {}
    }
    Ok(accepted)
}

fn show_staged(context: &Context, stage: &Stage) -> Exit {
    let (terminal, mismatch) = (context.terminal, stage.mismatch());
    terminal.json_or(&stage_json(stage, json!(mismatch)), || review::stage(terminal, stage));
    if !context.options.dry_run {
        show_next_step(context, stage, if mismatch.is_some() { " --accept-mismatch" } else { "" });
    }
    match mismatch {
        Some(_) => Exit::Undecided,
        None if stage.failures.is_empty() => Exit::Done,
        None => Exit::Failed,
    }
}

/// A command that does both phases leaves a stage behind only for a question.
pub fn discarding_on_failure(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    result: Result<Exit>,
) -> Result<Exit> {
    result.inspect_err(|_| drop(keep.discard(&stage.stage, context.options)))
}

/// For a stage that needs no name and no bundle.
pub fn review_and_commit_or_discard(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    accept: &AcceptArgs,
) -> Result<Exit> {
    let result = acceptance(stage, DestinationArgs::default(), accept)
        .and_then(|accepted| review_and_commit(context, keep, stage, accepted));
    discarding_on_failure(context, keep, stage, result)
}

pub fn review_and_commit(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    accepted: Acceptance,
) -> Result<Exit> {
    if !context.terminal.json {
        review::stage(context.terminal, stage);
    }
    commit(context, keep, stage, accepted, Seen::Review)
}

pub fn commit(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    accepted: Acceptance,
    seen: Seen,
) -> Result<Exit> {
    Ok(decide_and_commit(context, keep, stage, accepted, seen)?.map_or(Exit::Undecided, |done| {
        let exit = report::show(context.terminal, &done);
        choose::hint_at_more_and_less(context, &done, &stage.items);
        exit
    }))
}

/// Shows each question that core has, and hands back the answer. `None` if one was left open.
pub fn decide_and_commit(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    mut accepted: Acceptance,
    seen: Seen,
) -> Result<Option<Box<Report>>> {
    let (terminal, mut options) = (context.terminal, context.options);
    let mut is_reviewed = seen == Seen::Agreed;
    let has_seen_findings = seen == Seen::Review && review::is_shown_in_full(stage);
    loop {
        let commit = if is_reviewed { Skillkeep::commit } else { Skillkeep::commit_or_ask };
        let decision = match commit(keep, &stage.stage, &accepted, options)? {
            Outcome::Done(report) => return Ok(Some(report)),
            Outcome::Undecided(decision) => decision,
        };
        terminal.json_or(&stage_json(stage, json!(decision)), || match &decision {
            Decision::Risk { findings, .. } if has_seen_findings => terminal.line(
                PLAIN,
                format!("The risk scan found {}, shown above.", counted(findings.len(), "high risk")),
            ),
            Decision::Edits { files, .. } if clashes::are_in(stage) => clashes::introduce(terminal, files),
            _ => report::show_decision(terminal, &decision),
        });
        let flag = match decision {
            Decision::Review { .. } => {
                is_reviewed = terminal.confirm("Go ahead?");
                (!is_reviewed).then_some("")
            }
            Decision::Mismatch { .. } => {
                accepted.accept_mismatch = terminal.confirm("Install it anyway?");
                (!accepted.accept_mismatch).then_some(" --accept-mismatch")
            }
            Decision::Risk { .. } => {
                accepted.accept_risk =
                    terminal.confirm("Have you read these findings, and do you still want to install it?");
                (!accepted.accept_risk).then_some(" --accept-risk")
            }
            Decision::Edits { .. } if clashes::are_in(stage) => {
                let is_decided = clashes::ask(terminal, &context.host, keep, stage, &mut accepted, options)?;
                (!is_decided).then_some(" --keep-mine")
            }
            Decision::Edits { .. } => {
                accepted.replace_edits =
                    terminal.confirm("Replace them, and keep your version in the archive?");
                (!accepted.replace_edits).then_some(" --replace-edits")
            }
            Decision::Name { name, .. } => {
                match terminal
                    .ask("Type another name, or press Enter to stop:")
                    .filter(|answer| !answer.is_empty())
                {
                    Some(answer) => accepted.names.insert(name, answer).and(None),
                    None => Some(" --name NAME"),
                }
            }
            _ => {
                options.consent = terminal.confirm("Go ahead?");
                (!options.consent).then_some(" --yes")
            }
        };
        if let Some(flag) = flag {
            return decline(context, keep, stage, flag).map(|_| None);
        }
    }
}

/// A person who said no is done with the stage. A script gets to decide later.
fn decline(context: &Context, keep: &Skillkeep, stage: &Stage, flag: &str) -> Result<Exit> {
    if context.terminal.can_ask() {
        keep.discard(&stage.stage, context.options)?;
        context.terminal.note("nothing was changed");
    } else if !context.options.dry_run {
        show_next_step(context, stage, flag);
    }
    Ok(Exit::Undecided)
}

fn show_next_step(context: &Context, stage: &Stage, flag: &str) {
    let id = &stage.stage;
    context.terminal.hint(format!(
        "the library has not changed yet; run `skillkeep commit {id}{flag}` to go ahead, or `skillkeep discard {id}` to drop the download"
    ));
    if stage.items.len() > 1 && !flag.is_empty() {
        context.terminal.hint("add `--skip NAME` to leave one plugin out and install the rest");
    }
}

/// The stage as JSON, with the keys of `more` added.
fn stage_json(stage: &Stage, more: Value) -> Value {
    let mut object = json!(stage);
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

fn list(context: &Context, keep: &Skillkeep) -> Result<Exit> {
    let (terminal, stages) = (context.terminal, keep.stages()?);
    terminal.json_or(&json!({ "stages": stages }), || {
        terminal.table(stages.iter().map(|stage| {
            let what = if let [only] = &stage.items[..] {
                only.id.clone()
            } else {
                counted(stage.items.len(), "plugin")
            };
            vec![
                cell(PLAIN, &stage.stage),
                cell(DIM, local_time(&stage.created_at)),
                cell(PLAIN, what),
                cell(DIM, &stage.source),
            ]
        }));
        if stages.is_empty() {
            terminal.note("there are no staged downloads");
        }
    });
    Ok(Exit::Done)
}

fn inspect(
    context: &Context,
    keep: &Skillkeep,
    stage: &Stage,
    item: Option<&str>,
    file: Option<&str>,
    (files, diff): (bool, bool),
) -> Result<Exit> {
    let terminal = context.terminal;
    let items: Vec<&StagedItem> =
        stage.items.iter().filter(|own| item.is_none_or(|name| own.name == name || own.id == name)).collect();
    let only = match items[..] {
        [only] => Ok(only),
        _ => {
            let names: Vec<&str> = stage.items.iter().map(|item| item.name.as_str()).collect();
            Err(Error::new(ErrorCode::InvalidInput, "this stage has several plugins, or none with that name")
                .with_help(format!("add --item with one of these names: {}", names.join(", "))))
        }
    };
    if diff {
        let items = if file.is_some() || item.is_some() { vec![only?] } else { items };
        let diffs = items
            .iter()
            .map(|item| review::diffs(keep, stage, item, file))
            .collect::<Result<Vec<_>>>()?
            .concat();
        let listed: Vec<Value> =
            diffs.iter().map(|(path, diff)| json!({ "path": path, "diff": diff })).collect();
        terminal.json_or(&json!({ "diffs": listed }), || review::show_diffs(terminal, &diffs));
    } else if let Some(file) = file {
        show::document(context, &keep.read_staged_file(&stage.stage, &only?.name, file)?)?;
    } else if files {
        show::files(context, &keep.staged_files(&stage.stage, &only?.name)?);
    } else if item.is_some() {
        let only = only?;
        terminal.json_or(only, || review::in_full(terminal, only));
    } else {
        terminal.json_or(stage, || review::stage(terminal, stage));
    }
    Ok(Exit::Done)
}

fn discard(context: &Context, keep: &Skillkeep, stages: Vec<String>) -> Result<Exit> {
    stages.iter().try_for_each(|stage| keep.discard(stage, context.options))?;
    let dry_run = context.options.dry_run;
    context.terminal.json_or(&json!({ "discarded": stages, "dry_run": dry_run }), || {
        context.terminal.line(
            PLAIN,
            format!("{}Discarded {}", if dry_run { "Dry run: " } else { "" }, counted(stages.len(), "stage")),
        );
    });
    Ok(Exit::Done)
}
