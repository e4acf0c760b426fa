//! Commands that check and score.

use skillkeep_core::{CheckRequest, Checked, Error, Health, Options, Rule};
use tauri::AppHandle;

use super::with_library;

#[tauri::command]
#[specta::specta]
pub async fn health(app: AppHandle) -> Result<Health, Error> {
    with_library(app, |keep| keep.health(Options::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn check(app: AppHandle, request: CheckRequest) -> Result<Checked, Error> {
    with_library(app, move |keep| keep.check(&request)).await
}

#[tauri::command]
#[specta::specta]
pub fn rules() -> Vec<Rule> {
    Rule::all().cloned().collect()
}
