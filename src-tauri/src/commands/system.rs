//! Commands that hand something to another program.

use std::path::PathBuf;

use serde::Deserialize;
use skillkeep_core::{Error, ErrorCode, Opening, Options};
use tauri::{AppHandle, Manager, Url};

use super::blocking;
use crate::session::Session;

#[derive(Debug, Deserialize, specta::Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place {
    Plugins,
    Logs,
    Agent { id: String },
}

/// GTK would start in its list of recent files, where it accepts no typed folder.
fn picker(app: &AppHandle, title: &str) -> rfd::AsyncFileDialog {
    rfd::AsyncFileDialog::new().set_title(title).set_directory(app.state::<Session>().host.home())
}

#[tauri::command]
#[specta::specta]
pub async fn pick_folder(app: AppHandle, title: String) -> Option<PathBuf> {
    let folder = picker(&app, &title).set_can_create_directories(true).pick_folder().await?;
    Some(folder.path().to_owned())
}

#[tauri::command]
#[specta::specta]
pub async fn pick_archive(app: AppHandle) -> Option<PathBuf> {
    let dialog = picker(&app, "Choose an archive to install");
    let file = dialog.add_filter("Archives", &["zip", "skill", "gz", "tgz", "tar"]).pick_file().await?;
    Some(file.path().to_owned())
}

#[tauri::command]
#[specta::specta]
pub async fn open_in_editor(app: AppHandle, id: String, file: Option<String>) -> Result<(), Error> {
    blocking(app, move |_, session| {
        let path = session.keep()?.locate(&id, file.as_deref())?;
        Opening::of(&session.host, &path)?.start()
    })
    .await
}

/// For a finding or a project's document, which have a path and no id.
#[tauri::command]
#[specta::specta]
pub async fn open_at_line(app: AppHandle, folder: PathBuf, file: PathBuf, line: u32) -> Result<(), Error> {
    blocking(app, move |_, session| Opening::at_line(&session.host, &folder.join(file), Some(line))?.start())
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn edit_clash(app: AppHandle, stage: String, name: String, clash: String) -> Result<(), Error> {
    blocking(app, move |_, session| {
        let draft = session.keep()?.clash_draft(&stage, &name, &clash, Options::default())?;
        Opening::of(&session.host, &draft)?.start()
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn reveal(app: AppHandle, id: String) -> Result<(), Error> {
    blocking(app, move |_, session| Opening::reveal(&session.keep()?.locate(&id, None)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn reveal_place(app: AppHandle, place: Place) -> Result<(), Error> {
    blocking(app, move |_, session| {
        let folder = match place {
            Place::Plugins => session.keep()?.root().join("plugins"),
            Place::Logs => session.host.log_folder(),
            Place::Agent { id } => {
                let agent = session.keep()?.agents()?.into_iter().find(|agent| agent.id == id);
                agent
                    .and_then(|agent| agent.path)
                    .ok_or_else(|| Error::new(ErrorCode::UnknownResource, format!("`{id}` has no folder")))?
            }
        };
        Opening::reveal(&folder)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn open_link(app: AppHandle, link: String) -> Result<(), Error> {
    blocking(app, move |_, _| {
        let url = Url::parse(&link).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
        let url = url.ok_or_else(|| {
            Error::new(ErrorCode::InvalidInput, format!("Skillkeep will not open `{link}`"))
                .with_help("it opens only http, https and mailto links")
        })?;
        opener::open_browser(url.as_str()).map_err(|cause| {
            Error::new(ErrorCode::Launch, format!("the browser did not start: {cause}"))
                .with_help("check the system's default browser")
        })
    })
    .await
}
