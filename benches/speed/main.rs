//! Measures release builds beside their peers. `scripts/benchmark` runs it; docs/development/performance.md has the method.

#![allow(clippy::expect_used, clippy::unwrap_used)]

#[cfg(target_os = "linux")]
#[path = "."]
mod linux {
    pub mod commands;
    #[allow(dead_code)]
    #[path = "../../tests/window/desktop.rs"]
    pub mod desktop;
    #[allow(dead_code)]
    #[path = "../../tests/window/driver.rs"]
    pub mod driver;
    pub mod figures;
    pub mod growth;
    pub mod library;
    pub mod usage;
    pub mod window;
}

#[cfg(target_os = "linux")]
use linux::{commands, desktop, driver, figures, growth, library, usage, window};

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    let parts = [
        ("list", commands::list as fn(&mut figures::Table)),
        ("install", commands::install),
        ("switch", commands::switch),
        ("scale", commands::scale),
        ("usage", usage::usage),
        ("growth", growth::growth),
        ("start", window::start),
        ("window", window::large_library),
        ("idle", window::idle),
    ];
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = named.iter().find(|name| parts.iter().all(|(known, _)| known != name)) {
        eprintln!("`{unknown}` is none of {:?}", parts.map(|(name, _)| name));
        return 2.into();
    }
    let mut table = figures::Table::start();
    for (_, part) in parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|one| one == name))
    {
        part(&mut table);
    }
    u8::from(table.has_miss).into()
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), &'static str> {
    Err("the benchmark needs Linux")
}
