//! The one command that changes the library, so that the window treats every change alike.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use skillkeep_core::{
    Acceptance, CheckRequest, Error, ExportRequest, Options, Outcome, Skillkeep, TrimAction,
};
use tauri::AppHandle;

use super::blocking;

#[derive(Debug, Deserialize, specta::Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Request {
    Enable { ids: Vec<String> },
    EnableWithNeeds { ids: Vec<String> },
    Disable { ids: Vec<String>, reason: Option<String> },
    SetUp { id: String, description: Option<String> },
    CreateSkill { id: String, description: String },
    CreateBundle { name: String },
    AddSetupSkill,
    Export { ids: Vec<String>, plugin: ExportRequest },
    Move { ids: Vec<String>, bundle: String },
    Rename { id: String, name: String },
    Uninstall { ids: Vec<String>, reason: Option<String> },
    Restore { id: String },
    DeleteArchived { ids: Vec<String> },
    Migrate,
    Undo { operation: Option<String> },
    Connect { agents: Vec<String> },
    Disconnect { agents: Vec<String> },
    SetAgent { id: String, folder: Option<PathBuf>, name: Option<String> },
    Remount,
    Acknowledge { events: Vec<String> },
    CleanUp { ids: Vec<String> },
    Commit { stage: String, accepted: Acceptance },
    Rollback { id: String, leaving: Option<String> },
    Unlink { id: String },
    SetAutoUpdate { id: String, on: bool },
    Import { ids: Vec<String>, preferred: Vec<String> },
    TakeOver { ids: Vec<String> },
    Eject { agents: Vec<String> },
    EnableFor { ids: Vec<String>, agent: String },
    DisableFor { ids: Vec<String>, agent: String },
    AllowFor { ids: Vec<String>, agent: String, allowed: bool },
    Approve { id: String, digest: String },
    RevokeApproval { id: String },
    Fix { check: CheckRequest, files: Vec<String> },
    AcceptFindings { check: CheckRequest, ids: Vec<String>, reason: Option<String> },
    UnacceptFindings { check: CheckRequest, ids: Vec<String> },
    ClearLeftovers { check: CheckRequest },
    ResolveEdit { id: String, take: bool },
    AddProject { folder: PathBuf },
    RemoveProject { folder: PathBuf },
    UseInProject { folder: PathBuf, ids: Vec<String> },
    DropFromProject { folder: PathBuf, ids: Vec<String> },
    VendorInProject { folder: PathBuf, ids: Vec<String>, agents: Vec<String> },
    SetProjectOnly { ids: Vec<String>, only: bool },
    SetManualOnly { ids: Vec<String>, manual: bool },
    SetOwnSwitch { ids: Vec<String>, own: bool },
    Trim { steps: BTreeMap<String, TrimAction> },
    Tag { ids: Vec<String>, tags: Vec<String> },
    Untag { ids: Vec<String>, tags: Vec<String> },
    SetNote { id: String, text: String },
    SaveProfile { name: String, ids: Vec<String> },
    ApplyProfile { name: String },
    DeleteProfile { name: String },
    CreateAdept { folder: PathBuf, slug: String, summary: String, covers: String },
    MigrateAdepts { folder: PathBuf },
    AllowJust { folder: PathBuf, allowed: bool },
    AddAdeptsSkill,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, specta::Type)]
#[serde(rename_all = "snake_case")]
pub enum ChangeMode {
    Preview,
    Ask,
    Consent,
}

#[tauri::command]
#[specta::specta]
pub async fn change(app: AppHandle, request: Request, mode: ChangeMode) -> Result<Outcome, Error> {
    let mut options = Options::default();
    (options.dry_run, options.consent, options.seen) =
        (mode == ChangeMode::Preview, mode == ChangeMode::Consent, true);
    options.attended = true;
    blocking(app, move |_, session| {
        let outcome = dispatch(&session.keep()?, request, options);
        if !options.dry_run {
            session.refresh();
        }
        outcome
    })
    .await
}

