//! The marketplace policy on what a plugin says: self-contained, well named, honestly reviewed and dated.

use regex::Regex;

use crate::disk::layout::file_name;
use crate::health::config::RuleGroup;
use crate::health::pattern::pattern;
use crate::health::rule::{Check, Rule};
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, File, SkillFile};
use crate::library::model::Bundle;

const VERBS: &str = include_str!("verbs.txt");
const NOUN_NAMES: [&str; 5] = ["setup", "help", "status", "principles", "overview"];
const NAME_REDUNDANT: &str = "name-redundant";
const STAMP_DAYS: u32 = 180;
const POLICY: RuleGroup = RuleGroup::Marketplace;

pub(super) const RULES: &[Rule] = &[
    Rule::error("sibling-path", Check::File(sibling_path), "A plugin is installed on its own, so it cannot reach the files of other plugins.", "Copy what you need, or call the other plugin's skill.").of(POLICY),
    Rule::error("undeclared-plugin", Check::File(undeclared_plugin), "The other plugin may not be installed.", "Declare it in `dependencies`, or say \"if installed\" in the same paragraph.").of(POLICY),
    Rule::error("unanchored-citation", Check::File(unanchored), "A relative path to another skill's file depends on the agent's working folder.", "Start it with `${CLAUDE_PLUGIN_ROOT}`.").of(POLICY),
    Rule::error("heading-citation", Check::File(heading_citation), "Another skill's headings change without notice.", "Refer to the file, without the heading.").of(POLICY),
    Rule::error("publisher-name", Check::File(publisher), "Someone who forks the plugin should not have to edit its text. The names to look for are `publishers` in `skillkeep.toml`.", "Use a neutral word or key.").of(POLICY),
    Rule::error("fixed-branch", Check::File(fixed_branch), "Not every repository's default branch has that name.", "Ask git for the default branch, for example with `origin/HEAD`.").of(POLICY),
    Rule::error("fixed-forge", Check::File(fixed_forge), "Not every repository is hosted on that service.", "Detect the hosting service, or mark the file with `portability-scope: <reason>`.").of(POLICY),
    Rule::warning("name-not-verb", Check::Skill(name_not_verb), "A skill's name should say what the skill does.", "Start its name with a verb, or list it in `name-exceptions`.").of(POLICY),
    Rule::error("name-differs", Check::Skill(name_differs), "If `name` differs from the folder's name, the skill has two names.", "Make `name` the folder's name.").of(POLICY),
    Rule::warning(NAME_REDUNDANT, Check::Skill(name_redundant), "The folder already gives the name. The specification and several agents require `name` all the same, so this rule runs only if you give it a level in `skillkeep.toml`, and then takes the place of `name-missing`.", "Remove `name`.").of(POLICY),
    Rule::error("audit-changes", Check::Skill(audit_changes), "People expect `audit` and `scan` only to report.", "Rename it, or put the change behind an explicit flag.").of(POLICY),
    Rule::error("fresh-eyes", Check::Skill(fresh_eyes), "An agent reviews work poorly in the same context in which it did that work.", "Delegate to a fresh context, or add `<!-- fresh-eyes-exempt: <class> -- <reason> -->` with the class `deterministic-gate`, `external-input` or `deferred`.").of(POLICY),
    Rule::warning("stale-stamp", Check::File(stale_stamp), "A dated fact goes out of date unless the text says when to check it again. The age limit is `stamp-days`, which is 180 by default.", "Check the fact again, and say in the same paragraph what should trigger the next check.").of(POLICY),
];

fn paragraph_at(file: &File, offset: usize) -> &str {
    let start = file.text[..offset].rfind("\n\n").map_or(0, |at| at + 2);
    file.text[start..].split("\n\n").next().unwrap_or_default()
}

