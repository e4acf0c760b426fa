//! Commands for syncing the library with its remote.

use skillkeep_core::{Error, Options, Outcome, SyncAnswers};
use tauri::AppHandle;

use super::installs::{fetching, refreshing};

#[tauri::command]
#[specta::specta]
pub async fn set_remote(app: AppHandle, url: Option<String>) -> Result<Option<String>, Error> {
    refreshing(app, move |keep| keep.set_remote(url.as_deref(), Options::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_auto_sync(app: AppHandle, on: bool) -> Result<(), Error> {
    refreshing(app, move |keep| keep.set_auto_sync(on, Options::default())).await
}

/// With `clone`, it brings in the library at that address instead.
#[tauri::command]
#[specta::specta]
pub async fn sync_remote(
    app: AppHandle,
    clone: Option<String>,
    answers: SyncAnswers,
) -> Result<Outcome, Error> {
    let mut options = Options::default();
    options.seen = true;
    fetching(app, move |keep, progress| match clone {
        Some(url) => keep.clone_remote(&url, &answers, options, progress),
        None => keep.sync_remote(&answers, options, progress),
    })
    .await
}
