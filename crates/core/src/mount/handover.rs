//! Keeps an agent's own copy of a plugin off for as long as the library's copy takes its place.
//!
//! Like a mount, that follows from the settings and a scan. The agent's copy goes off only after ours is mounted,
//! and comes on before ours is removed, so no crash leaves the agent with neither.

use std::collections::HashSet;

use super::inputs::MountInputs;
use super::mounts::Mounts;
use super::own_switch::SwitchFile;
use crate::agents::own_plugins::store::OwnPlugin;
use crate::agents::{self, Agent};
use crate::disk::lock::WriteLock;
use crate::disk::read;
use crate::error::{Error, Result};
use crate::library::model::{Bundle, split_id};
use crate::library::partial::covers;
use crate::platform::Host;
use crate::settings::{LibrarySettings, Settings, SwitchedOff, Takeover};

/// An agent's copy that is to be given back.
pub(crate) struct Return {
    pub(crate) copy: SwitchedOff,
    /// The take-over has been undone, so the library's switches no longer count.
    pub(crate) is_undone: bool,
}

impl Return {
    fn comes_on(&self) -> bool {
        if self.is_undone { self.copy.was_on } else { self.copy.is_wanted }
    }
}

/// The copies whose agent is no longer connected, or whose bundle or claim is gone.
pub(crate) fn due_back(inputs: &MountInputs) -> Vec<Return> {
    let due = |copy: &SwitchedOff| {
        let claim = claim_on(&inputs.settings, copy);
        let stays = claim.is_some_and(|claim| {
            let is_there = claim.bundle_in(inputs.inventory).is_some()
                || !covers(inputs.partial, &claim.bundle)
                || inputs.inventory.is_unreadable(&inputs.layout.plugins().join(&claim.bundle));
            is_there && connected(inputs, &claim.agent).is_some_and(|it| it.home.as_ref() == Some(&copy.home))
        });
        (!stays).then(|| Return { copy: copy.clone(), is_undone: claim.is_none() })
    };
    inputs.settings.switched_off.iter().filter_map(due).collect()
}

/// The copies that these agents get back when they leave.
pub(crate) fn due_to(inputs: &MountInputs, is_leaving: impl Fn(&str) -> bool) -> Vec<Return> {
    let copies = inputs.settings.switched_off.iter().filter(|copy| is_leaving(&copy.agent));
    copies.map(|copy| Return { copy: copy.clone(), is_undone: false }).collect()
}

/// The agent and the bundle of each return after which the agent loads its own copy.
pub(crate) fn replaced_by(inputs: &MountInputs, returns: &[Return]) -> Vec<(String, String)> {
    let replaced = |back: &Return| {
        let bundle = claim_on(&inputs.settings, &back.copy)?.bundle_in(inputs.inventory)?;
        let own = own_copy(inputs.host, &back.copy).ok()??;
        (own.is_on || back.comes_on()).then(|| (back.copy.agent.clone(), bundle.id.clone()))
    };
    returns.iter().filter_map(replaced).collect()
}

pub(crate) fn claim_on<'a>(settings: &'a LibrarySettings, copy: &SwitchedOff) -> Option<&'a Takeover> {
    settings.takeovers.iter().find(|claim| claim.is_of(&copy.agent, &copy.key))
}

/// Returns what the user should be told. Without the lock, it only says what it would do.
pub(crate) fn give_back(lock: Option<&WriteLock>, inputs: &MountInputs, returns: &[Return]) -> Vec<String> {
    // The latest edit of a file is taken back first, so that each finds the text that it left.
    let note = |back: &Return| {
        let (agent, key) = (agents::product_name(&back.copy.agent), &back.copy.key);
        let given = own_copy(inputs.host, &back.copy).and_then(|own| {
            lock.map_or(Ok(()), |lock| restore(lock, inputs, back, own.is_some())).map(|()| own)
        });
        match given {
            Err(failure) => format!(
                "the copy of `{key}` that {agent} installed is still switched off: {}",
                failure.message
            ),
            Ok(None) => {
                format!("{agent} no longer has a copy of its own of `{key}`, so it is without that plugin")
            }
            Ok(Some(own)) if own.is_on || back.comes_on() => {
                format!("{agent} uses its own copy of `{key}` again")
            }
            Ok(Some(_)) if back.is_undone => {
                format!("{agent} has its own copy of `{key}` again, switched off as it was")
            }
            Ok(Some(_)) => format!(
                "{agent} still has its own copy of `{key}`, which stays switched off because the library's was off or not approved"
            ),
        }
    };
    returns.iter().rev().map(note).collect()
}

