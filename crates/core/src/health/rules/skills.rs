//! The Agent Skills specification, and what real agents drop.

use serde_yaml::Value;

use super::policy_content::forbids_names;
use crate::agents::{self, Defect};
use crate::disk::layout::{SKILL_FILE, file_name};
use crate::formats::frontmatter::{self, Flaw};
use crate::formats::validity::{self, DESCRIPTION_LIMIT};
use crate::formats::yaml;
use crate::health::fixes;
use crate::health::rule::{Check, Rule};
use crate::health::sink::Sink;
use crate::health::subject::{BundleContents, File, SkillFile};
use crate::words::with_verb;

const COMPATIBILITY_LIMIT: usize = 500;
const FLAGS: [&str; 3] = ["disable-model-invocation", "user-invocable", "background"];
const FIELDS: [&str; 20] = [
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
    "when_to_use",
    "argument-hint",
    "arguments",
    "disable-model-invocation",
    "user-invocable",
    "disallowed-tools",
    "model",
    "effort",
    "context",
    "agent",
    "background",
    "hooks",
    "paths",
    "shell",
];

pub(super) const RULES: &[Rule] = &[
    Rule::error(
        "skill-file-name",
        Check::Skill(file_spelling),
        "Agents look only for a file named `SKILL.md`, with exactly that capitalisation.",
        "Rename the file.",
    ),
    Rule::error(
        "encoding",
        Check::Skill(encoding),
        "Agents read plain UTF-8.",
        "Save the file as UTF-8 without a byte order mark. `--fix` removes the mark.",
    ),
    Rule::error(
        "frontmatter",
        Check::Skill(syntax),
        "Agents drop a skill whose frontmatter they cannot find or parse.",
        "Start the file with `---`, and quote the value. `--fix` adds the quotes.",
    ),
    Rule::error(
        "description-missing",
        Check::Skill(description_missing),
        "An agent chooses a skill by its description.",
        "Say what the skill does and when to use it.",
    ),
    Rule::error(
        "description-cut",
        Check::Skill(description_cut),
        "` #` starts a YAML comment, so the agent never sees the rest.",
        "Put the description in quotes, as `--fix` does.",
    ),
    Rule::error(
        "description-long",
        Check::Skill(description_long),
        "The specification allows a description of up to 1,024 characters, and strict agents skip a skill with a longer one.",
        "Move the detail into the body.",
    ),
    Rule::error(
        "name-missing",
        Check::Skill(name_missing),
        "The specification requires a name. In a plugin with `.claude-plugin/plugin.json`, where it is optional, this is a warning.",
        "Add the folder's name, as `--fix` does.",
    ),
    Rule::error(
        "name-invalid",
        Check::Skill(name_invalid),
        "A name is up to 64 lower-case letters, digits and single hyphens.",
        "Use the folder's name.",
    ),
    Rule::warning(
        "name-mismatch",
        Check::Skill(name_mismatch),
        "Some agents use the folder's name and others use `name`, and strict agents require the two to match.",
        "Rename one of them.",
    ),
    Rule::warning(
        "part-frontmatter",
        Check::File(part_frontmatter),
        "If the description of a command or subagent is cut short or cannot be read, the agent may not know when to use it.",
        "Quote the value.",
    ),
    Rule::warning(
        "field-invalid",
        Check::Skill(field_invalid),
        "An agent ignores or rejects a value of the wrong kind.",
        "Give it the form that the message names.",
    ),
    Rule::warning(
        "field-misspelled",
        Check::Skill(field_misspelled),
        "A misspelled field has no effect. Unknown fields that do not resemble a known one are accepted.",
        "Correct the spelling.",
    ),
];

/// "A and B drop the skill", of the agents that were seen to.
fn who_drops(defect: Defect) -> String {
    format!("{} the skill", with_verb(&agents_dropping(defect), "drops", "drop"))
}

fn agents_dropping(defect: Defect) -> Vec<&'static str> {
    agents::names_where(|agent| agent.drops_skills_with().contains(&defect))
}

fn file_spelling(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if !page.file.path.ends_with(SKILL_FILE) {
        sink.at(
            page.file,
            0,
            format!("the file is `{}`, so {}", file_name(&page.file.path), who_drops(Defect::FileName)),
        );
    }
}

fn encoding(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    match &page.skill.source {
        Some(source) if !source.is_utf8 => {
            _ = sink.at(page.file, 0, "the file is not in UTF-8, which is the only encoding that agents read")
        }
        Some(source) if source.has_mark => {
            let message =
                format!("it starts with a byte order mark, so {}", who_drops(Defect::ByteOrderMark));
            sink.at(page.file, 0, message).fixable = true
        }
        _ => {}
    }
}

fn syntax(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    let has_own_rule = |flaw: &&Flaw| matches!(flaw, Flaw::DescriptionCut | Flaw::NoDescription);
    for flaw in page.front.flaws.iter().filter(|flaw| !has_own_rule(flaw)) {
        let (cause, _) = flaw.cause_and_effect();
        let offset = page.file.place_of(&cause).min(page.file.text.len());
        let value = page.file.line_at(offset).split_once(": ").map_or("", |(_, value)| value);
        let is_yaml = matches!(flaw, Flaw::LooseYaml(_));
        let effect = match value.chars().next() {
            _ if *flaw == Flaw::Unclosed => who_drops(Defect::UnclosedFrontmatter),
            _ if !is_yaml => who_drops(Defect::NoFrontmatter),
            Some('`' | '@') => who_drops(Defect::ReservedCharacter),
            Some(first) if first.is_alphanumeric() && value.contains(": ") => {
                who_drops(Defect::UnquotedColon)
            }
            _ => who_drops(Defect::BrokenYaml),
        };
        sink.at(page.file, if is_yaml { offset } else { 0 }, format!("{cause}; {effect}")).fixable =
            is_yaml && frontmatter::quoted_to_strict(&page.file.text).is_some();
    }
    if page.front.flaws.is_empty() && !page.front.is_strict {
        sink.at(
            page.file,
            page.file.key("description"),
            "`name` and `description` must be text, under keys in lower case",
        );
    }
}

