//! Every relative link leads to a file, and every anchor to a heading.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use skillkeep_testkit::Home;

use super::{name_of, pages};

fn links(text: &str) -> Vec<String> {
    let attribute = Regex::new(r#"(?:src|srcset|href)="([^"]+)""#).unwrap();
    let targets = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => vec![dest_url.to_string()],
        Event::Html(html) | Event::InlineHtml(html) => {
            attribute.captures_iter(&html).map(|found| found[1].to_owned()).collect()
        }
        _ => Vec::new(),
    };
    Parser::new_ext(text, Options::ENABLE_TABLES).flat_map(targets).collect()
}

/// The anchors that GitHub gives the headings.
fn anchors(text: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => anchors.push(
                heading
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), ""),
            ),
            _ => {}
        }
    }
    anchors
}

fn broken_links(page: &Path) -> Vec<String> {
    let resolves = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
        let has_anchor = |text: String| anchors(&text).iter().any(|own| own == anchor);
        if anchor.is_empty() { target.exists() } else { fs::read_to_string(target).is_ok_and(has_anchor) }
    };
    let mut links = links(&fs::read_to_string(page).unwrap());
    links.retain(|link| !link.contains(':') && !resolves(link));
    links
}

#[test]
fn every_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        broken.extend(broken_links(&page).iter().map(|link| format!("{}: {link}", name_of(&page))));
    }
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_picture_or_heading_is_found() {
    let home = Home::bare();
    home.file("b.md", "# Press `Ctrl+C` now\n").file(
        "a.md",
        "# A\n[1](#a) [2](b.md#press-ctrlc-now) [3](https://example.com) [4](c.md) [5](b.md#a) <img src=\"d.png\">",
    );
    assert_eq!(broken_links(&home.path("a.md")), ["c.md", "b.md#a", "d.png"]);
}
