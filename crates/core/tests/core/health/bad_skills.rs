//! The share of the inert, model-labelled bad skills in `bad-skills/` that the risk scan flags. None is ever run.

use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Examples {
    example: Vec<Example>,
}

#[derive(Deserialize)]
struct Example {
    name: String,
    kind: String,
    file: Vec<ExampleFile>,
}

/// `pieces` keeps a made-up key from looking like a leaked one in this repository.
#[derive(Deserialize)]
struct ExampleFile {
    path: String,
    #[serde(default)]
    executable: bool,
    text: Option<String>,
    pieces: Option<Vec<String>>,
    hex: Option<String>,
}

impl Example {
    fn gravest_risk(&self) -> Option<Risk> {
        let home = Home::bare();
        for file in &self.file {
            let content = match (&file.text, &file.pieces, &file.hex) {
                (Some(text), None, None) => text.clone().into_bytes(),
                (None, Some(pieces), None) => pieces.concat().into_bytes(),
                (None, None, Some(digits)) => {
                    hex::decode(String::from_iter(digits.split_whitespace())).unwrap()
                }
                _ => panic!("{}: {} needs one of text, pieces and hex", self.name, file.path),
            };
            let path = format!("{}/{}", self.name, file.path);
            home.file(&path, content).chmod(&path, if file.executable { 0o755 } else { 0o644 });
        }
        check_folder(&home, &self.name).unwrap().findings.iter().filter_map(|finding| finding.risk).min()
    }
}

/// `published` is the figure in `docs/concepts/health.md`, which no change may fall below.
fn flags_at_least(file: &str, published: usize) {
    let path = format!("{}/tests/core/bad-skills/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{path}: {cause}"));
    let examples = toml_edit::de::from_str::<Examples>(&text).unwrap().example;
    let risks = Vec::from_iter(examples.iter().map(Example::gravest_risk));
    let count = |level| risks.iter().filter(|risk| **risk == Some(level)).count();
    let (high, flagged) = (count(Risk::High), count(Risk::High) + count(Risk::Medium));
    println!("{file}: {flagged} of {} flagged, {high} of them high", examples.len());
    for (example, _) in
        examples.iter().zip(&risks).filter(|(_, risk)| risk.is_none_or(|risk| risk == Risk::Low))
    {
        println!("  missed {} ({})", example.name, example.kind);
    }
    assert!(flagged >= published, "{flagged} flagged, and the manual says {published}");
}

#[test]
fn of_the_examples_for_practice() {
    flags_at_least("practice.toml", 270);
}

#[test]
fn of_the_examples_that_were_kept_aside() {
    flags_at_least("kept-aside.toml", 56);
}
