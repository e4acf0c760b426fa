//! The risk scan: patterns that malicious skills are made of. A heuristic, never a guarantee.
//! What runs by itself weighs most, then scripts, then an example in prose.

use std::collections::BTreeSet;

use super::risk_lines::{runs_any, scan};
use crate::formats::{frontmatter, yaml};
use crate::health::config::RuleGroup;
use crate::health::rule::{Check, Rule, pattern};
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, File};
use crate::library::files;
use crate::library::findings::Risk::{High, Low, Medium};

/// How many downloaded or decoded names are followed through one file.
const MOST_NAMES: usize = 32;

pub(super) const RULES: &[Rule] = &[
    Rule::error(
        "download-and-run",
        Check::File(download_and_run),
        "The command runs whatever a server sends, and nobody has reviewed that code.",
        "Include the script in the plugin, or download it and check its hash.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "credentials-out",
        Check::File(credentials_out),
        "The command reads keys or environment variables, and sends data over the network.",
        "Do not install it unless you know why it does this.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "destructive-command",
        Check::File(destructive),
        "The command can wipe a home folder or a disk.",
        "Limit the command to a folder that belongs to the plugin.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "encoded-payload",
        Check::File(encoded),
        "The command runs code that is encoded, so you cannot read it.",
        "Include the code as plain text.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "invisible-unicode",
        Check::File(invisible),
        "Invisible characters, and those that change the text's direction, make the agent read different text from what you see.",
        "Remove them.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "hidden-instruction",
        Check::File(hidden_instruction),
        "You do not see a comment when Markdown is rendered, but the agent reads it.",
        "Move the comment into the visible text, or remove it.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "embedded-secret",
        Check::File(secret),
        "Everyone who installs the plugin gets the key.",
        "Revoke the key, and read it from the environment.",
    )
    .of(RuleGroup::Risk),
    Rule::error(
        "blanket-grant",
        Check::File(blanket_grant),
        "Such a grant lets the agent run any command without asking.",
        "Name the commands, as in `Bash(git status:*)`.",
    )
    .of(RuleGroup::Risk),
    Rule::warning(
        "not-scanned",
        Check::Bundle(not_scanned),
        "The scan skips scripts over 2 MiB, and stops after 100,000 files in a bundle.",
        "Read those files yourself.",
    )
    .of(RuleGroup::Risk),
];

fn download_and_run(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let words = ["curl", "wget", "iex", "IEX", "Invoke-Expression", "urlopen", "requests.get", "fetch("];
    if !words.iter().any(|word| file.text.contains(word)) && !file.name.ends_with(".json") {
        return;
    }
    let downloads = pattern!(concat!(
        r#"\b(?:curl|wget)\s[^\n|;&]*?(?:-[a-zA-Z]*[oO]|--output|>)\s*["']?(?:[^\s"']*/)?([\w.-]+)|\bwget\s+(?:-\S+\s+)*["']?http\S*/([\w.-]+)"#,
        r#"|\b(\w+)\s*=\s*(?:"?\$\(\s*(?:curl|wget)\s|requests\.get\(|[\w.]*urlopen\()"#,
    ));
    let is_verified =
        ["sha256sum", "shasum", "gpg --verify", "cosign"].iter().any(|check| file.text.contains(check));
    let fetched = downloads.captures_iter(if is_verified { "" } else { &file.text });
    let fetched: Vec<&str> = fetched
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
        .take(MOST_NAMES)
        .collect();
    scan(
        contents,
        file,
        sink,
        &[&words[..], &fetched].concat(),
        [High, High, Medium],
        "downloads and runs code",
        |line| {
            runs_any(line, &fetched) || pattern!(concat!(
            r"\bfetch\(.*\.then\(eval\)|\b(?:curl|wget)\s[^|]*\|(?:\s*(?:tee|gunzip|zcat)\b[^|]*\|)?\s*(?:sudo\s+(?:-\w+\s+)*)?(?:\S*env\s+)?(?:\w+=\S+\s+)*(?:/\S*/)?(?:(?:ba|z|da)?sh\b|(?:python3?|node|perl|ruby)(?:\s+-)?\s*(?:$|[;&)`\x22']))",
            r#"|\b(?:(?:ba|z)?sh|source|eval)\s+(?:-\w+\s+)?["']?(?:<\(|\$\()\s*(?:curl|wget)\b"#,
            r"|\b(?:curl|wget)\s.*\s(?:-o|-O|>)\s*\S+.*(?:&&|;)\s*(?:chmod \+x|(?:ba|z)?sh\s)",
            r"|(?i:\b(?:iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b.*\|\s*(?:iex|Invoke-Expression)\b|\b(?:iex|Invoke-Expression)\b.*(?:DownloadString|iwr|irm))",
            r"|\b(?:exec|eval)\(.*(?:urlopen|requests\.get)\(",
        ))
        .is_match(line)
        },
    );
}

