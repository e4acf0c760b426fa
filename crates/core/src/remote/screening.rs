//! Looks for high risks in what arrives, and for secrets in what leaves.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::arriving::place_of;
use super::files::{Blob, Files, LINK, is_archived};
use super::repository::Repository;
use crate::consent::syncing::Secret;
use crate::disk::layout::{Layout, is_marker};
use crate::disk::{text, write};
use crate::error::Result;
use crate::formats::{json, secrets};
use crate::library::findings::{Finding, Risk};
use crate::library::model::{Inventory, last_part};
use crate::library::{provenance, scan};
use crate::sources::paths::joined;
use crate::stamp;

const SECRET_RULE: &str = "embedded-secret";

/// The risk scan, which the caller hands in. It takes a folder and a scan of it.
pub(crate) type RiskScan = fn(&Path, &Inventory) -> Vec<Finding>;

/// The high risks of a bundle that has been put together, except those that the library has already.
pub(super) fn new_risks(
    repository: &Repository,
    layout: &Layout,
    bundle: &str,
    (now, merged): (&Files, &Files),
    risks_in: RiskScan,
) -> Vec<Finding> {
    let high = |folder: &Path| {
        let definition = provenance::load_without_files(folder).ok().flatten().and_then(|it| it.definition);
        let found = risks_in(folder, &scan::as_bundle(folder, last_part(bundle), definition.as_ref()));
        found.into_iter().filter(|finding| finding.risk == Some(Risk::High))
    };
    let mut found = Vec::from_iter(high(&place_of(repository, bundle)));
    if found.is_empty() {
        return found;
    }
    let known = HashSet::<String>::from_iter(high(&layout.absolute(bundle)).map(|finding| finding.id));
    found.retain(|finding| !known.contains(&finding.id));
    let with_full_path = |mut finding: Finding| {
        finding.path = joined(bundle, &finding.path);
        let blob = merged.get(&finding.path);
        // An answer counts only for the content that was shown.
        finding.id = stamp::stable_id("fnd", &[&finding.id, bundle, blob.map_or("", |blob| &blob.id)]);
        let has_only_moved = match is_archived(bundle) {
            true => now.values().any(|own| Some(own) == blob),
            false => {
                now.get(&finding.path).is_some_and(|own| Some(own) == blob)
                    && !layout.absolute(&finding.path).exists()
            }
        };
        (!has_only_moved).then_some(finding)
    };
    found.into_iter().filter_map(with_full_path).collect()
}

/// What looks like a secret in `merged`, on a line that the remote does not have yet.
/// `once_ignored` are the files that were ignored at the last sync, and have moved or lost their `.gitignore`.
pub(super) fn new_secrets(
    repository: &Repository,
    (now, merged): (&Files, &Files),
    remote: &Files,
    once_ignored: &BTreeSet<String>,
    risks_in: RiskScan,
) -> Result<Vec<Secret>> {
    let mut sent = HashSet::<&String>::from_iter(remote.values().map(|blob| &blob.id));
    let mut leaving = Vec::from_iter(merged.iter().filter(|(_, blob)| blob.mode != LINK));
    leaving.sort_by_key(|(path, _)| is_archived(path));
    leaving.retain(|(_, blob)| sent.insert(&blob.id));
    if leaving.is_empty() {
        return Ok(Vec::new());
    }
    let (folder, contents) =
        (repository.work().join("leaving"), repository.read(leaving.iter().map(|it| it.1))?);
    let text_of = |blob: &Blob| text::decode(&contents[&blob.id]).text;
    let mut found = Vec::new();
    let mut add = |path: &str, blob: &Blob, line: u32, message: String| {
        let id = stamp::stable_id("sec", &[path, &blob.id, &line.to_string()]);
        // An entry that this sync would add to the archive is not there yet, so its original is named.
        let original = now.iter().find(|(_, own)| *own == blob).filter(|_| !now.contains_key(path));
        found.push(Secret { id, path: original.map_or(path, |(own, _)| own).to_owned(), line, message });
    };
    write::create_folders(&folder)?;
    for (number, (path, blob)) in leaving.iter().enumerate() {
        // The scan passes over markers, but a note or a switch's reason can hold a secret too.
        let name = Some(last_part(path)).filter(|name| !is_marker(name)).unwrap_or("note.txt");
        let file = folder.join(format!(
            "{number}.{}",
            name.rsplit('.').next().filter(|it| it.len() < 20).unwrap_or("txt")
        ));
        let mut opened = write::open_private(&file)?;
        write::attempt(&file, || std::io::Write::write_all(&mut opened, &contents[&blob.id]))?;
        let declared =
            name.ends_with("mcp.json").then(|| json::parse(&text_of(blob), &mut Vec::new())).flatten();
        if let Some(field) = declared.as_ref().and_then(secrets::field_with_secret) {
            add(path, blob, 1, format!("`{field}` seems to be written out, and not read from a variable"));
        } else if name == ".env" || name == ".env.local" {
            add(path, blob, 1, "a file of this name usually holds keys".to_owned());
        } else if once_ignored
            .iter()
            .any(|old| old == *path || (last_part(old) == name && !remote.contains_key(*path)))
        {
            add(path, blob, 1, "a `.gitignore` kept a file of this name back, and no longer does".to_owned());
        }
    }
    for finding in risks_in(&folder, &scan::as_bundle(&folder, "leaving", None)) {
        let number = finding.path.split('.').next().and_then(|number| number.parse::<usize>().ok());
        let Some((path, blob)) =
            number.and_then(|it| leaving.get(it)).filter(|_| finding.rule == SECRET_RULE)
        else {
            continue;
        };
        let earlier =
            remote.get(*path).map(|blob| repository.read_one(blob)).transpose()?.unwrap_or_default();
        let (earlier, own) = (text::decode(&earlier).text, text_of(blob));
        let line = own.lines().nth((finding.line as usize).saturating_sub(1));
        if !earlier.lines().any(|sent| Some(sent) == line) {
            add(path, blob, finding.line, finding.message);
        }
    }
    Ok(found)
}