fn restore(lock: &WriteLock, inputs: &MountInputs, back: &Return, is_installed: bool) -> Result<()> {
    let copy = &back.copy;
    let store = agents::adapter(&copy.agent).plugin_store();
    if let Some(store) = store.filter(|_| is_installed && (back.is_undone || copy.is_wanted)) {
        let switch = store.switch(&copy.home, &copy.key);
        let file = SwitchFile::read(&switch)?;
        // Any other value is the user's.
        if file.value == switch.off {
            let is_as_before = back.is_undone || copy.was_on;
            let value = if is_as_before { &copy.before } else { &switch.on };
            let exact = file.reversed(&copy.reversal).filter(|_| is_as_before);
            let text = exact.map_or_else(|| file.with(value.as_ref(), copy.position), Ok)?;
            save(inputs, &SwitchedOff { is_done: false, ..copy.clone() })?;
            file.write(lock, &text)?;
        }
    }
    update(inputs, |settings| settings.switched_off.retain(|it| !it.is_of(&copy.agent, &copy.key)))
}

/// Switches off the agents' copies of what `mounts` gives them, and returns what the user should be told.
pub(crate) fn take(lock: Option<&WriteLock>, inputs: &MountInputs, mounts: &Mounts) -> Vec<String> {
    let note = |claim: &Takeover| {
        let bundle = claim.bundle_in(inputs.inventory)?;
        if lock.is_some() && bundle.id != claim.bundle {
            let renamed = |settings: &mut LibrarySettings| {
                let same = settings.takeovers.iter_mut().filter(|it| *it == claim);
                same.for_each(|it| it.bundle.clone_from(&bundle.id));
            };
            update(inputs, renamed)
                .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot follow a rename"));
        }
        let agent = connected(inputs, &claim.agent)?;
        take_one(lock, inputs, mounts, (claim, agent, bundle)).unwrap_or_else(|failure| {
            Some(format!("{} may load `{}` twice: {}", agent.name, claim.plugin, failure.message))
        })
    };
    inputs.settings.takeovers.iter().filter_map(note).collect()
}

fn take_one(
    lock: Option<&WriteLock>,
    inputs: &MountInputs,
    mounts: &Mounts,
    (claim, agent, bundle): (&Takeover, &Agent, &Bundle),
) -> Result<Option<String>> {
    let Some((store, home)) = agent.plugin_store() else { return Ok(None) };
    let (name, key) = (&agent.name, &claim.key);
    let is_approved = inputs.settings.approves_all(inputs.inventory, bundle);
    let is_wanted = bundle.is_everywhere_for(&agent.id) && is_approved;
    let earlier = inputs.settings.switched_off.iter().find(|it| it.is_of(&agent.id, key) && it.home == home);
    // If the user switches the agent's copy on again, it stays on.
    if let Some(copy) = earlier.filter(|copy| copy.is_done || !bundle.is_everywhere_for(&agent.id)) {
        let is_stale = lock.is_some() && copy.is_wanted != is_wanted;
        return is_stale
            .then(|| save(inputs, &SwitchedOff { is_wanted, ..copy.clone() }))
            .transpose()
            .map(|_| None);
    }
    if !bundle.is_everywhere_for(&agent.id) {
        return Ok(None);
    }
    let (agent_id, home) = (agent.id.clone(), home.to_owned());
    let mut copy =
        SwitchedOff { agent: agent_id, key: key.clone(), home, is_wanted, ..SwitchedOff::default() };
    let Some(own) = own_copy(inputs.host, &copy)? else { return Ok(None) };
    if let Some(fault) = fault_in(mounts, agent, bundle) {
        let note = format!(
            "{name} keeps its own copy of `{key}`, because it cannot have all of the library's: {fault}"
        );
        return Ok(Some(note).filter(|_| own.is_on));
    }
    if let Some(lock) = lock {
        let switch = store.switch(&copy.home, key);
        let file = SwitchFile::read(&switch)?;
        match earlier.filter(|_| file.value == switch.off) {
            // A crash fell between the edit and the note of it.
            Some(earlier) => copy = SwitchedOff { is_wanted, ..earlier.clone() },
            None => {
                let text = file.with(switch.off.as_ref(), None)?;
                (copy.before, copy.was_on) = (file.value.clone(), own.is_on);
                (copy.position, copy.reversal) = (file.position, file.reversal_of(&text));
                save(inputs, &copy)?;
                file.write(lock, &text)?;
            }
        }
        save(inputs, &SwitchedOff { is_done: true, ..copy })?;
    }
    let waiting = if is_approved { "" } else { ", whose hooks and servers wait for your approval" };
    Ok(own
        .is_on
        .then(|| format!("{name} has its own copy of `{key}` switched off, and gets the library's{waiting}")))
}

