//! Where things are installed from.
//!
//! Each kind of source is one file that implements [`SourceKind`], and one line in [`KINDS`]. The rest of
//! core reads an address with [`parse`], and gets its files from a `Fetcher`.

mod archive;
mod feed;
mod folder;
mod git;
mod marketplace;
mod npm;
mod site;

pub(crate) mod address;
mod agents_copy;
pub(crate) mod bundle;
pub(crate) mod contents;
mod context;
pub(crate) mod directory;
pub(crate) mod fetcher;
mod gather;
mod git_files;
pub(crate) mod git_process;
mod git_repository;
mod http;
mod kind;
mod limits;
mod link;
mod links;
mod listing_files;
mod moved;
mod npm_registry;
pub(crate) mod offers;
pub(crate) mod package;
mod part_file;
pub(crate) mod paths;
pub(crate) mod progress;
pub(crate) mod secret;
pub(crate) mod sink;
mod site_index;
mod site_search;
mod stray_parts;
mod submodules;
pub(crate) mod tree;
pub(crate) mod unpack;
mod urls;

use self::address::Source;
use self::kind::SourceKind;
use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};
use crate::platform::Host;

/// The kinds are asked in this order. Put a new one first, because the last three take nearly anything.
const KINDS: &[&dyn SourceKind] = &[
    &npm::Npm,
    &site::Site,
    // A list is recognised by its content, so it comes before `Folder`, which can list any files.
    &feed::Feed,
    &marketplace::Marketplace,
    &folder::Folder,
    &git::Git,
    &archive::Archive,
];

/// Reads `ADDRESS[#REFERENCE[:PATH][@SKILL]]`. A path that exists wins over any other meaning.
pub(crate) fn parse(typed: &str, host: &Host) -> Result<Source> {
    let typed = typed.trim();
    let (address, fragment) = match address::split_fragment(typed) {
        Some(parts) if !read::occupied(&host.expand(typed)) => parts,
        _ => (typed, ""),
    };
    let mut source = folder::parse_path(address, host)?.map_or_else(|| parse_remote(address, host), Ok)?;
    let (fragment, skill) = address::split_skill(fragment);
    let (reference, path) = fragment.split_once(':').unwrap_or((fragment, ""));
    source.skill = skill.filter(|skill| !skill.is_empty()).map(str::to_owned).or(source.skill);
    narrow(source, Some(reference), Some(path))
}

/// Reads an address without a fragment, and never takes it for a path on this machine.
pub(crate) fn parse_remote(address: &str, host: &Host) -> Result<Source> {
    // git would take these for an option, or for the name of a helper program to run.
    if address.starts_with('-')
        || address.contains(char::is_control)
        || (address.contains("::") && !address.contains('['))
    {
        return Err(urls::not_a_source(address));
    }
    if let Some(parsed) = KINDS.iter().find_map(|kind| kind.parse(address, host).transpose()) {
        return parsed;
    }
    let without_secret = urls::expand(address, host)?;
    Err(urls::not_a_source(without_secret.as_ref().map_or(address, |(url, _)| url.as_str())))
}

/// The same source at another reference, or in a folder further down.
pub(crate) fn narrow(mut source: Source, reference: Option<&str>, path: Option<&str>) -> Result<Source> {
    if let Some(reference) = reference.filter(|reference| !reference.is_empty()) {
        address::require_valid_reference(reference)?;
        let versioned = kind_of(&source)?.versioned(&source).ok_or_else(|| {
            let message = format!("`{source}` is not a git repository, so it has no `{reference}`");
            Error::new(ErrorCode::InvalidInput, message)
        })?;
        source = Source { reference: Some(reference.to_owned()), ..versioned };
    }
    source.join(path.unwrap_or_default())
}

/// What to call a plugin from this source that has no name of its own.
pub(crate) fn name(source: &Source) -> Result<String> {
    Ok(kind_of(source)?.name(source))
}

fn kind_of(source: &Source) -> Result<&'static dyn SourceKind> {
    let kind = KINDS.iter().find(|kind| kind.id() == source.kind);
    kind.copied().ok_or_else(|| urls::not_a_source(&source.location))
}

#[cfg(test)]
mod tests {
    use super::address::address_and_path;
    use super::*;

    fn parse(typed: &str) -> Result<Source> {
        super::parse(typed, &Host::new("/nowhere", []))
    }

