//! The tray icon: the library's status, what is waiting, and a switch for each bundle.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use skillkeep_core::{Options, Outcome, SkillStatus};
use tauri::image::Image;
use tauri::menu::{CheckMenuItemBuilder, MenuBuilder, MenuItemBuilder, SubmenuBuilder};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, include_image};

use crate::session::{Session, View};
use crate::window::{self, PendingAction};
use crate::{notifications, tray_host};

const ID: &str = "skillkeep";
const ICON: Image = include_image!("icons/tray.png");
const ICON_WAITING: Image = include_image!("icons/tray-waiting.png");
const MOST_BUNDLES: usize = 200;
const AFTER_THE_WINDOW: Duration = Duration::from_millis(1500);
const AFTER_A_CHANGE: Duration = Duration::from_millis(300);

/// What the menu says. It is rebuilt only when this changes, since rebuilding closes it.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Contents {
    status: String,
    waiting: usize,
    /// Each bundle's id, title and switch.
    bundles: Vec<(String, String, bool)>,
    /// Each profile's name, and whether it is active.
    profiles: Vec<(String, bool)>,
    /// The caption of the item that syncs, if the library has a remote.
    sync: Option<&'static str>,
}

static SHOWN: Mutex<Option<Contents>> = Mutex::new(None);

/// The window comes first.
pub fn create_after_delay(app: &AppHandle) {
    on_main_thread_after(AFTER_THE_WINDOW, app, create);
}

/// Only the first call does anything.
pub fn create(app: &AppHandle) {
    static IS_TRIED: AtomicBool = AtomicBool::new(false);
    if IS_TRIED.swap(true, Ordering::Relaxed) {
        return;
    }
    let build = || {
        // Some panels show no icon until it has a menu.
        let menu = MenuBuilder::new(app).text("open", "Open Skillkeep").text("quit", "Quit").build()?;
        TrayIconBuilder::with_id(ID)
            .icon(ICON)
            .menu(&menu)
            .on_menu_event(|app, event| on_menu_item(app, event.id().as_ref()))
            .build(app)
    };
    // Without the appindicator library, building panics.
    if !matches!(catch_unwind(AssertUnwindSafe(build)), Ok(Ok(_))) {
        tracing::warn!("cannot make a tray icon, so closing the window will quit");
    }
    refresh(app);
}

pub fn is_visible(app: &AppHandle) -> bool {
    app.tray_by_id(ID).is_some() && tray_host::exists()
}

/// Building the menu holds up the window's thread, so the window gets to show a change first.
pub fn refresh(app: &AppHandle) {
    on_main_thread_after(AFTER_A_CHANGE, app, |app| {
        let Some(tray) = app.tray_by_id(ID) else { return };
        let contents = Contents::of(&app.state::<Session>().view());
        if SHOWN.lock().unwrap_or_else(PoisonError::into_inner).replace(contents.clone()).as_ref()
            != Some(&contents)
        {
            build_menu(app, &tray, &contents)
                .unwrap_or_else(|cause| tracing::warn!(%cause, "cannot update the tray"));
        }
    });
}

fn on_main_thread_after(pause: Duration, app: &AppHandle, work: fn(&AppHandle)) {
    let app = app.clone();
    tauri::async_runtime::spawn(async move {
        tokio::time::sleep(pause).await;
        app.clone().run_on_main_thread(move || work(&app)).ok();
    });
}

