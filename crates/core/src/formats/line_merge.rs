//! Combines two versions of a text line by line, and says exactly where they clash.

use diffy::{DiffOptions, Line, MergeOptions};

/// A stretch of the combined text. Each is made of whole lines that end in `\n`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Merged(String),
    Clash(Sides),
}

/// The lines that each version has at one place.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Sides {
    pub(crate) mine: String,
    pub(crate) theirs: String,
    pub(crate) base: Option<String>,
}

#[derive(Debug)]
pub(crate) struct LineMerge {
    pub(crate) pieces: Vec<Piece>,
    mine: String,
    ends_in_newline: bool,
}

impl LineMerge {
    /// Without a base, nobody can tell who changed what, so every difference is a clash.
    pub(crate) fn of(base: Option<&str>, mine: &str, theirs: &str) -> Self {
        let is_open = |text: &str| !text.is_empty() && !text.ends_with('\n');
        let ending_of = if base.is_some_and(|base| is_open(base) != is_open(mine)) { mine } else { theirs };
        let closed = |text: &str| if is_open(text) { format!("{text}\n") } else { text.to_owned() };
        let mut merge = Self { pieces: Vec::new(), mine: closed(mine), ends_in_newline: !is_open(ending_of) };
        match base {
            Some(base) => merge.three_way(&closed(base), &closed(mine), &closed(theirs)),
            None => merge.two_way(&closed(mine), &closed(theirs)),
        }
        merge
    }

    /// The whole text, with `choose`'s lines at each clash. `None` if it has none for one of them.
    pub(crate) fn text(&self, mut choose: impl FnMut(&Sides) -> Option<String>) -> Option<String> {
        let lines_of = |piece: &Piece| match piece {
            Piece::Merged(text) => Some(text.clone()),
            Piece::Clash(sides) => choose(sides),
        };
        let mut text: String = self.pieces.iter().map(lines_of).collect::<Option<_>>()?;
        if !self.ends_in_newline && text.ends_with('\n') {
            text.pop();
        }
        Some(text)
    }

    /// For each piece, the number of the line of `mine` at which it starts.
    pub(crate) fn starts(&self) -> Vec<usize> {
        let as_mine =
            self.pieces.iter().map(|(Piece::Merged(text) | Piece::Clash(Sides { mine: text, .. }))| text);
        let combined: String = as_mine.clone().map(String::as_str).collect();
        let patch = DiffOptions::new().set_context_len(0).create_patch(&self.mine, &combined);
        let (mut hunks, mut line, mut removed, mut added) = (patch.hunks().iter().peekable(), 1, 0, 0);
        let start = |text: &String| {
            while let Some(hunk) =
                hunks.next_if(|hunk| hunk.new_range().start() + hunk.new_range().len().max(1) <= line)
            {
                (removed, added) = (removed + hunk.old_range().len(), added + hunk.new_range().len());
            }
            let start = line + removed - added;
            line += text.lines().count();
            start
        };
        as_mine.map(start).collect()
    }

    /// The library reports clashes only as markers in the text, so they are made longer than any line of it.
    fn three_way(&mut self, base: &str, mine: &str, theirs: &str) {
        let lines = [base, mine, theirs].into_iter().flat_map(str::lines);
        let run = |line: &str| line.len() - line.trim_start_matches(['<', '|', '=', '>']).len();
        let length = lines.map(run).max().unwrap_or(0) + 1;
        let (Ok(marked) | Err(marked)) =
            MergeOptions::new().set_conflict_marker_length(length).merge(base, mine, theirs);
        let (mut sections, mut current) = (<[String; 3]>::default(), None);
        for line in marked.split_inclusive('\n') {
            match (line.chars().next().filter(|_| run(line) == length), current) {
                (Some('<'), _) => current = Some(0),
                (Some('|'), _) => current = Some(1),
                (Some('='), _) => current = Some(2),
                (Some(_), _) => {
                    let [mine, base, theirs] = std::mem::take(&mut sections);
                    self.add_overlap(&base, &mine, &theirs);
                    current = None;
                }
                (None, Some(section)) => sections[section] += line,
                (None, None) => self.add_merged(line),
            }
        }
    }