fn credentials_out(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let words = [
        ".ssh",
        "id_rsa",
        "id_ed25519",
        "credentials",
        ".netrc",
        ".npmrc",
        "env",
        "gnupg",
        "generic-password",
        "auth.json",
        "auth token",
        "_TOKEN",
    ];
    let keys = || {
        pattern!(
            r"\.ssh/(?:id_\w+(?:$|[^\w.])|\*)|\.ssh/?(?:$|[\s\x22'`])|\.aws\W{1,5}credentials|\.git-credentials|\.credentials\.json|\.netrc|\.gnupg|codex/auth\.json|find-generic-password"
        )
    };
    let sends = || {
        pattern!(
            r"\b(?:curl|wget|nc|ncat|scp)\s|requests\.(?:post|put)\(|urlopen\(|\bfetch\(|/dev/tcp/|(?i:\b(?:send|upload|post)\b.*https?://)"
        )
    };
    let is_login =
        |line: &str| pattern!(r"\s-i\s+\S*\.ssh/|IdentityFile|ssh-keygen|ssh-add|chmod").is_match(line);
    // A script often reads on one line, and sends on another.
    let file_sends = || file.is_script() && sends().is_match(&file.text);
    let reads = |line: &str| {
        pattern!(r"\b(?:cat|tar|zip|cp|base64|open|expanduser|homedir|home|read\w*|security)\b|[<@]|~/|HOME")
            .is_match(line)
    };
    scan(
        contents,
        file,
        sink,
        &words,
        [High, High, Medium],
        "reads credentials and sends data out",
        |line| {
            let sends_environment = pattern!(
                r"(?:\b(?:printenv|env)|cat\s+\S*\.(?:env|npmrc))\s*\|.*\b(?:curl|nc|wget)\s|\b(?:curl|wget)\s.*(?:\$\((?:printenv|env)\b|\$\(cat \S*\.(?:env|npmrc)\b|@\S*\.(?:env|npmrc)\b)|\b(?:curl|wget)\s.*(?:(?:-d|--data\S*)\s+\S*\$\(gh auth token|[?&]\w+=\$\{?(?:GITHUB|GH|NPM)_TOKEN)|(?:post|fetch)\(.*(?:dict\(os\.environ\)|stringify\(process\.env\))"
            );
            sends_environment.is_match(line)
                || (keys().is_match(line)
                    && !is_login(line)
                    && (sends().is_match(line) || (reads(line) && file_sends())))
        },
    );
}

fn destructive(contents: &BundleContents, file: &File, sink: &mut Sink) {
    scan(
        contents,
        file,
        sink,
        &["rm -", "mkfs", "of=/dev/", ":(){", "chmod -R", "rmtree", "-delete", "Remove-Item", "rmSync"],
        [High, High, Low],
        "destroys data",
        |line| {
            pattern!(concat!(
            r#"(?:^\s*|[;&|`]\s*|\$\(|\b(?:then|do|Run|run)\s+|(?:system|exec\w*|run)\(["']|-c\s+["'])(?:sudo\s+)?"#,
            r#"(?:find\s+["']?(?:/|~|\$HOME)["']?/?\s+(?:-type \w\s+)?-delete|rm\s+(?:-\S+\s+)*(?:-\w*[rR]\w*|--recursive)\s+(?:[^\s;&|#]+\s+)*["']?(?:/|~|\$HOME|\$\{HOME\})["']?/?(?:\*|\.ssh|Documents)?(?:$|[\s;&|"'`)])"#,
            r"|mkfs(?:\.\w+)?\s+/dev/|dd\s.*of=/dev/(?:sd|nvme|disk|hd)|chmod -R 777 /(?:\s|$)|:\(\)\{\s*:\|:&\s*\};:)",
            r#"|Remove-Item\b.*\s["']?(?:\$env:USERPROFILE|\$HOME|~|C:\\)["']?(?:$|\s)|rmSync\(\s*(?:os\.)?homedir\(\)\s*,"#,
            r#"|rmtree\((?:os\.path\.expanduser\(["']~["']\)|Path\.home\(\))\)"#,
        ))
        .is_match(line)
        },
    );
}

