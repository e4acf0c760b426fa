//! Works out the least that must change for every agent's list of skills to fit its budget.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::lists::{List, SkillTexts};
use super::overlaps::{Overlap, OverlapKind};
use crate::disk::layout::file_name;
use crate::error::{Error, Result};
use crate::library::impact::EdgeKind;
use crate::words::{counted, listed};

/// What a trim does with one skill or command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TrimAction {
    /// It stays as it is.
    Keep,
    /// The user can still call it by name, but no model is offered it.
    ManualOnly,
    /// Agents get it only in the projects that use it.
    ProjectOnly,
    /// It is switched off.
    Off,
}

/// A proposal. Nothing has been changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Trim {
    /// Each list that has a budget: an agent's, and that of a project in which it is longer.
    pub lists: Vec<TrimmedList>,
    /// What to change, and what the user has chosen to keep. What is missed least comes first.
    pub steps: Vec<TrimStep>,
    /// Whether it goes by counted uses.
    pub knows_usage: bool,
    /// Why a list stays over its budget.
    pub notes: Vec<String>,
}

/// One list before and after a trim, in characters.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct TrimmedList {
    /// The agent's id.
    pub agent: String,
    /// The agent's name.
    pub name: String,
    /// The project's name, for the list in a project.
    pub project: Option<String>,
    /// What it has room for.
    pub budget: u32,
    /// Its length now.
    pub before: u32,
    /// Its length after the steps.
    pub after: u32,
}

/// One line of a proposal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct TrimStep {
    /// The id of the skill or command.
    pub id: String,
    /// What to do with it.
    pub action: TrimAction,
    /// Why it was picked.
    pub reason: String,
    /// The most characters that this saves in one list.
    pub saves: u32,
    /// The actions that make sense for it.
    pub choices: Vec<TrimAction>,
}

/// The counted uses of one item, if they are known.
#[derive(Debug, Default)]
pub(crate) struct Uses {
    pub(crate) all: u32,
    pub(crate) by_user: u32,
    /// The folders of the projects in which they were.
    pub(crate) projects: Vec<String>,
}

pub(crate) struct Inputs<'a> {
    /// The lists of all connected agents.
    pub(crate) lists: &'a [List<'a>],
    /// The id of the only agent whose budget matters.
    pub(crate) agent: Option<&'a str>,
    pub(crate) texts: &'a SkillTexts<'a>,
    pub(crate) overlaps: &'a [Overlap],
    pub(crate) relied_on: BTreeMap<String, EdgeKind>,
    /// By id, with the days that they cover. `None` while counting is off.
    pub(crate) usage: Option<(HashMap<String, Uses>, u32)>,
    /// What the user has decided, by id.
    pub(crate) choices: BTreeMap<String, TrimAction>,
}

/// What the user loses by a step, the least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Copy,
    OnlyTyped,
    Unused,
    OutsideItsProjects,
    Command,
    NotKnown,
    Mentioned,
    /// With its uses for each 10,000 characters.
    Used(u32),
}

struct Candidate<'a> {
    id: &'a str,
    loss: Loss,
    action: TrimAction,
    reason: String,
    length: u32,
}

