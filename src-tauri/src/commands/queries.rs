//! Commands that only look.

use skillkeep_core::{
    ArchiveEntry, Automation, Detail, Document, Edge, Error, FileEntry, Grid, McpServers, Operation, Presence,
};
use tauri::{AppHandle, State};

use super::{blocking, with_library};
use crate::session::{Session, ViewUpdate};
use crate::window::{self, PendingAction};

#[tauri::command]
#[specta::specta]
pub async fn view(app: AppHandle, known: Option<u32>) -> Result<ViewUpdate, Error> {
    blocking(app, move |_, session| Ok(session.view_update(known))).await
}

#[tauri::command]
#[specta::specta]
pub fn take_pending_action() -> Option<PendingAction> {
    window::take_pending_action()
}

#[tauri::command]
#[specta::specta]
pub fn refresh(session: State<Session>) {
    session.refresh();
}

#[tauri::command]
#[specta::specta]
pub async fn show(app: AppHandle, id: String) -> Result<Detail, Error> {
    with_library(app, move |keep| keep.show(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn presence(app: AppHandle, id: String) -> Result<Vec<Presence>, Error> {
    with_library(app, move |keep| keep.presence(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn read_file(app: AppHandle, id: String, file: String) -> Result<Document, Error> {
    with_library(app, move |keep| keep.read_file(&id, &file)).await
}

#[tauri::command]
#[specta::specta]
pub async fn dependency_edges(app: AppHandle, id: String) -> Result<Vec<Edge>, Error> {
    with_library(app, move |keep| keep.neighbourhood(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn archive(app: AppHandle) -> Result<Vec<ArchiveEntry>, Error> {
    with_library(app, move |keep| keep.archive()).await
}

#[tauri::command]
#[specta::specta]
pub async fn archived_files(app: AppHandle, entry: String) -> Result<Vec<FileEntry>, Error> {
    with_library(app, move |keep| keep.archived_files(&entry)).await
}

#[tauri::command]
#[specta::specta]
pub async fn read_archived_file(app: AppHandle, entry: String, file: String) -> Result<Document, Error> {
    with_library(app, move |keep| keep.read_archived_file(&entry, &file)).await
}

#[tauri::command]
#[specta::specta]
pub async fn history(app: AppHandle) -> Result<Vec<Operation>, Error> {
    with_library(app, move |keep| keep.history()).await
}

#[tauri::command]
#[specta::specta]
pub async fn grid(app: AppHandle) -> Result<Grid, Error> {
    with_library(app, move |keep| keep.grid()).await
}

#[tauri::command]
#[specta::specta]
pub async fn automation(app: AppHandle, id: String) -> Result<Automation, Error> {
    with_library(app, move |keep| keep.automation(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn mcp_servers(app: AppHandle) -> Result<McpServers, Error> {
    with_library(app, move |keep| keep.mcp_servers()).await
}

#[tauri::command]
#[specta::specta]
pub async fn kept_edit_diff(app: AppHandle, id: String) -> Result<String, Error> {
    with_library(app, move |keep| keep.kept_edit_diff(&id)).await
}
