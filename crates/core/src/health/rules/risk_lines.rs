//! Finds the lines of a file that match a risk, and rates each by whether it runs or is only mentioned.

use std::collections::BTreeSet;

use memchr::memmem;

use super::manifests::command_lines;
use crate::formats::{frontmatter, hooks, yaml};
use crate::health::rule::pattern;
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, File};
use crate::library::files;
use crate::library::findings::Risk;

const EXCERPT_LIMIT: usize = 120;
/// How many commands are searched for in one file. Any more are reported at its end.
const MOST_SEARCHES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Context {
    Automatic,
    Script,
    Prose,
}

/// The commands in this file that an agent runs by itself.
fn automatic_commands(contents: &BundleContents, file: &File) -> Vec<String> {
    if !file.is_markdown() {
        let declared = command_lines(contents).filter(|(name, _)| **name == file.name).map(|(_, line)| line);
        let programs =
            contents.bundle.parts().components.programs.iter().filter(|(name, ..)| *name == file.name);
        return declared
            .chain(programs.filter_map(|(_, _, entry)| Some(entry["command"].as_str()?.to_owned())))
            .collect();
    }
    if !files::is_loaded(&file.name) {
        return Vec::new();
    }
    let hooks = yaml::may_spell(&file.text, "hooks").then(|| frontmatter::read(&file.text).0.hooks).flatten();
    let declared = hooks.and_then(|hooks| serde_json::from_str(&hooks).ok());
    hooks::injected_commands(&file.text)
        .into_iter()
        .chain(declared.iter().flat_map(hooks::read).map(|hook| hook.action()))
        .collect()
}

/// Reports each line with one of `words` for which `matches` holds. `levels` are by context.
pub(super) fn scan(
    contents: &BundleContents,
    file: &File,
    sink: &mut Sink,
    words: &[&str],
    levels: [Risk; 3],
    verb: &str,
    matches: impl Fn(&str) -> bool,
) {
    let has_word = |text: &str| words.iter().any(|word| text.contains(word));
    let is_present = |word: &&str| memmem::find(file.text.as_bytes(), word.as_bytes()).is_some();
    let present: Vec<&str> = words.iter().copied().filter(is_present).collect();
    // JSON can spell a command with escapes.
    if present.is_empty() && !file.name.ends_with(".json") {
        return;
    }
    let mut reported = BTreeSet::new();
    let message = |context: Context, line: &str| {
        let subject = ["a command that runs automatically", "the script", "the text has a command that"]
            [context as usize];
        let excerpt: String = line.trim().chars().take(EXCERPT_LIMIT).collect();
        format!("{subject} {verb}: `{}`", excerpt.replace('`', ""))
    };
    let mut report = |sink: &mut Sink, offset: usize, context: Context, line: &str| {
        if reported.insert(file.line_start(offset)) {
            sink.at(file, offset, message(context, line)).risk = Some(levels[context as usize]);
        }
    };
    let mut searches = 0..MOST_SEARCHES;
    for command in automatic_commands(contents, file).iter().filter(|command| has_word(command)) {
        let joined = command.replace("\\\n", " ");
        let first = command.split(' ').next().unwrap_or_default();
        for line in joined.lines().filter(|line| matches(line)) {
            if searches.next().is_some() {
                let place =
                    Some(file.find(line.trim())).filter(|at| *at > 0).unwrap_or_else(|| file.find(first));
                report(sink, place, Context::Automatic, line);
            } else {
                let raw = sink.at(file, file.text.len(), message(Context::Automatic, line));
                (raw.anchor, raw.risk) = (line.into(), Some(levels[Context::Automatic as usize]));
            }
        }
    }
    let own = match contents.started.contains(&file.name) || file.name.starts_with("hooks/") {
        _ if !file.is_script() && (file.is_markdown() || !file.is_executable) => Context::Prose,
        true => Context::Automatic,
        false => Context::Script,
    };
    let (mut offset, mut start, mut logical) = (0, 0, String::new());
    let mut quotation = Quotation::default();
    for line in file.text.split_inclusive('\n') {
        offset += line.len();
        logical += line.trim_end().trim_end_matches('\\');
        if line.trim_end().ends_with('\\') || (own != Context::Prose && line.trim_end().ends_with('|')) {
            continue;
        }
        let is_quoted = own != Context::Prose && quotation.holds(&logical) && !logical.contains("$(");
        let may_match = if offset - start > line.len() {
            has_word(&logical)
        } else {
            present.iter().any(|word| logical.contains(word))
        };
        if may_match && matches(&logical) {
            let is_only_said = pattern!(r#"^\s*(?:#|//|\*|(?:echo|printf|print|console\.\w+|log|warn|die|error)[ (]+(?:"[^"$`]*"|'[^']*')[^|;&]*(?:&[12])?;?$)"#).is_match(&logical);
            report(sink, start, if is_only_said || is_quoted { Context::Prose } else { own }, &logical);
        }
        start = offset;
        logical.clear();
    }
}

/// Follows docstrings, and the here-documents that are only printed.
#[derive(Default)]
struct Quotation {
    end: Option<String>,
}

impl Quotation {
    fn holds(&mut self, line: &str) -> bool {
        let (marks, line) = ("\"\"\"", line.trim());
        if let Some(end) = &self.end {
            let is_last = line == end || (end == marks && line.contains(marks));
            self.end.take_if(|_| is_last);
            return true;
        }
        if line.starts_with(marks) {
            self.end = (line.matches(marks).count() == 1).then(|| marks.to_owned());
            return true;
        }
        let printed = line
            .starts_with("cat ")
            .then(|| pattern!(r#"^cat\s+(?:>&2\s+)?<<-?\s*["']?(\w+)["']?(?:\s*>&2)?$"#).captures(line));
        self.end = printed.flatten().map(|found| found[1].to_owned());
        false
    }
}

/// Whether the line starts, or evaluates, a file or variable of one of these names.
pub(super) fn runs_any(line: &str, names: &[&str]) -> bool {
    let started = pattern!(
        r#"(?:^|[;&]\s*)\s*(?:sudo\s+)?(?:(?:(?:ba|z)?sh|python3?|node|source|\.)\s+["']?(?:\S*/)?|["']?\S*/)([\w.-]+)|\b(?:eval|exec|sh -c)[\s("$\{]+(\w+)"#
    );
    !names.is_empty()
        && started
            .captures_iter(line)
            .filter_map(|found| found.get(1).or(found.get(2)))
            .any(|name| names.contains(&name.as_str()))
}
