//! Shows long work on a terminal, and lets Ctrl+C cancel it cleanly.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use skillkeep_core::Progress;

use crate::terminal::{Terminal, inert};

const INTERRUPTED: i32 = 130;

static RUNNING: Mutex<Option<Progress>> = Mutex::new(None);

pub fn following<T>(terminal: &Terminal, work: impl FnOnce(&Progress) -> T) -> T {
    let spinner = if terminal.json { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    ProgressStyle::with_template("{spinner} {wide_msg}")
        .into_iter()
        .for_each(|style| spinner.set_style(style));
    spinner.enable_steady_tick(Duration::from_millis(120));
    let shown = spinner.clone();
    let progress = Progress::new(move |status| {
        let bytes = if status.bytes > 0 { format!("  {}", HumanBytes(status.bytes)) } else { String::new() };
        let percent = status.percent.map(|percent| format!("  {percent}%")).unwrap_or_default();
        shown.set_message(format!("{}{bytes}{percent}", inert(&status.activity)));
    });
    let running = || RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    *running() = Some(progress.clone());
    // A second Ctrl+C, or one at a question, ends the program as it always does.
    ctrlc::set_handler(move || {
        running().take().map_or_else(|| std::process::exit(INTERRUPTED), |progress| progress.cancel())
    })
    .ok();
    let result = work(&progress);
    *running() = None;
    spinner.finish_and_clear();
    result
}
