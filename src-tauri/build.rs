//! Builds the window's pages before they are embedded.

use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    for input in
        ["ui/src", "ui/index.html", "ui/package-lock.json", "ui/vite.config.ts", "src-tauri/capabilities"]
    {
        println!("cargo:rerun-if-changed={input}");
    }
    if !tauri_build::is_dev() {
        if !Path::new("ui/node_modules").exists() {
            npm(&["ci", "--include=dev"])?;
        }
        npm(&["run", "build"])?;
    }
    let attributes =
        tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*.json");
    Ok(tauri_build::try_build(attributes)?)
}

fn npm(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(arguments).current_dir("ui").status();
    let status = status.map_err(|cause| format!("building the window needs Node.js and npm: {cause}"))?;
    if status.success() { Ok(()) } else { Err(format!("`npm {}` failed", arguments.join(" ")).into()) }
}
