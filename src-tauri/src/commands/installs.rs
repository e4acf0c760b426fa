//! Commands for installing, updating, importing and discovering. Committing is a `change`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use skillkeep_core::{
    Choices, Document, Drift, Error, FileEntry, Found, Importable, ImportablePart, KnownSource,
    ManagedPlugin, NameClash, Options, Outcome, Progress, Skillkeep, Stage, StageRequest, Staging, Status,
    UpdateCheck, Updates,
};
use tauri::AppHandle;
use tauri_specta::Event;

use super::{blocking, with_library};

/// What the fetch that is under way is doing.
#[derive(Debug, Clone, Serialize, specta::Type, Event)]
pub struct Fetching(Status);

#[derive(Debug, Serialize, specta::Type)]
pub struct ImportCandidates {
    skills: Vec<Importable>,
    clashes: Vec<NameClash>,
    parts: Vec<ImportablePart>,
    managed: Vec<ManagedPlugin>,
}

/// The window shows one fetch at a time, so a new one cancels the last.
static FETCH: Mutex<Option<Progress>> = Mutex::new(None);

fn replace_fetch(next: Option<Progress>) {
    let last = std::mem::replace(&mut *FETCH.lock().unwrap_or_else(PoisonError::into_inner), next);
    last.iter().for_each(Progress::cancel);
}

pub(super) async fn fetching<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Skillkeep, &Progress) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let window = app.clone();
    let progress = Progress::new(move |status| drop(Fetching(status.clone()).emit(&window)));
    replace_fetch(Some(progress.clone()));
    refreshing(app, move |keep| work(keep, &progress)).await
}

pub(super) async fn refreshing<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Skillkeep) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    blocking(app, |_, session| {
        let result = work(&session.keep()?);
        session.refresh();
        result
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub fn cancel_fetch() {
    replace_fetch(None);
}

#[tauri::command]
#[specta::specta]
pub async fn stage(app: AppHandle, request: StageRequest) -> Result<Staging, Error> {
    fetching(app, move |keep, progress| keep.stage(&request, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stage_updates(app: AppHandle, ids: Vec<String>) -> Result<Updates, Error> {
    fetching(app, move |keep, progress| keep.stage_updates(&ids, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stage_repair(app: AppHandle, id: String) -> Result<Stage, Error> {
    fetching(app, move |keep, progress| keep.stage_repair(&id, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stage_more(app: AppHandle, id: String, names: Vec<String>) -> Result<Stage, Error> {
    fetching(app, move |keep, progress| keep.stage_more(&id, &names, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stage_slim(app: AppHandle, id: String) -> Result<Stage, Error> {
    fetching(app, move |keep, progress| keep.stage_slim(&id, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn choose(
    app: AppHandle,
    stage: String,
    chosen: BTreeMap<String, Vec<String>>,
) -> Result<Stage, Error> {
    fetching(app, move |keep, progress| keep.choose(&stage, &chosen, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn choices(app: AppHandle, id: String) -> Result<Choices, Error> {
    with_library(app, move |keep| keep.choices(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn outdated(app: AppHandle, ids: Vec<String>) -> Result<Vec<UpdateCheck>, Error> {
    fetching(app, move |keep, progress| keep.outdated(&ids, progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn adopt(app: AppHandle, id: String, source: String) -> Result<Outcome, Error> {
    fetching(app, move |keep, progress| keep.adopt(&id, &source, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_source(app: AppHandle, source: String) -> Result<String, Error> {
    fetching(app, move |keep, progress| keep.add_source(&source, Options::default(), progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn refresh_sources(app: AppHandle, sources: Vec<String>) -> Result<Vec<KnownSource>, Error> {
    fetching(app, move |keep, progress| keep.refresh_sources(&sources, progress)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_source(app: AppHandle, source: String) -> Result<String, Error> {
    refreshing(app, move |keep| keep.remove_source(&source, Options::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn discard(app: AppHandle, stage: String) -> Result<(), Error> {
    refreshing(app, move |keep| keep.discard(&stage, Options::default())).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_importable(app: AppHandle, paths: Vec<PathBuf>) -> Result<(), Error> {
    refreshing(app, move |keep| keep.dismiss_importable(&paths)).await
}

#[tauri::command]
#[specta::specta]
pub async fn review(app: AppHandle, stage: String) -> Result<Stage, Error> {
    with_library(app, move |keep| keep.review(&stage)).await
}

#[tauri::command]
#[specta::specta]
pub async fn staged_files(app: AppHandle, stage: String, name: String) -> Result<Vec<FileEntry>, Error> {
    with_library(app, move |keep| keep.staged_files(&stage, &name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn read_staged_file(
    app: AppHandle,
    stage: String,
    name: String,
    file: String,
) -> Result<Document, Error> {
    with_library(app, move |keep| keep.read_staged_file(&stage, &name, &file)).await
}

#[tauri::command]
#[specta::specta]
pub async fn staged_diffs(
    app: AppHandle,
    stage: String,
    name: String,
    files: Vec<String>,
) -> Result<Vec<String>, Error> {
    with_library(app, move |keep| keep.staged_diffs(&stage, &name, &files)).await
}

#[tauri::command]
#[specta::specta]
pub async fn earlier_version(app: AppHandle, id: String) -> Result<Option<String>, Error> {
    with_library(app, move |keep| keep.earlier_version(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn verify(app: AppHandle, ids: Vec<String>) -> Result<Vec<Drift>, Error> {
    with_library(app, move |keep| keep.verify(&ids)).await
}

#[tauri::command]
#[specta::specta]
pub async fn import_candidates(app: AppHandle) -> Result<ImportCandidates, Error> {
    with_library(app, |keep| {
        let skills = keep.importable()?;
        Ok(ImportCandidates {
            clashes: keep.name_clashes(&skills)?,
            skills,
            parts: keep.importable_parts()?,
            managed: keep.managed_plugins(),
        })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn sources(app: AppHandle) -> Result<Vec<KnownSource>, Error> {
    with_library(app, |keep| keep.sources()).await
}

#[tauri::command]
#[specta::specta]
pub async fn search(app: AppHandle, query: String) -> Result<Vec<Found>, Error> {
    with_library(app, move |keep| keep.search(&query)).await
}
