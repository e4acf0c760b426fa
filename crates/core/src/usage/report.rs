//! What the store says of one period.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::Serialize;

use super::items::countable;
use super::store::{AgentStore, Shape, Store, Use};
use crate::agents::records::reader::Caller;
use crate::agents::{self, Agent};
use crate::library::model::{Inventory, split_id};
use crate::library::resolve::Item;
use crate::platform::Host;
use crate::settings::LibrarySettings;
use crate::stamp;
use crate::words::{count, counted};

const DAY: i64 = 24 * 60 * 60;
const MOST_DAYS_CHARTED: u32 = 90;
/// An agent notes a use in its counter and in its transcript at nearly the same time.
const SAME_MOMENT: i64 = 60;

/// How often the library's skills, commands and subagents were used in a period.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Usage {
    /// Whether the user has turned counting on. If not, no record was read and there are no items.
    pub enabled: bool,
    /// The length of the period, which ends now.
    pub days: u32,
    /// For how many of those days there are records. An agent may have cleaned up, or be new to this machine.
    pub days_on_record: u32,
    /// The most used first.
    pub items: Vec<ItemUsage>,
    /// The agents whose records are read, and the connected ones whose records cannot be.
    pub records: Vec<AgentRecords>,
}

/// The uses of one skill, command or subagent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ItemUsage {
    /// Its id.
    pub id: String,
    /// Its uses in the period. `None` means "not known", and only 0 means "unused".
    pub uses: Option<u32>,
    /// Its last use, even if that was before the period.
    pub last_used: Option<String>,
    /// The uses in the period, by agent.
    pub agents: BTreeMap<String, u32>,
    /// The uses in the period, by the project's folder.
    pub projects: BTreeMap<String, u32>,
    /// How many of them the user started.
    pub by_user: u32,
    /// How many of them a model started.
    pub by_model: u32,
    /// All its uses that are on record.
    pub total: u32,
    /// Why `uses` is not known.
    pub unknown_because: Option<String>,
    /// If one id was asked for: the uses on each day of the period, or of its last 90 days, ending with today.
    pub daily: Vec<u32>,
}

/// What is read of one agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct AgentRecords {
    /// The agent's id.
    pub agent: String,
    /// The agent's name.
    pub name: String,
    /// The folders and files that are read. There are none if Skillkeep cannot read this agent's records.
    pub places: Vec<PathBuf>,
    /// The time of its oldest record that has been read.
    pub since: Option<String>,
    /// Whether it has records from the period.
    pub active: bool,
    /// How many of its files from the period cannot be read, or have a shape that Skillkeep does not know.
    pub unknown_files: u32,
}

/// What a report is about.
pub(crate) struct Question<'a> {
    pub(crate) host: &'a Host,
    pub(crate) agents: &'a [Agent],
    pub(crate) settings: &'a LibrarySettings,
    pub(crate) days: u32,
    pub(crate) now: i64,
}

