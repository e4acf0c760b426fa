//! The command line against `command-line.txt`. Each line there is a subject and words that are true of it.
//! More subjects and more words may be true today, but none fewer.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use serde_json::Value;
use skillkeep_core::ErrorCode;
use skillkeep_testkit::Home;

use crate::{command, every_command, recorded};

type Facts = BTreeMap<String, BTreeSet<String>>;

const HEADER: &str = "# What the released command line has. It is recorded, not edited: see docs/development/compatibility.md.\n";

/// Notes the flags and positionals of a command and of those below it, as their help gives them.
fn read_help(home: &Home, name: &str, patterns: &[Regex; 3], usages: &mut Facts) {
    let output = command(home, name).arg("-h").output().unwrap();
    assert!(output.status.success(), "{name}: {output:?}");
    let help = String::from_utf8(output.stdout).unwrap();
    let section = |title| help.split("\n\n").find_map(|part| part.strip_prefix(title)).unwrap_or_default();
    let [subcommand, positional, flag] = patterns;

    let mut words = BTreeSet::new();
    // A positional's name is only help. A script depends on its place.
    for (place, found) in (1..).zip(positional.captures_iter(section("Arguments:"))) {
        words.insert(format!("${place}"));
        words.extend((&found[1] == "[").then(|| format!("${place}:optional")));
        words.extend(found.get(2).map(|_| format!("${place}:many")));
    }
    for found in flag.captures_iter(&help) {
        let long = &found[2];
        words.insert(format!("{long}{}", if found.get(3).is_some() { "=VALUE" } else { "" }));
        words.extend(found.get(1).map(|short| format!("{long}:{}", short.as_str())));
        words.extend(found.get(4).map(|_| format!("{long}:many")));
    }
    usages.insert(name.to_owned(), words);

    for found in subcommand.captures_iter(section("Commands:")).filter(|found| &found[1] != "help") {
        read_help(home, format!("{name} {}", &found[1]).trim(), patterns, usages);
    }
}

/// Notes the path of every key, and its type unless it is null.
fn read_keys(value: &Value, path: &str, words: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| read_keys(value, &format!("{path}.{key}"), words));
            ":object"
        }
        Value::Array(items) => {
            items.iter().for_each(|item| read_keys(item, &format!("{path}[]"), words));
            ":array"
        }
        Value::String(_) => ":string",
        Value::Number(_) => ":number",
        Value::Bool(_) => ":boolean",
        Value::Null => "",
    };
    if !path.is_empty() {
        words.extend([path.to_owned(), format!("{path}{kind}")]);
    }
}

fn facts() -> Facts {
    let patterns = [
        r"(?m)^  (\S+)",
        r"(?m)^  ([<\[])\w+[>\]](\.\.\.)?",
        r"(?m)^  (?:(-\w), | {4})(--[\w-]+)( <\w+>)?(\.\.\.)?",
    ];
    let mut usages = Facts::new();
    read_help(&Home::bare(), "", &patterns.map(|pattern| Regex::new(pattern).unwrap()), &mut usages);

    let (mut facts, mut unused) = (Facts::new(), BTreeSet::from_iter(usages.keys().skip(1)));
    for (line, exit, answer) in every_command::run() {
        let name = usages.keys().rfind(|name| format!("{line} ").starts_with(&format!("{name} "))).unwrap();
        unused.remove(name);
        let kind = answer["decision"].as_str().or(answer["error"]["code"].as_str());
        let subject = format!("json of {name}, exit {exit} {}", kind.unwrap_or_default());
        read_keys(&answer, "", facts.entry(subject.trim().to_owned()).or_default());
    }
    // A new command passes until it is released.
    assert!(!is_recording() || unused.is_empty(), "every_command.rs does not run {unused:?}");
    facts.extend(
        usages.into_iter().map(|(name, words)| (format!("usage of skillkeep {name}").trim().into(), words)),
    );
    facts
}

fn is_recording() -> bool {
    std::env::var_os("RECORD_COMMAND_LINE").is_some()
}

/// Without the words that another implies.
fn line((subject, words): (&String, &BTreeSet<String>)) -> String {
    let is_implied = |word: &str| {
        let stem = word.strip_suffix(":object").or(word.strip_suffix(":array")).unwrap_or(word);
        let marks: &[&str] = if stem == word { &[":"] } else { &[".", "["] };
        marks.iter().any(|mark| words.iter().any(|other| other.starts_with(&format!("{stem}{mark}"))))
            && word.starts_with('.')
    };
    let kept = Vec::from_iter(words.iter().map(String::as_str).filter(|word| !is_implied(word)));
    format!("{subject}\t{}\n", kept.join(" "))
}

#[test]
fn no_command_flag_exit_code_or_json_key_is_lost() {
    let (file, today) = (recorded("command-line.txt"), facts());
    let released = fs::read_to_string(&file).unwrap();
    let mut lost = Vec::new();
    for (subject, words) in
        released.strip_prefix(HEADER).unwrap().lines().map(|row| row.split_once('\t').unwrap())
    {
        match today.get(subject) {
            Some(now) => lost.extend(
                words.split(' ').filter(|word| !now.contains(*word)).map(|word| format!("{subject}: {word}")),
            ),
            None => lost.push(subject.to_owned()),
        }
    }
    assert!(lost.is_empty(), "the release has these, and this build has not:\n{}", lost.join("\n"));
    if is_recording() {
        fs::write(file, HEADER.to_owned() + &String::from_iter(today.iter().map(line))).unwrap();
    } else {
        assert_ne!(released, HEADER, "nothing is recorded");
    }
}

/// Several cannot be caused quickly through the program.
#[test]
fn every_error_code_keeps_its_meaning() {
    use ErrorCode::*;
    let codes = [
        Read,
        Write,
        UnknownId,
        State,
        Config,
        UnknownResource,
        Busy,
        Ambiguous,
        NewerFormat,
        Launch,
        InvalidInput,
        Fetch,
        Refused,
        Cancelled,
        NotInSource,
    ];
    for (number, code) in (1..).zip(codes) {
        let expected = format!("E{number:03}");
        assert_eq!(
            (code.to_string(), serde_json::json!(code)),
            (expected.clone(), expected.into()),
            "{code:?}"
        );
    }
}
