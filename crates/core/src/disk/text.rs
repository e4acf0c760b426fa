//! Text as editors save it: in UTF-8, or in the encoding that its byte order mark names.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::read;
use crate::error::Error;
pub(crate) use crate::words::unix_lines;

/// A file's text, and how to write it back the way it came.
#[derive(Debug)]
pub(crate) struct Decoded {
    /// Without its byte order mark; line ends are as in the file.
    pub(crate) text: String,
    encoding: &'static Encoding,
    has_mark: bool,
    /// Whether some bytes could not be decoded, and are U+FFFD in `text`.
    pub(crate) is_malformed: bool,
}

/// A text file with `\n` line ends.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    Ok(unix_lines(decode(&read::bytes(path, read::FILE_LIMIT)?).text))
}

/// The text with `\n` line ends. A byte that cannot be decoded is written as `\xe9`, so that a change to it shows.
pub(crate) fn for_diff(bytes: &[u8]) -> String {
    let decoded = decode(bytes);
    if !decoded.is_malformed || decoded.encoding != UTF_8 {
        return unix_lines(decoded.text);
    }
    unix_lines(
        bytes
            .utf8_chunks()
            .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
            .collect(),
    )
}

/// The error for a malformed file that would have to be rewritten.
pub(crate) fn not_utf8(path: &Path) -> Error {
    Error::state(format!("`{}` is not saved as UTF-8, so editing it would damage it", path.display()))
        .with_help("save the file as UTF-8, and try again")
}

/// A unified diff without its two lines of file names.
pub(crate) fn diff(before: &str, after: &str) -> String {
    diffy::create_patch(before, after).to_string().split_inclusive('\n').skip(2).collect()
}

pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    Decoded { text: text.into_owned(), encoding, has_mark: Encoding::for_bom(bytes).is_some(), is_malformed }
}

impl Decoded {
    pub(crate) fn has_mark(&self) -> bool {
        self.has_mark
    }

    pub(crate) fn is_utf8(&self) -> bool {
        self.encoding == UTF_8 && !self.is_malformed
    }

    /// `text`, which has `\n` line ends, with this file's line ends and encoding.
    pub(crate) fn encode_lines(&self, text: &str) -> Option<Vec<u8>> {
        if self.has_windows_lines() { self.encode(&text.replace('\n', "\r\n")) } else { self.encode(text) }
    }

    pub(crate) fn has_windows_lines(&self) -> bool {
        self.text.contains("\r\n") && self.text.matches("\r\n").count() == self.text.matches('\n').count()
    }

    /// `text` in this file's encoding. `None` if the file is malformed, because its odd bytes would be lost.
    pub(crate) fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let marked = if self.has_mark { format!("\u{feff}{text}") } else { text.to_owned() };
        (!self.is_malformed).then(|| {
            if self.encoding == UTF_16LE {
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
            } else if self.encoding == UTF_16BE {
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
            } else {
                marked.into_bytes()
            }
        })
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
        let files: [Vec<u8>; 4] = [
            text.into(),
            format!("\u{feff}{text}").into(),
            [0xff, 0xfe].into_iter().chain(little()).collect(),
            [0xfe, 0xff].into_iter().chain(big()).collect(),
        ];
        for bytes in files {
            let decoded = decode(&bytes);
            assert_eq!(decoded.text, text);
            assert_eq!(decoded.encode(text), Some(bytes));
        }
    }

    #[test]
    fn a_stray_byte_spoils_only_itself() {
        let decoded = decode(b"caf\xc3\xa9 \xff");
        assert_eq!(decoded.text, "café \u{fffd}");
        assert!(decoded.is_malformed && !decoded.is_utf8() && decoded.encode("").is_none());
        assert_eq!(for_diff(b"caf\xc3\xa9 \xff\r\n"), "café \\xff\n");
    }
}
