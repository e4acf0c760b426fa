//! Generated skills, the same on every run: a 7 KB `SKILL.md` with prose, code and mentions, and a reference file.

use std::time::Duration;

use skillkeep_testkit::Home;

use crate::commands::skillkeep;

pub const AGENTS: [&str; 2] = ["claude-code", "codex"];
const BUNDLE_SIZE: usize = 50;
const SKILL_BYTES: usize = 7000;
const REFERENCE_BYTES: usize = 2000;
const WORDS: &str = "review deploy schema query cache report build test design audit index route token stream \
    layout budget branch record metric module the a of to and with before after each every when then check \
    write read keep name list environment request change result error limit file folder user team service";

pub fn name(number: usize) -> String {
    let words: Vec<&str> = WORDS.split(' ').take(20).collect();
    format!("{}-{}-{number:05}", words[number % 20], words[number / 20 % 20])
}

/// The odd bundles are Claude Code plugins. Each skill mentions one of the next bundle.
pub fn id(number: usize) -> String {
    format!("bundle-{:03}/{}", number / BUNDLE_SIZE, name(number))
}

/// A home whose library has `count` skills in bundles, with two agents connected.
pub fn connected(count: usize) -> Home {
    let home = with_agents();
    fill(&home, count);
    settle(&home);
    skillkeep(&home, &["scan"]);
    home
}

/// Writes `count` skills in bundles into the library.
pub fn fill(home: &Home, count: usize) {
    for number in 0..count {
        let id = id(number);
        skill(home, &skillkeep_testkit::folder_of(&id), number);
        if number % (2 * BUNDLE_SIZE) == BUNDLE_SIZE {
            home.plugin_at(&format!("@bundle-{:03}", number / BUNDLE_SIZE), "1.0.0", &[]);
        }
        if number % 10 == 9 {
            home.needs(&id, &name(number - 1), &name(number - 2));
        }
    }
}

pub fn with_agents() -> Home {
    let home = Home::default();
    home.folder(".claude").folder(".codex");
    skillkeep(&home, &["connect", AGENTS[0], AGENTS[1]]);
    home
}

/// `count` skills in `~/source/skills`.
pub fn source(count: usize) -> Home {
    let home = Home::bare();
    (0..count).for_each(|number| skill(&home, &format!("source/skills/{}", name(number)), number));
    settle(&home);
    home
}

/// A library is not written a moment before it is used, and Skillkeep trusts no timestamp that young.
pub fn settle(home: &Home) {
    assert!(home.command("sync").status().unwrap().success());
    std::thread::sleep(Duration::from_millis(2100));
}

pub fn skill(home: &Home, folder: &str, number: usize) {
    let mut prose = Prose { state: number as u64 + 1, words: WORDS.split(' ').collect() };
    let (own, other) = (name(number), name(number + BUNDLE_SIZE));
    let mut text = format!(
        "---\nname: {own}\ndescription: {} Use when {}\nlicense: MIT\n---\n\n# {own}\n\n\
         Run /{other} first, and see [the guide](references/guide.md).\n",
        prose.sentence(),
        prose.sentence().to_lowercase()
    );
    while text.len() < SKILL_BYTES {
        text += &prose.section();
    }
    let mut guide = "# Guide\n".to_owned();
    while guide.len() < REFERENCE_BYTES {
        guide += &prose.section();
    }
    home.file(&format!("{folder}/SKILL.md"), text).file(&format!("{folder}/references/guide.md"), guide);
}

struct Prose {
    state: u64,
    words: Vec<&'static str>,
}

impl Prose {
    fn below(&mut self, limit: usize) -> usize {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn word(&mut self) -> &'static str {
        let position = self.below(self.words.len());
        self.words[position]
    }

    fn sentence(&mut self) -> String {
        let words: Vec<&str> = (0..10 + self.below(10)).map(|_| self.word()).collect();
        format!("Then {}.", words.join(" "))
    }

    fn section(&mut self) -> String {
        let (topic, tool) = (self.word(), self.word());
        let example = match self.below(12) {
            0 => format!("```sh\ncurl -s https://example.com/api/{topic} | jq .{tool}\n```"),
            1..4 => format!(
                "```python\ndef {topic}(path: str) -> dict:\n    return load(f\"src/{tool}/{{path}}\")\n```"
            ),
            _ => format!("- **{tool}**: {}\n- `{topic}`: {}", self.sentence(), self.sentence()),
        };
        format!(
            "\n## The {topic}\n\n{} {} {}\n\n{example}\n",
            self.sentence(),
            self.sentence(),
            self.sentence()
        )
    }
}