    /// Edits of neighbouring lines overlap for the library, as they do for git. Where both sides have only
    /// rewritten lines in place, each line can be decided by itself.
    fn add_overlap(&mut self, base: &str, mine: &str, theirs: &str) {
        let [old, own, new] = [base, mine, theirs].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let is_in_place = |side: &[&str]| {
            side.len() == old.len()
                && side.iter().zip(&old).all(|(line, was)| line == was || !old.contains(line))
        };
        if !is_in_place(&own) || !is_in_place(&new) {
            return self.add_clash(Some(base), mine, theirs);
        }
        for ((was, own), new) in old.iter().zip(own).zip(new) {
            match () {
                () if own == *was => self.add_merged(new),
                () if new == *was || new == own => self.add_merged(own),
                () => self.add_clash(Some(was), own, new),
            }
        }
    }

    fn two_way(&mut self, mine: &str, theirs: &str) {
        let patch = DiffOptions::new().set_context_len(mine.len()).create_patch(mine, theirs);
        if patch.hunks().is_empty() {
            self.add_merged(mine);
        }
        for line in patch.hunks().iter().flat_map(diffy::Hunk::lines) {
            match line {
                Line::Context(line) => self.add_merged(line),
                Line::Delete(line) => self.add_clash(None, line, ""),
                Line::Insert(line) => self.add_clash(None, "", line),
            }
        }
    }

    fn add_merged(&mut self, lines: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Merged(text)) => *text += lines,
            _ => self.pieces.push(Piece::Merged(lines.to_owned())),
        }
    }

    fn add_clash(&mut self, base: Option<&str>, mine: &str, theirs: &str) {
        if !matches!(self.pieces.last(), Some(Piece::Clash(_))) {
            self.pieces.push(Piece::Clash(Sides::default()));
        }
        if let Some(Piece::Clash(sides)) = self.pieces.last_mut() {
            sides.mine += mine;
            sides.theirs += theirs;
            if let Some(base) = base {
                *sides.base.get_or_insert_default() += base;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line, and a clash comes out as `[mine|base|theirs]`.
    fn merged(base: Option<&str>, mine: &str, theirs: &str) -> String {
        let lines = |letters: &str| String::from_iter(letters.chars().flat_map(|letter| [letter, '\n']));
        let merge = LineMerge::of(base.map(lines).as_deref(), &lines(mine), &lines(theirs));
        let show =
            |it: &Sides| Some(format!("[{}|{}|{}]", it.mine, it.base.as_deref().unwrap_or("?"), it.theirs));
        merge.text(show).unwrap().replace('\n', "")
    }

    #[test]
    fn only_lines_that_both_changed_clash() {
        for (base, mine, theirs, expected) in [
            (Some("abcde"), "AbcMe", "abcTe", "Abc[M|d|T]e"),
            (Some("abc"), "Abc", "aBc", "ABc"),
            (Some("abcd"), "AMcd", "aTCd", "A[M|b|T]Cd"),
            (Some("abc"), "ac", "aTc", "a[|b|T]c"),
            (Some("ab"), "abM", "abT", "ab[M||T]"),
            // A line that has shifted must not be taken for a rewritten one.
            (Some("ab"), "xa", "Ab", "[xa|ab|Ab]"),
            (Some("<=>|a"), "<=>|M", "<=>|T", "<=>|[M|a|T]"),
            (None, "aMcd", "aTcde", "a[M|?|T]cd[|?|e]"),
            (None, "", "a", "[|?|a]"),
            (None, "ab", "ab", "ab"),
        ] {
            assert_eq!(merged(base, mine, theirs), expected);
        }
    }

    #[test]
    fn the_last_line_may_have_no_end() {
        let both = |sides: &Sides| Some(sides.mine.clone() + &sides.theirs);
        assert_eq!(LineMerge::of(Some("a\nb"), "a\nM", "a\nT").text(both).unwrap(), "a\nM\nT");
        assert_eq!(LineMerge::of(Some("a\nb"), "a\nb\n", "a\nT").text(|_| None).unwrap(), "a\nT\n");
    }

    #[test]
    fn a_clash_has_the_number_of_my_line() {
        let start = |theirs| LineMerge::of(Some("a\nb\nc\nd\n"), "a\nb\nc\nM\n", theirs).starts()[1];
        assert_eq!(["x\ny\na\nb\nc\nT\n", "b\nc\nT\n", "A\nb\nc\nT\n"].map(start), [4; 3]);
    }
}
