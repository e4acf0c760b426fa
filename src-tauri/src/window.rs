//! The one window. Closing it frees the web view; showing it again makes a new one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, DragDropEvent, Manager, Url, WebviewUrl, WebviewWindowBuilder, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use tauri_specta::Event;

use crate::{tray, wayland};

pub const LABEL: &str = "main";
const FIRST_SIZE: (f64, f64) = (1180.0, 740.0);
/// At login the panel may start after us, and later it may crash. Each check wakes an idle app, so they thin out.
const FAST_TRAY_CHECK: Duration = Duration::from_secs(5);
const SLOW_TRAY_CHECK: Duration = Duration::from_secs(20);
/// Asks for the view while the page's own code is still loading. `backend-events.ts` takes the answer.
const PREFETCH_VIEW: &str = "window.firstView = window.__TAURI_INTERNALS__.invoke('view', { known: null });";

/// Something that the tray or a notification wants the window to do.
#[derive(Debug, Clone, Serialize, specta::Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PendingAction {
    /// Open the wizard for this event.
    Event {
        id: String,
    },
    Activity,
    /// Stage what was dropped on the window.
    Stage {
        sources: Vec<String>,
    },
    Import,
    Updates,
    /// Offer the new version of Skillkeep.
    NewVersion,
    /// Sync with the remote, where its questions can be answered.
    Sync,
    Approve {
        id: String,
    },
    Edit {
        id: String,
    },
    /// Preview this profile.
    Profile {
        name: String,
    },
    /// Say what was done about an interrupted operation.
    Recovered {
        notices: Vec<String>,
    },
    /// Show this error.
    Failure {
        failure: skillkeep_core::Error,
    },
    /// Flip this bundle's switch, which failed in the tray or needs the user's consent.
    Switch {
        id: String,
        on: bool,
    },
}

/// The window should ask for the pending action.
#[derive(Debug, Clone, Serialize, specta::Type, Event)]
pub struct ActionPending;

/// Whether files are being held over the window.
#[derive(Debug, Clone, Serialize, specta::Type, Event)]
pub struct Dragging(bool);

/// Kept here because the window may not exist yet, let alone be listening.
static PENDING_ACTION: Mutex<Option<PendingAction>> = Mutex::new(None);

/// A window that is on its way shows waiting events by itself, so they need no notification.
static IS_OPENING: AtomicBool = AtomicBool::new(false);

/// Remembers the window's size and position between runs.
pub fn state_plugin() -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new().with_state_flags(remembered()).build()
}

fn remembered() -> StateFlags {
    match wayland::is_in_use() {
        true => StateFlags::MAXIMIZED,
        false => StateFlags::MAXIMIZED | StateFlags::SIZE | StateFlags::POSITION,
    }
}

pub fn show(app: &AppHandle) {
    IS_OPENING.store(true, Ordering::Relaxed);
    let (app, handle) = (app.clone(), app.clone());
    let open = move || {
        let shown = match handle.get_webview_window(LABEL) {
            Some(window) => window.unminimize().and_then(|()| window.set_focus()),
            None => create(&handle),
        };
        IS_OPENING.store(false, Ordering::Relaxed);
        shown.unwrap_or_else(|cause| tracing::error!(%cause, "cannot show the window"));
    };
    // Building a window inside an event handler deadlocks on Windows, so it gets a turn of its own. That is on the
    // main thread: from another, the window could be closed before Tauri has listed it, and then stay listed for good.
    tauri::async_runtime::spawn(async move { app.run_on_main_thread(open) });
}

pub fn show_for(app: &AppHandle, action: PendingAction) {
    queue_action(app, action);
    show(app);
}

/// The window does it now, or when it is next opened.
pub fn queue_action(app: &AppHandle, action: PendingAction) {
    *PENDING_ACTION.lock().unwrap_or_else(PoisonError::into_inner) = Some(action);
    ActionPending.emit(app).ok();
}

pub fn take_pending_action() -> Option<PendingAction> {
    PENDING_ACTION.lock().unwrap_or_else(PoisonError::into_inner).take()
}

/// Whether the user can see the window.
pub fn is_on_screen(app: &AppHandle) -> bool {
    IS_OPENING.load(Ordering::Relaxed)
        || app.get_webview_window(LABEL).is_some_and(|window| !window.is_minimized().unwrap_or(false))
}

/// Carries on without a window for as long as the tray icon can be seen.
pub fn stay_in_tray(app: &AppHandle) {
    static IS_CHECKING: AtomicBool = AtomicBool::new(false);
    if IS_CHECKING.swap(true, Ordering::Relaxed) {
        return;
    }
    let app = app.clone();
    std::thread::spawn(move || {
        for pause in [FAST_TRAY_CHECK; 12].into_iter().chain(std::iter::repeat(SLOW_TRAY_CHECK)) {
            std::thread::sleep(pause);
            if app.get_webview_window(LABEL).is_none() && !tray::is_visible(&app) {
                tracing::info!("no tray can be seen, so the window opens");
                show(&app);
            }
        }
    });
}

fn create(app: &AppHandle) -> tauri::Result<()> {
    let (width, height) = wayland::last_size(app).unwrap_or(FIRST_SIZE);
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Skillkeep")
        .inner_size(width, height)
        .min_inner_size(860.0, 520.0)
        .initialization_script(PREFETCH_VIEW)
        .on_navigation(is_own_page)
        .build()?;
    let app = app.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::DragDrop(drag) = event {
            follow_drag(&app, drag);
        }
        if matches!(event, WindowEvent::Resized(_))
            && let Some(window) = app.get_webview_window(LABEL)
        {
            wayland::remember_size(window.as_ref());
        }
        // The plugin saves only on a clean exit, which a logout from the tray is not.
        if matches!(event, WindowEvent::CloseRequested { .. }) {
            app.save_window_state(remembered())
                .unwrap_or_else(|cause| tracing::warn!(%cause, "cannot save the window's place"));
        }
    });
    Ok(())
}

fn follow_drag(app: &AppHandle, drag: &DragDropEvent) {
    match drag {
        DragDropEvent::Over { .. } => {}
        DragDropEvent::Enter { paths, .. } => drop(Dragging(!paths.is_empty()).emit(app)),
        _ => drop(Dragging(false).emit(app)),
    }
    if let DragDropEvent::Drop { paths, .. } = drag
        && !paths.is_empty()
    {
        show_for(
            app,
            PendingAction::Stage {
                sources: paths.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
            },
        );
    }
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri"
        || url.host_str() == Some("tauri.localhost")
        || (tauri::is_dev() && url.host_str() == Some("localhost"))
}
