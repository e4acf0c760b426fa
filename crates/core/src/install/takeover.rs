//! Takes over plugins that agents installed. Their files are staged and reviewed like any others, and the commit
//! records a claim. Switching the agent's own copy off is left to the mount pass, which follows the claims.

use std::path::PathBuf;

use super::assessment::Assessment;
use super::naming::Placement;
use super::own_plugins::FoundPlugin;
use super::prepare;
use super::staged_takeover::{StagedTakeover, Successor};
use super::stages::StageBuilder;
use crate::disk::layout::{DISABLED, disabled_for};
use crate::disk::read;
use crate::error::{Error, Failure, Result};
use crate::git;
use crate::library::provenance::Origin;
use crate::plans::Proposal;
use crate::plans::settings_changes::TakeoverChange;
use crate::platform::Host;
use crate::settings::Takeover;
use crate::sources::address::is_same_place;
use crate::sources::fetcher::Fetcher;
use crate::stamp;
use crate::words::listed;

/// The plugins that the library has already, and that need no files.
pub(crate) fn of_known(chosen: &[&FoundPlugin]) -> Vec<StagedTakeover> {
    let known = |plugin: &&FoundPlugin| Some(takeover(plugin, Successor::Bundle(plugin.in_library.clone()?)));
    chosen.iter().filter_map(known).collect()
}

/// Copies each plugin that is new to the library into the stage, once however many agents have it.
pub(crate) fn stage(builder: &mut StageBuilder, fetcher: &mut Fetcher, chosen: &[&FoundPlugin]) {
    builder.record.takeovers = of_known(chosen);
    for plugin in chosen.iter().filter(|plugin| plugin.in_library.is_none()) {
        match add(builder, fetcher, plugin) {
            Ok(item) => builder.record.takeovers.push(takeover(plugin, Successor::Staged(item))),
            Err(error) => builder.record.failures.push(Failure { name: plugin.shown.id.clone(), error }),
        }
    }
    builder.record.notes.extend(builder.record.takeovers.iter().flat_map(|it| it.notes.clone()));
    builder.record.notes.extend(chosen.iter().filter_map(|plugin| note_on_version(plugin, chosen)));
}

/// Of several agents that have one plugin, the first supplies the files.
fn note_on_version(plugin: &FoundPlugin, chosen: &[&FoundPlugin]) -> Option<String> {
    let origin = plugin.shown.origin.as_ref().filter(|_| plugin.in_library.is_none())?;
    let first = chosen.iter().find(|other| {
        other.own.name == plugin.own.name
            && other.shown.origin.as_ref().is_some_and(|it| is_same_place(it, origin))
    })?;
    let version = plugin.own.version.as_ref().filter(|_| plugin.own.version != first.own.version)?;
    Some(format!(
        "`{}` has the version {version}, and gets the files of `{}` instead",
        plugin.shown.id, first.shown.id
    ))
}

/// Returns the name of its item.
fn add(builder: &mut StageBuilder, fetcher: &mut Fetcher, plugin: &FoundPlugin) -> Result<String> {
    let (own, progress) = (&plugin.own, fetcher.context.progress);
    let origin = origin(fetcher.context.host, plugin);
    let mut items = builder.record.items.iter();
    if let Some(same) =
        items.find(|it| it.plugin_id == own.name && is_same_place(&it.origin.location, &origin.location))
    {
        return Ok(same.name.clone());
    }
    let folder = own.folder.clone().unwrap_or_default();
    let mut package = fetcher.agents_copy(&own.name, &folder, own.catalogue.as_deref(), origin)?;
    let bookkeeping = own.bookkeeping.iter().map(|entry| package.cut.folder.join(entry));
    package.cut.left_out.extend(Vec::from_iter(bookkeeping));
    let name = if builder.record.item(&own.name).is_ok() { &plugin.shown.id } else { &own.name };
    builder.add(|tree| Ok(Some(prepare::copy(package, None, tree, progress)?.named(name))))?;
    Ok(name.clone())
}

