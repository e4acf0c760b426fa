//! The calls about what runs by itself: approving it, and listing and starting MCP servers.

use std::process::Command;

use serde::Serialize;

use super::Skillkeep;
use super::report::{Options, Outcome};
use crate::error::{Error, ErrorCode, Result};
use crate::install::runnable::{self, Runnable, RunnableKind};
use crate::library::model::{Bundle, Inventory, split_id};
use crate::mount::servers::listing::{self, McpServers};
use crate::mount::servers::{self, launch};
use crate::settings::LibrarySettings;
use crate::stamp;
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
}

impl Skillkeep {
    /// The hooks and servers of a bundle, or of a skill's bundle.
    pub fn automation(&self, id: &str) -> Result<Automation> {
        let inventory = self.inventory()?;
        let bundle = bundle_of(&inventory, id)?;
        let mut runs = runnable::all(&bundle.path, &bundle.parts().components);
        runs.retain(|runnable| runnable.kind <= RunnableKind::Program);
        Ok(Automation {
            bundle: bundle.id.clone(),
            approved: is_approved(&inventory, &self.library_settings()?, bundle),
            digest: digest(&inventory, bundle),
            runs,
        })
    }

    /// The ids of the bundles whose hooks or servers wait for approval.
    pub fn unapproved(&self) -> Result<Vec<String>> {
        Ok(unapproved(&*self.inventory()?, &self.library_settings()?))
    }

    /// Lets agents have these bundles' hooks and servers as they are now. It fails if `seen`
    /// holds digests from [`Skillkeep::automation`], and a bundle's is no longer among them.
    pub fn approve(&self, ids: &[impl AsRef<str>], seen: &[String], options: Options) -> Result<Outcome> {
        self.change(options, "approving", |proposal| {
            let (inventory, settings, mut changed) =
                (proposal.inventory, self.library_settings()?, Vec::new());
            for id in ids {
                let bundle = bundle_of(inventory, id.as_ref())?;
                if !seen.is_empty() && !seen.contains(&digest(inventory, bundle)) {
                    return Err(Error::state(format!(
                        "what `{}` runs has changed since you looked",
                        bundle.id
                    ))
                    .with_help("look at it again"));
                }
                changed.extend((!is_approved(inventory, &settings, bundle)).then_some(&bundle.id));
                proposal.approve(&bundle.id, inventory.digests(bundle), true);
                proposal.ids.push(bundle.id.clone());
            }
            proposal.summary = match changed.is_empty() {
                true => format!("Nothing waits for approval in {}", listed(&proposal.ids)),
                false => format!("Approved {}", listed(&changed)),
            };
            Ok(None)
        })
    }

    /// Takes these bundles' hooks and servers away from agents until they are approved again.
    pub fn revoke_approval(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.change(options, "revoking an approval", |proposal| {
            let mut approved = self.library_settings()?.approved;
            for id in ids {
                let bundle = bundle_of(proposal.inventory, id.as_ref())?;
                proposal.approve(&bundle.id, approved.remove(&bundle.id).unwrap_or_default(), false);
                proposal.ids.push(bundle.id.clone());
            }
            proposal.summary = format!("Revoked the approval of {}", listed(&proposal.ids));
            Ok(None)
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
        .filter(|bundle| !is_approved(inventory, settings, bundle))
        .map(|bundle| bundle.id.clone())
        .collect()
}

/// The note for bundles that wait, if any do.
pub(super) fn reminder(waiting: &[String]) -> Option<String> {
    (!waiting.is_empty()).then(|| format!("the hooks and servers of {} wait for approval", listed(waiting)))
}

fn is_approved(inventory: &Inventory, settings: &LibrarySettings, bundle: &Bundle) -> bool {
    inventory.digests(bundle).iter().all(|digest| settings.is_approved(&bundle.id, Some(digest)))
}

fn digest(inventory: &Inventory, bundle: &Bundle) -> String {
    stamp::digest(&Vec::from_iter(
        [&bundle.id].into_iter().chain(&inventory.digests(bundle)).map(String::as_str),
    ))
}

fn bundle_of<'a>(inventory: &'a Inventory, id: &str) -> Result<&'a Bundle> {
    let bundle = split_id(inventory.resolve(id)?.id()).0;
    inventory
        .bundle(bundle)
        .ok_or_else(|| Error::new(ErrorCode::UnknownId, format!("no bundle named `{bundle}`")))
}