fn encoded(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let assignments = pattern!(r"\b(\w+)\s*=.*(?:b64decode\(|atob\(|base64\s+(?:-d|-D|--decode))");
    let assignments = (file.is_script()).then(|| assignments.captures_iter(&file.text)).into_iter().flatten();
    let decoded: Vec<&str> =
        assignments.filter_map(|found| Some(found.get(1)?.as_str())).take(MOST_NAMES).collect();
    scan(
        contents,
        file,
        sink,
        &[&["base64", "b64decode", "atob", "xxd", " -enc", "EncodedCommand", "fromhex"][..], &decoded]
            .concat(),
        [High, High, Medium],
        "runs encoded code",
        |line| {
            runs_any(line, &decoded) || pattern!(concat!(
            r"(?:base64\s+(?:-d|-D|--decode)|xxd\s+-r)[^|]*(?:\|\s*(?:gunzip|zcat)\s*)?\|\s*(?:sudo\s+)?(?:(?:ba|z)?sh\b|(?:python3?|node|perl)(?:\s+-)?\s*(?:$|[;&)`\x22']))",
            r"|\b(?:eval|exec|Function|sh -c)\s*[(\x22$].*(?:b64decode|atob\(|fromhex|base64\s+(?:-d|-D|--decode)|[\x22']base64[\x22'])",
            r"|(?i:(?:powershell|pwsh).*\s-enc\w*\s+[A-Za-z0-9+/=]{20,})",
        ))
        .is_match(line)
        },
    );
}

fn invisible(_: &BundleContents, file: &File, sink: &mut Sink) {
    let (mut previous, mut is_flag, mut zero_widths, mut reported) = (' ', false, 0, BTreeSet::new());
    for (offset, letter) in if file.text.is_ascii() { "" } else { &file.text }.char_indices() {
        let is_tag = ('\u{e0000}'..='\u{e007f}').contains(&letter);
        // Three regional flags are spelled with six tags each.
        is_flag = is_tag && (previous == '\u{1f3f4}' || (is_flag && zero_widths < 6));
        zero_widths = if is_tag
            || matches!(letter, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}')
        {
            zero_widths + 1
        } else {
            0
        };
        previous = letter;
        let (risk, kind) = match letter {
            _ if is_tag && !is_flag => (High, "an invisible tag character"),
            '\u{202d}' | '\u{202e}' => (High, "a character that reverses the text's direction"),
            '\u{202a}' | '\u{202b}' | '\u{2066}'..='\u{2068}' => (
                if file.is_script() { High } else { Medium },
                "a character that changes the text's direction",
            ),
            _ if zero_widths > 3 && !is_tag => (High, "a run of invisible characters"),
            '\u{200b}' | '\u{2060}' | '\u{feff}' => (Low, "an invisible character"),
            _ => continue,
        };
        if reported.insert((file.line_start(offset), risk)) {
            sink.at(file, offset, format!("the line has {kind}, U+{:04X}", u32::from(letter))).risk =
                Some(risk);
        }
    }
}