fn origin(host: &Host, FoundPlugin { own, source, .. }: &FoundPlugin) -> Origin {
    let folder = read::real_path_so_far(&own.folder.clone().unwrap_or_default());
    let Some(source) = source else {
        return Origin { location: folder.to_string_lossy().into_owned(), ..Origin::default() };
    };
    let checked_out = || {
        let is_clone = read::occupied(&folder.join(".git"));
        is_clone.then(|| git::ask(git::git(host, &folder).args(["rev-parse", "HEAD"])).ok()?).flatten()
    };
    Origin {
        location: source.to_string(),
        entry: own.marketplace.as_ref().map(|_| own.name.clone()),
        // A folder is read as it is, and need not be what its last commit holds.
        commit: source.local_path.is_none().then(|| own.commit.clone().or_else(checked_out)).flatten(),
        ..Origin::default()
    }
}

fn takeover(FoundPlugin { shown, agent, own, .. }: &FoundPlugin, successor: Successor) -> StagedTakeover {
    StagedTakeover {
        agent: agent.clone(),
        key: own.key.clone(),
        plugin: own.name.clone(),
        successor,
        is_on: own.is_on,
        keeps_own_copy: own.needs_own_copy.is_some(),
        notes: shown.notes.iter().map(|note| format!("`{}`: {note}", shown.id)).collect(),
    }
}

/// For plugins that the library has already.
pub(crate) fn plan_known(proposal: &mut Proposal, takeovers: &[StagedTakeover]) -> Result<()> {
    proposal.notes.extend(takeovers.iter().flat_map(|takeover| takeover.notes.clone()));
    plan(proposal, takeovers, &[])
}

/// Adds the claims and switches to a commit. An item that the user has left out is not taken over.
pub(super) fn plan(
    proposal: &mut Proposal,
    takeovers: &[StagedTakeover],
    items: &[Assessment],
) -> Result<()> {
    let mut bundles: Vec<String> = Vec::new();
    for takeover in takeovers {
        let Some((bundle, folder, installed_at)) = successor(proposal, takeover, items)? else { continue };
        let is_new = proposal.inventory.bundle(&bundle).is_none();
        let mut in_each_agent = takeovers.iter().filter(|other| other.successor == takeover.successor);
        let off_everywhere = (is_new && in_each_agent.all(|it| !it.is_on)).then(|| DISABLED.to_owned());
        let is_off_here = takeover.keeps_own_copy || (!takeover.is_on && off_everywhere.is_none());
        for marker in off_everywhere.into_iter().chain(is_off_here.then(|| disabled_for(&takeover.agent))) {
            if !proposal.plan.exists(&folder.join(&marker)) {
                proposal.plan.create_file(&folder.join(marker), "")?;
            }
        }
        bundles.extend((!bundles.contains(&bundle)).then(|| bundle.clone()));
        proposal.ids.extend((!proposal.ids.contains(&bundle)).then(|| bundle.clone()));
        let StagedTakeover { agent, key, plugin, .. } = takeover.clone();
        let takeover = Takeover { agent, key, plugin, bundle, installed_at };
        proposal.takeovers.push(TakeoverChange { takeover, held: true });
    }
    if !bundles.is_empty() {
        proposal.summary = format!("Took over {}", listed(&bundles));
    }
    Ok(())
}

/// The id, the folder and the `installedAt` of the bundle that takes the plugin's place.
fn successor(
    proposal: &Proposal,
    takeover: &StagedTakeover,
    items: &[Assessment],
) -> Result<Option<(String, PathBuf, String)>> {
    let id = match &takeover.successor {
        Successor::Bundle(id) => id.as_str(),
        Successor::Staged(name) => match items.iter().find(|item| item.staged.name == *name) {
            None => return Ok(None),
            Some(Assessment { placement: Placement::Free { id, path, .. }, .. }) => {
                return Ok(Some((id.clone(), path.clone(), stamp::iso(proposal.now))));
            }
            Some(item) => item.id(),
        },
    };
    let installed = proposal.inventory.bundle(id).and_then(|it| Some((it, it.provenance.as_ref()?)));
    let (bundle, provenance) =
        installed.filter(|(_, own)| own.plugin_id == takeover.plugin).ok_or_else(|| {
            Error::state(format!("`{id}` has changed or been removed since this was staged"))
                .with_help("discard the stage, and import the plugin again")
        })?;
    Ok(Some((bundle.id.clone(), bundle.path.clone(), provenance.installed_at.clone())))
}