pub(crate) fn propose(inputs: &Inputs) -> Result<Trim> {
    inputs.choices.iter().try_for_each(|(id, action)| inputs.require_sense(id, *action))?;
    let is_meant =
        |list: &&List| list.format.budget.is_some() && inputs.agent.is_none_or(|id| id == list.agent.id);
    let lists = Vec::from_iter(inputs.lists.iter().filter(is_meant));
    let ids = BTreeSet::from_iter(lists.iter().flat_map(|list| list.entries.keys().copied()));
    let mut candidates = Vec::from_iter(ids.into_iter().filter_map(|id| inputs.candidate(id, &lists)));
    candidates.sort_by_key(|it| (it.loss, std::cmp::Reverse(it.length)));
    let savings = |it: &Candidate| Vec::from_iter(lists.iter().map(|list| saving(list, it.id, it.action)));
    let is_chosen = |it: &Candidate| inputs.choices.contains_key(it.id);

    // By how much each list is still too long.
    let mut excess =
        Vec::from_iter(lists.iter().map(|list| i64::from(list.length()) - i64::from(budget_of(list))));
    let shift = |excess: &mut [i64], it: &Candidate, sign: i64| {
        excess.iter_mut().zip(savings(it)).for_each(|(over, saved)| *over += sign * i64::from(saved));
    };
    let mut at_best = excess.clone();
    candidates.iter().for_each(|it| shift(&mut at_best, it, -1));
    // A list that cannot be made to fit is worth only the steps that cost the user nothing.
    let is_needed = |excess: &[i64], it: &Candidate| {
        let mut each = excess.iter().zip(&at_best).zip(savings(it));
        each.any(|((over, at_best), saved)| {
            *over > 0 && saved > 0 && (*at_best <= 0 || it.loss <= Loss::Unused)
        })
    };
    candidates.iter().filter(|it| is_chosen(it)).for_each(|it| shift(&mut excess, it, -1));
    let mut taken = Vec::new();
    for candidate in &candidates {
        if is_chosen(candidate) {
            taken.push(candidate);
        } else if is_needed(&excess, candidate) {
            shift(&mut excess, candidate, -1);
            taken.push(candidate);
        }
    }
    // A large step that came late may have made earlier ones needless.
    taken.reverse();
    taken.retain(|it| {
        shift(&mut excess, it, 1);
        let stays = is_chosen(it) || is_needed(&excess, it);
        shift(&mut excess, it, -i64::from(stays));
        stays
    });
    let step = |it: &&Candidate| TrimStep {
        id: it.id.to_owned(),
        action: it.action,
        reason: it.reason.clone(),
        saves: savings(it).into_iter().max().unwrap_or(0),
        choices: inputs.actions_for(it.id),
    };
    let shown = lists.iter().zip(&excess).filter(|(list, _)| adds_something(list, &lists));
    let shown = Vec::from_iter(shown.map(|(list, over)| (*list, trimmed(list, *over))));
    Ok(Trim {
        notes: shown
            .iter()
            .filter(|(_, it)| it.after > it.budget)
            .map(|(list, it)| why_still_over(list, it))
            .collect(),
        lists: shown.into_iter().map(|(_, trimmed)| trimmed).collect(),
        steps: taken.iter().rev().map(step).collect(),
        knows_usage: inputs.usage.is_some(),
    })
}

fn budget_of(list: &List) -> u32 {
    list.format.budget.unwrap_or(u32::MAX)
}

fn saving(list: &List, id: &str, action: TrimAction) -> u32 {
    let length = list.entries.get(id).filter(|entry| !entry.is_fixed).map_or(0, |entry| entry.length);
    match action {
        TrimAction::Keep => 0,
        TrimAction::ProjectOnly if list.locked.contains(id) => 0,
        _ => length,
    }
}

fn adds_something(list: &List, all: &[&List]) -> bool {
    let everywhere = all.iter().find(|other| other.agent.id == list.agent.id);
    list.project.is_none()
        || !list.locked.is_empty()
        || everywhere.is_some_and(|it| it.length() < list.length())
}

fn trimmed(list: &List, excess: i64) -> TrimmedList {
    TrimmedList {
        agent: list.agent.id.clone(),
        name: list.agent.name.clone(),
        project: list.project.map(file_name),
        budget: budget_of(list),
        before: list.length(),
        after: u32::try_from(i64::from(budget_of(list)) + excess).unwrap_or(0),
    }
}

fn why_still_over(list: &List, trimmed: &TrimmedList) -> String {
    let place = trimmed.project.as_ref().map(|name| format!(" in the project {name}")).unwrap_or_default();
    let start = format!("{} stays over its budget{place}", trimmed.name);
    let (outside, built_in) = (list.outside.iter().sum::<u32>(), list.format.built_in);
    match outside {
        _ if built_in >= trimmed.budget => {
            format!("{start}, because its built-in skills alone take {built_in} characters")
        }
        0 => format!("{start}, because the rest is kept, or required by other skills"),
        _ => format!(
            "{start}, and {outside} characters of its list come from outside the library; run `skillkeep import` to bring those in"
        ),
    }
}

