//! Reads what is new in one transcript, a piece at a time, and parses only the lines that may be about a use.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use regex::bytes::Regex;
use serde_json::Value;

use super::store::{FileState, Shape};
use crate::agents::records::reader::{Call, Opening, Transcript, seconds};
use crate::stamp;

const PIECE: usize = 128 * 1024;
/// A longer line holds a picture or a file, and is passed over.
const LINE_LIMIT: usize = 4 * 1024 * 1024;
/// A file that has shown no known record after this many lines has a shape that we do not know.
const OPENING_LINES: usize = 200;
const TAIL: u64 = 64;

/// What was new in a file.
#[derive(Default)]
pub(super) struct News {
    pub(super) calls: Vec<Call>,
    /// When its conversation began, if this was the first look at it.
    pub(super) started: Option<i64>,
}

pub(super) struct Reader {
    format: &'static dyn Transcript,
    marks: Regex,
    buffer: Vec<u8>,
}

impl Reader {
    pub(super) fn new(format: &'static dyn Transcript) -> io::Result<Self> {
        let pattern = Vec::from_iter(format.marks().iter().map(|mark| regex::escape(mark))).join("|");
        Ok(Self { format, marks: Regex::new(&pattern).map_err(io::Error::other)?, buffer: vec![0; PIECE] })
    }

    /// Goes on from where `state` says, or from the start if the file is not what it was.
    pub(super) fn read(&mut self, path: &Path, state: &mut FileState) -> io::Result<News> {
        let mut file = File::open(path)?;
        let mut offset = u64::try_from(state.position).unwrap_or(0);
        if state.shape != Shape::Known || tail(&mut file, offset)? != state.tail {
            (*state, offset) = (FileState::default(), 0);
        }
        file.seek(SeekFrom::Start(offset))?;
        let (mut news, mut filled, mut opening_lines, mut is_skipping) = (News::default(), 0, 0, false);
        loop {
            let length = file.read(&mut self.buffer[filled..])?;
            if length == 0 {
                break;
            }
            let line_end =
                memchr::memrchr(b'\n', &self.buffer[filled..filled + length]).map(|at| filled + at + 1);
            filled += length;
            let Some(end) = line_end else {
                if filled >= LINE_LIMIT {
                    (offset, filled, is_skipping) = (offset + filled as u64, 0, true);
                } else if filled == self.buffer.len() {
                    self.buffer.resize(2 * filled, 0);
                }
                continue;
            };
            let start =
                if is_skipping { memchr::memchr(b'\n', &self.buffer).map_or(0, |at| at + 1) } else { 0 };
            self.take_lines(&self.buffer[start..end], path, state, &mut opening_lines, &mut news);
            self.buffer.copy_within(end..filled, 0);
            (offset, filled, is_skipping) = (offset + end as u64, filled - end, false);
        }
        // The last line may still be growing, so it is read again next time.
        if !is_skipping && record_in(&self.buffer[..filled]).is_some() {
            self.take_lines(&self.buffer[..filled], path, state, &mut opening_lines, &mut news);
        }
        self.buffer.truncate(PIECE);
        (state.position, state.tail) = (i64::try_from(offset).unwrap_or(0), tail(&mut file, offset)?);
        Ok(news)
    }

    fn take_lines(
        &self,
        lines: &[u8],
        path: &Path,
        state: &mut FileState,
        seen: &mut usize,
        news: &mut News,
    ) {
        let mut first = lines.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        while state.shape == Shape::Undecided
            && let Some(line) = first.next()
        {
            let record = record_in(line).unwrap_or_default();
            *seen += 1;
            match self.format.opening(&record, path) {
                Opening::Known(folder) => {
                    (state.shape, state.folder) = (Shape::Known, folder);
                    news.started = ["timestamp", "startTime"].iter().find_map(|key| seconds(&record[key]));
                }
                Opening::Undecided if *seen < OPENING_LINES => {}
                _ => state.shape = Shape::Unknown,
            }
        }
        let mut from = 0;
        while let Some(mark) = self.marks.find_at(lines, from) {
            let start = memchr::memrchr(b'\n', &lines[..mark.start()]).map_or(0, |at| at + 1);
            from = memchr::memchr(b'\n', &lines[mark.end()..]).map_or(lines.len(), |at| mark.end() + at);
            // A line that is not JSON was cut off by a crash.
            match record_in(&lines[start..from]).map(|record| self.format.calls(&record)) {
                Some(Some(calls)) => news.calls.extend(calls),
                Some(None) => state.shape = Shape::Unknown,
                None => {}
            }
        }
    }
}

fn record_in(line: &[u8]) -> Option<Value> {
    serde_json::from_str(&encoding_rs::UTF_8.decode_with_bom_removal(line).0).ok()
}

fn tail(file: &mut File, offset: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset.saturating_sub(TAIL)))?;
    file.take(offset.min(TAIL)).read_to_end(&mut bytes)?;
    Ok(stamp::digest(&[&String::from_utf8_lossy(&bytes)]))
}
