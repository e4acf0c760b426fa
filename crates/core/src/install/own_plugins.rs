//! Finds the plugins that agents installed by themselves, and what taking each over would mean.

use std::path::Path;

use crate::agents::own_plugins::store::{OwnPlugin, PluginStore};
use crate::agents::{Agent, ManagedPlugin};
use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};
use crate::library::caveats::{Caveat, CaveatKind};
use crate::library::model::{Bundle, Inventory};
use crate::library::parts::item::Part;
use crate::library::scan;
use crate::platform::Host;
use crate::settings::LibrarySettings;
use crate::sources;
use crate::sources::address::{Source, is_same_place};

/// What the agents would not get of a part.
pub(crate) type Caveats<'a> = &'a dyn Fn(&Bundle, &Part) -> Vec<Caveat>;

pub(crate) struct FoundPlugin {
    pub(crate) shown: ManagedPlugin,
    pub(super) agent: String,
    pub(super) own: OwnPlugin,
    pub(super) source: Option<Source>,
    /// The bundle that is the same plugin from the same source.
    pub(super) in_library: Option<String>,
}

pub(crate) fn find(
    host: &Host,
    inventory: &Inventory,
    agents: &[Agent],
    settings: &LibrarySettings,
    caveats: Caveats,
) -> Vec<FoundPlugin> {
    let mut found = Vec::new();
    for agent in agents {
        let Some((store, home)) = agent.plugin_store() else { continue };
        for mut own in store.list(home, host.home()).unwrap_or_default() {
            if own.needs_own_copy.is_none() {
                own.needs_own_copy = reason_for_own_copy(agent, store, home, &own, caveats);
            }
            found.push(describe(host, inventory, settings, agent, own));
        }
    }
    found
}

/// Each name is an id, or a plugin's name with or without its marketplace. The last two mean it in every agent.
pub(crate) fn choose<'a>(
    found: &'a [FoundPlugin],
    names: &[impl AsRef<str>],
) -> Result<Vec<&'a FoundPlugin>> {
    let mut chosen: Vec<&FoundPlugin> = Vec::new();
    for name in names.iter().map(AsRef::as_ref) {
        let named = Vec::from_iter(found.iter().filter(|plugin| plugin.shown.is_called(name)));
        let Some(first) = named.iter().min_by_key(|plugin| plugin.shown.project.is_some()) else {
            return Err(Error::new(
                ErrorCode::UnknownId,
                format!("no agent has installed a plugin named `{name}`"),
            )
            .with_help("run `skillkeep import` to list what can be imported")
            .suggesting(name, found.iter().map(|it| (it.shown.name.as_str(), it.shown.id.as_str()))));
        };
        if !named.iter().any(|plugin| plugin.shown.can_be_taken_over()) {
            let ManagedPlugin { id, obstacle, taken_over_by, .. } = &first.shown;
            let is_done =
                || format!("the library has it already, as `{}`", taken_over_by.as_deref().unwrap_or(id));
            let reason = obstacle.clone().unwrap_or_else(is_done);
            return Err(Error::state(format!("`{id}` cannot be taken over, because {reason}"))
                .with_help("nothing was changed"));
        }
        for plugin in named.into_iter().filter(|plugin| plugin.shown.can_be_taken_over()) {
            if !chosen.iter().any(|earlier| earlier.shown.id == plugin.shown.id) {
                chosen.push(plugin);
            }
        }
    }
    Ok(chosen)
}

/// A line for each agent whose record of its plugins is there and cannot be understood.
pub(crate) fn unreadable_records(host: &Host, agents: &[Agent]) -> Vec<String> {
    let line = |agent: &Agent| {
        let (store, home) = agent.plugin_store()?;
        let fault = store.list(home, host.home()).err()?;
        Some(format!("{fault}, so the plugins that {} manages are not listed", agent.name))
    };
    agents.iter().filter_map(line).collect()
}

