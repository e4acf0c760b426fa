//! Tells the user about events: a toast if the window is on screen, else a system notification.

use notify_rust::{Notification, NotificationResponse};
use serde::Serialize;
use skillkeep_core::{Event, Update};
use tauri::AppHandle;
use tauri_specta::Event as _;

use crate::window::{self, PendingAction};

const LONGEST_LINE: usize = 120;

/// One batch of events, however many.
#[derive(Debug, Clone, Serialize, specta::Type, tauri_specta::Event)]
pub struct Announcement {
    pub text: String,
    /// Where a click leads.
    pub action: PendingAction,
}

/// What an update of the watcher has that is worth telling.
pub fn announcements_for(update: &Update) -> Vec<Announcement> {
    let importable = match &update.importable[..] {
        [] => None,
        [path] => Some(format!(
            "{} has appeared in an agent's folder",
            path.file_name().unwrap_or_default().display()
        )),
        many => Some(format!("{} skills have appeared in your agents' folders", many.len())),
    };
    let updates = match &update.updates[..] {
        [] => match &update.updated[..] {
            [] => None,
            [id] => Some(format!("{id} has updated itself")),
            many => Some(format!("{} skills and bundles have updated themselves", many.len())),
        },
        [check] => Some(format!("{} has an update", check.id)),
        many => Some(format!("{} updates are available", many.len())),
    };
    let others = [(importable, PendingAction::Import), (updates, PendingAction::Updates)].into_iter();
    let approvals = update.unapproved.first().map(|id| Announcement {
        text: format!("The hooks or MCP servers of {id} have changed and need your approval"),
        action: PendingAction::Approve { id: id.clone() },
    });
    let edits = update.edits.first().map(|edit| Announcement {
        text: format!(
            "An agent edited {}, and you need to choose which version to keep",
            edit.file.trim_start_matches("plugins/")
        ),
        action: PendingAction::Edit { id: edit.id.clone() },
    });
    of_events(&update.events)
        .into_iter()
        .chain(approvals)
        .chain(edits)
        .chain(others.filter_map(|(text, action)| Some(Announcement { text: text?, action })))
        .collect()
}

fn of_events(events: &[Event]) -> Option<Announcement> {
    Some(match events {
        [] => return None,
        [event] => {
            Announcement { text: event.headline(), action: PendingAction::Event { id: event.id.clone() } }
        }
        // Only the latest 100 are kept, so there may have been more.
        many if many.len() >= 100 => Announcement {
            text: "There are 100 or more changes in your library".to_owned(),
            action: PendingAction::Activity,
        },
        many => Announcement {
            text: format!("There are {} changes in your library", many.len()),
            action: PendingAction::Activity,
        },
    })
}

pub fn announce(app: &AppHandle, announcement: Announcement) {
    if window::is_on_screen(app) {
        announcement.emit(app).ok();
    } else {
        let app = app.clone();
        std::thread::spawn(move || notify(&app, announcement));
    }
}

/// Without it, macOS shows our notifications as the Finder's. It works only for an installed app.
pub fn set_sender(app: &AppHandle) {
    cfg_select! {
        target_os = "macos" => notify_rust::set_application(&app.config().identifier)
            .unwrap_or_else(|cause| tracing::warn!(%cause, "cannot name the sender of notifications")),
        _ => _ = app,
    }
}

/// Blocks until the notification is clicked or goes away.
fn notify(app: &AppHandle, announcement: Announcement) {
    let mut notification = Notification::new();
    // A summary is plain text to every notification server, whereas a body may be read as markup.
    notification
        .appname("Skillkeep")
        .summary(&one_line(&announcement.text))
        .body("Click to review it in Skillkeep.")
        .action("default", "Review");
    // Windows shows nothing for an id that no installer has registered.
    #[cfg(windows)]
    if tauri::utils::platform::bundle_type().is_some() {
        notification.app_id(&app.config().identifier);
    }
    // Each system reports a click on the text and one on the button in its own way.
    let respond = |response: &NotificationResponse| {
        if !matches!(response, NotificationResponse::Closed(_)) {
            window::show_for(app, announcement.action);
        }
    };
    let shown = notification.show().and_then(|shown| shown.wait_for_response(respond));
    shown.unwrap_or_else(|cause| tracing::warn!(%cause, "cannot show a notification"));
}

/// A name from a plugin, made fit for a menu or notification.
pub fn one_line(text: &str) -> String {
    let is_control = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_control, " ").chars().take(LONGEST_LINE).collect()
}
