//! The user's tags and notes. They are markers, so they are no edit of a skill, and outlast its versions.

use std::collections::BTreeSet;

use crate::disk::layout::{NOTE, TAGGED};
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::split_id;
use crate::library::resolve::Item;
use crate::library::{detail, tags};
use crate::plans::Proposal;
use crate::plans::markers::{remove_marker, set_marker};
use crate::words::listed;

const NOTE_LIMIT: usize = 20_000;

pub(crate) fn tag(proposal: &mut Proposal, ids: &[impl AsRef<str>], typed: &[impl AsRef<str>]) -> Result<()> {
    let items = folders(proposal, ids)?;
    let wanted = typed.iter().map(|tag| tags::parse(tag.as_ref())).collect::<Result<BTreeSet<_>>>()?;
    if wanted.is_empty() {
        return Err(
            Error::new(ErrorCode::InvalidInput, "no tag was named").with_help("give at least one tag")
        );
    }
    for item in items {
        for tag in wanted.iter().filter(|tag| item.markers().tags().all(|(own, _)| own != **tag)) {
            set_marker(&mut proposal.plan, item, &format!("{TAGGED}{tag}"), true)?;
        }
    }
    let verb = if proposal.plan.is_empty() { "Already tagged" } else { "Tagged" };
    proposal.summary = format!("{verb} {} with {}", listed(&proposal.ids), listed(&Vec::from_iter(wanted)));
    Ok(())
}

/// With no tags named, it removes them all.
pub(crate) fn untag(
    proposal: &mut Proposal,
    ids: &[impl AsRef<str>],
    typed: &[impl AsRef<str>],
) -> Result<()> {
    let (inventory, items) = (proposal.inventory, folders(proposal, ids)?);
    let named = typed.iter().map(|tag| inventory.known_tag(tag.as_ref())).collect::<Result<BTreeSet<_>>>()?;
    let (mut removed, mut inherited) = (BTreeSet::new(), BTreeSet::new());
    for item in items {
        let going = item.markers().tags().filter(|(tag, _)| named.is_empty() || named.contains(tag));
        let (going, markers): (Vec<_>, BTreeSet<_>) =
            going.map(|(tag, it)| (tag, it.to_ascii_lowercase())).unzip();
        markers.iter().try_for_each(|marker| remove_marker(&mut proposal.plan, item, marker))?;
        removed.extend(going);
        let bundle = inventory.bundle(split_id(item.id()).0).filter(|it| !proposal.ids.contains(&it.id));
        inherited
            .extend(bundle.into_iter().flat_map(|it| it.tags.intersection(&named).map(|tag| (&it.id, tag))));
    }
    proposal.notes.extend(
        inherited.iter().map(|(bundle, tag)| format!("the bundle `{bundle}` still has the tag `{tag}`")),
    );
    proposal.summary = match Vec::from_iter(removed) {
        none if none.is_empty() => format!("No tag to take off {}", listed(&proposal.ids)),
        tags => format!("Took {} off {}", listed(&tags), listed(&proposal.ids)),
    };
    Ok(())
}

/// An empty text removes the note.
pub(crate) fn set_note(proposal: &mut Proposal, id: &str, text: &str) -> Result<()> {
    let (item, text) = (proposal.inventory.resolve(id)?.require_folder("given a note")?, text.trim());
    if text.chars().count() > NOTE_LIMIT {
        return Err(Error::new(
            ErrorCode::InvalidInput,
            format!("the note has over {NOTE_LIMIT} characters"),
        )
        .with_help("shorten it, or keep the text in a file of its own"));
    }
    let (id, old) = (item.id(), detail::note_of(item));
    proposal.ids = vec![id.to_owned()];
    proposal.summary = match (old.as_deref(), text) {
        (old, _) if old.unwrap_or_default() == text => {
            proposal.summary = format!("The note on {id} is unchanged");
            return Ok(());
        }
        (_, "") => format!("Removed the note on {id}"),
        (None, _) => format!("Added a note to {id}"),
        _ => format!("Replaced the note on {id}"),
    };
    if text.is_empty() {
        return remove_marker(&mut proposal.plan, item, NOTE);
    }
    item.markers().all(NOTE).try_for_each(|file| proposal.plan.remove_file(file))?;
    proposal.plan.create_file(&item.markers().place(item.path(), NOTE), format!("{text}\n"))
}

fn folders<'a>(proposal: &mut Proposal<'a>, ids: &[impl AsRef<str>]) -> Result<Vec<Item<'a>>> {
    let items = proposal.inventory.resolve_all(ids)?;
    proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
    items.into_iter().map(|item| item.require_folder("tagged")).collect()
}
