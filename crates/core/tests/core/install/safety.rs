use std::io::Write;

use skillkeep_core::ErrorCode;
use tar::EntryType;

use super::*;
use crate::{ids, open, refused};

const SKILL: &[u8] = b"---\nname: a\ndescription: A.\n---\n";

/// A tar of a good skill and these entries: kind, name, and content or target. Names are written raw.
fn tar_with(entries: &[(EntryType, &str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (kind, name, text) in
        [(EntryType::Regular, "kit/skills/a/SKILL.md", std::str::from_utf8(SKILL).unwrap())]
            .iter()
            .chain(entries)
    {
        let (mut header, content) =
            (tar::Header::new_gnu(), if kind.is_file() { text.as_bytes() } else { &[] });
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if !kind.is_file() {
            header.as_old_mut().linkname[..text.len()].copy_from_slice(text.as_bytes());
        }
        header.set_entry_type(*kind);
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_cksum();
        archive.append(&header, content).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip_of(entries: &[(&str, u32, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, mode, content) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default().unix_permissions(*mode)).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_refused(archive: Vec<u8>, words: &str) {
    let home = Home::default();
    home.file("kit.tar", archive).file("secret", "mine");
    let keep = open(&home);
    refused(stage(&keep, "~/kit.tar"), ErrorCode::Refused, words);
    assert_eq!((home.names(STAGES), home.names("@"), home.read("secret")), (vec![], vec![], "mine".into()));
    assert_eq!(home.names(""), [".skillkeep", "kit.tar", "secret"]);
}

#[test]
fn archives_that_reach_outside_are_refused() {
    use EntryType::*;
    assert_refused(tar_with(&[(Regular, "kit/../../../../../../../secret", "theirs")]), "..");
    assert_refused(tar_with(&[(Regular, "/absolute", "")]), "absolute");
    assert_refused(tar_with(&[(Char, "kit/device", "")]), "device");
    assert_refused(tar_with(&[(Fifo, "kit/pipe", "")]), "pipe");
    assert_refused(tar_with(&[(Symlink, "kit/out", "../../secret")]), "link");
    assert_refused(tar_with(&[(Symlink, "kit/out", "/nowhere")]), "link");
    assert_refused(tar_with(&[(Symlink, "kit/here", "."), (Symlink, "kit/out", "here/../x")]), "link");
    assert_refused(
        tar_with(&[(Symlink, "kit/out", "../../../../../../.."), (Regular, "kit/out/secret", "theirs")]),
        "out",
    );
    assert_refused(tar_with(&[(Link, "kit/hard", "../secret")]), "..");
    assert_refused(tar_with(&[(Regular, "kit/README", ""), (Regular, "kit/readme", "")]), "case");
    assert_refused(tar_with(&[(Regular, "kit/Docs/a", ""), (Regular, "kit/docs/b", "")]), "case");
    assert_refused(zip_of(&[("SKILL.md", 0o644, SKILL), ("..\\up", 0o644, b"")]), "..");
}

#[test]
fn limits_hold_and_broken_archives_are_named() {
    assert_refused(zip_of(&[("SKILL.md", 0o644, SKILL), (&"d/".repeat(50), 0o644, b"")]), "40");
    let mut huge = tar::Header::new_gnu();
    huge.set_path("kit/huge").unwrap();
    huge.set_size(1 << 30);
    huge.set_cksum();
    assert_refused(huge.as_bytes().to_vec(), "512 MiB");
    assert_refused(b"<html>Sign in</html>".to_vec(), "not a zip or tar");
    let home = Home::default();
    let whole = home.plugin_at("kit", "1.0.0", &["a", "b"]).pack("kit");
    home.file("cut.tar.gz", &whole[..whole.len() - 6]);
    refused(stage(&open(&home), "~/cut.tar.gz"), ErrorCode::Refused, "archive");
}

#[test]
fn shipped_markers_are_dropped_and_execute_bits_survive() {
    let home = Home::default();
    let forged = br#"{"pluginId": "forged", "contentHash": "0", "qualifier": "evil"}"#;
    home.file(
        "a.skill",
        zip_of(&[
            ("a/SKILL.md", 0o644, SKILL),
            ("a/run", 0o755, b""),
            ("a/.registry.json", 0o644, forged),
            ("a/.archive-meta.json", 0o644, b"{}"),
            ("a/.disabled", 0o644, b""),
        ]),
    );
    let keep = open(&home);
    install(&keep, "~/a.skill");
    assert_eq!(home.names("@personal/skills/a"), [".registry.json", "SKILL.md", "run"]);
    assert_eq!(marker(&home, "@personal/skills/a")["qualifier"], "a");
    assert!(keep.show("a").unwrap().files.iter().any(|file| file.path == "run" && file.executable));
}

#[test]
fn a_source_cannot_be_its_own_destination() {
    let home = Home::default();
    home.skills(&["kit/a"])
        .link("alias", "@kit")
        .plugin_at("checkout", "1.0.0", &["b"])
        .link("@checkout", "checkout");
    home.plugin_at("leaky", "1.0.0", &["c"]).link("leaky/library", "@");
    let (keep, before) = (open(&home), home.tree("@"));
    for source in ["~/.skillkeep/plugins/kit", "~/alias", "~", "~/checkout"] {
        refused(stage(&keep, source), ErrorCode::Refused, "cannot be installed");
    }
    refused(stage(&keep, "~/leaky"), ErrorCode::Refused, "link");
    assert_eq!(home.tree("@"), before);
}

#[test]
fn a_folder_that_is_there_is_never_overwritten() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a"]);
    let keep = open(&home);
    let staged = stage(&keep, "~/kit").unwrap();
    home.folder("@KIT");
    crate::undecided(keep.commit(&staged.stage, &accepting(|it| it.replace_edits = true), crate::yes()));
    assert_eq!(home.names("@"), ["KIT"]);
}

#[test]
fn what_lands_is_what_was_reviewed() {
    for file in ["skills/a/SKILL.md", ".mcp.json", ".git/hooks/post-checkout"] {
        let home = Home::default();
        home.plugin_at("kit", "1.0.0", &["a"]);
        let keep = open(&home);
        let staged = stage(&keep, "~/kit").unwrap();
        home.file(&format!("{STAGES}/{}/0/tree/{file}", staged.stage), "altered");
        refused(
            keep.commit(&staged.stage, &accepting(|it| it.accept_mismatch = true), ask()),
            ErrorCode::Refused,
            "changed since it was staged",
        );
        assert_eq!((home.names("@"), home.names(STAGES)), (vec![], vec![]));
    }
}

#[test]
fn only_a_crash_s_leftovers_are_swept() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a"]);
    let waiting = stage(&open(&home), "~/kit").unwrap();
    home.file(&format!("{STAGES}/dead/lock"), "").file(&format!("{STAGES}/live/lock"), "");
    let held = std::fs::File::open(home.path(&format!("{STAGES}/live/lock"))).unwrap();
    held.lock().unwrap();
    let keep = open(&home);
    assert!(ids(&keep).is_empty());
    assert_eq!(home.names(STAGES), ["live", &waiting.stage]);
    refused(keep.discard("live", ask()), ErrorCode::UnknownResource, "no stage");
    refused(keep.discard("../../plugins", ask()), ErrorCode::UnknownResource, "no stage");
    keep.discard(&waiting.stage, ask()).unwrap();
    assert_eq!(home.names(STAGES), ["live"]);
}

#[test]
fn stages_made_at_once_do_not_collide() {
    let home = Home::default();
    home.plugin_at("kit", "1.0.0", &["a"]);
    std::thread::scope(|scope| {
        (0..6).for_each(|_| drop(scope.spawn(|| stage(&open(&home), "~/kit").unwrap())))
    });
    assert_eq!(open(&home).stages().unwrap().len(), 6);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_member_of_a_gzip_file_is_installed() {
    let whole = tar_with(&[(EntryType::Regular, "kit/skills/b/SKILL.md", "# B\n")]);
    let (first, second) = whole.split_at(1024);
    let archives = [
        [gzip(first), gzip(b""), gzip(second)].concat(),
        [gzip(&tar_with(&[])), gzip(second)].concat(),
        [gzip(first), gzip(second), vec![0; 10_000]].concat(),
    ];
    for archive in archives {
        let home = Home::default();
        let keep = open(home.file("kit.tar.gz", archive));
        install(&keep, "~/kit.tar.gz");
        assert_eq!(ids(&keep), ["kit/a", "kit/b"]);
    }
    assert_refused([gzip(first), gzip(second)[..30].to_vec()].concat(), "damaged");
    assert_refused([gzip(first), gzip(second)[1..].to_vec()].concat(), "damaged");
}