impl Question<'_> {
    fn start(&self) -> i64 {
        self.now - DAY * i64::from(self.days)
    }

    /// The answer while counting is off.
    pub(crate) fn unanswered(&self) -> Usage {
        let records = self.records(&Store::default());
        Usage { enabled: false, days: self.days, days_on_record: 0, items: Vec::new(), records }
    }

    /// With `only`, it covers that item or what is in it.
    pub(crate) fn answer(&self, store: &Store, inventory: &Inventory, only: Option<Item>) -> Usage {
        let mut tallies = vec![ItemUsage::default(); store.items.len()];
        let charted = if only.is_some() { self.days.min(MOST_DAYS_CHARTED) as usize } else { 0 };
        tallies.iter_mut().for_each(|tally| tally.daily = vec![0; charted]);
        store.agents.iter().for_each(|(agent, own)| self.add_agent(&mut tallies, store, agent, own));
        self.mark_shared_names(&mut tallies, store);
        let known = store.items.iter().zip(tallies).filter(|(known, _)| !known.is_gone);
        let mut known =
            HashMap::<_, _>::from_iter(known.map(|(known, tally)| (&*known.id, (known.since, tally))));
        let records = self.records(store);
        let is_asked = |item: &Item| match only {
            Some(Item::Bundle(bundle)) => split_id(item.id()).0 == bundle.id,
            _ => only.is_none_or(|only| only.id() == item.id()),
        };
        let finish = |item: Item| {
            let (since, tally) = known.remove(item.id())?;
            let uses = tally.agents.values().sum();
            let doubt = || tally.unknown_because.clone().or_else(|| self.doubt(item, since, &records));
            let unknown_because = (uses == 0).then(doubt).flatten();
            let uses = unknown_because.is_none().then_some(uses);
            Some(ItemUsage { id: item.id().to_owned(), uses, unknown_because, ..tally })
        };
        let mut items = Vec::from_iter(countable(inventory).filter(is_asked).filter_map(finish));
        items.sort_by_key(|item| std::cmp::Reverse(item.uses.unwrap_or(0)));
        let spans =
            store.agents.values().filter_map(|own| own.span).filter(|(_, last)| *last >= self.start());
        let covered = spans.map(|(first, _)| (self.now - first) / DAY + 1).max().unwrap_or(0);
        let days_on_record = u32::try_from(covered).unwrap_or(0).min(self.days);
        Usage { enabled: true, days: self.days, days_on_record, items, records }
    }

    /// A use of a name that several items have counts for none of them, and leaves each in doubt.
    fn mark_shared_names(&self, tallies: &mut [ItemUsage], store: &Store) {
        for own in store.agents.values() {
            let counted = own.counters.values().map(|it| (it.last, &it.means));
            let all = own.uses.values().map(|it| (it.at, &it.means)).chain(counted);
            for place in all.filter(|(at, _)| *at >= self.start()).flat_map(|(_, means)| &means.one_of) {
                let reason = "something else in the library has the name under which it may have been used";
                tallies
                    .get_mut(*place)
                    .into_iter()
                    .for_each(|it| it.unknown_because = Some(reason.to_owned()));
            }
        }
    }

    fn add_agent(&self, tallies: &mut [ItemUsage], store: &Store, agent: &str, own: &AgentStore) {
        // By item: how many uses the transcripts have, and the last one.
        let mut dated: HashMap<usize, (u32, i64)> = HashMap::new();
        for Use { means, at, by, project, .. } in own.uses.values() {
            let Some((item, tally)) = means.item.and_then(|item| Some((item, tallies.get_mut(item)?))) else {
                continue;
            };
            dated
                .entry(item)
                .and_modify(|(count, last)| (*count, *last) = (*count + 1, *at.max(last)))
                .or_insert((1, *at));
            if self.add_use(tally, agent, *at) {
                *if *by == Caller::User { &mut tally.by_user } else { &mut tally.by_model } += 1;
                let project = project.and_then(|place| store.projects.get(place));
                project
                    .iter()
                    .for_each(|project| *tally.projects.entry((*project).clone()).or_default() += 1);
            }
        }
        // A counter dates only its last use, and covers those that the transcripts have too.
        for counter in own.counters.values() {
            let Some((item, tally)) = counter.means.item.and_then(|it| Some((it, tallies.get_mut(it)?)))
            else {
                continue;
            };
            let (seen, last) = dated.entry(item).or_default();
            let covered = counter.count.min(*seen);
            *seen -= covered;
            let mut more = counter.count - covered;
            if counter.last > *last + SAME_MOMENT {
                self.add_use(tally, agent, counter.last);
                more = more.saturating_sub(1);
            }
            tally.total = tally.total.saturating_add(more);
        }
    }

    /// Returns whether the use lies in the period.
    fn add_use(&self, tally: &mut ItemUsage, agent: &str, at: i64) -> bool {
        tally.total = tally.total.saturating_add(1);
        tally.last_used = tally.last_used.take().max(iso(at));
        if at < self.start() {
            return false;
        }
        *tally.agents.entry(agent.to_owned()).or_default() += 1;
        let days_ago = usize::try_from((self.now - at) / DAY).unwrap_or(0);
        tally.daily.iter_mut().rev().nth(days_ago).into_iter().for_each(|uses| *uses += 1);
        true
    }

    /// Why an item that has no use on record may have been used all the same.
    fn doubt(&self, item: Item, since: i64, records: &[AgentRecords]) -> Option<String> {
        let off = Vec::from_iter(item.markers().agents_off());
        let having = || records.iter().filter(|own| !off.contains(&own.agent));
        let misses_it = |own: &&AgentRecords| {
            let unrecorded = agents::adapter(&own.agent).records().map(|records| records.unrecorded());
            own.active
                && matches!(item, Item::Part(part) if unrecorded.unwrap_or_default().contains(&part.kind))
        };
        let surely_has_it = |own: &AgentRecords| {
            let imported = self.settings.imported.iter().filter(|(_, ids)| ids.contains(item.id()));
            let has_link = |agent: &Agent| imported.clone().any(|(folder, _)| agent.reads(folder));
            self.agents.iter().any(|agent| agent.id == own.agent && (agent.connected || has_link(agent)))
        };
        let period = counted(self.days as usize, "day");
        if let Some(own) = having().find(|own| own.unknown_files > 0) {
            Some(format!("some records of {} have a shape that Skillkeep does not know", own.name))
        } else if !having().any(|own| own.active && surely_has_it(own)) {
            Some(format!("no agent that has it has records from the last {period}"))
        } else if let Some(own) = having().find(misses_it) {
            Some(format!("{} does not record the use of such parts", own.name))
        } else {
            (since > self.start()).then(|| format!("it has been in the library for less than {period}"))
        }
    }

    fn records(&self, store: &Store) -> Vec<AgentRecords> {
        let of_agent = |agent: &Agent| {
            let (own, reader) =
                (store.agents.get(&agent.id), agent.adapter().records().zip(agent.home.as_ref()));
            let files = own.iter().flat_map(|own| own.files.values());
            let unknown = files.filter(|file| file.shape == Shape::Unknown && file.modified >= self.start());
            let span = own.and_then(|own| own.span);
            (agent.connected || reader.is_some()).then(|| AgentRecords {
                agent: agent.id.clone(),
                name: agent.name.clone(),
                places: reader.map(|(records, home)| records.places(self.host, home)).unwrap_or_default(),
                since: span.and_then(|(first, _)| iso(first)),
                active: span.is_some_and(|(_, last)| last >= self.start()),
                unknown_files: count(unknown.count()),
            })
        };
        self.agents.iter().filter_map(of_agent).collect()
    }
}

fn iso(seconds: i64) -> Option<String> {
    jiff::Timestamp::from_second(seconds).ok().map(stamp::iso)
}
