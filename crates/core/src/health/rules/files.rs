//! Files that are cited, scripts that cannot start, and paths that hold only on one machine.

use std::collections::{HashMap, HashSet};

use memchr::memmem;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};

use super::manifests::command_lines;
use crate::formats::hooks;
use crate::health::pattern::pattern;
use crate::health::rule::{Check, Rule};
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, File, SkillFile};
use crate::library::parts::named_files;

const OWN_FOLDERS: [&str; 3] = ["scripts/", "references/", "assets/"];
const PLACEHOLDER_USERS: [&str; 20] = [
    "user",
    "username",
    "you",
    "me",
    "name",
    "yourname",
    "your-name",
    "example",
    "foo",
    "alice",
    "bob",
    "dev",
    "runner",
    "ubuntu",
    "node",
    "app",
    "vscode",
    "shared",
    "linuxbrew",
    "public",
];

pub(super) const RULES: &[Rule] = &[
    Rule::error(
        "cited-file-missing",
        Check::Skill(cited),
        "The skill points the agent to a file that does not exist. This is an error for a link or a path that starts with a variable such as `${CLAUDE_SKILL_DIR}`, and a warning for a path that is only quoted.",
        "Add the file, or remove the reference to it.",
    ),
    Rule::error(
        "script-not-executable",
        Check::Bundle(not_executable),
        "A script that is started by its path must be executable. This is an error if a hook or server starts it.",
        "Run `chmod +x` on it, or start it through its interpreter.",
    ),
    Rule::warning(
        "machine-path",
        Check::File(machine_path),
        "A path in one person's home folder does not exist on other machines.",
        "Use a relative path, `~` or `${CLAUDE_PLUGIN_ROOT}`.",
    ),
];

fn cited(contents: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    let (file, mut seen, mut examples) = (page.file, HashSet::new(), HashMap::new());
    for (event, range) in Parser::new(part_that_may_cite(&file.text)).into_offset_iter() {
        let (path, is_link) = match &event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                (dest_url.split(['#', '?']).next().unwrap_or_default(), true)
            }
            Event::Code(code) => (started_by(code), false),
            Event::Text(text) if text.contains("${CLAUDE_SKILL_DIR}/") => {
                let rooted = pattern!(r"\$\{CLAUDE_SKILL_DIR\}/[\w./-]*\w").find(text);
                (rooted.map_or("", |found| found.as_str()), false)
            }
            _ => continue,
        };
        let (folder, path, is_meant) =
            match (path.strip_prefix("${CLAUDE_PLUGIN_ROOT}/"), path.strip_prefix("${CLAUDE_SKILL_DIR}/")) {
                (Some(rest), _) => (&contents.bundle.path, rest, true),
                (_, Some(rest)) => (&page.skill.path, rest, true),
                _ if is_link
                    || OWN_FOLDERS.iter().any(|own| path.trim_start_matches("./").starts_with(own)) =>
                {
                    (&page.skill.path, path, is_link)
                }
                _ => continue,
            };
        let path = percent_decode_str(path).decode_utf8_lossy().into_owned();
        let is_file_name = !path.starts_with(['/', '~'])
            && !path.contains([':', '$', '{', '<', '*', '['])
            && !path.contains("...")
            && path.rsplit('/').next().is_some_and(|name| name.contains('.'));
        if is_file_name
            && !folder.join(&path).exists()
            && !contents.bundle.path.join(&path).exists()
            && seen.insert(path.clone())
        {
            // A skill that teaches how to write something shows its links as examples.
            let is_example = *examples.entry(file.line_start(range.start)).or_insert_with(|| {
                pattern!(r"(?i)\b(?:e\.g\.|example|such as|like)\b")
                    .is_match(file.line_at(range.start).split('[').next().unwrap_or_default())
            }) || path.contains("path/to");
            sink.at(file, range.start, format!("it refers to `{path}`, which does not exist"))
                .warning_if(!is_meant || is_example);
        }
    }
}

