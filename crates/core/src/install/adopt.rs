//! Puts a folder that the user placed under management, or takes it out. Only the marker is touched.

use std::path::Path;

use super::naming::canonical_name;
use super::prepare;
use super::stages::Staged;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::PROVENANCE;
use crate::disk::record;
use crate::error::{Error, Result};
use crate::library::model::last_part;
use crate::library::provenance::Receipt;
use crate::library::resolve::Item;
use crate::plans::Proposal;
use crate::sources;
use crate::sources::address::Source;
use crate::sources::fetcher::Fetcher;

pub(crate) fn require_adoptable(item: Item) -> Result<()> {
    if let Some(own) = item.provenance() {
        return Err(Error::state(format!("`{}` already has a source, `{}`", item.id(), own.source.location))
            .with_help(format!("run `skillkeep unlink {}` first to remove that source", item.id())));
    }
    match &item.markers().link {
        Some(link) => Err(Error::state(format!(
            "`{}` is a link to a checkout, and an update would replace the link",
            link.display()
        ))
        .with_help("update it in the checkout instead")),
        None => Ok(()),
    }
}

/// Stages what the source has under the item's name.
pub(crate) fn prepare_matching(
    fetcher: &mut Fetcher,
    source: &Source,
    item: Item,
    to: &Path,
) -> Result<Staged> {
    let (name, is_skill) = (last_part(item.id()), matches!(item, Item::Skill(_)));
    let contents = fetcher.list(source)?;
    if let Some(candidate) =
        contents.candidates.iter().find(|candidate| canonical_name(&candidate.offer.name, is_skill) == name)
    {
        let package = fetcher.resolve(&contents, candidate)?.kept_as_one_skill(is_skill);
        let staged = prepare::copy(package, None, to, fetcher.context.progress)?;
        if staged.is_skill || !is_skill {
            return Ok(staged);
        }
        delete::proven(to, Proof::Within(to))?;
    }
    let within = contents
        .candidates
        .iter()
        .filter(|_| is_skill)
        .find_map(|candidate| candidate.path_of_skill(name).filter(|path| !path.is_empty()));
    if let Some(path) = within {
        return prepare_matching(
            fetcher,
            &sources::narrow(contents.source.clone(), None, Some(&path))?,
            item,
            to,
        );
    }
    let error = Error::state(format!("`{source}` has nothing that would be installed as `{name}`"));
    Err(match &contents.candidates[..] {
        [only] => error.with_help(format!(
            "the folder needs the name that an install would give it; run `skillkeep rename {} {}` first",
            item.id(),
            canonical_name(&only.offer.name, is_skill)
        )),
        _ => error
            .with_help("rename the folder to the name that an install would give it, then adopt it again"),
    })
}

pub(crate) fn adopt(proposal: &mut Proposal, id: &str, staged: &Staged) -> Result<()> {
    let item = proposal.inventory.resolve(id)?;
    require_adoptable(item)?;
    let short = last_part(&staged.plugin_id);
    let is_taken = proposal.inventory.installed().any(|(_, other)| other.qualifier == short);
    // What was checked is the source, and not the folder that is here.
    let unchecked = Staged { checks: Vec::new(), ..staged.clone() };
    let path = item.path().join(PROVENANCE);
    let receipt = unchecked.receipt(if is_taken { last_part(item.id()) } else { short }, proposal.now);
    let marker = record::to_bytes(&path, &Receipt { adopted: true, ..receipt })?;
    if proposal.plan.exists(&path) {
        proposal.plan.remove_file(&path)?;
    }
    proposal.plan.create_file(&path, marker)?;
    let found = crate::library::hash::listing_of_content(item.path());
    if found.is_ok_and(|files| files != staged.files) {
        proposal.notes.push(format!("its files differ from the source's, and the differences count as your edits; run `skillkeep verify {0}` to list them, or `skillkeep repair {0}` to replace them with the source's files", item.id()));
    }
    proposal.ids = vec![item.id().to_owned()];
    proposal.summary = format!("Adopted {}", item.id());
    Ok(())
}

pub(crate) fn unlink(proposal: &mut Proposal, id: &str) -> Result<()> {
    let (item, _) = proposal.inventory.resolve_installed(id)?;
    proposal.plan.remove_file(&item.path().join(PROVENANCE))?;
    proposal.ids = vec![item.id().to_owned()];
    proposal.summary = format!("Unlinked {} from its source", item.id());
    Ok(())
}
