//! The address of a library's remote.

use url::Url;

use crate::error::{Error, ErrorCode, Result};
use crate::platform::Host;

/// A user name this long in a web address is a token.
const TOKEN_LENGTH: usize = 20;

/// Anything that git takes, with a folder made absolute. It is stored, so it may hold no password.
pub(crate) fn parse(host: &Host, typed: &str) -> Result<String> {
    let (typed, invalid) = (typed.trim(), |message: &str| Error::new(ErrorCode::InvalidInput, message));
    if typed.is_empty() || typed.starts_with('-') || typed.contains(char::is_control) {
        return Err(invalid("that is not the address of a git repository")
            .with_help("give the address that you would give to `git clone`"));
    }
    let has_login = |url: Url| {
        url.password().is_some() || (url.scheme().starts_with("http") && url.username().len() >= TOKEN_LENGTH)
    };
    if Url::parse(typed).is_ok_and(has_login) {
        return Err(invalid("the address has a password or token in it, which would be stored in a file")
            .with_help("leave it out, and use SSH or one of git's credential helpers"));
    }
    let folder = host.expand(typed);
    if !folder.is_absolute() && typed.split('/').next().is_some_and(|start| start.contains(':')) {
        return Ok(typed.to_owned());
    }
    let folder = std::path::absolute(&folder).map_err(|cause| Error::read(&folder, &cause))?;
    Ok(folder.to_string_lossy().into_owned())
}