fn reason_for_own_copy(
    agent: &Agent,
    store: &dyn PluginStore,
    home: &Path,
    own: &OwnPlugin,
    caveats: Caveats,
) -> Option<String> {
    let file = store.switch(home, &own.key).file;
    if file.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Some(format!("`{}` is read-only", file.display()));
    }
    let found = scan::as_bundle(own.folder.as_ref()?, &own.name, None);
    let bundle = found.bundles.first()?;
    found.parts.iter().filter(|part| store.loads(part.kind)).find_map(|part| {
        let is_loss = |caveat: &Caveat| caveat.agent == agent.id && caveat.kind != CaveatKind::Dropped;
        let loss = caveats(bundle, part).into_iter().find(is_loss)?;
        Some(format!(
            "the library could not give it the {} `{}`: {}",
            part.kind.noun(),
            part.name,
            loss.message
        ))
    })
}

fn describe(
    host: &Host,
    inventory: &Inventory,
    settings: &LibrarySettings,
    agent: &Agent,
    own: OwnPlugin,
) -> FoundPlugin {
    let source = own.source.as_ref().and_then(|source| {
        let parsed = sources::parse(&source.address, host).ok()?;
        sources::narrow(parsed, source.reference.as_deref(), source.path.as_deref()).ok()
    });
    let origin = source.as_ref().map(Source::to_string);
    let same = inventory.bundles.iter().find(|bundle| {
        bundle.provenance.as_ref().zip(origin.as_ref()).is_some_and(|(installed, origin)| {
            installed.plugin_id == own.name && is_same_place(&installed.source.location, origin)
        })
    });
    let claim = settings.takeovers.iter().find(|claim| claim.is_of(&agent.id, &own.key));
    let taken_over_by = claim.filter(|_| own.project.is_none()).and_then(|claim| claim.bundle_in(inventory));
    let obstacle = match (&own.project, same) {
        _ if taken_over_by.is_some() => None,
        (Some(project), _) => Some(format!(
            "it is installed only for the project `{project}`, whose settings other people may share"
        )),
        _ if own.obstacle.is_some() => own.obstacle.clone(),
        _ if !own.folder.as_ref().is_some_and(|folder| folder.is_absolute() && folder.is_dir()) => {
            Some(format!("the files that {} has recorded for it are missing", agent.name))
        }
        (_, Some(bundle)) if !settings.approves_all(inventory, bundle) => Some(format!(
            "the hooks and servers of the library's copy wait for `skillkeep approve {}`",
            bundle.id
        )),
        _ => None,
    };
    let is_open = obstacle.is_none() && taken_over_by.is_none();
    let shown = ManagedPlugin {
        id: format!("{}:{}", agent.id, own.key),
        name: own.name.clone(),
        marketplace: own.marketplace.clone(),
        version: own.version.clone(),
        managed_by: agent.name.clone(),
        path: own.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned()),
        project: own.project.clone(),
        enabled: own.is_on,
        notes: if is_open { notes(agent, &own, origin.is_some(), same) } else { Vec::new() },
        taken_over_by: taken_over_by.map(|bundle| bundle.id.clone()),
        origin,
        obstacle,
    };
    FoundPlugin { shown, agent: agent.id.clone(), own, source, in_library: same.map(|it| it.id.clone()) }
}

fn notes(agent: &Agent, own: &OwnPlugin, has_origin: bool, same: Option<&Bundle>) -> Vec<String> {
    let (name, mut notes) = (&agent.name, Vec::new());
    let has_data = |data: &&Path| read::entries(data).is_ok_and(|entries| !entries.is_empty());
    match &own.needs_own_copy {
        Some(reason) => notes.push(format!(
            "{name} keeps its own copy, because {reason}; the library's copy is switched off there"
        )),
        None if !own.is_on => notes.push(format!("it is switched off in {name}, and stays off")),
        None if !agent.connected => notes.push(format!("{name} keeps its own copy until you connect it")),
        None => {}
    }
    if let Some(data) = own.data.as_deref().filter(has_data).filter(|_| own.needs_own_copy.is_none()) {
        notes.push(format!(
            "its data stays in `{}`, and the library's copy starts without it",
            data.display()
        ));
    }
    match same {
        Some(bundle) => notes.push(format!(
            "the library already has it as `{}`, whose version and switches will apply",
            bundle.id
        )),
        None if !has_origin => notes.push(format!(
            "its origin is unknown, so its source will be the folder of {name}; `skillkeep adopt` can give it another"
        )),
        None => notes.extend(own.notes.iter().cloned()),
    }
    notes
}
