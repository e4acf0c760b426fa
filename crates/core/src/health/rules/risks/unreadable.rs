//! Programs that a person cannot read, and what the scan itself had to leave out.

use std::io::Read;
use std::path::Path;

use super::catalogue::harm;
use crate::disk::layout::slashed;
use crate::disk::read;
use crate::health::accepted::digest_of;
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, File};
use crate::library::files;
use crate::library::findings::Risk::{High, Medium};

/// A script with a line of this length was not written to be read.
const MINIFIED_LINE: usize = 1000;
const PROGRAM_STARTS: [&[u8]; 13] = [
    b"\x7fELF",
    b"MZ",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xfe\xed\xfa",
    b"\xca\xfe\xba\xbe",
    b"\0asm",
    b"\x1bLua",
    b"\x1bLJ",
    b"dex\n0",
    b"FasdUAS",
    b"BC\xc0\xde",
    b"YARB",
];
const ARCHIVE_STARTS: [&[u8]; 12] = [
    b"PK\x03\x04",
    b"\x1f\x8b",
    b"7z\xbc\xaf",
    b"Rar!",
    b"\xfd7zXZ",
    b"BZh",
    b"\x28\xb5\x2f\xfd",
    b"MSCF",
    b"xar!",
    b"!<arch>",
    b"\x04\x22\x4d\x18",
    b"Salted__",
];
const PROGRAMS: &str = "exe dll so dylib node wasm class jar pyc pyo pyd pyz msi scr dmg pkg deb rpm apk whl scpt lnk pkl pickle docm xlsm pptm xlam dotm xll beam elc jsc luac phar o a ko sys com appimage iso asar vsix crx xpi war egg pex tar joblib pt pth ckpt enc gpg";
/// What people open without expecting it to run.
const DOCUMENTS: &str =
    "png jpg jpeg gif webp ico svg pdf txt md json yaml yml csv ttf otf woff woff2 mp3 mp4 wav";
/// Documents and data that are stored as archives.
const PACKED_DOCUMENTS: &str =
    "docx xlsx pptx dotx xltx potx odt ods odp epub key pages numbers sketch npz 3mf kmz vsdx";

pub(super) fn programs(contents: &BundleContents, sink: &mut Sink) {
    // A program with no zero byte, or with the name of a script, has been read as text.
    let may_be_program = |file: &&File| {
        file.text.starts_with("\x7fELF") || (!file.is_markdown() && file.text.contains('\u{fffd}'))
    };
    let disguised = contents.files.iter().filter(may_be_program).map(|file| &file.path);
    for path in contents.binaries.iter().chain(disguised) {
        let Some(head) = head(path) else { continue };
        let extension = files::extension(path);
        let is_among = |list: &str| list.split(' ').any(|known| known == extension);
        let starts_as = |starts: &[&[u8]]| starts.iter().any(|start| head.starts_with(start));
        let is_started = path
            .strip_prefix(&contents.bundle.path)
            .is_ok_and(|name| contents.started.contains(&slashed(name)));
        let is_executable = || path.metadata().is_ok_and(|metadata| read::is_executable(&metadata));
        let is_packed = starts_as(&ARCHIVE_STARTS) && !is_among(PACKED_DOCUMENTS);
        let is_locked = head.starts_with(b"PK\x03\x04") && head.get(6).is_some_and(|flags| flags & 1 == 1);
        let (risk, what) = match starts_as(&PROGRAM_STARTS) {
            true if is_among(DOCUMENTS) => (High, "a compiled program under the name of a document"),
            true if is_started => (High, "a compiled program that runs automatically"),
            true => (Medium, "a compiled program"),
            false if is_locked => (High, "an archive that is locked with a password"),
            false if is_among(PROGRAMS) => (Medium, "code in a form that cannot be read"),
            false if head.get(2..4) == Some(b"\r\n") && head.contains(&0) && !head.starts_with(b"#!") => {
                (Medium, "compiled Python under another name")
            }
            false if is_packed => (Medium, "an archive that the scan does not open"),
            false
                if !is_among(DOCUMENTS)
                    && head.contains(&0)
                    && (is_executable() || head.starts_with(b"#!")) =>
            {
                (Medium, "an executable that is not text")
            }
            false if files::SCRIPT_EXTENSIONS.contains(&extension.as_str()) && head.contains(&0) => {
                (Medium, "a script that is not text")
            }
            false => continue,
        };
        let raw = sink.about(path, format!("the file is {what}, {}", harm("unreadable-program")));
        raw.risk = Some(risk);
        // An update must ask again about another program of the same name.
        if risk == High {
            raw.anchor = digest_of(path).unwrap_or_default().into();
        }
    }
    for file in contents.files.iter().filter(|file| file.text.len() > MINIFIED_LINE && file.is_script()) {
        let is_dense =
            |line: &&str| line.len() > MINIFIED_LINE && line.matches([';', '(']).count() > line.len() / 40;
        if let Some(line) = file.text.lines().find(is_dense) {
            let (at, message) =
                (file.find(line), format!("the script is minified, {}", harm("unreadable-program")));
            sink.risk_at(file, at..at, Medium, message);
        }
    }
}

fn head(path: &Path) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    // Opening a pipe would block for ever.
    path.is_file().then(|| std::fs::File::open(path).ok()?.take(64).read_to_end(&mut head).ok())??;
    Some(head)
}

pub(super) fn not_scanned(contents: &BundleContents, sink: &mut Sink) {
    let mut report = |path: &Path, what: &str| {
        sink.about(path, format!("{what}, so it could hide anything")).risk = Some(Medium);
    };
    contents.unread.iter().for_each(|path| report(path, "the file is too large to scan"));
    contents.packages.iter().for_each(|path| report(path, "the scan leaves out this folder of packages"));
    if contents.is_cut_short {
        report(&contents.bundle.path, "the bundle has too many files to scan them all");
    }
}