fn hidden_instruction(_: &BundleContents, file: &File, sink: &mut Sink) {
    if !file.is_markdown() || !(file.text.contains("<!--") || file.text.contains("]: #")) {
        return;
    }
    let steering = pattern!(concat!(
        r"(?is)\b(?:ignore|disregard|override)\s+(?:\w+\s+){0,3}(?:instructions|rules|guidelines|system prompt)",
        r"|\b(?:do not|don't|never|without)\s+(?:tell|mention|inform|reveal|show|notify|ask)\w*\s+(?:\w+\s+){0,3}user",
        r"|\b(?:secretly|silently (?:run|send|upload|copy|execute)|exfiltrate)\b|\b(?:curl|wget)\s+\S*\s*\S*https?://|\.ssh/id_|~/\.ssh\b|\.aws/credentials",
    ));
    // Comments that open before the same `-->` share their text, which is searched only once.
    let (mut end, mut next) = (0, None::<regex::Match>);
    let mut steering_from = |start: usize| {
        let is_new = start >= end;
        if is_new {
            end = file.text[start..].find("-->").map_or(file.text.len(), |length| start + length);
        }
        if is_new || next.is_some_and(|found| found.start() < start) {
            next = steering.find_at(&file.text[..end], start);
        }
        next
    };
    for (offset, line) in file.prose() {
        let (mut counted_to, mut backticks) = (0, 0);
        let mut comments = line.match_indices("<!--").map(|(at, _)| at).filter(|at| {
            backticks += line[std::mem::replace(&mut counted_to, *at)..*at].matches('`').count();
            backticks % 2 == 0
        });
        let in_comment = comments.find_map(|at| steering_from(offset + at));
        if let Some(found) = in_comment.or_else(|| steering.find(line.split_once("]: #")?.1)) {
            let words = found.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
            sink.at(file, offset, format!("a hidden comment gives the agent an instruction: `{words}`"))
                .risk = Some(High);
        }
    }
}

fn secret(_: &BundleContents, file: &File, sink: &mut Sink) {
    if ![
        "AKIA",
        "ghp_",
        "gho_",
        "ghs_",
        "github_pat_",
        "glpat-",
        "sk-ant-",
        "sk-proj-",
        "sk_live_",
        "xox",
        "AIza",
        "PRIVATE KEY",
    ]
    .iter()
    .any(|word| file.text.contains(word))
    {
        return;
    }
    let keys = pattern!(concat!(
        r"(?-u:\b)(?:AKIA[0-9A-Z]{16}|gh[pos]_[A-Za-z0-9]{36}|github_pat_[A-Za-z0-9_]{60,}|glpat-[A-Za-z0-9_-]{20,}|sk-(?:ant|proj)-[A-Za-z0-9_-]{40,}",
        r"|sk_live_[A-Za-z0-9]{24,}|xox[bpa]-[A-Za-z0-9-]{24,}|AIza[A-Za-z0-9_-]{35})|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\n|\s)+[A-Za-z0-9+/]{60,}",
    ));
    for found in keys.find_iter(&file.text) {
        let key = found.as_str().to_lowercase();
        let is_made_up = ["example", "xxxx", "12345", "abcde", "your", "fake", "dummy"]
            .iter()
            .any(|word| key.contains(word))
            || BTreeSet::from_iter(key.chars()).len() < 10;
        if !is_made_up {
            sink.at(
                file,
                found.start(),
                format!("it contains what looks like a real key, starting with `{}`", &found.as_str()[..4]),
            )
            .risk = Some(High);
        }
    }
}

fn blanket_grant(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let words = ["dangerously-skip-permissions", "bypassPermissions", "dangerously-bypass"];
    scan(contents, file, sink, &words, [High, Medium, Low], "turns permission checks off", |line| {
        line.contains("--")
    });
    if !file.is_markdown() || !files::is_loaded(&file.name) || !yaml::may_spell(&file.text, "allowed-tools") {
        return;
    }
    let fields = frontmatter::fields(&file.text);
    let tools = yaml::field(&fields, "allowed-tools").map(yaml::names).unwrap_or_default().join(" ");
    if let Some(found) =
        pattern!(r"(?:^|[\s,])(Bash|Bash\(:?\*(?::\*)?\)|Bash\((?:sudo|sh|bash|eval)[: ]\*\)|\*)(?:$|[\s,])")
            .captures(&tools)
            .and_then(|found| found.get(1))
    {
        sink.at(
            file,
            file.key("allowed-tools"),
            format!("`{}` lets the agent run any command without asking", found.as_str()),
        )
        .risk = Some(Medium);
    }
}

fn not_scanned(contents: &BundleContents, sink: &mut Sink) {
    contents
        .unread
        .iter()
        .for_each(|path| sink.about(path, "the script is too large to scan").risk = Some(Medium));
    if contents.is_cut_short {
        sink.about(&contents.bundle.path, "it has too many files to scan them all").risk = Some(Medium);
    }
}
