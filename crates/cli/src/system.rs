//! What core leaves to its callers: the environment, and starting at login.

use std::path::{Path, PathBuf};

use auto_launch::{AutoLaunch, AutoLaunchBuilder, LinuxLaunchMode, MacOSLaunchMode};
use skillkeep_core::{Error, ErrorCode, Host, Result};

const APP: &str = "skillkeep-app";

/// This machine, as the environment describes it.
pub fn host() -> Result<Host> {
    let home = std::env::home_dir().filter(|home| home.is_absolute());
    let home = home.ok_or_else(|| {
        Error::new(ErrorCode::Config, "cannot tell where your home folder is")
            .with_help("set the variable HOME to its full path")
    })?;
    let host = Host::new(home, std::env::vars_os());
    Ok(server_launcher().into_iter().fold(host, Host::with_program))
}

/// The command line if it is installed beside this program. The app understands `mcp` too.
fn server_launcher() -> Option<PathBuf> {
    if let Some(image) = app_image() {
        return Some(image);
    }
    let own = std::env::current_exe().ok()?;
    Some(own.with_file_name(format!("skillkeep{}", std::env::consts::EXE_SUFFIX)))
        .filter(|beside| beside.is_file())
        .or(Some(own))
}

/// The AppImage that this program runs from. Its own path then lasts only while it runs.
fn app_image() -> Option<PathBuf> {
    let (image, folder) = std::env::var_os("APPIMAGE").zip(std::env::var_os("APPDIR"))?;
    std::env::current_exe().ok()?.starts_with(folder).then(|| image.into())
}

/// Whether the app starts, in the tray, when the user logs in.
pub fn starts_at_login() -> bool {
    login_item(Path::new(APP)).and_then(|item| item.is_enabled()).unwrap_or(false)
}

/// Turns that on or off. The app must be installed beside this program.
pub fn set_start_at_login(on: bool) -> Result<()> {
    let name = format!("{APP}{}", std::env::consts::EXE_SUFFIX);
    let app = app_image().unwrap_or_else(|| std::env::current_exe().unwrap_or_default().with_file_name(name));
    if on && !app.is_file() {
        let error = Error::new(ErrorCode::State, format!("cannot find the app at `{}`", app.display()));
        return Err(error.with_help("turn this on in the app's Settings instead"));
    }
    let changed = login_item(&app).and_then(|item| if on { item.enable() } else { item.disable() });
    changed.map_err(|cause| {
        Error::new(ErrorCode::Write, format!("cannot change whether the app starts at login: {cause}"))
    })
}

fn login_item(app: &Path) -> auto_launch::Result<AutoLaunch> {
    let path = app.to_string_lossy();
    // The path becomes part of a command line everywhere but on macOS.
    let command = if cfg!(target_os = "macos") { path.into_owned() } else { format!("\"{path}\"") };
    AutoLaunchBuilder::new()
        .set_app_name("Skillkeep")
        .set_app_path(&command)
        .set_args(&["--hidden"])
        .set_linux_launch_mode(LinuxLaunchMode::XdgAutostart)
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .build()
}
