//! Every command that changes something, each with what must have happened before it.

use skillkeep_testkit::Home;

use crate::run;

const INSTALLED: &str = "skillkeep install ./pack --yes";
const OUTDATED: &str = "skillkeep install ./pack --yes; echo mine > $L/pack/notes.md; echo two > pack/new.md";
const UPDATED: &str = "skillkeep install ./pack --yes; echo mine > $L/pack/notes.md; echo two > pack/new.md; skillkeep update --yes";
const ARCHIVED: &str = "skillkeep uninstall a";
const IMPORTED: &str = "skillkeep import own";
const EDITED: &str =
    "skillkeep connect cursor; echo agent > .cursor/skills/a/notes.md; echo user > $L/kit/skills/a/notes.md";
const CLASHED: &str = "skillkeep connect cursor; echo agent > .cursor/skills/a/notes.md
    echo user > $L/kit/skills/a/notes.md; skillkeep mount";
const EDIT: &str = "$(skillkeep edits --json | grep -o 'arc[a-z]*-[0-9a-z]\\{12\\}' | head -1)";
const IN_PROJECT: &str = "skillkeep project use a --project app";
const SERVING: &str =
    "mkdir .codex; echo 'a = 1' > .codex/config.toml; skillkeep connect codex; cp -r pack $L";

/// Another library has sent an edit, a rename and a new bundle. Fixed dates make its commits the same each time.
const SENT: &str =
    "export GIT_AUTHOR_DATE='@1 +0000' GIT_COMMITTER_DATE='@1 +0000' GIT_DIR=remote; git init -q --bare
    skillkeep remote set remote; skillkeep remote sync; skillkeep init other; O=other/plugins
    skillkeep clone remote --library other; echo more >> $O/kit/skills/a/SKILL.md; cp -r pack $O
    mv $O/kit/skills/c $O/kit/skills/z; skillkeep remote sync --library other";

/// A shell script, in which `$L` is the library's `plugins/`, and the command's arguments.
pub fn all() -> Vec<(&'static str, String)> {
    let plain = [
        ("", "disable a c --reason why"),
        ("", "disable a --agent claude-code"),
        ("", "enable b"),
        (INSTALLED, "disable p"),
        ("", "uninstall a b"),
        ("", "uninstall kit"),
        (ARCHIVED, "restore a"),
        (ARCHIVED, "undo"),
        (ARCHIVED, "archive delete a --yes"),
        (ARCHIVED, "archive prune --older-than 0d --yes"),
        ("", "move a b new"),
        ("", "rename a z"),
        ("", "rename kit box"),
        ("mkdir $L/kit/skills/draft; skillkeep scan", "setup draft --description Drafts."),
        ("", "setup new/fresh --description Fresh."),
        ("", "setup box --bundle"),
        ("", "init --setup-skill"),
        ("printf 'skills_state:\\n  disabled: [a]\\n' > .skillkeep/config.yaml", "migrate"),
        ("cp -r pack $L", "scan"),
        ("cp -r pack $L; skillkeep scan", "events ack --all"),
        ("rm -r $L/kit/skills/c; skillkeep scan", "todos clear"),
        ("", "connect cursor"),
        ("", "disconnect claude-code"),
        ("", "agents set mine mine/skills"),
        ("", "mount --clean"),
        ("", "config set editor vi"),
        ("", "sources add ./pack"),
        ("", INSTALLED.trim_start_matches("skillkeep ")),
        ("tar czf pack.tgz --mtime=@0 --sort=name pack", "install ./pack.tgz --yes"),
        (INSTALLED, "undo"),
        (OUTDATED, "update --yes"),
        (OUTDATED, "repair pack --yes --replace-edits"),
        (UPDATED, "rollback pack --yes"),
        (UPDATED, "undo"),
        (INSTALLED, "unlink pack"),
        ("cp -r pack $L; skillkeep scan", "adopt pack ./pack --yes"),
        ("", "import own"),
        (IMPORTED, "undo"),
        (IMPORTED, "eject claude-code --yes"),
        (SERVING, "approve pack --yes"),
        (EDITED, "mount"),
        (
            "printf -- '---\\nname: c\\ndescription: Use: c\\n---\\n' > $L/kit/skills/c/SKILL.md",
            "check --fix",
        ),
        ("cp retirements.yaml $L/kit; mkdir app/.git", "check --project app --clean --yes"),
        ("", "project add app"),
        ("", "project use a --project app"),
        (IN_PROJECT, "project drop a --project app"),
        (IN_PROJECT, "project remove app"),
        (IN_PROJECT, "project allow-just app"),
        (IN_PROJECT, "undo"),
        ("", "project only a"),
        (
            "skillkeep init other; skillkeep install ./pack --yes --library other
             skillkeep project use p --project app --library other; skillkeep project add app",
            "sync --project app --yes",
        ),
        ("", "profile save all"),
        ("skillkeep profile save some b", "profile apply some"),
        ("skillkeep profile save all", "profile delete all"),
        ("", "adepts new billing --project app --summary Invoices"),
        (
            "skillkeep adepts new auth app; echo x > app/.workpad/adepts/auth/2026-01-02-09-journal-a.md",
            "adepts migrate app",
        ),
        ("", "adepts skill"),
        (SENT, "remote sync"),
    ];
    let edits = ["take", "dismiss"].map(|verb| (CLASHED, format!("edits {verb} {EDIT}")));
    plain.into_iter().map(|(before, arguments)| (before, arguments.to_owned())).chain(edits).collect()
}

/// Clears the home, and makes it as the cases expect it.
pub fn prepare(home: &Home, before: &str) {
    home.names("").iter().for_each(|name| _ = home.remove(name));
    home.skills(&["kit/a", "kit/b", "kit/c"])
        .file("@kit/skills/b/.disabled", "why")
        .skill_at(".claude/skills/own");
    home.plugin_at("pack", "1.0.0", &["p", "q"]).file("pack/.mcp.json", r#"{"db": {"command": "true"}}"#);
    home.file("app/old.json", "retired").file(
        "retirements.yaml",
        "id: kit-r001\nnote: Unused\nretired: 2026-01-01\nplugin_version: 1.0.0\nkind: file\npath: old.json\naction: delete\n",
    );
    run(home, &format!("L=.skillkeep/plugins; skillkeep connect claude-code; skillkeep scan\n{before}"));
}
