//! On Wayland a window's size includes its title bar and shadow, and one that is restored to that size grows each
//! time. So there the size of the page is remembered instead.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tauri::{AppHandle, Manager, Webview};

/// The page gets its new size after the window does.
const SETTLING: Duration = Duration::from_millis(500);

pub fn is_in_use() -> bool {
    let is_refused = std::env::var("GDK_BACKEND").is_ok_and(|backends| backends.starts_with("x11"));
    cfg!(target_os = "linux") && std::env::var_os("WAYLAND_DISPLAY").is_some() && !is_refused
}

fn file(app: &AppHandle) -> Option<PathBuf> {
    Some(app.path().app_config_dir().ok().filter(|_| is_in_use())?.join("page-size.json"))
}

pub fn last_size(app: &AppHandle) -> Option<(f64, f64)> {
    let (width, height): (u16, u16) = serde_json::from_slice(&std::fs::read(file(app)?).ok()?).ok()?;
    Some((width.into(), height.into()))
}

/// Call it whenever the window is resized.
pub fn remember_size(page: &Webview) {
    static IS_WAITING: AtomicBool = AtomicBool::new(false);
    let Some(file) = file(page.app_handle()).filter(|_| !IS_WAITING.swap(true, Ordering::Relaxed)) else {
        return;
    };
    let page = page.clone();
    let save = move || -> tauri::Result<()> {
        if !page.window().is_maximized()? {
            let size = page.bounds()?.size.to_logical::<u16>(page.window().scale_factor()?);
            file.parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(file, serde_json::to_vec(&(size.width, size.height))?)?;
        }
        Ok(())
    };
    std::thread::spawn(move || {
        std::thread::sleep(SETTLING);
        IS_WAITING.store(false, Ordering::Relaxed);
        save().unwrap_or_else(|cause| tracing::info!(%cause, "cannot save the window's size"));
    });
}
