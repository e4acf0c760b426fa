//! Lines of agents' transcripts. `scripts/conformance` checks these shapes with the real programs.

use serde_json::{Value, json};

/// The time this many days ago.
pub fn ago(days: i64) -> String {
    (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)).to_string()
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// One conversation of Claude Code's. Each record has the next id.
pub struct Claude {
    name: String,
    folder: String,
    records: Vec<Value>,
}

impl Claude {
    pub fn new(name: &str, folder: &std::path::Path) -> Self {
        let records = vec![json!({"type": "queue-operation", "sessionId": name})];
        Self { name: name.to_owned(), folder: folder.display().to_string(), records }
    }

    pub fn says(self, days_ago: i64, text: &str) -> Self {
        self.with("user", days_ago, json!(text))
    }

    /// The user calls a skill or command.
    pub fn typed(self, days_ago: i64, name: &str) -> Self {
        let text = format!("<command-message>{name}</command-message>\n<command-name>/{name}</command-name>");
        self.says(days_ago, &text)
    }

    /// The model calls a skill.
    pub fn calls(self, days_ago: i64, name: &str) -> Self {
        self.uses_tool(days_ago, "Skill", json!({"skill": name}))
    }

    pub fn uses_tool(self, days_ago: i64, tool: &str, input: Value) -> Self {
        self.with(
            "assistant",
            days_ago,
            json!([{"type": "tool_use", "id": "call", "name": tool, "input": input}]),
        )
    }

    pub fn with(mut self, role: &str, days_ago: i64, content: Value) -> Self {
        let (id, message) =
            (format!("{}-{}", self.name, self.records.len()), json!({"role": role, "content": content}));
        self.records.push(json!({"type": role, "message": message, "uuid": id, "timestamp": ago(days_ago), "cwd": self.folder}));
        self
    }

    pub fn text(&self) -> String {
        lines(&self.records)
    }

    /// Writes it where the agent would.
    pub fn save(&self, home: &crate::Home) {
        home.file(&format!(".claude/projects/-app/{}.jsonl", self.name), self.text());
    }
}
