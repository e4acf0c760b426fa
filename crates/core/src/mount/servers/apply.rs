//! Writes an agent's configuration file, but only if it is still as it was read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::plan::ConfigPlan;
use super::{file, original};
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{Layout, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::{read, replace, write};
use crate::error::Result;
use crate::mount::inputs::MountInputs;
use crate::platform::Host;
use crate::settings::{Registered, Settings};

/// The very first backup is always kept, and does not count.
const BACKUPS_KEPT: usize = 10;

/// Leaves in the plan only what was done.
pub(crate) fn apply(_lock: &WriteLock, inputs: &MountInputs, plan: &mut ConfigPlan) {
    if plan.error.is_some() {
        return;
    }
    if let Err(failure) = write_file(inputs, plan).and_then(|()| remember(inputs, plan, plan.record.clone()))
    {
        plan.error = Some(format!("its MCP servers were not updated: {}", failure.message));
        plan.added.clear();
        plan.removed.clear();
    }
}

/// Restores or removes the files that had only our hooks left. Call it once the hooks have been updated.
pub(crate) fn tidy(lock: &WriteLock, inputs: &MountInputs, plans: &[ConfigPlan]) {
    let is_waiting = |plan: &&ConfigPlan| {
        plan.error.is_none() && plan.record.entries.is_empty() && plan.record.is_needed()
    };
    for plan in plans.iter().filter(is_waiting) {
        let mut again = ConfigPlan { after: None, added: Vec::new(), removed: Vec::new(), ..plan.clone() };
        // The next pass tries again, and reports what fails.
        if file::edit(inputs, &mut again, |_, _| {}).is_ok() {
            apply(lock, inputs, &mut again);
        }
    }
}

/// Hands these agents' entries over to the user, until the agent is connected again.
pub(crate) fn release(
    _lock: &WriteLock,
    host: &Host,
    layout: &Layout,
    agents: &BTreeSet<String>,
) -> Result<()> {
    if Settings::load(host)?.of_library(&layout.root).registered.is_empty() {
        return Ok(());
    }
    Settings::update(host, |settings| {
        let records = settings.libraries.entry(layout.root.clone()).or_default().registered.values_mut();
        records.filter(|record| agents.contains(&record.agent)).for_each(|record| record.is_ejected = true);
        Ok(())
    })
}

fn write_file(inputs: &MountInputs, plan: &mut ConfigPlan) -> Result<()> {
    let Some(after) = plan.after.clone() else { return Ok(()) };
    if plan.before.is_none() {
        plan.record.made_folders = write::missing_folders(write::parent(&plan.file));
    }
    if let Some((name, content)) = plan.record.original.as_ref().zip(plan.original.take()) {
        let copy = original::path(inputs.host, name);
        forget(&copy)?;
        write::create_folders(write::parent(&copy))?;
        write::create_private_file(&copy, &content)?;
    }
    // Recorded first, so that a kill leaves nothing that we would not know for ours.
    let (mut both, known) = (plan.record.clone(), plan.saved.clone().unwrap_or_default());
    both.entries
        .extend(known.entries.into_iter().filter(|(name, _)| !plan.record.entries.contains_key(name)));
    both.made_file |= known.made_file;
    both.is_ejected |= known.is_ejected;
    both.original = both.original.or(known.original);
    remember(inputs, plan, both)?;
    plan.before.iter().try_for_each(|before| back_up(inputs, plan, before))?;
    replace::users_file(&plan.file, plan.before.as_deref(), after.as_deref())?;
    if after.is_none() {
        remove_folders(plan).unwrap_or_else(|failure| tracing::debug!(%failure, "cannot remove a folder"));
    }
    Ok(())
}

fn remember(inputs: &MountInputs, plan: &mut ConfigPlan, record: Registered) -> Result<()> {
    let record = Some(record).filter(Registered::is_needed);
    if record == plan.saved {
        return Ok(());
    }
    let mut unused = plan.saved.as_ref().and_then(|saved| saved.original.clone());
    Settings::update(inputs.host, |settings| {
        let registered = &mut settings.libraries.entry(inputs.layout.root.clone()).or_default().registered;
        match &record {
            Some(record) => registered.insert(plan.file.clone(), record.clone()),
            None => registered.remove(&plan.file),
        };
        // A file that was renamed has passed its copy on.
        unused.take_if(|name| registered.values().any(|record| record.original.as_ref() == Some(name)));
        Ok(())
    })?;
    plan.saved = record;
    unused.map_or(Ok(()), |name| forget(&original::path(inputs.host, &name)))
}

fn forget(copy: &Path) -> Result<()> {
    delete::proven(copy, Proof::Within(write::parent(copy)))
}

/// In a project, a folder that was first made for skills or other parts goes too, once it is empty.
fn remove_folders(plan: &ConfigPlan) -> Result<()> {
    let is_ours = |folder: &&Path| match plan.project() {
        Some(root) => folder.starts_with(root) && *folder != root,
        None => plan.record.made_folders.contains(&PathBuf::from(folder)),
    };
    plan.file.ancestors().skip(1).take_while(is_ours).try_for_each(delete::empty_folder)
}

/// Backups go beside the settings, because they can hold keys and the library may be shared.
fn back_up(inputs: &MountInputs, plan: &ConfigPlan, content: &[u8]) -> Result<()> {
    let folder = inputs.host.settings_file().with_file_name("backups").join(&plan.agent);
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ").to_string();
    write::create_folders(&folder)?;
    write::create_private_file(&folder.join(format!("{time}-{}", file_name(&plan.file))), content)?;
    let entries = read::entries(&folder).unwrap_or_default();
    let is_backup = |name: &&String| {
        Path::new(name).extension() == plan.file.extension() && name.starts_with(char::is_numeric)
    };
    let backups: Vec<&String> = entries.iter().map(|entry| &entry.name).filter(is_backup).collect();
    backups
        .iter()
        .skip(1)
        .rev()
        .skip(BACKUPS_KEPT)
        .try_for_each(|old| delete::proven(&folder.join(old), Proof::Within(&folder)))
}
