//! The calls about what runs by itself: approving it, and listing and starting MCP servers.

use std::process::Command;

use serde::Serialize;

use super::Skillkeep;
use super::approved_files::ApprovedFiles;
use super::report::{Options, Outcome};
use crate::consent::{ApprovalChange, Review};
use crate::error::{Error, ErrorCode, Result};
use crate::install::merge::FileChangeKind;
use crate::install::runnable::{self, Runnable, RunnableKind};
use crate::library::model::{Bundle, Inventory, split_id};
use crate::mount::servers::listing::{self, McpServers};
use crate::mount::servers::{self, launch};
use crate::settings::LibrarySettings;
use crate::words::listed;

/// What one bundle runs by itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Automation {
    /// The bundle's id.
    pub bundle: String,
    /// Whether all of it may be handed to agents.
    pub approved: bool,
    /// Its hooks, servers and programs.
    pub runs: Vec<Runnable>,
    /// Changes whenever they do.
    pub digest: String,
    /// If it was approved before and waits again: the files that have changed since.
    pub changes: Vec<ChangedFile>,
}

/// A file that an approval covered, or would cover, and that is not as it was approved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct ChangedFile {
    /// From the bundle's root.
    pub path: String,
    /// Whether it was added, changed or removed.
    pub kind: FileChangeKind,
    /// A unified diff from the approved text, or a sentence that says why there is none.
    pub diff: String,
}

impl Skillkeep {
    /// The hooks and servers of a bundle, or of a skill's bundle.
    pub fn automation(&self, id: &str) -> Result<Automation> {
        self.automation_in(&*self.inventory()?, &self.library_settings()?, id)
    }

    /// The same for many, from one look at the library.
    pub fn automations(&self, ids: &[impl AsRef<str>]) -> Result<Vec<Automation>> {
        let (inventory, settings) = (self.inventory()?, self.library_settings()?);
        ids.iter().map(|id| self.automation_in(&inventory, &settings, id.as_ref())).collect()
    }

    fn automation_in(
        &self,
        inventory: &Inventory,
        settings: &LibrarySettings,
        id: &str,
    ) -> Result<Automation> {
        let bundle = bundle_of(inventory, id)?;
        let approved = settings.approves_all(inventory, bundle);
        let (mut runs, mut changes) = (running_by_itself(bundle), Vec::new());
        if !approved && let Some(earlier) = ApprovedFiles::load(&self.host, &self.layout, bundle) {
            runs.iter_mut().for_each(|runnable| runnable.is_new = earlier.lacks(runnable));
            changes = earlier.changes(inventory, bundle);
        }
        Ok(Automation {
            bundle: bundle.id.clone(),
            approved,
            digest: inventory.digest_of_runs(bundle),
            runs,
            changes,
        })
    }

    /// The ids of the bundles whose hooks or servers wait for approval.
    pub fn unapproved(&self) -> Result<Vec<String>> {
        Ok(unapproved(&*self.inventory()?, &self.library_settings()?))
    }

    /// Lets agents have these bundles' hooks and servers. `seen` holds the digests that [`Skillkeep::automation`]
    /// gave for what the user was shown, and the call fails if a bundle's is no longer among them. A caller that
    /// gives none answers for the bundles as they are at this moment.
    pub fn approve(&self, ids: &[impl AsRef<str>], seen: &[String], options: Options) -> Result<Outcome> {
        self.change(options, "approving", |proposal| {
            let (inventory, settings, mut changed) =
                (proposal.inventory, self.library_settings()?, Vec::new());
            for id in ids {
                let bundle = bundle_of(inventory, id.as_ref())?;
                let as_it_is = [inventory.digest_of_runs(bundle)];
                let review =
                    Review::of_bundle(inventory, bundle, if seen.is_empty() { &as_it_is } else { seen })?;
                changed.extend((!settings.approves_all(inventory, bundle)).then_some(&bundle.id));
                proposal.stakes.change(ApprovalChange::Approve(review));
                proposal.ids.push(bundle.id.clone());
            }
            proposal.summary = match changed.is_empty() {
                true => format!("Nothing waits for approval in {}", listed(&proposal.ids)),
                false => format!("Approved {}", listed(&changed)),
            };
            Ok(())
        })
    }

