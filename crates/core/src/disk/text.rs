//! Text as editors save it: with a byte order mark, in UTF-16, or in a Windows code page.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::read;

/// A file's text, and how to write it back the way it came.
#[derive(Debug)]
pub(crate) struct Decoded {
    /// Without its byte order mark; line ends are as in the file.
    pub(crate) text: String,
    encoding: &'static Encoding,
    has_mark: bool,
}

/// A text file with `\n` line ends.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    Ok(unix_lines(decode(&read::bytes(path, read::FILE_LIMIT)?).text))
}

/// The line, from 1, on which a parser's error starts.
pub(crate) fn line_of(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    span.and_then(|span| text.get(..span.start)).map_or(0, |before| before.matches('\n').count()) + 1
}

/// A unified diff without its two lines of file names.
pub(crate) fn diff(before: &str, after: &str) -> String {
    diffy::create_patch(before, after).to_string().split_inclusive('\n').skip(2).collect()
}

pub(crate) fn unix_lines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let text = encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned();
    Decoded { text, encoding, has_mark: mark > 0 }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        // One stray byte must not garble the real UTF-8 around it.
        _ if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => UTF_8,
        _ => WINDOWS_1252,
    }
}

impl Decoded {
    pub(crate) fn has_mark(&self) -> bool {
        self.has_mark
    }

    pub(crate) fn is_utf8(&self) -> bool {
        self.encoding == UTF_8
    }

    /// `text`, which has `\n` line ends, with this file's line ends and encoding.
    pub(crate) fn encode_lines(&self, text: &str) -> Vec<u8> {
        if self.has_windows_lines() { self.encode(&text.replace('\n', "\r\n")) } else { self.encode(text) }
    }

    pub(crate) fn has_windows_lines(&self) -> bool {
        self.text.contains("\r\n") && self.text.matches("\r\n").count() == self.text.matches('\n').count()
    }

    /// `text` in this file's encoding.
    pub(crate) fn encode(&self, text: &str) -> Vec<u8> {
        let marked = if self.has_mark { format!("\u{feff}{text}") } else { text.to_owned() };
        if self.encoding == UTF_16LE {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(&marked).0.into_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_alike_and_writes_back_unchanged() {
        let text = "name: café\r\n";
        let little = || text.encode_utf16().flat_map(u16::to_le_bytes);
        let big = || text.encode_utf16().flat_map(u16::to_be_bytes);
        let files: [Vec<u8>; 7] = [
            text.into(),
            format!("\u{feff}{text}").into(),
            [0xff, 0xfe].into_iter().chain(little()).collect(),
            [0xfe, 0xff].into_iter().chain(big()).collect(),
            little().collect(),
            big().collect(),
            b"name: caf\xe9\r\n".into(),
        ];
        for bytes in files {
            let decoded = decode(&bytes);
            assert_eq!(decoded.text, text);
            assert_eq!(decoded.encode(text), bytes);
        }
    }

    #[test]
    fn a_stray_byte_spoils_only_itself() {
        assert_eq!(decode(b"caf\xc3\xa9 \xff").text, "café \u{fffd}");
    }
}
