//! A plugin that the first agent has installed by itself, and that the library may take over.

use serde_json::json;
use skillkeep_testkit::Home;

use super::observe::{self, AGENTS};
use super::world::World;

pub const NAME: &str = "theirs";
pub const FOLDER: &str = ".claude/plugins/cache/shop/theirs/1";
const SETTINGS: &str = ".claude/settings.json";
const SWITCHED_ON: &str =
    "{\n  \"enabledPlugins\": { \"theirs@shop\": true }, // Mine.\n  \"model\": \"big\"\n}\n";

/// Whether this bundle came from it, whatever it is called now.
pub fn is_its_copy(home: &Home, bundle: &str) -> bool {
    let manifest = std::fs::read_to_string(home.path(&format!("@{bundle}/.claude-plugin/plugin.json")));
    manifest.is_ok_and(|manifest| manifest.contains(NAME))
}

impl World {
    pub fn add_own_plugin(&mut self) {
        let (label, word) = (self.new_word("SKILL"), self.new_word("RUN"));
        let install = json!({ "scope": "user", "installPath": self.home.path(FOLDER) });
        self.home
            .file(&format!("{FOLDER}/.claude-plugin/plugin.json"), json!({ "name": NAME }).to_string())
            .file(
                &format!("{FOLDER}/skills/own/SKILL.md"),
                format!("---\nname: own\ndescription: {label}\n---\n"),
            )
            .file(
                &format!("{FOLDER}/.mcp.json"),
                json!({ "db": { "command": "serve", "args": [word] } }).to_string(),
            )
            .file(
                ".claude/plugins/installed_plugins.json",
                json!({ "plugins": { "theirs@shop": [install] } }).to_string(),
            )
            .file(SETTINGS, SWITCHED_ON);
    }

    /// The agent keeps its files and its other settings. Its copy is on unless the library has had the plugin, and
    /// never while the agent gets the bundle that has taken it over.
    pub fn check_own_plugin(&mut self, blocked: &[String]) {
        let settings = self.home.read(SETTINGS);
        let is_on = settings.contains("theirs@shop");
        assert!(settings.contains("// Mine.\n  \"model\": \"big\""), "{settings}");
        assert_eq!(observe::files(&self.home.path(FOLDER)).len(), 3);
        let history = self.keep.history().unwrap();
        if !history.iter().any(|operation| operation.summary.starts_with("Took over")) {
            assert!(settings == SWITCHED_ON || (is_on && settings.contains("hook run")), "{settings}");
        }
        let Some(bundle) = self.keep.managed_plugins().remove(0).taken_over_by else { return };
        let mut ours = observe::entries(&self.home, AGENTS[0].1).0.into_iter();
        let is_mounted = ours.any(|entry| entry.ends_with(&bundle) && entry.join(".claude-plugin").exists());
        let is_blocked = blocked.iter().any(|id| id.split('/').next() == Some(&bundle));
        if is_mounted && !is_blocked && self.connected().iter().any(|agent| agent == AGENTS[0].0) {
            assert!(!is_on, "the agent has the plugin twice");
            self.happened.push("handed over".to_owned());
        }
    }
}
