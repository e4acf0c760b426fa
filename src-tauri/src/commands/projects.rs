//! Commands that look at a project. Changing one is a `change`.

use std::path::PathBuf;

use skillkeep_core::{Adepts, Error, Options, Project, Suggestions, Syncing};
use tauri::AppHandle;

use super::installs::fetching;
use super::with_library;

#[tauri::command]
#[specta::specta]
pub async fn project(app: AppHandle, folder: PathBuf) -> Result<Project, Error> {
    with_library(app, move |keep| keep.project(&folder)).await
}

#[tauri::command]
#[specta::specta]
pub async fn suggest(app: AppHandle, folder: PathBuf) -> Result<Suggestions, Error> {
    with_library(app, move |keep| keep.suggest(&folder)).await
}

#[tauri::command]
#[specta::specta]
pub async fn adepts(app: AppHandle, folder: PathBuf) -> Result<Adepts, Error> {
    with_library(app, move |keep| keep.adepts(&folder)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stage_sync(app: AppHandle, folder: PathBuf, consent: bool) -> Result<Syncing, Error> {
    let mut options = Options::default();
    options.consent = consent;
    fetching(app, move |keep, progress| keep.stage_sync(&folder, options, progress)).await
}
