//! `skillkeep new` and `skillkeep export`

use std::path::PathBuf;

use skillkeep_core::{Error, ErrorCode, ExportRequest, Result};

use super::{Context, library};
use crate::Exit;

const OWN_BUNDLE: &str = "personal";

pub fn new(context: &Context, name: &str, description: Option<String>) -> Result<Exit> {
    let id = if name.contains('/') { name.to_owned() } else { format!("{OWN_BUNDLE}/{name}") };
    let keep = context.open()?;
    let exit = library::with_description(context, description, |text| {
        keep.create_skill(&id, text, context.options)
    })?;
    if matches!(exit, Exit::Done) && !context.terminal.json && !context.options.dry_run {
        context.terminal.hint(format!("run `skillkeep open {id} SKILL.md` to write its instructions"));
    }
    Ok(exit)
}

pub fn export(
    context: &Context,
    ids: &[String],
    to: PathBuf,
    name: Option<String>,
    version: Option<String>,
) -> Result<Exit> {
    let keep = context.open()?;
    // Whoever forgets the destination would otherwise get a folder that is named after the last skill.
    let is_id = |word: &&str| !to.exists() && !ids.iter().any(|id| id == word) && keep.show(word).is_ok();
    if let Some(id) = to.to_str().filter(is_id) {
        return Err(Error::new(
            ErrorCode::InvalidInput,
            format!("`{id}` is in the library, and is not a destination"),
        )
        .with_help(format!(
            "end the command with a folder or a zip file; for a folder of that name, write `./{id}`"
        )));
    }
    let mut request = ExportRequest::default();
    (request.to, request.name, request.version) = (to, name, version);
    context.change(|keep, options| keep.export(ids, &request, options))
}
