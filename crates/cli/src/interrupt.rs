//! Ctrl+C and SIGTERM cancel a fetch, and let a change that is under way finish before the program ends.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use skillkeep_core::{Progress, Skillkeep};

/// How long the command gets to say what it did, once its change is complete.
const TIME_TO_REPORT: Duration = Duration::from_secs(2);

static FETCH: Mutex<Option<Progress>> = Mutex::new(None);
/// What a shell expects of a program that was told to stop: 128 and the signal's number.
static EXIT_CODE: AtomicI32 = AtomicI32::new(0);

/// Handles the signals from now on. Without that, a signal is a kill, which the next start recovers from.
#[cfg(unix)]
pub fn listen() {
    use signal_hook::consts::{SIGINT, SIGTERM};

    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) {
        std::thread::spawn(move || signals.forever().for_each(stop));
    }
}

/// Handles Ctrl+C from now on.
#[cfg(not(unix))]
pub fn listen() {
    const SIGINT: i32 = 2;
    ctrlc::set_handler(|| stop(SIGINT)).ok();
}

pub(crate) fn exit_code() -> Option<u8> {
    u8::try_from(EXIT_CODE.load(Ordering::SeqCst)).ok().filter(|code| *code != 0)
}

/// The fetch that a signal cancels.
pub(crate) fn fetch() -> MutexGuard<'static, Option<Progress>> {
    FETCH.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stop(signal: i32) {
    let code = 128 + signal;
    // A cancelled fetch ends the command with its own error, once it has cleaned up.
    if let Some(progress) = fetch().take() {
        return progress.cancel();
    }
    // Whoever asks twice will not wait. The journal has the change taken back at the next start.
    if EXIT_CODE.swap(code, Ordering::SeqCst) != 0 {
        std::process::exit(code);
    }
    std::thread::spawn(move || {
        if Skillkeep::finish_changes() {
            std::thread::sleep(TIME_TO_REPORT);
        }
        std::process::exit(code);
    });
}
