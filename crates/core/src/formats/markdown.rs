//! Markdown as HTML that can neither run nor load anything.

use std::collections::HashSet;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The sanitiser's time grows with the square of the nesting.
const DEPTH_LIMIT: usize = 64;

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut builder = ammonia::Builder::default();
    builder.rm_tags(["img", "area", "map"]).url_schemes(HashSet::from(["http", "https", "mailto"]));
    builder
});

/// Raw HTML is shown as the text it is. Agents read it, tags and comments included, so the user
/// should see it too. Images become links, so that nothing remote is fetched.
pub(crate) fn to_html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut depth = 0;
    let within_depth = |event: &Event| match event {
        Event::Start(_) => {
            depth += 1;
            depth <= DEPTH_LIMIT
        }
        Event::End(_) => {
            depth -= 1;
            depth < DEPTH_LIMIT
        }
        _ => true,
    };
    let events = Parser::new_ext(markdown, options).filter(within_depth).map(|event| match event {
        Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => Event::HardBreak,
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Html("<pre>".into()),
        Event::End(TagEnd::HtmlBlock) => Event::Html("</pre>".into()),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    SANITISER.clean(&html).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text_and_nothing_is_loaded() {
        let html = to_html(
            "<script>x()</script>\n\n<!-- hidden -->\n\na <img src=x onerror=y> ![pic](https://e.example/p.png) [go](javascript:x())",
        );
        assert!(html.contains("&lt;script&gt;") && html.contains("&lt;!-- hidden"), "{html}");
        assert!(
            !html.contains("<img") && !html.contains("<script") && !html.contains("javascript:"),
            "{html}"
        );
        assert!(html.contains("<a href=\"https://e.example/p.png\""), "{html}");
    }

    #[test]
    fn deep_nesting_is_flattened() {
        let html = to_html(&format!("{} deep", ">".repeat(5000)));
        assert_eq!(html.matches("<blockquote>").count(), DEPTH_LIMIT);
        assert!(html.contains("deep"));
    }
}