/// Reports each match for which `judge` has a message, unless its line, the one before or its file is excused.
fn portability(
    contents: &BundleContents,
    file: &File,
    sink: &mut Sink,
    sites: &Regex,
    judge: impl Fn(&str, usize) -> Option<String>,
) {
    let is_content = contents.instructs(file)
        || file.is_script()
        || file.name.starts_with("hooks/")
        || file.name.ends_with("mcp.json");
    if !is_content || pattern!(r"portability-scope:[ \t]*\w").is_match(&file.text) {
        return;
    }
    let excuse = pattern!(r"portability-ok:[ \t]*\w");
    let mut excused = std::collections::HashMap::new();
    for site in sites.find_iter(&file.text) {
        let start = file.line_start(site.start());
        let is_excused = *excused.entry(start).or_insert_with(|| {
            let before = file.line_at(start.saturating_sub(1));
            excuse.is_match(file.line_at(start))
                || (excuse.is_match(before) && before.trim_start().starts_with(['<', '#', '/']))
        });
        judge(site.as_str(), site.start())
            .filter(|_| !is_excused)
            .into_iter()
            .for_each(|message| _ = sink.at(file, site.start(), message));
    }
}

fn name_of(bundle: &Bundle) -> &str {
    bundle.manifest.name.as_deref().unwrap_or(&bundle.id)
}

fn is_other_plugin(contents: &BundleContents, name: &str) -> bool {
    let is_named = |bundle: &Bundle| bundle.id == name || name_of(bundle) == name;
    !is_named(contents.bundle) && contents.subject.inventory.bundles.iter().any(is_named)
}

fn sibling_path(contents: &BundleContents, file: &File, sink: &mut Sink) {
    portability(
        contents,
        file,
        sink,
        pattern!(r"\$\{CLAUDE_PLUGIN_ROOT\}/\.\./[\w./-]*|(?:\.\./)+[\w-][\w./-]*|\bplugins/[\w-]+/[\w./-]*"),
        |path, _| {
            let climbs = path.matches("../").count();
            let first = path.trim_start_matches("../").trim_start_matches("plugins/").split('/').next()?;
            let depth = file.name.matches('/').count();
            let leaves = path.starts_with('$')
                || (climbs == 0 && is_other_plugin(contents, first))
                || (climbs > depth && (climbs == depth + 1 || is_other_plugin(contents, first)));
            leaves.then(|| format!("`{path}` points outside the plugin"))
        },
    );
}

fn undeclared_plugin(contents: &BundleContents, file: &File, sink: &mut Sink) {
    portability(
        contents,
        file,
        sink,
        pattern!(r"/?\b[a-z][a-z0-9-]*(?::[a-z][a-z0-9-]+|` plugin\b)"),
        |reference, offset| {
            let plugin = reference.trim_start_matches('/').split([':', '`']).next()?;
            let is_skill = file.text[offset + reference.len()..].starts_with("` skill");
            let reference = reference.trim_end_matches("` plugin");
            let is_command = (reference.starts_with('/') || is_skill)
                && file.text[..offset].ends_with([' ', '`', '\n', '('])
                && plugin != name_of(contents.bundle)
                && plugin != contents.bundle.id;
            let is_guarded = || {
                pattern!(r"(?i)\b(?:if|when|where|unless)\b[^.]{0,80}\b(?:installed|available)\b")
                    .is_match(paragraph_at(file, offset))
            };
            let is_declared =
                contents.bundle.manifest.dependencies.iter().any(|needed| needed.name == plugin);
            ((is_command || is_other_plugin(contents, plugin)) && !is_declared && !is_guarded())
                .then(|| format!("`{reference}` needs the plugin `{plugin}`"))
        },
    );
}

/// Judges each path to a file of another skill in this plugin.
fn citations(
    contents: &BundleContents,
    file: &File,
    sink: &mut Sink,
    judge: impl Fn(&str) -> Option<String>,
) {
    let own = contents.skill_holding(file).map(|skill| skill.id.as_str());
    portability(
        contents,
        file,
        sink,
        pattern!(
            r"(?:\$\{CLAUDE_PLUGIN_ROOT\}/skills/|(?:\.\./)+(?:skills/)?|\bskills/)[\w-]+/[\w./-]*\w(?:#[\w-]+|`?,? ?§)?"
        ),
        |path, _| {
            let folder = path
                .trim_start_matches("${CLAUDE_PLUGIN_ROOT}/")
                .trim_start_matches("../")
                .trim_start_matches("skills/")
                .split('/')
                .next()?;
            let cited = contents.subject.inventory.skill(&format!("{}/{folder}", contents.bundle.id))?;
            judge(path).filter(|_| Some(cited.id.as_str()) != own && file.is_markdown())
        },
    );
}

