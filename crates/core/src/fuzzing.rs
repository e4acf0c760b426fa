//! What must hold for any input to the readers that we wrote. `fuzz/` feeds these; the tests replay its finds.

#![allow(clippy::unwrap_used)]

use std::path::Path;

use serde_json::json;

use crate::disk::{read, text};
use crate::formats::agent_config::{JsonConfig, ServerConfig, TomlConfig};
use crate::formats::repair::Repair;
use crate::formats::{frontmatter, mentions};
use crate::platform::Host;
use crate::sources;
use crate::sources::progress::Progress;
use crate::sources::sink::Sink;
use crate::sources::unpack::{self, ArchiveFormat};

/// A repaired `SKILL.md` is strict YAML with the wanted name, the same description and body, and no hooks.
pub fn frontmatter(bytes: &[u8]) {
    let original = text::unix_lines(text::decode(bytes).text);
    let (before, body) = frontmatter::read(&original);
    mentions::find(&original);
    for drops_hooks in [false, true] {
        let repair = Repair { name: "wanted".to_owned(), drops_hooks, ..Repair::default() };
        let repaired = repair.apply(&original);
        let (after, same_body) = frontmatter::read(&repaired);
        assert!(
            after.is_strict && after.name.as_deref() == Some("wanted"),
            "{repaired:?}: {:?}",
            after.flaws
        );
        assert!(before.description.is_none() || after.description == before.description, "{repaired:?}");
        assert!(same_body == body && !(drops_hooks && after.hooks.is_some()), "{repaired:?}");
        assert_eq!(repair.carry(&original, &repaired).as_ref(), Some(&original));
    }
}

/// A source is recorded in words that lead back to it, and none of it can pass for an option of git.
pub fn source(bytes: &[u8]) {
    let host = Host::new("/nowhere", []);
    let Ok(source) = sources::parse(&String::from_utf8_lossy(bytes), &host) else { return };
    sources::name(&source).unwrap();
    assert!(source.path.is_empty() || read::stays_below(Path::new(&source.path)), "{source:?}");
    if source.local_path.is_some() {
        return;
    }
    let recorded = source.to_string();
    assert!(!recorded.starts_with('-') && !source.reference.iter().any(|name| name.starts_with('-')));
    let again = sources::parse(&recorded, &host).unwrap();
    assert_eq!((again.reference, again.path), (source.reference, source.path), "{recorded}");
}

/// Each line is a tar entry: a kind, a name, and after a space a link's target. Nothing lands or leads outside.
pub fn archive(bytes: &[u8]) {
    let mut packed = tar::Builder::new(Vec::new());
    for (kind, rest) in bytes.split(|byte| *byte == b'\n').filter_map(<[u8]>::split_first) {
        let (mut header, mut words) = (tar::Header::new_gnu(), rest.splitn(2, |byte| *byte == b' '));
        let fields = header.as_old_mut();
        for field in [&mut fields.name, &mut fields.linkname] {
            field.iter_mut().zip(words.next().unwrap_or_default()).for_each(|(place, byte)| *place = *byte);
        }
        header.set_entry_type(tar::EntryType::new(*kind));
        header.set_size(0);
        header.set_cksum();
        packed.append(&header, &[][..]).unwrap();
    }
    let scratch = tempfile::tempdir().unwrap();
    let top = read::real_path(scratch.path()).unwrap();
    let (file, root, progress) = (top.join("archive"), top.join("a/b/c/root"), Progress::default());
    std::fs::write(&file, packed.into_inner().unwrap()).unwrap();
    let mut sink = Sink::create(&root, &progress).unwrap();
    unpack::unpack(&file, ArchiveFormat::Tar, &mut sink).and_then(|()| sink.finish()).ok();
    for path in walkdir::WalkDir::new(&top).into_iter().map(|entry| entry.unwrap().into_path()) {
        let real = read::real_path(&path).unwrap_or_else(|_| path.clone());
        let is_ours = path == file || root.starts_with(&path);
        assert!(is_ours || (path.starts_with(&root) && real.starts_with(&root)), "{path:?} is {real:?}");
    }
}

/// Adding a server to an agent's configuration, and taking it out again, changes nothing else.
pub fn config(bytes: &[u8]) {
    let Ok(original) = std::str::from_utf8(bytes) else { return };
    check_config(original, |text| JsonConfig::parse(text, "servers"), JsonConfig::whole);
    check_config(original, |text| TomlConfig::parse(text, "servers"), TomlConfig::whole);
}

fn check_config<Config: ServerConfig>(
    original: &str,
    parse: fn(&str) -> Result<Config, String>,
    whole: fn(&Config) -> Option<serde_json::Value>,
) {
    let Ok(mut config) = parse(original) else { return };
    let (before, mut servers, had_section) = (whole(&config), config.servers(), config.section().is_some());
    if servers.contains_key("our.own") {
        return;
    }
    config.set("our.own", "args", Some(&json!(["a\"b", "\\"])));
    let mut config = parse(&config.text()).unwrap();
    servers.insert("our.own".to_owned(), json!({"args": ["a\"b", "\\"]}));
    assert_eq!(config.servers(), servers, "{}", config.text());
    config.remove("our.own");
    if !had_section {
        config.remove_section();
    }
    let after = parse(&config.text()).unwrap();
    assert_eq!(whole(&after).unwrap_or(json!({})), before.unwrap_or(json!({})), "{}", after.text());
}

#[test]
fn what_the_fuzzer_starts_from_and_has_found_holds() {
    let targets = [
        ("frontmatter", frontmatter as fn(&[u8])),
        ("source", source),
        ("archive", archive),
        ("config", config),
    ];
    for (name, check) in targets {
        for input in
            std::fs::read_dir(format!("{}/../../fuzz/inputs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
        {
            let path = input.unwrap().path();
            eprintln!("{}", path.display());
            check(&std::fs::read(path).unwrap());
        }
    }
}
