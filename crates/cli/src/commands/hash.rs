//! `skillkeep hash`

use std::path::Path;

use skillkeep_core::{Hashes, Result};

use super::Context;
use crate::Exit;
use crate::terminal::{DIM, PLAIN, cell};

pub fn run(context: &Context, folder: &Path) -> Result<Exit> {
    let hashes = Hashes::of(&context.host.expand(folder)).map_err(|failure| failure.during("hashing"))?;
    context.terminal.json_or(&hashes, || {
        let content = hashes
            .content_hash
            .as_deref()
            .unwrap_or("none, because a link cannot be followed within the folder");
        let rows = [("contentHash", content), ("treeHash", &hashes.tree_hash)];
        context.terminal.table(rows.map(|(name, hash)| vec![cell(DIM, name), cell(PLAIN, hash)]));
    });
    Ok(Exit::Done)
}
