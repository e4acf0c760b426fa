//! What a profile may be called. No agent reads the name, so it only has to suit a file on every system.

use crate::error::{Error, ErrorCode, Result};

const LENGTH_LIMIT: usize = 64;
/// Leaves room, within the 255 bytes of a file's name, for the extension and a temporary prefix.
const BYTE_LIMIT: usize = 192;
const FORBIDDEN: &str = r#"/\:*?"<>|"#;

/// The name without the spaces around it.
pub(super) fn parse(typed: &str) -> Result<&str> {
    let name = typed.trim();
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_lowercase();
    let is_port = matches!(stem.strip_suffix(|last: char| last.is_ascii_digit()), Some("com" | "lpt"));
    let fault = if name.is_empty() {
        "it is empty".to_owned()
    } else if name.chars().count() > LENGTH_LIMIT || name.len() > BYTE_LIMIT {
        "it is too long".to_owned()
    } else if name.contains(char::is_control) {
        "it has a line break or another control character".to_owned()
    } else if let Some(letter) = name.chars().find(|letter| FORBIDDEN.contains(*letter)) {
        format!("a file's name cannot have `{letter}` in it")
    } else if name.starts_with('.') {
        "it starts with a dot".to_owned()
    } else if is_port || matches!(&*stem, "con" | "prn" | "aux" | "nul") {
        "Windows reserves it".to_owned()
    } else {
        return Ok(name);
    };
    Err(Error::new(ErrorCode::InvalidInput, format!("`{typed}` is not a valid name: {fault}"))
        .with_help("try a name like `Client A`, of up to 64 characters"))
}
