//! The command line on whatever system this is. These tests need nothing of Unix, so they also run on Windows
//! and under Wine. Their names say which of them need links to folders, or git.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const PROGRAM: &str = env!("CARGO_BIN_EXE_skillkeep");

struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("my home é").tempdir().unwrap())
    }

    fn path(&self, below: &str) -> PathBuf {
        self.0.path().join(below.replace('@', ".skillkeep/plugins/")).components().collect()
    }

    fn file(&self, path: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
        self
    }

    fn plugin(&self, version: &str, skills: &[&str]) -> &Self {
        self.file("kit/.claude-plugin/plugin.json", &json!({"name": "kit", "version": version}).to_string());
        skills.iter().fold(self, |home, name| home.file(&format!("kit/skills/{name}/SKILL.md"), &skill(name)))
    }

    fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn command(&self, program: &str, line: &str) -> Command {
        let needed =
            std::env::vars().filter(|(name, _)| ["PATH", "SYSTEMROOT"].contains(&&*name.to_uppercase()));
        let mut command = Command::new(program);
        command.env_clear().envs(needed).current_dir(self.path("")).args(line.split(' '));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.path(""))));
        command.envs(["TMP", "TMPDIR"].map(|name| (name, std::env::temp_dir())));
        command
    }

    fn try_run(&self, line: &str) -> Result<String, String> {
        let output = self.command(PROGRAM, line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.try_run(line).unwrap()
    }

    #[track_caller]
    fn git(&self, line: &str) {
        let line = format!("-c user.name=Test -c user.email=test@example.invalid {line}");
        assert!(self.command("git", &line).output().unwrap().status.success());
    }
}

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Does {name}.\n---\n\nOne.\n\nTwo.\n\nThree.\n")
}

/// From the install to the eject, as seen in the agent's folder.
fn everyday_work(agent: &str, skills: &str) {
    let home = Home::new();
    let has = |name: &str| home.has(&format!("{skills}/{name}/SKILL.md"));
    home.plugin("1.0.0", &["pdf", "zip"]).run(&format!("connect {agent}"));
    home.run("install ./kit --yes");
    assert!(has("pdf") && has("zip"));
    home.run("disable kit/zip");
    assert!(has("pdf") && !has("zip"));

    home.file("@kit/skills/pdf/SKILL.md", &skill("pdf").replace("One", "Mine"));
    home.plugin("2.0.0", &["ocr"]).file("kit/skills/pdf/SKILL.md", &skill("pdf").replace("Three", "Theirs"));
    home.run("update kit --yes");
    let merged = home.read(&format!("{skills}/pdf/SKILL.md"));
    assert!(merged.contains("Mine") && merged.contains("Theirs") && has("ocr") && !has("zip"), "{merged}");
    home.run("undo --yes");
    assert!(!has("ocr"));

    home.run("uninstall kit --yes");
    assert!(!has("pdf"));
    home.run("restore kit");
    fs::rename(home.path(".skillkeep"), home.path("moved")).unwrap();
    home.run("config set library moved");
    home.run("enable kit/zip");
    assert!(has("pdf") && has("zip"));

    home.run("eject --yes");
    fs::rename(home.path("moved"), home.path("gone")).unwrap();
    assert!(has("pdf") && has("zip"));
}

#[test]
fn everyday_work_reaches_an_agent_that_gets_copies() {
    everyday_work("cursor", ".cursor/skills");
}

#[test]
fn everyday_work_reaches_an_agent_with_links() {
    everyday_work("codex", ".codex/skills");
}

#[test]
fn an_imported_skill_is_left_behind_with_links() {
    let home = Home::new();
    home.file(".claude/skills/mine/SKILL.md", &skill("mine")).run("import --all --yes");
    assert!(home.path(".claude/skills/mine").is_symlink() && home.has(".claude/skills/mine/SKILL.md"));
    home.run("undo");
    assert!(!home.path(".claude/skills/mine").is_symlink() && home.has(".claude/skills/mine/SKILL.md"));
}