    #[test]
    fn a_folder_and_the_folder_within_it_may_both_have_a_hash_sign() {
        assert_eq!(address_and_path("/code/f#/kit#:skills/c#"), ("/code/f#/kit", "skills/c#"));
        assert_eq!(parse("/code/f#/kit#:skills/c#").unwrap().path, "skills/c#");
    }

    #[test]
    fn every_spelling_has_one_meaning_that_reads_back() {
        let hub = "https://github.com/o/r";
        for (typed, meant, is_git, skill, expected_name) in [
            ("o/r", hub.to_owned(), true, None, "r"),
            (" github:o/r ", hub.to_owned(), true, None, "r"),
            ("github.com/o/r/", hub.to_owned(), true, None, "r"),
            ("o/r@pdf", hub.to_owned(), true, Some("pdf"), "r"),
            ("o/r#v2@pdf", format!("{hub}#v2"), true, Some("pdf"), "r"),
            ("o/r#kit@1.2.0", format!("{hub}#kit@1.2.0"), true, None, "r"),
            ("o/r/a/b", format!("{hub}#:a/b"), true, None, "b"),
            ("o/r/.agents/skills", format!("{hub}#:.agents/skills"), true, None, "r"),
            ("o/skills", "https://github.com/o/skills".into(), true, None, "o-skills"),
            ("https://github.com/o/r/tree/main/a%20b", format!("{hub}#main:a b"), true, None, "a b"),
            ("https://github.com/o/r/blob/main/a/SKILL.md", format!("{hub}#main:a"), true, None, "a"),
            ("https://github.com/o/r/archive/v1.zip", format!("{hub}/archive/v1.zip"), false, None, "r"),
            ("gitlab:g/s/r", "https://gitlab.com/g/s/r".into(), true, None, "r"),
            ("https://git.example/g/r/-/tree/dev/a", "https://git.example/g/r#dev:a".into(), true, None, "a"),
            (
                "https://h.example/p/_git/r?path=/a&version=GBdev",
                "https://h.example/p/_git/r#dev:a".into(),
                true,
                None,
                "a",
            ),
            ("git@h.example:o/r.git#dev", "git@h.example:o/r.git#dev".into(), true, None, "r"),
            ("npm:kit", "npm:kit".into(), false, None, "kit"),
            ("npm:@o/kit@>=1.2 <2#1.4.0:a", "npm:@o/kit@>=1.2 <2#1.4.0:a".into(), false, None, "a"),
            ("npm:@o/skills@next", "npm:@o/skills@next".into(), false, None, "o-skills"),
            (
                "npm:https://h.example/n/@o/kit@1",
                "npm:https://h.example/n/@o/kit@1".into(),
                false,
                None,
                "kit",
            ),
            (
                "me.example/.well-known/skills/pdf/",
                "https://me.example/.well-known/skills/index.json#:pdf".into(),
                false,
                None,
                "pdf",
            ),
            ("ssh://git@h.example/r", "ssh://git@h.example/r".into(), true, None, "r"),
            ("https://me:pw@h.example/r.git", "https://h.example/r.git".into(), true, None, "r"),
            ("https://h.example/k.ZIP?v=1&token=pw", "https://h.example/k.ZIP?v=1".into(), false, None, "k"),
        ] {
            let source = parse(typed).unwrap();
            assert_eq!(
                (
                    source.to_string(),
                    source.kind == git::ID,
                    source.skill.as_deref(),
                    name(&source).unwrap().as_str()
                ),
                (meant.clone(), is_git, skill, expected_name),
                "{typed}"
            );
            assert_eq!(parse(&meant).unwrap().to_string(), meant);
            assert!(!format!("{source:?}").contains("pw"));
        }
    }

    #[test]
    fn nothing_becomes_an_option_a_command_or_a_way_out() {
        for typed in [
            "",
            "word",
            "--upload-pack=x:y",
            "ext::sh -c x",
            "o/r#--exec=x",
            "o/r#a:../b",
            "o/r/../x",
            "ftp://me:pw@h/x",
            "npm:",
            "npm:../x",
            "npm:kit@file:../x",
            "npm:https://me:pw@h.example/kit",
        ] {
            let refusal = parse(typed).unwrap_err();
            assert!(refusal.code == ErrorCode::InvalidInput && !refusal.message.contains("pw"), "{typed}");
        }
    }
}
