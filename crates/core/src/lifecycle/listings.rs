//! Takes an uninstalled skill out of the manifests that list it, and puts a restored one back.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::disk::layout::{SKILL_FILE, below};
use crate::disk::plan::Plan;
use crate::disk::text;
use crate::error::Result;
use crate::formats::json_entries::Entry;
use crate::formats::{json, listed_skills, manifest};
use crate::library::files;

/// One of an archive record's `listings`.
#[derive(Serialize, Deserialize)]
struct Listing {
    /// From the bundle's root.
    file: String,
    #[serde(flatten)]
    entry: Entry,
}

/// Returns what the skill's archive record has to keep for `put_back`.
pub(super) fn take_out(plan: &mut Plan, bundle: &Path, skill: &Path) -> Result<Vec<Value>> {
    let mut taken = Vec::new();
    for (file, _) in manifest::LOCATIONS {
        let path = bundle.join(file);
        let Some(decoded) = editable(plan, &path) else { continue };
        let Some((rest, entry)) = listed_skills::take(&decoded.text, &below(bundle, skill)) else { continue };
        // An empty list would bring in the skills that the author left unlisted.
        let is_emptied =
            json::parse(&rest, &mut Vec::new()).is_some_and(|it| json::items(&it["skills"]).is_empty());
        let is_other_skill =
            |path: &Path| path.ends_with(SKILL_FILE) && !path.starts_with(skill) && plan.exists(path);
        if is_emptied && files::walk(bundle).any(|found| is_other_skill(found.path())) {
            continue;
        }
        if let Some(bytes) = decoded.encode(&rest) {
            plan.edit_file(&path, bytes)?;
            taken.extend(serde_json::to_value(Listing { file: file.to_owned(), entry }).ok());
        }
    }
    Ok(taken)
}

/// Returns a note for each manifest that could not take the skill back.
pub(super) fn put_back(plan: &mut Plan, bundle: &Path, skill: &Path, taken: &[Value]) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for Listing { file, entry } in taken.iter().filter_map(|listing| Listing::deserialize(listing).ok()) {
        // Anyone may have written the record, so all that it can do is to list this skill in a manifest.
        let path = bundle.join(&file);
        if manifest::LOCATIONS.iter().all(|(location, _)| *location != file) || !plan.exists(&path) {
            continue;
        }
        let relist = |decoded: text::Decoded| {
            let Some(whole) = entry.put_into(&decoded.text).ok()? else { return Some(None) };
            let (rest, _) = listed_skills::take(&whole, &below(bundle, skill))?;
            let is_all = json::parse(&rest, &mut Vec::new()) == json::parse(&decoded.text, &mut Vec::new());
            decoded.encode(&whole).filter(|_| is_all).map(Some)
        };
        match editable(plan, &path).and_then(relist) {
            Some(bytes) => bytes.into_iter().try_for_each(|bytes| plan.edit_file(&path, bytes))?,
            None => notes
                .push(format!("`{}` listed it, and could not be edited to list it again", path.display())),
        }
    }
    Ok(notes)
}

fn editable(plan: &Plan, path: &Path) -> Option<text::Decoded> {
    let content = (!path.is_symlink() && plan.may_change(path)).then(|| plan.content(path).ok()).flatten();
    content.map(|bytes| text::decode(&bytes))
}