impl Contents {
    fn of(view: &View) -> Self {
        let Some(overview) = view.overview.as_ref().filter(|_| view.error.is_none()) else {
            let status =
                if view.error.is_some() { "The library cannot be read" } else { "No library is open yet" };
            return Self {
                status: status.to_owned(),
                waiting: 0,
                bundles: Vec::new(),
                profiles: Vec::new(),
                sync: None,
            };
        };
        let skills = || overview.inventory.skills.iter().filter(|skill| skill.status != SkillStatus::Draft);
        let agents = match overview.agents.iter().filter(|agent| agent.connected).count() {
            0 => "no agents".to_owned(),
            1 => "1 agent".to_owned(),
            count => format!("{count} agents"),
        };
        let inventory = &overview.inventory;
        let with_contents = inventory.bundles.iter().filter(|bundle| {
            !inventory.skills_of(&bundle.id).is_empty() || !inventory.parts_of(&bundle.id).is_empty()
        });
        Self {
            status: format!(
                "{} of {} skills enabled, {agents} connected",
                skills().filter(|skill| skill.enabled).count(),
                skills().count()
            ),
            waiting: overview.events.iter().filter(|event| !event.acknowledged).count(),
            sync: overview.remote.as_ref().map(|remote| match remote.problem {
                Some(_) => "Finish the sync…",
                None => "Sync now",
            }),
            profiles: overview
                .profiles
                .iter()
                .map(|profile| (profile.name.clone(), profile.active))
                .collect(),
            bundles: with_contents
                .take(MOST_BUNDLES)
                .map(|bundle| (bundle.id.clone(), bundle.title.clone(), bundle.enabled))
                .collect(),
        }
    }
}

fn build_menu(app: &AppHandle, tray: &TrayIcon, contents: &Contents) -> tauri::Result<()> {
    let mut bundles = SubmenuBuilder::new(app, "Bundles").enabled(!contents.bundles.is_empty());
    for (id, title, is_on) in &contents.bundles {
        let flip = format!("{}:{id}", if *is_on { "off" } else { "on" });
        bundles =
            bundles.item(&CheckMenuItemBuilder::with_id(flip, label(title)).checked(*is_on).build(app)?);
    }
    let mut menu =
        MenuBuilder::new(app).item(&MenuItemBuilder::new(&contents.status).enabled(false).build(app)?);
    if contents.waiting > 0 {
        menu = menu.text("activity", format!("Review changes ({})", contents.waiting));
    }
    menu = menu.separator().text("open", "Open Skillkeep");
    if let Some(caption) = contents.sync {
        menu = menu.text("sync", caption);
    }
    if !contents.profiles.is_empty() {
        let mut profiles = SubmenuBuilder::new(app, "Profiles");
        for (name, is_active) in &contents.profiles {
            profiles = profiles
                .text(format!("profile:{name}"), label(name) + if *is_active { " (active)" } else { "…" });
        }
        menu = menu.item(&profiles.build()?);
    }
    let menu = menu.item(&bundles.build()?).separator().text("quit", "Quit").build()?;
    tray.set_menu(Some(menu))?;
    tray.set_icon(Some(if contents.waiting > 0 { ICON_WAITING } else { ICON }))?;
    tray.set_title(Some(if contents.waiting > 0 { contents.waiting.to_string() } else { String::new() }))?;
    tray.set_tooltip(Some(match contents.waiting {
        0 => format!("Skillkeep: {}", contents.status),
        count => format!("Skillkeep: {}. Changes to review: {count}", contents.status),
    }))
}

/// `&` marks a menu's shortcut key.
fn label(text: &str) -> String {
    notifications::one_line(text).replace('&', "&&")
}

fn on_menu_item(app: &AppHandle, item: &str) {
    match item.split_once(':').unwrap_or((item, "")) {
        ("open", _) => window::show(app),
        ("activity", _) => window::show_for(app, PendingAction::Activity),
        ("profile", name) => window::show_for(app, PendingAction::Profile { name: name.to_owned() }),
        ("sync", _) => window::show_for(app, PendingAction::Sync),
        ("quit", _) => app.exit(0),
        (flip @ ("on" | "off"), id) => {
            let (app, id, on) = (app.clone(), id.to_owned(), flip == "on");
            tauri::async_runtime::spawn_blocking(move || switch(&app, id, on));
        }
        _ => {}
    }
}

fn switch(app: &AppHandle, id: String, on: bool) {
    let (session, options) = (app.state::<Session>(), Options::default());
    let outcome = session
        .keep()
        .and_then(|keep| if on { keep.enable(&[&id], options) } else { keep.disable(&[&id], None, options) });
    if !matches!(outcome, Ok(Outcome::Done(_))) {
        // The menu has ticked the item by itself. The window asks the question, or shows the error.
        SHOWN.lock().unwrap_or_else(PoisonError::into_inner).take();
        refresh(app);
        window::show_for(app, PendingAction::Switch { id, on });
    }
    session.refresh();
}
