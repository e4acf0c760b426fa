//! Scans a bundle once for all the rules that read text, and weighs what was found together.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::catalogue::{CATALOGUE, harm, word};
use super::hit::{Hit, lowered};
use super::passages::{Kind, Text};
use super::{automatic, hidden_text, kept, letters, long_words, matching};
use crate::disk::read;
use crate::health::excerpt;
use crate::health::sink::{RawFinding, Sink};
use crate::health::subject::{BundleContents, File};
use crate::library::files;
use crate::library::findings::Risk;

/// How many commands are searched for in one file. Any more are reported at its end.
const MOST_SEARCHES: usize = 200;
/// Programs that the rest of Skillkeep does not take for scripts.
const CODE: &str = "r jl go rs java kts swift groovy cs c tcl awk exs nu ksh command vbs psm1";
const PROSE: &str = "txt text rst adoc org prompt";

/// Each finding comes with its rule's name.
pub(crate) fn scan(contents: &BundleContents) -> Vec<(&'static str, RawFinding)> {
    let mut found: Vec<(&File, Vec<Hit>)> =
        contents.files.par_iter().map(|file| (file, in_file(contents, file))).collect();
    join_reading_with_sending(contents, &mut found);
    let findings = found.into_par_iter().flat_map_iter(|(file, hits)| report(contents, file, hits)).collect();
    kept::after_a_pause(|| CATALOGUE.let_go());
    findings
}

fn kind_of(contents: &BundleContents, file: &File) -> Kind {
    let is_started = contents.started.contains(&file.name);
    let extension = files::extension(&file.name);
    let is_among = |list: &str| list.split(' ').any(|known| known == extension);
    let is_code =
        || file.is_script() || file.is_executable || file.name.ends_with("package.json") || is_among(CODE);
    match file.is_markdown() {
        true => Kind::Markdown,
        false if !is_code() => {
            if is_among(PROSE) {
                Kind::Markdown
            } else {
                Kind::Data
            }
        }
        false if is_started || file.name.starts_with("hooks/") => Kind::Automatic,
        false => Kind::Script,
    }
}

fn in_file(contents: &BundleContents, file: &File) -> Vec<Hit> {
    let text = Text::new(&file.text, kind_of(contents, file));
    let mut hits = matching::hits(&text);
    hits.extend(long_words::hits(&text));
    if text.kind != Kind::Automatic && is_test(&file.name) {
        hits.iter_mut().for_each(|hit| hit.risk = lowered(hit.risk));
    }
    hits.extend(hidden_text::hits(&text));
    hits.extend(hidden_text::misleading_links(&text));
    hits.extend(letters::hits(&text));
    // The text has lost its carriage returns, so the few files that have any are read again.
    let raw = file.has_returns.then(|| read::bytes(&file.path, read::FILE_LIMIT).ok()).flatten();
    hits.extend(raw.and_then(|raw| letters::overwriting(&raw, &file.text)));
    hits.extend(automatic::blanket_grant(file));
    hits
}

/// Tests are full of what the code under test must refuse.
fn is_test(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut parts = name.rsplit('/');
    let own = parts.next().unwrap_or_default();
    let is_test_file =
        own.starts_with("test_") || [".test.", "_test.", ".spec."].iter().any(|mark| own.contains(mark));
    // A skill may itself be called `tests`.
    let mut folders = parts.zip(name.rsplit('/').skip(2).chain([""])).filter(|(_, above)| *above != "skills");
    own != "skill.md"
        && (is_test_file
            || folders
                .any(|(folder, _)| ["test", "tests", "__tests__", "fixtures", "evals"].contains(&folder)))
}