/// What a mount pass would tell the user.
pub(crate) fn forecast(inputs: &MountInputs, mounts: &Mounts) -> Vec<String> {
    [give_back(None, inputs, &due_back(inputs)), take(None, inputs, mounts)].concat()
}

/// What keeps some of the bundle from the agent.
fn fault_in(mounts: &Mounts, agent: &Agent, bundle: &Bundle) -> Option<String> {
    let folder = mounts.folder_of(agent)?;
    let is_its = |id: &str| split_id(id).0 == bundle.id;
    let obstacle = folder.obstacles.iter().find(|obstacle| is_its(&obstacle.skill));
    let has_servers = !bundle.components().servers.is_empty();
    let mut configs =
        mounts.configs.iter().filter(|it| has_servers && it.agent == agent.id && it.project().is_none());
    let mut parts = mounts.parts.faults.iter().filter(|fault| fault.agents.contains(&agent.id));
    (folder.error.clone())
        .or_else(|| obstacle.map(|obstacle| format!("`{}`: {}", obstacle.skill, obstacle.message)))
        .or_else(|| configs.find_map(|config| config.error.clone()))
        .or_else(|| Some(parts.find(|fault| fault.part.as_deref().is_some_and(is_its))?.message.clone()))
}

/// The names of the plugins that an agent has installed itself, and may load beside the library's or instead.
pub(super) fn rival_names(inputs: &MountInputs, agent: &str) -> HashSet<String> {
    let Some(agent) = inputs.agents.iter().find(|it| it.id == agent) else { return HashSet::new() };
    let own = agent.plugin_store().and_then(|(store, home)| store.list(home, inputs.host.home()).ok());
    let LibrarySettings { takeovers, switched_off, .. } = &inputs.settings;
    let is_rival = |plugin: &OwnPlugin| match takeovers.iter().any(|it| it.is_of(&agent.id, &plugin.key)) {
        true => plugin.is_on && switched_off.iter().any(|it| it.is_done && it.is_of(&agent.id, &plugin.key)),
        // An agent that loads whole plugins lets even one that is off keep its name.
        false => plugin.is_on || agent.capabilities().loads_plugins,
    };
    own.into_iter().flatten().filter(is_rival).map(|plugin| plugin.name).collect()
}

fn connected<'a>(inputs: &'a MountInputs, id: &str) -> Option<&'a Agent> {
    inputs.agents.iter().find(|agent| agent.connected && agent.id == id)
}

/// `None` if the agent has uninstalled it.
fn own_copy(host: &Host, copy: &SwitchedOff) -> Result<Option<OwnPlugin>> {
    let store = agents::adapter(&copy.agent).plugin_store().filter(|_| read::occupied(&copy.home));
    let listed = store.map(|store| store.list(&copy.home, host.home())).transpose().map_err(Error::state)?;
    Ok(listed.into_iter().flatten().find(|own| own.key == copy.key && own.project.is_none()))
}

fn save(inputs: &MountInputs, copy: &SwitchedOff) -> Result<()> {
    update(inputs, |settings| {
        match settings.switched_off.iter_mut().find(|it| it.is_of(&copy.agent, &copy.key)) {
            Some(earlier) => earlier.clone_from(copy),
            None => settings.switched_off.push(copy.clone()),
        }
    })
}

fn update(inputs: &MountInputs, change: impl FnOnce(&mut LibrarySettings)) -> Result<()> {
    Settings::update(inputs.host, |settings| {
        change(settings.libraries.entry(inputs.layout.root.clone()).or_default());
        Ok(())
    })
}
