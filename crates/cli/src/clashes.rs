//! Shows where an update clashes with the user's edits, and asks what to put there.

use skillkeep_core::{
    Acceptance, Clash, ClashKind, Effect, Host, Opening, Options, Resolution, Result, Skillkeep, Stage,
    StagedItem,
};

use crate::args::AcceptArgs;
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Terminal, YELLOW, listed, tilde};

/// A clash, with its staged item and its file.
type Placed<'a> = (&'a StagedItem, &'a str, &'a Clash);

fn of_item(item: &StagedItem) -> impl Iterator<Item = Placed<'_>> {
    let changes = item.changes.iter().filter(|_| item.effect != Effect::Unchanged);
    changes
        .flat_map(move |change| change.clashes.iter().map(move |clash| (item, change.path.as_str(), clash)))
}

pub fn are_in(stage: &Stage) -> bool {
    stage.items.iter().flat_map(of_item).next().is_some()
}

/// A repair merges nothing, so there the source's side is its whole file.
pub fn answer_all(accepted: &mut Acceptance, flags: &AcceptArgs) {
    accepted.replace_edits |= flags.take_theirs;
    accepted.other_clashes =
        flags.keep_mine.then_some(Resolution::Mine).or(flags.take_theirs.then_some(Resolution::Theirs));
}

pub fn show_all(terminal: &Terminal, item: &StagedItem) {
    of_item(item).for_each(|placed| show(terminal, placed));
}

fn show(terminal: &Terminal, (item, file, clash): Placed) {
    let about_the_file = match clash.kind {
        ClashKind::Lines => None,
        ClashKind::SourceRemoved => Some("you edited it, and the source has removed it"),
        ClashKind::YouRemoved => Some("you removed it, and the source has changed it"),
        ClashKind::InTheWay => Some("one of you has a file where the other has a folder"),
        _ => Some("you both changed it, and it is not text that can be merged"),
    };
    if let Some(reason) = about_the_file {
        return terminal.line(BOLD, format!("Clash in {}/{file}: {reason}", item.id));
    }
    terminal.line(BOLD, format!("Clash in {}/{file}, line {}", item.id, clash.line));
    let sections = [
        (DIM, "", Some(&clash.before)),
        (PLAIN, "base", clash.base.as_ref()),
        (YELLOW, "mine", Some(&clash.mine)),
        (GREEN, "theirs", Some(&clash.theirs)),
        (DIM, "", Some(&clash.after)),
    ];
    for (style, label, text) in sections {
        text.into_iter().for_each(|text| show_lines(terminal, style, label, text));
    }
}

/// One version of the lines at a clash.
pub fn show_lines(terminal: &Terminal, style: anstyle::Style, label: &str, text: &str) {
    if text.is_empty() && !label.is_empty() {
        terminal.line(style, format!("  {label:<7}(no lines)"));
    }
    text.lines()
        .for_each(|line| terminal.line(style, format!("  {label:<7}| {}", line.replace('\t', "    "))));
}

pub fn introduce(terminal: &Terminal, files: &[String]) {
    terminal.line(PLAIN, format!("Your edits clash with the new version in {}.", listed(files)));
    if !terminal.can_ask() {
        terminal.hint("--keep-mine keeps your side of each clash, and --take-theirs the source's; both keep the edits that merge");
    }
}

/// Asks about each clash, and says whether all have an answer.
pub fn ask(
    terminal: &Terminal,
    host: &Host,
    keep: &Skillkeep,
    stage: &Stage,
    accepted: &mut Acceptance,
    options: Options,
) -> Result<bool> {
    let asking = Asking { terminal, host, keep, stage: &stage.stage, options };
    let mut rehearsal = options;
    rehearsal.dry_run = true;
    while terminal.can_ask() {
        // An edit that an agent made in its own folder may have come in since the review.
        let now = keep.review(&stage.stage)?;
        let wanted = now.items.iter().filter(|item| !accepted.skip.contains(&item.name));
        let clashes = Vec::from_iter(wanted.flat_map(of_item));
        if clashes.is_empty() {
            break;
        }
        for placed in clashes {
            let Some(resolution) = asking.about(placed)? else { return Ok(false) };
            accepted.clashes.insert(placed.2.id.clone(), resolution);
        }
        // Answers that would break a file must not cost the user the download and their drafts.
        match keep.commit(&stage.stage, accepted, rehearsal) {
            Ok(_) => return Ok(true),
            Err(failure) => terminal.warning(failure.message),
        }
    }
    Ok(false)
}

struct Asking<'a> {
    terminal: &'a Terminal,
    host: &'a Host,
    keep: &'a Skillkeep,
    stage: &'a str,
    options: Options,
}

impl Asking<'_> {
    fn about(&self, placed: Placed) -> Result<Option<Resolution>> {
        let has_lines = placed.2.kind == ClashKind::Lines;
        let choices = if has_lines { "(m)ine, (t)heirs, (b)oth or (e)ditor" } else { "(m)ine or (t)heirs" };
        show(self.terminal, placed);
        loop {
            let answer = self.terminal.ask(&format!("Choose {choices}, or press Enter to stop:"));
            match answer.unwrap_or_default().to_lowercase().as_str() {
                "" => return Ok(None),
                "m" | "mine" => return Ok(Some(Resolution::Mine)),
                "t" | "theirs" => return Ok(Some(Resolution::Theirs)),
                "b" | "both" if has_lines => return Ok(Some(Resolution::Both)),
                "e" | "editor" if has_lines && self.edit(placed)? => return Ok(Some(Resolution::Edited)),
                _ => {}
            }
        }
    }

    /// Says whether the user has left the draft without conflict markers.
    fn edit(&self, (item, _, clash): Placed) -> Result<bool> {
        let draft = self.keep.clash_draft(self.stage, &item.name, &clash.id, self.options)?;
        let failure = match Opening::of(self.host, &draft) {
            Ok(Opening::Editor(mut editor)) => editor.status().err().map(|cause| cause.to_string()),
            other => other.err().map(|failure| failure.message),
        };
        failure.iter().for_each(|cause| self.terminal.warning(format!("the editor did not start: {cause}")));
        let is_finished = || {
            let stage = self.keep.review(self.stage)?;
            Ok(stage
                .items
                .iter()
                .flat_map(of_item)
                .any(|(.., now)| now.id == clash.id && now.edited.is_some()))
        };
        if is_finished()? {
            return Ok(true);
        }
        // An editor with a window of its own returns at once.
        self.terminal.ask(&format!(
            "Leave only the lines that you want in {}, save it, and press Enter:",
            tilde(&draft)
        ));
        is_finished().inspect(|is_finished| {
            if !is_finished {
                self.terminal.warning("it still has conflict markers");
            }
        })
    }
}
