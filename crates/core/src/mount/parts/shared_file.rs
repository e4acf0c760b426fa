//! Our share of a file of the user's: a block of rules, or entries among its hooks. All else in it stays, byte
//! for byte.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::hooks::{is_our_entry, words_of};
use super::ledger::SharedRecord;
use super::plan::WantedShare;
use crate::disk::layout::{Layout, file_name};
use crate::disk::{read, text};
use crate::error::plain_cause;
use crate::formats::text_block::{self, Marks};
use crate::formats::{hook_entries, json};
use crate::stamp;

const SIZE_LIMIT: u64 = 16 * 1024 * 1024;
const NOT_UTF8: &str = "it is not saved as UTF-8";

/// The change to one file.
#[derive(Debug)]
pub(super) struct Edit {
    /// The file as it was read, and as it should be. `None` stands for no file.
    pub(super) before: Option<Vec<u8>>,
    pub(super) after: Option<Vec<u8>>,
    pub(super) record: SharedRecord,
    /// Our block, if the user has edited it and it is about to be replaced.
    pub(super) edited_block: Option<String>,
}

/// Reads the file and works out its next version. The error is a reason fit to show.
pub(super) fn edit(
    layout: &Layout,
    tags: &[String],
    path: &Path,
    wanted: &WantedShare,
    known: Option<&SharedRecord>,
) -> Result<Edit, String> {
    let before = read::optional(read::bytes(path, SIZE_LIMIT))
        .map_err(|cause| format!("it cannot be read: {}", plain_cause(&cause)))?;
    if before.is_none() && read::occupied(path) {
        return Err("it is a broken link".to_owned());
    }
    let decoded = text::decode(before.as_deref().unwrap_or_default());
    let old = if decoded.has_windows_lines() {
        text::unix_lines(decoded.text.clone())
    } else {
        decoded.text.clone()
    };
    let mut record = SharedRecord { purpose: wanted.purpose.clone(), ..known.cloned().unwrap_or_default() };
    record.made_file |= before.is_none();
    record.is_json |= !wanted.entries.is_empty();
    let mut edited_block = None;
    let new = match record.is_json {
        true => with_entries(layout, &old, wanted, &mut record)?,
        false => with_block(
            &Vec::from_iter(tags.iter().map(|tag| Marks::new(tag))),
            &old,
            wanted,
            &mut record,
            &mut edited_block,
        )?,
    };
    let is_blank = new.chars().all(|letter| letter.is_whitespace() || "{}".contains(letter));
    let after = match () {
        _ if is_blank && record.made_file => None,
        _ if new == old => before.clone(),
        _ if path.metadata().is_ok_and(|file| file.permissions().readonly()) => {
            return Err("it is read-only".to_owned());
        }
        _ => Some(decoded.encode_lines(&new).ok_or(NOT_UTF8)?),
    };
    Ok(Edit { before, after, record, edited_block })
}

fn with_entries(
    layout: &Layout,
    old: &str,
    wanted: &WantedShare,
    record: &mut SharedRecord,
) -> Result<String, String> {
    let is_ours = |entry: &Value| {
        is_our_entry(layout, entry)
            || words_of(entry).iter().any(|word| wanted.ejected_scripts.contains(word))
    };
    let with = |text: &str, entries: &[(&str, &Value)], made: &mut BTreeSet<String>| {
        hook_entries::edit(text, entries, is_ours, made)
    };
    let entries = Vec::from_iter(wanted.entries.iter().map(|(event, entry)| (*event, entry)));
    let had_none = with(old, &[], &mut BTreeSet::new())? == old;
    let new = with(old, &entries, &mut record.made_keys)?;
    if had_none && !entries.is_empty() {
        let taken_out_again = with(&new, &[], &mut record.made_keys.clone())?;
        record.original = (taken_out_again != old && !record.made_file).then(|| old.to_owned());
    }
    let content = |text: &str| text.replace(|letter: char| letter.is_whitespace() || letter == ',', "");
    let is_same = |original: &&String| {
        let both_empty = ["", "{}"].contains(&content(original).as_str()) && content(&new) == "{}";
        both_empty
            || (content(original) == content(&new)
                && json::parse(original, &mut Vec::new()) == json::parse(&new, &mut Vec::new()))
    };
    Ok(record.original.as_ref().filter(|_| entries.is_empty()).filter(is_same).cloned().unwrap_or(new))
}

/// The first of `marks` is written, and a block with any of them is replaced.
fn with_block(
    marks: &[Marks],
    old: &str,
    wanted: &WantedShare,
    record: &mut SharedRecord,
    edited_block: &mut Option<String>,
) -> Result<String, String> {
    let hidden = wanted.hides.as_deref().filter(|hidden| record.made_file && hidden.exists());
    let pointer = hidden.map(|hidden| format!("Read `{}` and follow it too.", file_name(hidden)));
    let texts = Vec::from_iter(pointer.iter().chain(wanted.texts.values()).map(|text| text.trim()));
    let block = (!wanted.texts.is_empty()).then(|| marks[0].around(&texts.join("\n\n")));
    let digest = |text: &str| stamp::digest(&[text.trim_end()]);
    let written = std::mem::replace(&mut record.blocks, BTreeSet::from_iter(block.as_deref().map(digest)));
    let Some(place) = marks.iter().find_map(|marks| marks.find(old).transpose()).transpose()? else {
        record.gap = text_block::gap_after(old).to_owned();
        return Ok(block.map_or_else(|| old.to_owned(), |block| format!("{old}{}{block}", record.gap)));
    };
    let present = &old[place.clone()];
    if !written.contains(&digest(present)) && !record.blocks.contains(&digest(present)) {
        // The user's version stays for as long as the rules in the library do not change.
        if written == record.blocks {
            return Ok(old.to_owned());
        }
        *edited_block = Some(present.to_owned());
    }
    Ok(match block {
        Some(block) => format!("{}{block}{}", &old[..place.start], &old[place.end..]),
        None => text_block::without(old, place, &record.gap),
    })
}

/// Whether the file is not there yet, or is one that we made and that nobody has added to.
pub(super) fn holds_only_ours(path: &Path, record: Option<&SharedRecord>) -> bool {
    let Ok(text) = text::read(path) else { return !read::occupied(path) };
    let is_untouched = |record: &SharedRecord| match record.is_json {
        true => json::parse(&text, &mut Vec::new())
            .is_some_and(|json| json.as_object().is_some_and(|keys| keys.len() == 1)),
        false => record.blocks.contains(&stamp::digest(&[text.trim_end()])),
    };
    record.is_some_and(|record| record.made_file && is_untouched(record))
}
