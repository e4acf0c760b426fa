//! Shows long work on a terminal, and lets Ctrl+C cancel it cleanly.

use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use skillkeep_core::Progress;

use crate::interrupt;
use crate::terminal::{Terminal, printable};

pub fn with_spinner<T>(terminal: &Terminal, work: impl FnOnce(&Progress) -> T) -> T {
    let spinner = if terminal.json { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    ProgressStyle::with_template("{spinner} {wide_msg}")
        .into_iter()
        .for_each(|style| spinner.set_style(style));
    spinner.enable_steady_tick(Duration::from_millis(120));
    let shown = spinner.clone();
    let progress = Progress::new(move |status| {
        let bytes = if status.bytes > 0 { format!("  {}", HumanBytes(status.bytes)) } else { String::new() };
        let percent = status.percent.map(|percent| format!("  {percent}%")).unwrap_or_default();
        shown.set_message(format!("{}{bytes}{percent}", printable(&status.activity)));
    });
    *interrupt::fetch() = Some(progress.clone());
    let result = work(&progress);
    *interrupt::fetch() = None;
    spinner.finish_and_clear();
    result
}