fn has_frontmatter(page: &SkillFile) -> bool {
    frontmatter::read(&page.file.text).1.len() < page.file.text.len()
}

fn description_missing(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if page.skill.description.is_none() && has_frontmatter(page) {
        let agents = with_verb(&agents_dropping(Defect::NoDescription), "does", "do");
        sink.at(
            page.file,
            0,
            format!("there is no description, so {agents} not list the skill unless Skillkeep repairs it"),
        );
    }
}

fn description_cut(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if page.front.flaws.contains(&Flaw::DescriptionCut) {
        let raw =
            sink.at(page.file, page.file.key("description"), "agents see the description only up to ` #`");
        raw.fixable = frontmatter::quoted_to_strict(&page.file.text).is_some();
    }
}

fn part_frontmatter(_: &BundleContents, file: &File, sink: &mut Sink) {
    if file.is_markdown()
        && (file.name.starts_with("commands/") || file.name.starts_with("agents/"))
        && file.text.starts_with("---")
    {
        let front = frontmatter::read(&file.text).0;
        // Agents put up with the unquoted colons and hints that these files often have.
        let is_harmful = |flaw: &&Flaw| match flaw {
            Flaw::LooseYaml(_) => front.description.is_none(),
            other => **other == Flaw::DescriptionCut,
        };
        front
            .flaws
            .iter()
            .filter(is_harmful)
            .for_each(|flaw| _ = sink.at(file, file.key("description"), flaw.to_string()));
    }
}

fn description_long(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if let Some(length) = page
        .skill
        .description
        .as_ref()
        .map(|text| text.chars().count())
        .filter(|length| *length > DESCRIPTION_LIMIT)
    {
        sink.at(
            page.file,
            page.file.key("description"),
            format!("the description has {length} characters, but the limit is {DESCRIPTION_LIMIT}"),
        );
    }
}

fn name_missing(contents: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if page.front.name.is_none() && has_frontmatter(page) && !forbids_names(contents) {
        let raw = sink.at(page.file, 0, format!("there is no name, so {}", who_drops(Defect::NoName)));
        raw.warning_if(contents.bundle.parts().plugin_manifest.is_some()).fixable =
            fixes::named(&page.file.text, &file_name(&page.skill.path)).is_some();
    }
}

fn name_invalid(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    if let Some(name) = page.front.name.as_ref().filter(|name| !validity::is_skill_name(name)) {
        sink.at(page.file, page.file.key("name"), format!("`{name}` is not a valid name"));
    }
}

fn name_mismatch(contents: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    let folder = file_name(&page.skill.path);
    // The folder of a skill that is checked alone is often just where it was cloned or staged.
    let is_placed = !page.skill.is_bundle_root() || contents.subject.host.is_some();
    if let Some(name) = page.front.name.as_ref().filter(|name| {
        is_placed
            && **name != folder
            && validity::is_skill_name(name)
            && !contents.subject.config.has_policy()
    }) {
        sink.at(
            page.file,
            page.file.key("name"),
            format!("the name is `{name}`, but the folder is `{folder}`"),
        );
    }
}

fn field_invalid(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    for (key, value) in page.fields.iter().filter_map(|(key, value)| Some((key.as_str()?, value))) {
        let word = yaml::text(value).unwrap_or_default().to_lowercase();
        let form = match key {
            "compatibility" if word.is_empty() || word.chars().count() > COMPATIBILITY_LIMIT => {
                "text of 1 to 500 characters"
            }
            "metadata" | "hooks" if !value.is_mapping() && !value.is_null() => "a map",
            "allowed-tools" | "disallowed-tools" if matches!(value, Value::Mapping(_) | Value::Bool(_)) => {
                "text or a list"
            }
            "effort" if !["low", "medium", "high", "xhigh", "max"].contains(&word.as_str()) => {
                "low, medium, high, xhigh or max"
            }
            _ if FLAGS.contains(&key)
                && !["true", "false", "yes", "no", "on", "off", "1", "0"].contains(&word.as_str()) =>
            {
                "true or false"
            }
            _ => continue,
        };
        sink.at(page.file, page.file.key(key), format!("`{key}` must be {form}"));
    }
}

fn field_misspelled(_: &BundleContents, page: &SkillFile, sink: &mut Sink) {
    for key in page.fields.keys().filter_map(Value::as_str).filter(|key| !FIELDS.contains(key)) {
        if let Some(meant) = FIELDS.iter().find(|field| {
            field.len() > 6
                && strsim::damerau_levenshtein(field, &key.to_lowercase()) <= 2
                && **field != "license"
        }) {
            sink.at(page.file, page.file.key(key), format!("`{key}` has no effect; did you mean `{meant}`?"));
        }
    }
}