#[test]
fn a_link_in_an_archive_and_a_very_long_path_can_be_read_once_installed() {
    let (home, deep) = (Home::new(), format!("skills/pdf/{}deep.md", "some-folder/".repeat(25)));
    home.plugin("1.0.0", &["pdf"]).file("kit/shared.md", "Shared.\n").file(&format!("kit/{deep}"), "Deep.\n");
    let mut archive = tar::Builder::new(fs::File::create(home.path("kit.tar")).unwrap());
    archive.append_dir_all("kit", home.path("kit")).unwrap();
    let mut link = tar::Header::new_gnu();
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_size(0);
    archive.append_link(&mut link, "kit/skills/pdf/shared.md", "../../shared.md").unwrap();
    drop(archive);

    home.run("connect cursor");
    home.run("install ./kit.tar --yes");
    home.run("verify kit");
    assert_eq!(home.read("@kit/skills/pdf/shared.md"), "Shared.\n");
    assert_eq!(home.read(&format!(".cursor/{deep}")), "Deep.\n");
    home.file(&format!(".cursor/{deep}"), "Edited.\n").run("mount");
    assert_eq!(home.read(&format!("@kit/{deep}")), "Edited.\n");
}

#[test]
fn a_folder_is_renamed_to_the_same_name_in_lower_case() {
    let home = Home::new();
    home.file("@Notes/SKILL.md", &skill("notes")).run("rename Notes notes");
    let listed: Value = serde_json::from_str(&home.run("list --json")).unwrap();
    assert_eq!(listed["skills"][0]["id"], "notes");
}

#[test]
fn an_update_beside_a_running_server_goes_through_or_names_it_and_changes_nothing() {
    let home = Home::new();
    let (program, arguments) = if cfg!(windows) {
        ("cmd", ["/c", "echo ready&& set /p line="])
    } else {
        ("sh", ["-c", "echo ready; cat"])
    };
    let server = json!({"mcpServers": {"db": {"command": program, "args": arguments, "cwd": "."}}});
    home.plugin("1.0.0", &["pdf"]).file("kit/.mcp.json", &server.to_string());
    home.run("install ./kit --yes");
    let mut command = home.command(PROGRAM, "mcp run kit/db");
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(server.stdout.as_mut().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "ready");

    let updated = home.plugin("2.0.0", &["ocr"]).try_run("update kit --yes");
    drop(server.stdin.take());
    server.wait().unwrap();
    if cfg!(windows) {
        let said = updated.unwrap_err();
        assert!(said.contains("in use by cmd.exe (process ") && !home.has("@kit/skills/ocr"), "{said}");
        home.run("update kit --yes");
    }
    assert!(home.has("@kit/skills/ocr"));
}

#[test]
fn an_agent_has_a_hook_once_after_an_eject_is_undone_and_not_at_all_without_approval() {
    let home = Home::new();
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}});
    home.plugin("1.0.0", &[]).file("kit/hooks/hooks.json", &hooks.to_string());
    let count =
        |file: &str| fs::read_to_string(home.path(file)).unwrap_or_default().matches("\"type\"").count();
    let counts = || [".gemini/extensions/skillkeep/hooks/hooks.json", ".codex/hooks.json"].map(count);
    for line in ["install ./kit --yes", "connect gemini-cli codex", "eject --yes", "undo"] {
        home.run(line);
    }
    assert_eq!(counts(), [1, 1]);
    home.run("approve --revoke kit");
    assert_eq!(counts(), [0, 0]);
}

#[test]
fn a_plugin_is_installed_and_two_libraries_are_synced_with_git() {
    let (one, other) = (Home::new(), Home::new());
    one.plugin("1.0.0", &["pdf"]);
    for line in [
        "-C kit init",
        "-C kit add -A",
        "-C kit commit -m all",
        "init --bare hub.git",
        "clone --bare kit kit.git",
    ] {
        one.git(line);
    }
    let with = |home: &Home, line: &str, repository: &str, more: &[&str]| {
        let address = url::Url::from_file_path(one.path(repository)).unwrap();
        let output = home.command(PROGRAM, line).arg(address.as_str()).args(more).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    with(&one, "install", "kit.git", &["--yes"]);
    with(&one, "remote set", "hub.git", &[]);
    one.run("remote sync");
    with(&other, "clone", "hub.git", &[]);
    assert_eq!(other.read("@kit/skills/pdf/SKILL.md"), skill("pdf"));
}