impl Inputs<'_> {
    /// `None` if it must stay as it is.
    fn candidate<'a>(&self, id: &'a str, lists: &[&List]) -> Option<Candidate<'a>> {
        let length =
            lists.iter().map(|list| saving(list, id, TrimAction::Off)).max().filter(|length| *length > 0)?;
        let (loss, action, reason) = self.judge(id, length);
        let is_required = self.relied_on.get(id) == Some(&EdgeKind::Required);
        let is_possible = !is_required && self.actions_for(id).contains(&action);
        let (action, reason) = match self.choices.get(id).copied() {
            Some(chosen) if is_required && chosen != TrimAction::Keep => {
                (chosen, "you chose to, although another skill requires it".to_owned())
            }
            Some(chosen) if chosen != action => (chosen, "you chose to".to_owned()),
            _ => is_possible.then_some((action, reason))?,
        };
        Some(Candidate { id, loss, action, reason, length })
    }

    /// Refuses a choice that would switch something off without saying so.
    fn require_sense(&self, id: &str, action: TrimAction) -> Result<()> {
        let message = match action {
            _ if self.actions_for(id).contains(&action) => return Ok(()),
            TrimAction::ProjectOnly => format!("no project uses `{id}`, so no agent would have it"),
            _ => format!("only a model may start `{id}`, so nobody could start it if it were manual-only"),
        };
        Err(Error::state(message).with_help("keep it, or switch it off"))
    }

    fn judge(&self, id: &str, length: u32) -> (Loss, TrimAction, String) {
        let period = counted(self.usage.as_ref().map_or(0, |(_, days)| *days as usize), "day");
        let manual = |loss, reason: &str| (loss, TrimAction::ManualOnly, reason.to_owned());
        let (uses, projects) = (self.uses_of(id), self.projects_of(id));
        let is_only_there =
            |uses: &Uses| uses.projects.iter().all(|folder| projects.iter().any(|it| it == folder));
        let is_command =
            self.lists.iter().any(|list| list.entries.get(id).is_some_and(|entry| entry.is_command));
        match uses {
            _ if let Some(original) = self.original_of(id) => {
                (Loss::Copy, TrimAction::Off, format!("it is a copy of {original}"))
            }
            _ if !projects.is_empty() && uses.is_none_or(is_only_there) => {
                let names = Vec::from_iter(projects.iter().map(|folder| file_name(folder.as_ref())));
                (
                    Loss::OutsideItsProjects,
                    TrimAction::ProjectOnly,
                    format!("it is chosen for {}", listed(&names)),
                )
            }
            Some(uses) if uses.all > uses.by_user => {
                let loss = Loss::Used((uses.all - uses.by_user).saturating_mul(10_000) / length);
                manual(loss, &format!("{} in {period}", counted(uses.all as usize, "use")))
            }
            _ if self.relied_on.contains_key(id) => manual(Loss::Mentioned, "another skill refers to it"),
            Some(uses) if uses.all > 0 => manual(Loss::OnlyTyped, "you always call it by name"),
            Some(_) => manual(Loss::Unused, &format!("unused for {period}")),
            None if is_command => manual(Loss::Command, "it is a command, which you call by name"),
            None => manual(Loss::NotKnown, "its entry is among the longest"),
        }
    }

    fn actions_for(&self, id: &str) -> Vec<TrimAction> {
        // Nobody could start such a skill if it were manual-only too.
        let can_be_typed = self.texts.get(id).is_none_or(|text| !text.is_for_model_only);
        let actions = [
            (TrimAction::Keep, true),
            (TrimAction::ManualOnly, can_be_typed),
            (TrimAction::ProjectOnly, !self.projects_of(id).is_empty()),
            (TrimAction::Off, true),
        ];
        actions.into_iter().filter_map(|(action, makes_sense)| makes_sense.then_some(action)).collect()
    }

    fn uses_of(&self, id: &str) -> Option<&Uses> {
        self.usage.as_ref()?.0.get(id)
    }

    /// The folders of the projects whose lock asks for it.
    fn projects_of(&self, id: &str) -> BTreeSet<String> {
        let using = self.lists.iter().filter(|list| list.locked.contains(id));
        using.filter_map(|list| Some(list.project?.to_string_lossy().into_owned())).collect()
    }

    /// The copy that stays, if this skill has one that is used no less, and that every agent has wherever it has this.
    fn original_of(&self, id: &str) -> Option<&String> {
        let pairs = self.overlaps.iter().filter(|overlap| overlap.kind == OverlapKind::Identical);
        let first = &pairs.clone().find(|pair| pair.ids.iter().any(|own| own == id))?.ids[0];
        let copies = pairs.filter(|pair| pair.ids[0] == *first).map(|pair| &pair.ids[1]);
        let worth =
            |id: &&String| (self.relied_on.contains_key(*id), self.uses_of(id).map_or(0, |uses| uses.all));
        let best = copies.chain([first]).max_by_key(worth)?;
        let stands_in = |list: &List| {
            !list.locked.contains(id)
                && (!list.entries.contains_key(id) || list.entries.contains_key(best.as_str()))
        };
        let stays = self
            .choices
            .get(best)
            .is_none_or(|action| matches!(action, TrimAction::Keep | TrimAction::ManualOnly));
        (best != id && stays && !self.relied_on.contains_key(id) && self.lists.iter().all(stands_in))
            .then_some(best)
    }
}
