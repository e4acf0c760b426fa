//! The desktop shell: window, tray, notifications and dialogs. The rules are all in core.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod allocator;
mod commands;
mod logging;
mod notifications;
mod renderer;
mod session;
mod shell_path;
mod tray;
mod tray_host;
mod updater;
mod wayland;
mod window;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use skillkeep_core::Skillkeep;
use tauri::{AppHandle, Manager, RunEvent};

use crate::session::Session;
use crate::window::PendingAction;

/// One library of skills for every AI coding agent on this machine
#[derive(Debug, Parser)]
#[command(version)]
struct Arguments {
    /// Open this library instead of SKILLKEEP_LIBRARY or the default one
    #[arg(long, value_name = "DIR")]
    library: Option<PathBuf>,
    /// Start without a window, if the desktop has a tray
    #[arg(long)]
    hidden: bool,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // Where the command line is not installed, agents start their servers and hooks through the app.
    if std::env::args_os().nth(1).is_some_and(|first| first == "mcp" || first == "hook") {
        return Ok(skillkeep::run());
    }
    let arguments = Arguments::parse();
    let named = || std::env::var_os("SKILLKEEP_LIBRARY").filter(|value| !value.is_empty()).map(PathBuf::from);
    let library = arguments.library.or_else(named);
    shell_path::adopt();
    let host = skillkeep::system::host()?;
    allocator::keep_small();
    renderer::avoid_software_gl();
    logging::start(&host);
    skillkeep::interrupt::listen();

    let api = commands::api();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(second_launch))
        .plugin(window::state_plugin())
        .manage(Session::new(host))
        .invoke_handler(api.invoke_handler())
        .setup(move |app| {
            let app = app.handle();
            api.mount_events(app);
            notifications::set_sender(app);
            let is_ready = session::start(app, library.as_deref());
            if arguments.hidden && is_ready {
                tray::create(app);
                window::stay_in_tray(app);
            } else {
                window::show(app);
                tray::create_after_delay(app);
            }
            Ok(updater::start(app)?)
        })
        .build(tauri::generate_context!())?;

    app.run(|app, event| match event {
        // The last window has closed. Without a tray to come back from, that is the end.
        RunEvent::ExitRequested { code: None, api, .. } => {
            tray::create(app);
            if tray::is_visible(app) {
                api.prevent_exit();
                window::stay_in_tray(app);
            }
        }
        RunEvent::Exit => _ = Skillkeep::finish_changes(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        _ => {}
    });
    Ok(ExitCode::SUCCESS)
}

fn second_launch(app: &AppHandle, arguments: Vec<String>, folder: String) {
    let Ok(arguments) = Arguments::try_parse_from(arguments) else { return };
    if let Some(library) = arguments.library {
        // A mistyped library must not close the one that is open.
        match Skillkeep::open(&app.state::<Session>().host, Some(&PathBuf::from(folder).join(library))) {
            Ok(keep) => session::watch(app, keep),
            Err(failure) => return window::show_for(app, PendingAction::Failure { failure }),
        }
    }
    if !arguments.hidden {
        window::show(app);
    }
}