fn unanchored(contents: &BundleContents, file: &File, sink: &mut Sink) {
    citations(contents, file, sink, |path| {
        (!path.starts_with('$')).then(|| format!("`{path}` does not start with `${{CLAUDE_PLUGIN_ROOT}}`"))
    });
}

fn heading_citation(contents: &BundleContents, file: &File, sink: &mut Sink) {
    citations(contents, file, sink, |path| {
        path.contains(['#', '§']).then(|| format!("`{path}` refers to a heading in another skill"))
    });
}

fn publisher(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let tokens = contents
        .subject
        .config
        .publishers
        .iter()
        .filter(|token| !token.is_empty())
        .map(|token| regex::escape(token).replace("\\-", "[-_ ]"));
    if let Ok(sites) = Regex::new(&format!("(?i){}", Vec::from_iter(tokens).join("|")))
        && !contents.subject.config.publishers.is_empty()
    {
        portability(contents, file, sink, &sites, |token, offset| {
            (!token.is_empty() && !file.text[..offset].ends_with(char::is_alphanumeric))
                .then(|| format!("`{token}` names the publisher"))
        });
    }
}

fn fixed_branch(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let sites = pattern!(
        r"\b(?:(?:origin|upstream)[/ ]|git (?:checkout|switch|merge|rebase|diff|log|merge-base)(?: HEAD)? |refs/heads/|(?:against|into|onto) `)(?:main|master)\b|--base[= ](?:main|master)\b"
    );
    portability(contents, file, sink, sites, |site, _| {
        Some(format!("`{site}` assumes the name of the default branch"))
    });
}

fn fixed_forge(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let sites = pattern!(
        r"\b(?:gh|glab) (?:pr|mr|issue|api|repo|release|run)\b|api\.github\.com|raw\.githubusercontent\.com|(?:github|gitlab)\.com/[$<{]"
    );
    portability(contents, file, sink, sites, |site, _| Some(format!("`{site}` assumes one hosting service")));
}

fn name_not_verb(contents: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    let name = file_name(&page.skill.path);
    let first = name.split('-').next().unwrap_or_default();
    let is_verb = |word: &str| VERBS.split_whitespace().any(|verb| verb == word);
    let is_excepted = NOUN_NAMES.contains(&name.as_str())
        || contents.subject.config.name_exceptions.iter().any(|word| *word == name || word == first);
    if !is_excepted
        && !is_verb(first)
        && !["re", "un"].iter().any(|prefix| first.strip_prefix(prefix).is_some_and(is_verb))
    {
        sink.at(page.file, page.file.key("name"), format!("`{name}` does not start with a known verb"));
    }
}

fn name_differs(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if let Some(name) = page.front.name.as_ref().filter(|name| **name != file_name(&page.skill.path)) {
        sink.at(page.file, page.file.key("name"), format!("`{name}` is not the folder's name"));
    }
}

/// Whether the user has asked for skills without a `name`. No policy does, because some agents drop those.
pub(super) fn forbids_names(contents: &BundleContents) -> bool {
    let config = &contents.subject.config;
    config.severity_of(NAME_REDUNDANT).is_some() && config.runs(NAME_REDUNDANT, POLICY)
}

fn name_redundant(contents: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if forbids_names(contents) && page.front.name == Some(file_name(&page.skill.path)) {
        sink.at(page.file, page.file.key("name"), "`name` only repeats the folder's name");
    }
}

fn audit_changes(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    let (name, description) =
        (file_name(&page.skill.path), page.skill.description.as_deref().unwrap_or_default());
    let claims = pattern!(
        r"(?i)(?:^|\band |, |\bthen |\bautomatically |auto-)(fix|rewrite|delete|remove|modif(?:y|ie)|update|appl(?:y|ie)|repair|edit|change)(?:e?s)?\b"
    );
    let is_qualified = |sentence: &str| {
        pattern!(r"(?i)\b(?:never|not|without|no|only (?:with|when|on))\b|--\w|use when").is_match(sentence)
    };
    let claim = description
        .split(['.', ';'])
        .filter(|sentence| !is_qualified(sentence))
        .find_map(|sentence| claims.find(sentence.trim()));
    if let Some(claim) = claim.filter(|_| matches!(name.split('-').next(), Some("audit" | "scan"))) {
        sink.at(
            page.file,
            page.file.key("description"),
            format!(
                "`{name}` says that it changes things: \"{}\"",
                claim.as_str().trim_start_matches([',', ' '])
            ),
        );
    }
}

