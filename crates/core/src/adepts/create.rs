//! Creates an adept from the project's template, or from Skillkeep's own.

use std::path::Path;

use super::domain::{HANDOFF, INDEX, TEMPLATE};
use super::drift;
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::{frontmatter, yaml};
use crate::git::{ask, git};
use crate::library::files;
use crate::plans::Proposal;
use crate::plans::free_paths::require_free;
use crate::plans::names::Name;
use crate::platform::Host;

const CONVENTIONS: &str = include_str!("template/conventions.md");
const OUR_TEMPLATE: [(&str, &str); 3] = [
    (INDEX, include_str!("template/index.md")),
    (HANDOFF, include_str!("template/handoff.md")),
    ("journal/.gitkeep", ""),
];

/// What the user says of a new domain.
#[derive(Clone, Copy)]
pub(crate) struct NewAdept<'a> {
    pub(crate) slug: &'a str,
    pub(crate) summary: Option<&'a str>,
    pub(crate) covers: &'a [String],
}

/// The globs in what the user typed, which may have commas or line ends between them.
pub(crate) fn globs(typed: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let lines = typed.iter().flat_map(|text| text.as_ref().lines());
    let globs = lines
        .flat_map(|line| frontmatter::list_as_written(&format!("---\ncovers: {line},\n---\n"), "covers"));
    let checked = |glob: String| match glob.split('/').any(|part| part.trim_start_matches('!') == "..") {
        true => Err(Error::new(ErrorCode::InvalidInput, format!("`{glob}` leads out of the project"))
            .with_help("start each pattern at the top of the project, as in `src/billing/**`")),
        false => Ok(glob.trim_start_matches("./").replace('\\', "/")),
    };
    globs.map(checked).collect()
}

pub(crate) fn plan(
    proposal: &mut Proposal,
    host: &Host,
    project: &Path,
    adepts: &Path,
    NewAdept { slug, summary, covers }: NewAdept,
) -> Result<()> {
    let (domain, entries) =
        (adepts.join(Name::parse(slug)?.as_str()), read::entries(adepts).unwrap_or_default());
    require_free(proposal, &domain)?;
    if read::find(&entries, INDEX).is_none() {
        proposal.plan.create_file(&adepts.join(INDEX), CONVENTIONS)?;
    }
    let template = adepts.join(read::find(&entries, TEMPLATE).map_or(TEMPLATE, |entry| &entry.name));
    let mut pattern = Vec::new();
    for entry in files::walk(&template).filter(|entry| entry.file_type().is_file()) {
        let content =
            read::bytes(entry.path(), read::FILE_LIMIT).map_err(|cause| Error::read(entry.path(), &cause))?;
        pattern.push((entry.path().strip_prefix(&template).unwrap_or(entry.path()).to_owned(), content));
    }
    if pattern.is_empty() {
        pattern =
            OUR_TEMPLATE.iter().map(|(name, content)| (name.into(), content.as_bytes().to_vec())).collect();
        pattern.iter().try_for_each(|(name, content)| {
            proposal.plan.create_file(&template.join(name), content.clone())
        })?;
    }

    let of_git = |arguments: &[&str]| {
        ask(git(host, project).args(arguments))
            .ok()
            .flatten()
            .map(|answer| yaml::scalar(&answer))
            .unwrap_or_default()
    };
    let values = [
        ("{{slug}}", slug.to_owned()),
        ("{{date}}", proposal.now.to_zoned(jiff::tz::TimeZone::system()).date().to_string()),
        ("{{branch}}", of_git(&["branch", "--show-current"])),
        ("{{commit}}", of_git(&["rev-parse", "--verify", "--quiet", "HEAD"])),
    ];
    for (name, mut content) in pattern {
        if name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            let decoded = text::decode(&content);
            let mut filled =
                values.iter().fold(text::unix_lines(decoded.text.clone()), |filled, (mark, value)| {
                    filled.replace(mark, value)
                });
            let old = filled
                .lines()
                .find(|line| line.starts_with("summary:"))
                .filter(|_| name.as_os_str().eq_ignore_ascii_case(INDEX));
            if let Some((old, summary)) = old.zip(summary) {
                filled = filled.replacen(old, &format!("summary: {}", yaml::quoted(summary)), 1);
            }
            if name.as_os_str().eq_ignore_ascii_case(INDEX) && !covers.is_empty() {
                filled = with_covers(&filled, covers);
            }
            content = decoded.encode_lines(&filled).ok_or_else(|| text::not_utf8(&template.join(&name)))?;
        }
        proposal.plan.create_file(&domain.join(name), content)?;
    }
    (proposal.summary, proposal.ids) = (format!("Created the adept {slug}"), vec![slug.to_owned()]);
    proposal.notes.push(format!("fill in its index, `{}`", domain.join(INDEX).display()));
    let unmatched =
        covers.iter().filter(|glob| !glob.starts_with('!') && drift::matches_nothing(host, project, glob));
    proposal.notes.extend(unmatched.map(|glob| format!("`{glob}` matches no file that git tracks")));
    proposal.notes.extend(covers.is_empty().then(|| {
        "until its index says which files it `covers`, Skillkeep cannot tell when it is stale".to_owned()
    }));
    Ok(())
}

/// A project's own template may have the field in any spelling, or lack it.
fn with_covers(index: &str, covers: &[String]) -> String {
    let quoted = Vec::from_iter(covers.iter().map(|glob| yaml::quoted(glob)));
    let field = format!("covers: [{}]\n", quoted.join(", "));
    match index.strip_suffix(frontmatter::read(index).1).filter(|head| head.starts_with("---")) {
        Some(head) => frontmatter::with_lines(head, "covers", &field) + &index[head.len()..],
        None => format!("---\n{field}---\n\n{index}"),
    }
}
