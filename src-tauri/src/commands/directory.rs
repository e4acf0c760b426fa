//! Commands for searching the public directory of skills.

use skillkeep_core::{DirectorySkill, Error, Preferences, Progress};
use tauri::AppHandle;

use super::{blocking, with_library};

/// It shows no progress and cannot be cancelled, since the window just drops an answer that comes too late.
#[tauri::command]
#[specta::specta]
pub async fn search_directory(app: AppHandle, query: String) -> Result<Vec<DirectorySkill>, Error> {
    with_library(app, move |keep| keep.search_directory(&query, &Progress::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_search_directory(app: AppHandle, on: bool) -> Result<(), Error> {
    blocking(app, move |_, session| {
        Preferences::update(&session.host, |preferences| preferences.search_directory = on).map(drop)
    })
    .await
}
