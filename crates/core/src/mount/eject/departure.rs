//! What must be done before agents can do without Skillkeep and the library.
//!
//! All of it has the form of mounts, so the next mount pass takes it back unless the agents are disconnected by then.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::copies::{self, Copy};
use super::{folder, place};
use crate::agents::parts::hook_runner;
use crate::disk::layout::file_name;
use crate::disk::lock::WriteLock;
use crate::disk::read::{self, is_same_folder};
use crate::error::{Error, Result};
use crate::formats::outside_paths::{PLUGIN_DATA, PLUGIN_ROOT};
use crate::formats::prompt::RuleScope;
use crate::library::model::{Inventory, split_id};
use crate::library::parts::item::PartKind;
use crate::mount::inputs::MountInputs;
use crate::mount::mirror::{self, Rewrite};
use crate::mount::mounts::Mounts;
use crate::mount::parts::hooks;
use crate::mount::parts::plan::PartState;
use crate::mount::plan::FolderPlan;
use crate::mount::servers;
use crate::settings::{Ejection, LibrarySettings};
use crate::words::listed;

pub(crate) struct Departure {
    /// What the settings keep of it.
    pub(crate) record: Ejection,
    /// The mounts that become copies.
    pub(crate) mounts: BTreeSet<PathBuf>,
    copies: Vec<Copy>,
    views: Vec<PathBuf>,
    /// What the ejected folder holds: copies of these bundles, and these files.
    bundles: BTreeSet<String>,
    files: BTreeMap<PathBuf, String>,
}

impl Departure {
    /// `mounts` must have been planned with `ejection` in the inputs. `folders` are the skills folders that are given up.
    pub(crate) fn plan(
        inputs: &MountInputs,
        mounts: &Mounts,
        ejection: &Ejection,
        folders: &[PathBuf],
    ) -> Result<Self> {
        let (record, (paths, copies, views, bundles, files)) = (ejection.clone(), Default::default());
        let mut departure = Self { record, mounts: paths, copies, views, bundles, files };
        let is_given_up = |plan: &&FolderPlan| folders.iter().any(|it| is_same_folder(it, &plan.folder));
        for plan in mounts.folders.iter().filter(is_given_up) {
            departure.add_folder(inputs, plan)?;
        }
        for project in &mounts.projects {
            let plans = Vec::from_iter(project.folders.iter().filter(is_given_up));
            plans.iter().try_for_each(|plan| departure.add_folder(inputs, plan))?;
            let copies = plans.iter().flat_map(|plan| &plan.mounts).map(|mount| &mount.path);
            let hidden = BTreeSet::from_iter(copies.chain(&project.generated).cloned());
            departure.record.hidden.extend((!hidden.is_empty()).then(|| (project.root.clone(), hidden)));
        }
        departure.add_parts(inputs, mounts)?;
        departure.add_servers(inputs, mounts);
        Ok(departure)
    }

    fn add_folder(&mut self, inputs: &MountInputs, plan: &FolderPlan) -> Result<()> {
        self.mounts.extend(plan.mounts.iter().map(|mount| mount.path.clone()));
        self.views
            .extend(plan.mirrors.keys().filter(|view| view.starts_with(inputs.layout.views())).cloned());
        for copy in copies::of(inputs.layout, &self.record.folder, plan)? {
            self.record.copies.extend((!copy.needs.is_empty()).then(|| copy.mount.path.clone()));
            self.bundles.extend(copy.needs.iter().cloned());
            self.copies.push(copy);
        }
        Ok(())
    }

    /// Only what an agent has been given is generated, so a hook that waits for approval gets no script.
    fn add_parts(&mut self, inputs: &MountInputs, mounts: &Mounts) -> Result<()> {
        let Ejection { folder, agents, scripts, .. } = &mut self.record;
        for here in mounts.parts.places.iter().filter(|here| agents.contains(&here.agent)) {
            let given = here.parts.iter().filter(|(_, mount)| matches!(mount.state, PartState::Generated(_)));
            for part in given.filter_map(|(id, _)| inputs.inventory.part(id)) {
                let body = part.prompt_file().and_then(|file| file.body().ok()).unwrap_or_default();
                // A rule that does not always hold may be given as a pointer to its file.
                let is_pointed_to = part.kind == PartKind::Rule
                    && part.prompt_file().is_some_and(|file| !matches!(file.scope(), RuleScope::Always));
                let names_a_folder = [PLUGIN_ROOT, PLUGIN_DATA].iter().any(|name| body.contains(name));
                if part.hook().is_some() || is_pointed_to || names_a_folder {
                    self.bundles.insert(part.bundle.clone());
                }
                let Some(hook) = part.hook() else { continue };
                let servers = hooks::server_names(
                    mounts.configs.iter().map(|it| &it.record),
                    &here.agent,
                    &part.bundle,
                );
                let [from, to] =
                    [&inputs.layout.root, &*folder].map(|root| place::folders_of(root, &part.bundle));
                let text = hook_runner::description(&here.agent, hook, &servers, &from, &to)
                    .map_err(Error::state)?;
                let file = place::hook_file(folder, &here.agent, &part.id);
                scripts.insert(file.clone(), part.id.clone());
                self.files.insert(file, text);
                self.files.entry(place::hook_runner(folder)).or_insert_with(hook_runner::script);
            }
        }
        Ok(())
    }

