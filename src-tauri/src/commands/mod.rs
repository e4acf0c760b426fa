//! What the window may ask for. `ui/src/api/bindings.ts` is generated from this.

mod changes;
mod directory;
mod health;
mod installs;
mod projects;
mod queries;
mod remote;
mod settings;
mod system;

use skillkeep_core::{Error, ErrorCode, Skillkeep};
use tauri::{AppHandle, Manager};
use tauri_specta::{Builder, ErrorHandlingMode, collect_commands, collect_events};

use crate::session::{self, Session};
use crate::{notifications, window};

pub fn api() -> Builder<tauri::Wry> {
    Builder::new()
        .commands(collect_commands![
            queries::view,
            queries::take_pending_action,
            queries::refresh,
            queries::show,
            queries::presence,
            queries::grid,
            queries::automation,
            queries::mcp_servers,
            queries::kept_edit_diff,
            queries::read_file,
            queries::dependency_edges,
            queries::archive,
            queries::archived_files,
            queries::read_archived_file,
            queries::history,
            changes::change,
            health::health,
            health::check,
            health::rules,
            health::overlaps,
            health::propose_trim,
            health::usage,
            health::set_usage_counting,
            projects::project,
            projects::suggest,
            projects::adepts,
            projects::stage_sync,
            installs::cancel_fetch,
            installs::stage,
            installs::stage_updates,
            installs::stage_repair,
            installs::stage_more,
            installs::stage_slim,
            installs::choose,
            installs::choices,
            installs::outdated,
            installs::adopt,
            installs::add_source,
            installs::refresh_sources,
            installs::remove_source,
            installs::discard,
            installs::dismiss_importable,
            installs::review,
            installs::staged_files,
            installs::read_staged_file,
            installs::staged_diffs,
            installs::earlier_version,
            installs::verify,
            installs::import_candidates,
            installs::sources,
            installs::search,
            directory::search_directory,
            directory::set_search_directory,
            remote::set_remote,
            remote::set_auto_sync,
            remote::sync_remote,
            settings::set_check_updates,
            settings::set_check_new_versions,
            settings::new_version,
            settings::install_new_version,
            settings::settings,
            settings::set_editors,
            settings::set_start_at_login,
            settings::set_pruning,
            settings::take_restart_hint,
            settings::detected_agents,
            settings::finish_first_run,
            settings::open_library,
            system::pick_folder,
            system::pick_archive,
            system::open_in_editor,
            system::open_at_line,
            system::edit_clash,
            system::reveal,
            system::reveal_place,
            system::open_link,
        ])
        .events(collect_events![
            session::ViewChanged,
            session::FilesChanged,
            notifications::Announcement,
            installs::Fetching,
            window::ActionPending,
            window::Dragging
        ])
        .error_handling(ErrorHandlingMode::Throw)
        .disable_serde_phases()
        // The only large integers are file sizes.
        .dangerously_cast_bigints_to_number()
}

/// Runs `work` off the main thread, so that the window never waits for the disk.
async fn blocking<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&AppHandle, &Session) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let result = tauri::async_runtime::spawn_blocking(move || work(&app, &app.state::<Session>())).await;
    let result = result.map_err(|cause| {
        Error::new(ErrorCode::State, format!("Skillkeep has a bug: {cause}"))
            .with_help("the log has the details: choose Show logs in Settings")
    })?;
    result.inspect_err(
        |failure| tracing::info!(code = %failure.code, message = ?failure.message, "a command failed"),
    )
}

async fn with_library<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Skillkeep) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    blocking(app, |_, session| work(&session.keep()?)).await
}

#[cfg(test)]
mod tests {
    const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/api/bindings.ts");

    #[test]
    fn the_typescript_bindings_are_current() {
        let folder = tempfile::tempdir().unwrap();
        let fresh = folder.path().join("bindings.ts");
        super::api().export(specta_typescript::Typescript::default(), &fresh).unwrap();
        if std::env::var_os("UPDATE_BINDINGS").is_some() {
            std::fs::copy(&fresh, COMMITTED).unwrap();
        }
        assert!(
            std::fs::read(fresh).unwrap() == std::fs::read(COMMITTED).unwrap(),
            "stale: run `UPDATE_BINDINGS=1 cargo test --workspace bindings`"
        );
    }
}
