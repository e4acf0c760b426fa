//! The open library, its watcher, and the view that is pushed to the window and the tray.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use skillkeep_core::{
    Error, ErrorCode, Host, Inventory, Overview, Preferences, Refresher, Result, Skillkeep, Update,
};
use tauri::async_runtime::JoinHandle;
use tauri::{AppHandle, Manager};
use tauri_specta::Event;

use crate::window::{self, PendingAction};
use crate::{notifications, tray};

/// Everything that the window shows at a glance.
#[derive(Debug, Clone, Default, Serialize, specta::Type)]
pub struct View {
    /// Counts up with each change.
    pub revision: u32,
    pub home: String,
    pub library: PathBuf,
    pub first_run: bool,
    /// The last good one; it stays while the library is unreadable.
    pub overview: Option<Arc<Overview>>,
    pub error: Option<Error>,
    pub polling: Option<String>,
}

/// The window should ask for the view.
#[derive(Debug, Clone, Serialize, specta::Type, Event)]
pub struct ViewChanged;

/// A view without the skills and parts that the window already has, since a large library's come to megabytes.
#[derive(Debug, Serialize, specta::Type)]
pub struct ViewUpdate {
    view: View,
    /// How many of the earlier view's skills come before these, and how many after.
    unchanged_skills: (usize, usize),
    /// The same for its parts.
    unchanged_parts: (usize, usize),
}

/// Files have changed although the view has not.
#[derive(Debug, Clone, Serialize, specta::Type, Event)]
pub struct FilesChanged;

pub struct Session {
    pub host: Host,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    view: View,
    open: Option<OpenLibrary>,
    /// The view that the window has.
    last_sent: Option<View>,
}

struct OpenLibrary {
    keep: Skillkeep,
    refresher: Refresher,
    watching: JoinHandle<()>,
}

impl Session {
    pub fn new(host: Host) -> Self {
        Self { host, state: Mutex::default() }
    }

    pub fn view(&self) -> View {
        self.state().view.clone()
    }

    /// `known` is the revision that the window has.
    pub fn view_update(&self, known: Option<u32>) -> ViewUpdate {
        let mut view = self.view();
        let earlier =
            self.state().last_sent.replace(view.clone()).filter(|earlier| Some(earlier.revision) == known);
        let Some((earlier, whole)) = earlier.and_then(|earlier| earlier.overview).zip(view.overview.clone())
        else {
            return ViewUpdate { view, unchanged_skills: (0, 0), unchanged_parts: (0, 0) };
        };
        let (skills, unchanged_skills) = changed_span(&earlier.inventory.skills, &whole.inventory.skills);
        let (parts, unchanged_parts) = changed_span(&earlier.inventory.parts, &whole.inventory.parts);
        let (mut overview, mut inventory) = (Overview::clone(&whole), Inventory::default());
        inventory.bundles.clone_from(&whole.inventory.bundles);
        inventory.problems.clone_from(&whole.inventory.problems);
        (inventory.skills, inventory.parts) = (skills, parts);
        overview.inventory = Arc::new(inventory);
        view.overview = Some(Arc::new(overview));
        ViewUpdate { view, unchanged_skills, unchanged_parts }
    }

    pub fn keep(&self) -> Result<Skillkeep> {
        let keep = self.state().open.as_ref().map(|open| open.keep.clone());
        keep.ok_or_else(|| {
            Error::new(ErrorCode::State, "no library is open").with_help("choose a library in Settings")
        })
    }

    pub fn refresh(&self) {
        self.state().open.iter().for_each(|open| open.refresher.refresh());
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What `new` has between the start and the end that it shares with `old`, and how long those two are.
fn changed_span<T: Clone + PartialEq>(old: &[T], new: &[T]) -> (Vec<T>, (usize, usize)) {
    let before = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let from_the_end = old[before..].iter().rev().zip(new[before..].iter().rev());
    let after = from_the_end.take_while(|(old, new)| old == new).count();
    (new[before..new.len() - after].to_vec(), (before, after))
}

/// Opens the named or default library, and says whether it did. If not, the view says why.
pub fn start(app: &AppHandle, library: Option<&Path>) -> bool {
    let host = &app.state::<Session>().inner().host;
    let preferences = Preferences::load(host);
    let first_run =
        library.is_none() && preferences.as_ref().is_ok_and(|preferences| !preferences.first_run_done);
    let error = match (!first_run).then(|| Skillkeep::open(host, library)) {
        Some(Ok(keep)) => {
            watch(app, keep);
            return true;
        }
        failed => failed.and_then(Result::err),
    };
    let library =
        library.map_or_else(|| preferences.unwrap_or_default().default_library(host), Path::to_owned);
    replace(
        app,
        None,
        View { library: library.to_string_lossy().into_owned().into(), first_run, error, ..View::default() },
    );
    false
}

/// Makes `keep` the open library.
pub fn watch(app: &AppHandle, keep: Skillkeep) {
    tracing::info!(library = %keep.root().display(), "opening");
    let (mut watcher, root) = (keep.watch(), keep.root().to_owned());
    let (refresher, (ready, is_ready)) = (watcher.refresher(), tokio::sync::oneshot::channel());
    let view = View { library: root.clone(), ..View::default() };
    let handle = app.clone();
    let watching = tauri::async_runtime::spawn(async move {
        is_ready.await.ok();
        loop {
            match watcher.next().await {
                Ok(update) => publish(&handle, &root, update),
                Err(stopped) => return change_view(&handle, |view| view.error = Some(stopped)),
            }
        }
    });
    replace(app, Some(OpenLibrary { keep, refresher, watching }), view);
    ready.send(()).ok();
}

fn replace(app: &AppHandle, open: Option<OpenLibrary>, new: View) {
    let session = app.state::<Session>();
    let closed = std::mem::replace(&mut session.state().open, open);
    closed.iter().for_each(|library| library.watching.abort());
    change_view(app, |view| {
        *view =
            View { revision: view.revision, home: session.host.home().to_string_lossy().into_owned(), ..new }
    });
}

fn publish(app: &AppHandle, root: &Path, update: Update) {
    let shown = app.state::<Session>().view();
    if shown.library != root {
        return;
    }
    let notices = app.state::<Session>().keep().map(|keep| keep.take_notices()).unwrap_or_default();
    // Recovery and the following of a move happen at the start, before any page listens to announcements.
    if !notices.is_empty() {
        window::queue_action(app, PendingAction::Recovered { notices });
    }
    let announcements = notifications::announcements_for(&update);
    if update.overview.is_none() && (&shown.error, &shown.polling) == (&update.error, &update.polling) {
        FilesChanged.emit(app).ok();
    } else {
        change_view(app, |view| {
            view.overview = update.overview.or(view.overview.take());
            (view.error, view.polling) = (update.error, update.polling);
        });
    }
    announcements.into_iter().for_each(|announcement| notifications::announce(app, announcement));
}

fn change_view(app: &AppHandle, change: impl FnOnce(&mut View)) {
    let (session, has_window) = (app.state::<Session>(), app.get_webview_window(window::LABEL).is_some());
    {
        let mut state = session.state();
        change(&mut state.view);
        state.view.revision += 1;
        state.last_sent.take_if(|_| !has_window);
    }
    ViewChanged.emit(app).ok();
    tray::refresh(app);
}