    /// A server gets a script if an entry names it, in an agent's configuration or in the copy of a plugin.
    fn add_servers(&mut self, inputs: &MountInputs, mounts: &Mounts) {
        let entries = mounts.configs.iter().flat_map(|config| config.record.entries.values());
        let mut named = String::from_iter(entries.map(|(_, entry)| entry.to_string()));
        let mut texts = Vec::new();
        for copy in &self.copies {
            let own = String::from_iter(copy.spec.rewrites.values().filter_map(|rewrite| match rewrite {
                Rewrite::Text(text) => Some(text.as_str()),
                Rewrite::Skill { .. } => None,
            }));
            named.push_str(&own);
            texts.push((&copy.mount.path, own));
        }
        for bundle in inputs.inventory.bundles.iter().filter(|bundle| inputs.settings.approves_parts(bundle))
        {
            for server in servers::of(bundle) {
                let id = servers::id_of(bundle, server);
                let file = place::server_file(&self.record.folder, &id);
                let name = file_name(&file);
                if !named.contains(&name) {
                    continue;
                }
                let users = texts.iter().filter(|(_, text)| text.contains(&name));
                self.record.copies.extend(users.map(|(path, _)| (*path).clone()));
                self.bundles.insert(bundle.id.clone());
                let to = place::folders_of(&self.record.folder, &bundle.id);
                self.files.insert(file.clone(), servers::script(inputs, bundle, server, &to));
                self.record.scripts.insert(file, id);
            }
        }
    }

    pub(crate) fn needs_folder(&self) -> bool {
        !self.bundles.is_empty()
    }

    pub(crate) fn write_folder(&self, lock: &WriteLock) -> Result<()> {
        folder::write(lock, &self.record.folder, &self.bundles, &self.files)
    }

    /// Turns the links to views into marked copies, since the agent needs the repairs as much as before.
    pub(crate) fn make_copies(&self, lock: &WriteLock) -> Result<()> {
        self.copies.iter().try_for_each(|copy| copy.make(lock))?;
        // Nobody looks after these views from now on, and the user's files may be in one.
        self.views.iter().filter(|view| read::occupied(view)).try_for_each(|view| mirror::remove(lock, view))
    }

    /// Nothing checks the scripts after an eject, so their bundles must not have changed while they were copied.
    pub(crate) fn require_approved(&self, inventory: &Inventory, settings: &LibrarySettings) -> Result<()> {
        let is_approved = |id: &&str| inventory.bundle(id).is_some_and(|it| settings.approves_parts(it));
        let mut bundles = self.record.scripts.values().map(|id| split_id(id).0);
        bundles.find(|id| !is_approved(id)).map_or(Ok(()), |id| {
            Err(Error::state(format!("the hooks or servers of `{id}` changed while they were being copied"))
                .with_help("review and approve them, and then eject again"))
        })
    }

    pub(crate) fn notes(&self, inputs: &MountInputs) -> Vec<String> {
        let has_hooks = self.files.contains_key(&place::hook_runner(&self.record.folder));
        let has_node =
            || which::which_in(place::NODE, inputs.host.variable("PATH"), inputs.host.home()).is_ok();
        let kept = self.needs_folder().then(|| {
            format!(
                "keep `{}`: it has the files of {} that the agents still use",
                self.record.folder.display(),
                listed(&Vec::from_iter(&self.bundles))
            )
        });
        let node = has_hooks.then(|| match has_node() {
            true => "ejected hooks run through Node.js, and an agent that asked you to trust them will ask again",
            false => "ejected hooks need Node.js, and `node` was not found; until you install it, they do not run and block nothing",
        });
        let waiting = crate::consent::unapproved(inputs.inventory, &inputs.settings);
        let waiting = Vec::from_iter(waiting.iter().filter(|id| inputs.inventory.is_enabled(id)));
        let left_out = (!waiting.is_empty() && !self.record.agents.is_empty()).then(|| {
            format!("what you have not approved is left out: hooks or servers of {}", listed(&waiting))
        });
        let missing = inputs.settings.projects().map(|(root, _)| root).filter(|root| !root.is_dir());
        let missing = missing.map(|root| {
            format!(
                "the project `{}` was not found, so it gets no copies and still needs the library",
                root.display()
            )
        });
        kept.into_iter().chain(node.map(str::to_owned)).chain(left_out).chain(missing).collect()
    }
}

/// Fails if a file of these agents would go on calling Skillkeep, or a project would keep its links.
pub(crate) fn require_complete(mounts: &Mounts, agents: &BTreeSet<String>) -> Result<()> {
    let projects = mounts.projects.iter().filter(|project| project.items.is_none() && !agents.is_empty());
    let projects = projects.map(|project| (&project.root, project.faults.join("; ")));
    let configs =
        mounts.configs.iter().filter(|config| agents.contains(&config.agent) && config.has_entries());
    let configs = configs.filter_map(|config| Some((&config.file, config.error.clone()?)));
    let parts = mounts.parts.faults.iter().filter(|fault| {
        !fault.agents.is_disjoint(agents) && (fault.failed || mounts.parts.has_share_in(&fault.path))
    });
    let parts = parts.map(|fault| (&fault.path, fault.message.clone()));
    projects.chain(configs).chain(parts).next().map_or(Ok(()), |(path, reason)| {
        Err(Error::state(format!("`{}` would still need Skillkeep: {reason}", path.display()))
            .with_help("nothing was ejected; put that right, and then eject again"))
    })
}
