//! What a plugin needs of this machine, and what it has left in a project.

use crate::formats::prerequisites::{self, Need};
use crate::formats::retirements;
use crate::health::leftovers;
use crate::health::probes::{self, Answer};
use crate::health::rule::{Check, Rule};
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, Subject};
use crate::library::findings::Severity;
use crate::library::model::last_part;

pub(super) const PREREQUISITES: &str = "prerequisites.json";

pub(super) const RULES: &[Rule] = &[
    Rule::error(
        "prerequisites-invalid",
        Check::Bundle(prerequisites_invalid),
        "If `prerequisites.json` is not valid, Skillkeep cannot tell which tools are missing.",
        "Correct the file.",
    ),
    Rule::error(
        "prerequisite-missing",
        Check::Bundle(prerequisite_missing),
        "The plugin needs a tool that this machine does not have. If the tool is optional, this is a warning. Versions, libraries and Python packages are checked only with `--probe`, which runs programs that the plugin names.",
        "Install it as the message says.",
    ),
    Rule::error(
        "retirements-invalid",
        Check::Bundle(retirements_invalid),
        "Skillkeep ignores a record in `retirements.yaml` that is not valid.",
        "Correct the record.",
    ),
    Rule::error(
        "retired-leftover",
        Check::Whole(leftover),
        "The project named with `--project` still has a file or line that a plugin no longer uses. This is an error if it has to be migrated.",
        "Add `--clean` to remove what needs no migration, and migrate the rest as the note says.",
    ),
];

fn prerequisites_invalid(contents: &BundleContents, sink: &mut Sink) {
    if let Some((file, Err(reason))) =
        contents.file(PREREQUISITES).map(|file| (file, prerequisites::read(&file.text)))
    {
        sink.at(file, file.place_of(&reason), reason);
    }
}

fn prerequisite_missing(contents: &BundleContents, sink: &mut Sink) {
    let (Some(file), Some(host), true) =
        (contents.file(PREREQUISITES), contents.subject.host, contents.bundle.enabled)
    else {
        return;
    };
    let skills = contents.subject.inventory.skills_of(&contents.bundle.id);
    let is_off = |scope: &String| {
        scope
            .strip_prefix("skill:")
            .is_some_and(|name| skills.iter().any(|skill| last_part(&skill.id) == name && !skill.enabled))
    };
    for entry in prerequisites::read(&file.text)
        .unwrap_or_default()
        .iter()
        .filter(|entry| !entry.scopes.iter().all(is_off))
    {
        let offset = file.find(&format!("\"{}\"", entry.id));
        match probes::look_for(entry, host, contents) {
            Answer::Present => {}
            Answer::Unverified(reason) => {
                sink.at(file, offset, format!("`{}` was not checked: {reason}", entry.id)).severity =
                    Some(Severity::Info)
            }
            Answer::Absent(fault) => {
                let hints: Vec<String> =
                    entry.install.iter().map(|(manager, hint)| format!("{manager}: `{hint}`")).collect();
                let message = format!(
                    "`{}` {fault}. Without it: {}. To install it, {}",
                    entry.id,
                    entry.degrade.trim_end_matches('.'),
                    hints.join("; ")
                );
                sink.at(file, offset, message).warning_if(entry.need == Need::Optional);
            }
        }
    }
}

fn retirements_invalid(contents: &BundleContents, sink: &mut Sink) {
    let Some(file) = contents.file(leftovers::FILE) else { return };
    for (offset, record) in
        retirements::read(&file.text, contents.bundle.manifest.name.as_deref().unwrap_or(&contents.bundle.id))
    {
        record.err().into_iter().for_each(|reason| _ = sink.at(file, offset, reason));
    }
}

fn leftover(subject: &Subject, sink: &mut Sink) {
    for found in leftovers::find(subject) {
        let record = &found.record;
        let successor = record
            .successor
            .as_ref()
            .map(|successor| format!(" It is replaced by: {successor}"))
            .unwrap_or_default();
        for line in found.lines.iter().copied().chain(found.lines.is_empty().then_some(0)) {
            let raw = sink
                .about(&found.path, format!("{} ({}): {}{successor}", record.id, record.action, record.note));
            raw.line = line + 1;
            raw.warning_if(record.action != "migrate");
            raw.severity = record.is_report_only.then_some(Severity::Info).or(raw.severity);
        }
    }
}
