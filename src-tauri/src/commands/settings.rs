//! Commands for the settings and the first run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skillkeep::system;
use skillkeep_core::{Agent, Editor, Error, Host, Options, Preferences, Skillkeep};
use tauri::AppHandle;

use super::blocking;
use crate::{session, tray, updater};

#[derive(Debug, Serialize, specta::Type)]
pub struct Settings {
    editor: Option<String>,
    editors_by_extension: BTreeMap<String, String>,
    detected_editors: Vec<Editor>,
    start_at_login: bool,
    check_updates: bool,
    /// `None` if this build cannot update itself.
    check_new_versions: Option<bool>,
    search_directory: bool,
    has_tray: bool,
    version: String,
}

#[derive(Debug, Deserialize, specta::Type)]
pub struct FirstRun {
    library: PathBuf,
    agents: Vec<String>,
    start_at_login: bool,
    setup_skill: bool,
}

#[tauri::command]
#[specta::specta]
pub async fn settings(app: AppHandle) -> Result<Settings, Error> {
    blocking(app, |app, session| {
        let preferences = Preferences::load(&session.host)?;
        Ok(Settings {
            editor: preferences.editor,
            editors_by_extension: preferences.editors_by_extension,
            detected_editors: Editor::detect(&session.host),
            start_at_login: system::starts_at_login(),
            check_updates: preferences.check_updates,
            check_new_versions: updater::is_configured().then_some(preferences.check_new_versions),
            search_directory: preferences.search_directory,
            has_tray: tray::is_visible(app),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn set_editors(
    app: AppHandle,
    editor: Option<String>,
    by_extension: BTreeMap<String, String>,
) -> Result<(), Error> {
    let set = |preferences: &mut Preferences| {
        (preferences.editor, preferences.editors_by_extension) = (editor, by_extension)
    };
    blocking(app, |_, session| Preferences::update(&session.host, set).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_start_at_login(app: AppHandle, on: bool) -> Result<(), Error> {
    blocking(app, move |_, _| system::set_start_at_login(on)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_pruning(app: AppHandle, days: Option<u32>) -> Result<(), Error> {
    blocking(app, move |_, session| session.keep()?.set_pruning(days).map(|()| session.refresh())).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_check_updates(app: AppHandle, on: bool) -> Result<(), Error> {
    blocking(app, move |_, session| {
        Preferences::update(&session.host, |preferences| preferences.check_updates = on).map(drop)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn set_check_new_versions(app: AppHandle, on: bool) -> Result<(), Error> {
    blocking(app, move |_, session| {
        Preferences::update(&session.host, |preferences| preferences.check_new_versions = on).map(drop)
    })
    .await
}

/// The latest version of Skillkeep, if it is newer than this one.
#[tauri::command]
#[specta::specta]
pub async fn new_version(app: AppHandle) -> Result<Option<String>, Error> {
    Ok(updater::newer(&app).await?.map(|update| update.version))
}

#[tauri::command]
#[specta::specta]
pub async fn install_new_version(app: AppHandle, version: String) -> Result<(), Error> {
    updater::install(&app, &version).await
}

/// True the first time it is asked, and never again.
#[tauri::command]
#[specta::specta]
pub async fn take_restart_hint(app: AppHandle) -> Result<bool, Error> {
    blocking(app, |_, session| {
        let mut was_shown = true;
        Preferences::update(&session.host, |preferences| {
            was_shown = std::mem::replace(&mut preferences.restart_hint_shown, true)
        })?;
        Ok(!was_shown)
    })
    .await
}

/// The command line may have connected some to this library already.
#[tauri::command]
#[specta::specta]
pub async fn detected_agents(app: AppHandle, library: PathBuf) -> Result<Vec<Agent>, Error> {
    blocking(app, move |_, session| {
        match Skillkeep::open(&session.host, Some(&library)).and_then(|keep| keep.agents()) {
            Ok(agents) => Ok(agents
                .into_iter()
                .filter(|agent| agent.connected || (agent.detected && agent.path.is_some()))
                .collect()),
            Err(_) => Agent::detect(&session.host),
        }
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn finish_first_run(app: AppHandle, choices: FirstRun) -> Result<(), Error> {
    blocking(app, move |app, session| {
        let mut keep = Skillkeep::init(&session.host, &choices.library)?;
        keep.make_default()?;
        if choices.setup_skill {
            let mut options = Options::default();
            options.seen = true;
            keep.add_setup_skill(options)?;
        }
        if !choices.agents.is_empty() {
            keep.connect(&choices.agents, Options::default())?;
        }
        system::set_start_at_login(choices.start_at_login)?;
        start_with(app, &session.host, keep)
    })
    .await
}

/// Makes a folder the default library and opens it. Without `create`, it must be a library already.
#[tauri::command]
#[specta::specta]
pub async fn open_library(app: AppHandle, folder: PathBuf, create: bool) -> Result<(), Error> {
    blocking(app, move |app, session| {
        let mut keep = if create {
            Skillkeep::init(&session.host, &folder)
        } else {
            Skillkeep::open(&session.host, Some(&folder))
        }?;
        keep.make_default()?;
        start_with(app, &session.host, keep)
    })
    .await
}

fn start_with(app: &AppHandle, host: &Host, keep: Skillkeep) -> Result<(), Error> {
    Preferences::update(host, |preferences| preferences.first_run_done = true)?;
    session::watch(app, keep);
    Ok(())
}
