//! Commands that check, score and count.

use std::collections::BTreeMap;

use skillkeep_core::{CheckRequest, Checked, Error, Health, Options, Overlap, Rule, Trim, TrimAction, Usage};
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

#[tauri::command]
#[specta::specta]
pub async fn overlaps(app: AppHandle) -> Result<Vec<Overlap>, Error> {
    with_library(app, |keep| keep.overlaps()).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_trim(
    app: AppHandle,
    agent: Option<String>,
    choices: BTreeMap<String, TrimAction>,
) -> Result<Trim, Error> {
    with_library(app, move |keep| keep.propose_trim(agent.as_deref(), &choices, Options::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn usage(app: AppHandle, id: Option<String>, days: u32) -> Result<Usage, Error> {
    with_library(app, move |keep| keep.usage(id.as_deref(), days, Options::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_usage_counting(app: AppHandle, on: bool) -> Result<(), Error> {
    with_library(app, move |keep| keep.set_usage_counting(on, Options::default())).await
}
