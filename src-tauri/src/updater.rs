//! New versions of Skillkeep itself. A build that was given no release address and key never looks for one.

use std::time::Duration;

use skillkeep_core::{Error, ErrorCode, Preferences, Result, Skillkeep};
use tauri::{AppHandle, Manager};
use tauri_plugin_updater::{Update, UpdaterExt};

use crate::notifications::{self, Announcement};
use crate::session::Session;
use crate::window::PendingAction;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A window that is still opening would miss the announcement, and at login the network may not be up yet.
const SETTLING: Duration = Duration::from_secs(10);
const CHECK_TIMEOUT: Duration = Duration::from_secs(30);

/// The address of the latest release's description, and the public key that its files are signed for.
fn source() -> Option<(String, String)> {
    // Only a debug build takes them from its environment, for the tests.
    let value = |name: &str, built_in: Option<&str>| {
        let given = std::env::var(name).ok().filter(|_| cfg!(debug_assertions));
        given.or(built_in.map(str::to_owned)).filter(|value| !value.is_empty())
    };
    value("SKILLKEEP_RELEASE_URL", option_env!("SKILLKEEP_RELEASE_URL"))
        .zip(value("SKILLKEEP_RELEASE_KEY", option_env!("SKILLKEEP_RELEASE_KEY")))
}

pub fn is_configured() -> bool {
    source().is_some()
}

/// Looks for a new version soon and then once a day, for as long as the user wants that.
pub fn start(app: &AppHandle) -> tauri::Result<()> {
    let Some((_, key)) = source() else { return Ok(()) };
    app.plugin(tauri_plugin_updater::Builder::new().pubkey(key).build())?;
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        tokio::time::sleep(SETTLING).await;
        loop {
            if Preferences::load(&app.state::<Session>().host).is_ok_and(|it| it.check_new_versions) {
                announce(&app).await;
            }
            tokio::time::sleep(DAY).await;
        }
    });
    Ok(())
}

async fn announce(app: &AppHandle) {
    match newer(app).await {
        Ok(Some(update)) => {
            let text = format!("Skillkeep {} is available", update.version);
            notifications::announce(app, Announcement { text, action: PendingAction::NewVersion });
        }
        Ok(None) => {}
        Err(failure) => tracing::info!(%failure, "cannot look for a new version"),
    }
}

pub async fn newer(app: &AppHandle) -> Result<Option<Update>> {
    let failed =
        |cause: String| Error::new(ErrorCode::Fetch, format!("cannot look for a new version: {cause}"));
    let (address, _) = source().ok_or_else(|| failed("this build has no release address".to_owned()))?;
    let address = address.parse().map_err(|cause| failed(format!("{cause}")))?;
    let builder = app.updater_builder().timeout(CHECK_TIMEOUT).endpoints(vec![address]);
    let updater = builder.and_then(|builder| builder.build()).map_err(|cause| failed(cause.to_string()))?;
    updater.check().await.map_err(|cause| failed(cause.to_string()))
}

/// Downloads the version that the user was shown, checks its signature, installs it and starts it.
pub async fn install(app: &AppHandle, version: &str) -> Result<()> {
    let failed = |cause: String| {
        Error::new(ErrorCode::Refused, format!("Skillkeep {version} was not installed: {cause}"))
    };
    let update = newer(app).await?.filter(|update| update.version == version);
    let mut update = update.ok_or_else(|| failed("it is no longer the latest version".to_owned()))?;
    // A download may take longer than a check.
    update.timeout = None;
    let bytes = update.download(|_, _| {}, || {}).await.map_err(|cause| failed(cause.to_string()))?;
    // On Windows the installer ends this process at once.
    if cfg!(windows) {
        Skillkeep::finish_changes();
    }
    update.install(bytes).map_err(|cause| failed(cause.to_string()))?;
    app.request_restart();
    Ok(())
}
