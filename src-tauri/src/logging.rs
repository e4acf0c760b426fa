//! The log: one file a day, for a week.

use skillkeep_core::Host;
use tracing_appender::rolling::{Builder, Rotation};

const DAYS_KEPT: usize = 7;

pub fn start(host: &Host) {
    let folder = host.log_folder();
    std::fs::create_dir_all(&folder).ok();
    let files = Builder::new()
        .rotation(Rotation::DAILY)
        .filename_prefix("skillkeep")
        .filename_suffix("log")
        .max_log_files(DAYS_KEPT)
        .build(&folder);
    let logger = tracing_subscriber::fmt().with_ansi(false).with_max_level(tracing::Level::INFO);
    match files {
        Ok(files) => logger.with_writer(files).init(),
        Err(cause) => {
            logger.with_writer(std::io::stderr).init();
            tracing::warn!(%cause, folder = %folder.display(), "cannot write log files");
        }
    }
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!(%panic);
        report_panic(panic);
    }));
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
}
