//! `skillkeep remote` and `skillkeep clone`

use serde_json::json;
use skillkeep_core::{Decision, Outcome, Progress, Result, Side, SyncAnswers, SyncClash};

use super::Context;
use crate::args::{RemoteAction, RemoteCommand, SyncArgs};
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, YELLOW, cell, counted, local_time};
use crate::{Exit, clashes, findings, progress, report};

pub fn run(context: &Context, command: RemoteCommand) -> Result<Exit> {
    let (keep, terminal, options) = (context.open()?, context.terminal, context.options);
    let say = |mut object: serde_json::Value, text: &str| {
        object["dry_run"] = options.dry_run.into();
        let start = if options.dry_run { "Dry run: " } else { "" };
        terminal.json_or(&object, || terminal.line(PLAIN, format!("{start}{text}")));
        Ok(Exit::Done)
    };
    let action = match command {
        RemoteCommand::Remote { action } => action.unwrap_or(RemoteAction::Status),
        RemoteCommand::Clone { url, answers } => {
            return sync(terminal, given(&answers), |answers, progress| {
                keep.clone_remote(&url, answers, options, progress)
            });
        }
    };
    match action {
        RemoteAction::Status => status(context),
        RemoteAction::Set { url } => {
            let url = keep.set_remote(Some(&url), options)?.unwrap_or_default();
            say(
                json!({ "url": url }),
                &format!("The remote is {url}. Run `skillkeep remote sync` to sync with it."),
            )
        }
        RemoteAction::Unset => {
            say(json!({ "url": keep.set_remote(None, options)? }), "The library has no remote now")
        }
        RemoteAction::Auto { off } => {
            keep.set_auto_sync(!off, options)?;
            let when =
                if off { "only when you ask" } else { "by itself while the app or `skillkeep watch` runs" };
            say(json!({ "auto": !off }), &format!("The library is synced {when}"))
        }
        RemoteAction::Sync { answers, allow_secrets } => {
            let mut answers = given(&answers);
            answers.all_secrets = allow_secrets;
            sync(terminal, answers, |answers, progress| keep.sync_remote(answers, options, progress))
        }
    }
}

fn given(flags: &SyncArgs) -> SyncAnswers {
    let mut answers = SyncAnswers::default();
    answers.other_sides = flags.keep_mine.then_some(Side::Mine).or(flags.take_theirs.then_some(Side::Theirs));
    answers.all_risks = flags.accept_risk;
    answers
}

/// It fails if the remote cannot be reached, but first shows what is known without it.
fn status(context: &Context) -> Result<Exit> {
    let (keep, terminal) = (context.open()?, context.terminal);
    let Some(remote) = keep.remote()? else {
        let text = "The library has no remote. Run `skillkeep remote set URL` to choose one.";
        terminal.json_or(&json!({ "url": null }), || terminal.line(PLAIN, text));
        return Ok(Exit::Done);
    };
    let changes = progress::with_spinner(terminal, |progress| keep.remote_changes(progress));
    let mut object = json!(remote);
    let mut rows = vec![
        ("remote", remote.url),
        ("last sync", remote.synced_at.as_deref().map_or("never".to_owned(), local_time)),
        ("automatic", if remote.auto { "on" } else { "off" }.to_owned()),
    ];
    rows.extend(remote.problem.map(|problem| ("unfinished", problem)));
    rows.extend(remote.own_switches.into_iter().map(|id| ("own switch", id)));
    if let Ok(changes) = &changes {
        (object["outgoing"], object["incoming"]) = (json!(changes.outgoing), json!(changes.incoming));
        for (label, items) in [("to send", &changes.outgoing), ("to receive", &changes.incoming)] {
            rows.push((label, if items.is_empty() { "nothing".to_owned() } else { items.join(", ") }));
        }
    }
    if !terminal.json {
        terminal
            .whole_table(rows.into_iter().map(|(label, value)| vec![cell(DIM, label), cell(PLAIN, value)]));
    }
    changes?;
    terminal.json_or(&object, || ());
    Ok(Exit::Done)
}

/// Asks and tries again, until nothing is open or the user gives no answer.
fn sync(
    terminal: &Terminal,
    mut answers: SyncAnswers,
    attempt: impl Fn(&SyncAnswers, &Progress) -> Result<Outcome>,
) -> Result<Exit> {
    loop {
        let decision = match progress::with_spinner(terminal, |progress| attempt(&answers, progress))? {
            Outcome::Done(done) => return Ok(report::show(terminal, &done)),
            Outcome::Undecided(decision) => decision,
        };
        if terminal.json {
            terminal.object(&decision);
            return Ok(Exit::Undecided);
        }
        if let Err(remedy) = ask(terminal, &decision, &mut answers) {
            terminal.note(format!("nothing was changed or sent; {remedy}"));
            return Ok(Exit::Undecided);
        }
    }
}

/// The error says how to answer without being asked.
fn ask(terminal: &Terminal, decision: &Decision, answers: &mut SyncAnswers) -> Result<(), &'static str> {
    const SIDES: &str = "add --keep-mine or --take-theirs, and the other version goes to the archive";
    let Decision::Sync { clashes, findings, secrets, .. } = decision else {
        return Err("add --json to see why");
    };
    for clash in clashes {
        show_clash(terminal, clash);
        let side =
            match terminal.ask("Keep mine, or take theirs? [m/t]").map(|it| it.to_lowercase()).as_deref() {
                Some("m" | "mine") => Side::Mine,
                Some("t" | "theirs") => Side::Theirs,
                Some(_) => return Err(SIDES),
                None => continue,
            };
        answers.sides.insert(clash.id.clone(), side);
    }
    if !clashes.is_empty() && !terminal.can_ask() {
        return Err(SIDES);
    }
    if !findings.is_empty() {
        terminal.line(PLAIN, format!("What would arrive has {}:", counted(findings.len(), "high risk")));
        findings::show(terminal, findings);
        terminal.confirm("Let it in?").then_some(()).ok_or("add --accept-risk to let it in")?;
        answers.accepted.extend(findings.iter().map(|finding| finding.id.clone()));
    }
    if !secrets.is_empty() {
        terminal.line(PLAIN, "This would send what looks like a secret:");
        secrets
            .iter()
            .for_each(|it| terminal.line(PLAIN, format!("  {}:{}  {}", it.path, it.line, it.message)));
        let remedy = "take it out, name a new file in a `.gitignore`, or add --allow-secrets";
        terminal.confirm("Send it all the same?").then_some(()).ok_or(remedy)?;
        answers.accepted.extend(secrets.iter().map(|secret| secret.id.clone()));
    }
    Ok(())
}

fn show_clash(terminal: &Terminal, clash: &SyncClash) {
    if clash.places.is_empty() {
        terminal.line(BOLD, format!("Clash in {}: both machines changed it, and it is not text", clash.path));
    }
    for place in &clash.places {
        let line = if place.line > 0 { format!(", line {}", place.line) } else { String::new() };
        terminal.line(BOLD, format!("Clash in {}{line}", clash.path));
        clashes::show_lines(terminal, YELLOW, "mine", &place.mine);
        clashes::show_lines(terminal, GREEN, "theirs", &place.theirs);
    }
}
