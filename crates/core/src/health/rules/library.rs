//! What shows only when skills are seen together, and what the scan could not read.

use std::collections::BTreeMap;
use std::path::Path;

use crate::disk::layout::{DASHBOARD_FILE, PROVENANCE, file_name};
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::health::rule::{Check, Rule};
use crate::health::sink::{RawFinding, Sink};
use crate::health::subject::{File, Subject};
use crate::library::model::{Problem, ProblemKind, Skill, SkillStatus};
use crate::library::needs::NeedState;

pub(super) const RULES: &[Rule] = &[
    Rule::error(
        "unreadable",
        Check::Whole(unreadable),
        "No agent gets a file that cannot be read.",
        "Fix the link or the permissions, or make the file smaller.",
    ),
    Rule::error(
        "duplicate-name",
        Check::Whole(duplicate_name),
        "Some agents keep only one of two skills that share a name. If they are in different bundles, Skillkeep adds a prefix, so this is only a warning.",
        "Rename one of the skills.",
    ),
    Rule::error(
        "dependency-broken",
        Check::Whole(dependency),
        "A skill does not work without the skills that it requires. When you check a folder that is not a library, a missing one is only a warning.",
        "Install or enable the dependency.",
    ),
    Rule::error(
        "hub-ownership",
        Check::Whole(hub_ownership),
        "A hub must have one primary skill, and each extension needs its own route.",
        "Correct `hub` in `dashboard.yaml`.",
    ),
    Rule::warning(
        "dashboard-invalid",
        Check::Whole(dashboard),
        "Part of `dashboard.yaml` is ignored.",
        "Correct the part that the message names.",
    ),
];

fn at<'a>(
    sink: &'a mut Sink,
    path: &Path,
    locate: impl Fn(&File) -> usize,
    message: impl Into<String>,
) -> &'a mut RawFinding {
    match File::read(path, path) {
        Some(file) => sink.at(&file, locate(&file), message),
        None => sink.about(path, message),
    }
}

fn unreadable(subject: &Subject, sink: &mut Sink) {
    let inventory = subject.inventory;
    let is_unread = |problem: &&Problem| {
        inventory.unreadable.contains(&problem.path)
            || problem.kind == ProblemKind::Unreadable
            || problem.path.ends_with(PROVENANCE)
    };
    inventory
        .problems
        .iter()
        .filter(is_unread)
        .for_each(|problem| _ = sink.about(&problem.path, &problem.message));
}

fn duplicate_name(subject: &Subject, sink: &mut Sink) {
    let mut by_name: BTreeMap<String, Vec<&Skill>> = BTreeMap::new();
    for skill in
        subject.inventory.skills.iter().filter(|skill| skill.enabled && skill.status == SkillStatus::Ready)
    {
        by_name.entry(skill.name.to_lowercase()).or_default().push(skill);
    }
    for namesakes in by_name.values() {
        for (position, skill) in namesakes.iter().enumerate().skip(1) {
            let before = namesakes[position - 1];
            let other = if before.bundle == skill.bundle { before } else { namesakes[0] };
            let message = format!("`{}` is also named `{}`", other.id, skill.name);
            at(sink, &skill.file().unwrap_or_default(), |file| file.key("name"), message)
                .warning_if(other.bundle != skill.bundle);
        }
    }
}

fn dependency(subject: &Subject, sink: &mut Sink) {
    let skills = subject
        .inventory
        .skills
        .iter()
        .filter(|skill| skill.enabled)
        .map(|skill| (&skill.needs, &skill.path, DASHBOARD_FILE));
    let bundles = subject
        .inventory
        .bundles
        .iter()
        .filter(|bundle| bundle.enabled)
        .map(|bundle| (&bundle.needs, &bundle.path, CLAUDE_MANIFEST));
    for (needs, folder, name) in skills.chain(bundles) {
        for need in needs.iter().filter(|need| need.required) {
            let fault = match need.state {
                NeedState::Met => continue,
                NeedState::Disabled => "is disabled",
                NeedState::WrongVersion => "is installed in a version that does not match",
                NeedState::Missing => "is missing",
            };
            let message = format!("it requires `{}`, which {fault}", need.name);
            at(sink, &folder.join(name), |file| file.find(&need.name), message)
                .warning_if(!subject.is_library && need.state == NeedState::Missing);
        }
    }
}

fn of_dashboards(subject: &Subject, sink: &mut Sink, is_about_hub: bool) {
    let is_wanted = |problem: &&Problem| {
        file_name(&problem.path).to_lowercase().starts_with("dashboard.y")
            && matches!(problem.kind, ProblemKind::Hub(_)) == is_about_hub
            && problem.kind != ProblemKind::Unreadable
    };
    for problem in subject.inventory.problems.iter().filter(is_wanted) {
        let locate = |file: &File| match problem.kind {
            ProblemKind::Hub(key) => file.find(&format!("{key}:")),
            _ => file.place_of(&problem.message),
        };
        at(sink, &problem.path, locate, &problem.message);
    }
}

fn hub_ownership(subject: &Subject, sink: &mut Sink) {
    of_dashboards(subject, sink, true);
}

fn dashboard(subject: &Subject, sink: &mut Sink) {
    of_dashboards(subject, sink, false);
}