    /// Takes these bundles' hooks and servers away from agents until they are approved again.
    pub fn revoke_approval(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.change(options, "revoking an approval", |proposal| {
            for id in ids {
                let bundle = bundle_of(proposal.inventory, id.as_ref())?;
                proposal.stakes.change(ApprovalChange::Revoke { bundle: bundle.id.clone() });
                proposal.ids.push(bundle.id.clone());
            }
            proposal.summary = format!("Revoked the approval of {}", listed(&proposal.ids));
            Ok(())
        })
    }

    /// Every MCP server, and which agents have it.
    pub fn mcp_servers(&self) -> Result<McpServers> {
        let inventory = self.inventory()?;
        let scene = self.scene(&inventory)?;
        Ok(listing::all(&scene, &scene.plan()))
    }

    /// The process of the local server `BUNDLE/NAME`, ready to start. Its bundle must be enabled and approved.
    pub fn mcp_command(&self, id: &str, options: Options) -> Result<Command> {
        let prepare = || {
            let (inventory, (bundle, name)) = (self.inventory()?, split_id(id));
            let bundle = bundle_of(&inventory, bundle)?;
            let all = servers::of(bundle);
            let server = all.iter().find(|server| server.name == name).ok_or_else(|| {
                let skipped = bundle
                    .parts()
                    .components
                    .flaws
                    .iter()
                    .find(|(_, flaw)| flaw.contains(&format!("`{name}`")) || flaw.starts_with("none"));
                let message = skipped.map_or_else(
                    || format!("`{}` has no MCP server named `{name}`", bundle.id),
                    |(file, flaw)| format!("`{file}`: {flaw}"),
                );
                Error::new(ErrorCode::UnknownResource, message).with_help("`skillkeep mcp list` shows them")
            })?;
            let refusal = |state: &str, verb: &str| {
                Error::state(format!("the bundle `{}` {state}, so its server was not started", bundle.id))
                    .with_help(format!("`skillkeep {verb} {}` changes that", shell_words::quote(&bundle.id)))
            };
            if !bundle.enabled {
                return Err(refusal("is disabled", "enable"));
            }
            if !self.library_settings()?.approves_parts(bundle) {
                return Err(refusal("waits for approval", "approve"));
            }
            launch::command(&self.host, &self.layout, bundle, server, !options.dry_run)
        };
        prepare().map_err(|failure| failure.during("starting an MCP server"))
    }
}

pub(super) fn unapproved(inventory: &Inventory, settings: &LibrarySettings) -> Vec<String> {
    inventory
        .bundles
        .iter()
        .filter(|bundle| !settings.approves_all(inventory, bundle))
        .map(|bundle| bundle.id.clone())
        .collect()
}

/// The note for bundles that wait, if any do.
pub(super) fn reminder(waiting: &[String]) -> Option<String> {
    (!waiting.is_empty()).then(|| format!("the hooks and servers of {} wait for approval", listed(waiting)))
}

pub(super) fn running_by_itself(bundle: &Bundle) -> Vec<Runnable> {
    let mut runs = runnable::all(&bundle.path, &bundle.parts().components);
    runs.retain(|runnable| runnable.kind <= RunnableKind::Program);
    runs
}

fn bundle_of<'a>(inventory: &'a Inventory, id: &str) -> Result<&'a Bundle> {
    let bundle = split_id(inventory.resolve(id)?.id()).0;
    inventory
        .bundle(bundle)
        .ok_or_else(|| Error::new(ErrorCode::UnknownId, format!("no bundle named `{bundle}`")))
}