fn dispatch(keep: &Skillkeep, request: Request, options: Options) -> Result<Outcome, Error> {
    match request {
        Request::Enable { ids } => keep.enable(&ids, options),
        Request::EnableWithNeeds { ids } => keep.enable_with_needs(&ids, options),
        Request::Disable { ids, reason } => keep.disable(&ids, reason.as_deref(), options),
        Request::SetUp { id, description } => keep.set_up(&id, description.as_deref(), options),
        Request::CreateSkill { id, description } => keep.create_skill(&id, Some(&description), options),
        Request::CreateBundle { name } => keep.create_bundle(&name, options),
        Request::AddSetupSkill => keep.add_setup_skill(options),
        Request::Export { ids, plugin } => keep.export(&ids, &plugin, options),
        Request::Move { ids, bundle } => keep.move_skills(&ids, &bundle, options),
        Request::Rename { id, name } => keep.rename(&id, &name, options),
        Request::Uninstall { ids, reason } => keep.uninstall(&ids, reason.as_deref(), options),
        Request::Restore { id } => keep.restore(&id, options),
        Request::DeleteArchived { ids } => keep.delete_archived(&ids, options),
        Request::Migrate => keep.migrate(None, options),
        Request::Undo { operation: None } => keep.undo_latest_possible(options),
        Request::Undo { operation } => keep.undo(operation.as_deref(), options),
        Request::Connect { agents } => keep.connect(&agents, options),
        Request::Disconnect { agents } => keep.disconnect(&agents, options),
        Request::SetAgent { id, folder, name } => {
            keep.set_agent(&id, folder.as_deref(), name.as_deref(), options)
        }
        Request::Commit { stage, accepted } => keep.commit(&stage, &accepted, options),
        Request::Rollback { id, leaving } => keep.rollback_from(&id, leaving.as_deref(), options),
        Request::SetAutoUpdate { id, on } => keep.set_auto_update(&[id], on, options),
        Request::Unlink { id } => keep.unlink(&id, options),
        Request::Import { ids, preferred } => keep.import_preferring(&ids, &preferred, options),
        Request::TakeOver { ids } => keep.take_over(&ids, options),
        Request::Eject { agents } => keep.eject(&agents, options),
        Request::EnableFor { ids, agent } => keep.enable_for(&ids, &agent, options),
        Request::DisableFor { ids, agent } => keep.disable_for(&ids, &agent, None, options),
        Request::AllowFor { ids, agent, allowed } => keep.allow_for(&ids, &agent, allowed, options),
        Request::Approve { id, digest } => keep.approve(&[id], &[digest], options),
        Request::RevokeApproval { id } => keep.revoke_approval(&[id], options),
        Request::ResolveEdit { id, take } => keep.resolve_edit(&id, take, options),
        Request::Fix { check, files } => keep.fix(&check, &files, options),
        Request::AcceptFindings { check, ids, reason } => {
            keep.accept_findings(&check, &ids, reason.as_deref(), options)
        }
        Request::UnacceptFindings { check, ids } => keep.unaccept_findings(&check, &ids, options),
        Request::ClearLeftovers { check } => keep.clear_leftovers(&check, options),
        Request::AddProject { folder } => keep.add_project(&folder, options),
        Request::RemoveProject { folder } => keep.remove_project(&folder, options),
        Request::UseInProject { folder, ids } => keep.use_in_project(&folder, &ids, options),
        Request::DropFromProject { folder, ids } => keep.drop_from_project(&folder, &ids, options),
        Request::VendorInProject { folder, ids, agents } => {
            keep.vendor_in_project(&folder, &ids, &agents, options)
        }
        Request::SetProjectOnly { ids, only } => keep.set_project_only(&ids, only, options),
        Request::SetManualOnly { ids, manual } => keep.set_manual_only(&ids, manual, options),
        Request::SetOwnSwitch { ids, own } => keep.set_own_switch(&ids, own, None, options),
        Request::Trim { steps } => keep.trim(&steps, options),
        Request::Tag { ids, tags } => keep.tag(&ids, &tags, options),
        Request::Untag { ids, tags } => keep.untag(&ids, &tags, options),
        Request::SetNote { id, text } => keep.set_note(&id, &text, options),
        Request::SaveProfile { name, ids } => keep.save_profile(&name, &ids, options),
        Request::ApplyProfile { name } => keep.apply_profile(&name, options),
        Request::DeleteProfile { name } => keep.delete_profile(&name, options),
        Request::CreateAdept { folder, slug, summary, covers } => {
            keep.create_adept_covering(&folder, &slug, Some(&summary), &[covers], options)
        }
        Request::MigrateAdepts { folder } => keep.migrate_adepts(&folder, options),
        Request::AllowJust { folder, allowed } => keep.allow_just(&folder, allowed, options),
        Request::AddAdeptsSkill => keep.add_adepts_skill(options),
        Request::Remount => keep.mount(true, options),
        Request::Acknowledge { events } => keep.acknowledge(&events, options),
        Request::CleanUp { ids } => keep.clean_up(&ids, options),
    }
}