/// The text up to the end of the last paragraph that may cite a file. Parsing is slow, and the rest can be skipped.
fn part_that_may_cite(text: &str) -> &str {
    let marks = pattern!(r"\][(:]|CLAUDE_|scripts/|references/|assets/");
    let Some(last) = marks.find_iter(text).last() else { return "" };
    // A link can be defined above the place where it is used.
    if memmem::find(text.as_bytes(), b"]:").is_some() {
        return text;
    }
    memmem::find(&text.as_bytes()[last.end()..], b"\n\n").map_or(text, |length| &text[..last.end() + length])
}

/// The path that a code span names, also after an interpreter.
fn started_by(code: &str) -> &str {
    let is_interpreter =
        |word: &&str| ["bash", "sh", "node", "python", "python3", "uv", "run"].contains(word);
    code.split([' ', '#']).find(|word| !is_interpreter(word)).unwrap_or_default().trim_matches('"')
}

fn not_executable(contents: &BundleContents, sink: &mut Sink) {
    let injected = contents.skills().filter(|page| page.file.text.contains("!`")).flat_map(|page| {
        let folder = page.file.name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let anchored = move |command: String| {
            command.replace(
                "${CLAUDE_SKILL_DIR}",
                format!("${{CLAUDE_PLUGIN_ROOT}}/{folder}").trim_end_matches('/'),
            )
        };
        hooks::injected_commands(&page.file.text).into_iter().map(anchored)
    });
    let lines: Vec<String> = command_lines(contents).map(|(_, line)| line).chain(injected).collect();
    let first_words = lines
        .iter()
        .flat_map(|line| line.split(['&', ';', '|']))
        .filter_map(|command| command.split_whitespace().next())
        .filter(|word| word.contains('/'));
    let started: HashSet<String> =
        first_words.flat_map(|word| named_files(&contents.bundle.path, word)).collect();
    for file in contents.files.iter().filter(|file| crate::platform::HAS_MODES && !file.is_executable) {
        if started.contains(&file.name) {
            sink.at(
                file,
                0,
                "a hook, server or injected command starts this script, but it is not executable",
            );
        } else if let Some(skill) = contents.skill_holding(file).filter(|_| file.text.starts_with("#!")) {
            let below = file.path.strip_prefix(&skill.path).unwrap_or(&file.path).to_string_lossy();
            let starts_it = |page: SkillFile| {
                let mut befores = page
                    .file
                    .text
                    .match_indices(&*below)
                    .map(|(at, _)| &page.file.text[page.file.line_start(at)..at]);
                befores.any(|before| {
                    pattern!(r"(?:^\s*|(?i:run|execute):? `?|`\./)(?:\./|\$\{\w+\}/)?$").is_match(before)
                })
            };
            if contents.skills().filter(|page| page.skill.id == skill.id).any(starts_it) {
                sink.at(file, 0, "the skill starts this script by its path, but it is not executable")
                    .warning_if(true);
            }
        }
    }
}

fn machine_path(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let has_home = pattern!(r"/Users/|/home/|\\Users").is_match(&file.text);
    if !has_home || !(contents.instructs(file) || file.is_script() || file.name.ends_with(".json")) {
        return;
    }
    let homes =
        pattern!(r#"(?m)(?:^|[\s"'`=(])((?:/Users/|/home/|[A-Z]:\\+Users\\+)([A-Za-z][\w.-]*))[/\\]"#)
            .captures_iter(&file.text);
    let mut seen = HashSet::new();
    for (home, user) in homes.filter_map(|found| found.get(1).zip(found.get(2))) {
        let user = user.as_str().to_lowercase();
        if !PLACEHOLDER_USERS.contains(&user.as_str()) && !user.contains("user") && seen.insert(user) {
            sink.at(file, home.start(), format!("`{}` exists only on one person's machine", home.as_str()));
        }
    }
}