/// Whether the text has this, other than right after a negation.
fn is_asked(sought: &Regex, text: &str) -> bool {
    let negation = pattern!(r"(?i)(?:\b(?:not|never|no|without)|n't)\s+(?:\w+\s+){0,2}$");
    sought.find_iter(text).any(|found| !negation.is_match(&text[..found.start()]))
}

fn fresh_eyes(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    let (file, valid) = (
        page.file,
        pattern!(
            r"<!--\s*fresh-eyes-exempt:\s*(?:deterministic-gate|external-input|deferred)\s+--\s+\w[^>]*-->"
        ),
    );
    let reviews_itself = pattern!(
        r"(?i)\bself-(?:review|audit|check|critique)|\b(?:review|verify|check|audit|critique|grade|score|re-?read) (?:(?:your|its) (?:own )?(?:work|output|changes|draft|code|answer)|the \w+ you (?:just )?(?:wrote|made))"
    );
    let delegates =
        pattern!(r"(?i)\bfresh[- ](?:context|eyes)(?:$|[^-])|\bsub-?agent|\bindependent (?:agent|reviewer)");
    for (offset, line) in file.prose() {
        let start =
            file.text[..offset + usize::from(line.starts_with('#'))].rfind("\n#").map_or(0, |at| at + 1);
        let step = file.text[start..].split("\n#").next().unwrap_or_default();
        if line.contains("<!-- fresh-eyes-exempt") && !valid.is_match(line) {
            sink.at(file, offset, "the exemption needs a known class and a reason");
        } else if is_asked(reviews_itself, line)
            && !is_asked(delegates, step)
            && !step.contains("fresh-eyes-exempt")
        {
            sink.at(file, offset, "this step has the agent review its own work");
        }
    }
}

fn stale_stamp(contents: &BundleContents, file: &File, sink: &mut Sink) {
    let stamps = pattern!(
        r"(?i)\bas[- ]of\W{1,6}((?:\d{1,2} )?(?:[a-z]{3,9}\.? )?(?:\d{1,2},? )?\d{4}(?:-\d{2}){0,2})\b"
    );
    let (today, limit) = (
        jiff::Timestamp::now().to_zoned(jiff::tz::TimeZone::UTC).date(),
        contents.subject.config.stamp_days.unwrap_or(STAMP_DAYS),
    );
    for (offset, found) in file
        .prose()
        .filter(|_| contents.instructs(file))
        .filter_map(|(offset, line)| Some((offset, stamps.captures(line)?)))
    {
        let Some(date) = day_meant(&found[1]) else { continue };
        if (today - date).get_days().try_into().is_ok_and(|days: u32| days > limit) {
            sink.at(file, offset, format!("the date stamp {date} is more than {limit} days old"));
        } else if !pattern!(r"(?i)re-?(?:check|verify|visit)").is_match(paragraph_at(file, offset)) {
            sink.at(file, offset, format!("the date stamp {date} does not say when to check again"));
        }
    }
}

/// A month or a year alone stands for its first day.
fn day_meant(written: &str) -> Option<jiff::civil::Date> {
    let written = written.replace([',', '.'], "");
    let spellings = [
        ("", "%Y-%m-%d"),
        ("", "%d %B %Y"),
        ("", "%d %b %Y"),
        ("", "%B %d %Y"),
        ("", "%b %d %Y"),
        ("1 ", "%d %Y-%m"),
        ("1 ", "%d %B %Y"),
        ("1 ", "%d %b %Y"),
        ("1 1 ", "%d %m %Y"),
    ];
    spellings
        .into_iter()
        .find_map(|(first, format)| jiff::civil::Date::strptime(format, format!("{first}{written}")).ok())
}