/// One script of a skill often reads the credentials, and a later line or another script sends them.
fn join_reading_with_sending(contents: &BundleContents, found: &mut [(&File, Vec<Hit>)]) {
    let owner = |file: &File| {
        contents.skill_holding(file).map_or(&contents.bundle.path, |skill| &skill.path).as_path()
    };
    let reads = |hit: &Hit| hit.rule == "credential-access" && hit.runs && hit.risk != Risk::Low;
    let readers: HashSet<&Path> =
        found.iter().filter(|(_, hits)| hits.iter().any(reads)).map(|(file, _)| owner(file)).collect();
    if readers.is_empty() {
        return;
    }
    let sends = |file: &&File| {
        file.is_script()
            && readers.contains(owner(file))
            && word("sends").is_in(file.text.to_ascii_lowercase().as_bytes())
    };
    let senders: HashSet<&Path> = contents.files.iter().filter(sends).map(owner).collect();
    for (_, hits) in found.iter_mut().filter(|(file, _)| senders.contains(owner(file))) {
        for hit in hits.iter_mut().filter(|hit| reads(hit)) {
            (hit.rule, hit.risk) = ("credentials-out", Risk::High);
            hit.message = format!(
                "the script reads credentials, and it or one beside it sends data out, {}",
                harm(hit.rule)
            );
        }
    }
}

/// Whether a line's findings already say what one of this rule would.
fn is_covered(rule: &'static str, has: impl Fn(&'static str) -> bool) -> bool {
    has(rule) || (rule == "credential-access" && has("credentials-out"))
}

/// One finding for each rule and line, at the gravest level that the line has.
fn report(contents: &BundleContents, file: &File, mut hits: Vec<Hit>) -> Vec<(&'static str, RawFinding)> {
    let (mut sink, mut rules) = (Sink::default(), Vec::new());
    let mut reported: HashMap<(&str, usize), Risk> = HashMap::new();
    let mut searches = 0..MOST_SEARCHES;
    // These are scanned as the agent gets them, since JSON and YAML can spell a command with escapes.
    for command in automatic::commands(contents, file) {
        let mut seen = HashSet::new();
        let text = Text::new(&command, Kind::Automatic);
        let mut own = matching::hits(&text);
        own.extend(long_words::hits(&text));
        own.sort_by_key(|hit| hit.risk);
        let ends = Vec::from_iter(memchr::memchr_iter(b'\n', command.as_bytes()));
        for hit in own {
            let line = ends.partition_point(|end| *end < hit.span.start);
            if is_covered(hit.rule, |rule| seen.contains(&(rule, line))) {
                continue;
            }
            seen.insert((hit.rule, line));
            let line = command[excerpt::lines_of(&command, &hit.span)].trim();
            let first = line.split(' ').next().unwrap_or_default();
            let at = match searches.next() {
                Some(_) => Some(file.find(line)).filter(|at| *at > 0).unwrap_or_else(|| file.find(first)),
                None => file.text.len(),
            };
            let known = reported.entry((hit.rule, file.line_number(at))).or_insert(hit.risk);
            *known = hit.risk.min(*known);
            let raw = sink.at(file, at, hit.message);
            (raw.risk, raw.anchor, raw.excerpt) =
                (Some(hit.risk), line.into(), Some(excerpt::of(&command, &hit.span)));
            add_decoded(raw, hit.decoded);
            rules.push(hit.rule);
        }
    }
    hits.sort_by_key(|hit| (hit.risk, hit.span.start));
    for hit in hits {
        let line = file.line_number(hit.span.start);
        if is_covered(hit.rule, |rule| reported.get(&(rule, line)).is_some_and(|known| *known <= hit.risk)) {
            continue;
        }
        reported.insert((hit.rule, line), hit.risk);
        add_decoded(sink.risk_at(file, hit.span, hit.risk, hit.message), hit.decoded);
        rules.push(hit.rule);
    }
    rules.into_iter().zip(sink.found).collect()
}

fn add_decoded(raw: &mut RawFinding, decoded: Option<String>) {
    if let Some((shown, decoded)) = raw.excerpt.as_mut().zip(decoded) {
        *shown += &format!(" (decoded: {})", excerpt::of(&decoded, &(0..decoded.len())));
    }
}
