//! In a large library a switch reads only some bundles, and must come out as if it had read them all.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skillkeep_core::{Report, Skillkeep};
use skillkeep_testkit::{Home, wait_until};

use crate::watch::Watching;
use crate::*;

const OUTLINE: &str = ".skillkeep/runtime/cache/outline.json";
const IDS: [&str; 19] = [
    "one/pdf",
    "two/pdf",
    "two/alias",
    "base",
    "middle",
    "top/user",
    "tools",
    "tools/lint",
    "tools/format",
    "fan/fan",
    "pad-3/p3-1",
    "served",
    "served/servers/db",
    "one/commands/go",
    "two/commands/go",
    "far/commands/base",
    "tools/agents/helper",
    "tools/rules/tabs",
    "top/rules/tabs",
];

/// Namesakes, a chain of needs, a mention, plugins, parts, a project and a stranger, among 500 other skills.
fn large() -> (Home, Skillkeep) {
    let home = Home::default();
    (0..500).for_each(|number| {
        _ = home.skills(&[&format!("pad-{}/p{}-{}", number / 10, number / 10, number % 10)])
    });
    home.skills(&["one/pdf", "two/pdf", "low/base", "mid/middle", "top/user", "far/local"])
        .needs("mid/middle", "base", "")
        .needs("top/user", "mid:middle", "pdf")
        .file("@two/skills/alias/SKILL.md", "---\nname: lint\ndescription: Use: it\n---\n")
        .file(
            "@fan/skills/fan/SKILL.md",
            "---\nname: fan\ndescription: Fan.\n---\nRun /format and one:pdf.\n",
        )
        .file("@loose/skills/loose/SKILL.md", "no frontmatter")
        .file(".codex/skills/theirs/SKILL.md", "---\nname: base\ndescription: Theirs.\n---\n");
    home.plugin_at("@tools", "1", &["lint", "format"]).plugin_at("@served", "1", &["s"]).folder("app");
    home.file("@served/.mcp.json", r#"{"db": {"command": "x"}}"#);
    for part in
        ["one/commands/go", "two/commands/go", "far/commands/base", "tools/rules/tabs", "top/rules/tabs"]
    {
        home.file(&format!("@{part}.md"), part);
    }
    home.file("@tools/agents/helper.md", "---\nname: helper\ndescription: Helps.\n---\nHelp.\n");
    let keep = open(&home);
    done(keep.connect(&["claude-code", "codex", "opencode"], ask()));
    done(keep.approve(&["served"], &[], yes()));
    done(keep.use_in_project(&home.path("app"), &["local", "tools/lint"], ask()));
    settle(&home, &keep);
    (home, keep)
}

fn settle(home: &Home, keep: &Skillkeep) {
    wait_until("the files to be old enough for an outline", || {
        done(keep.mount(false, ask()));
        !home.read(OUTLINE).contains(r#""stamp":null"#)
    });
}

fn switch(keep: &Skillkeep, (id, kind): (usize, usize), dry_run: bool) -> Report {
    let (ids, mut options) = ([IDS[id]], yes());
    options.dry_run = dry_run;
    done(match kind {
        0 => keep.enable(&ids, options),
        1 => keep.enable_with_needs(&ids, options),
        2 => keep.disable_for(&ids, "claude-code", None, options),
        3 => keep.enable_for(&ids, "claude-code", options),
        _ => keep.disable(&ids, None, options),
    })
}

#[test]
fn switches_agree_with_a_whole_scan_and_leave_nothing_to_mount() {
    let (home, keep) = large();
    let outline = home.read(OUTLINE);
    let config = Config {
        cases: 60,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    };
    let check = |step| {
        home.rename(OUTLINE, "aside");
        let whole = switch(&keep, step, true);
        home.rename("aside", OUTLINE);
        let part = switch(&keep, step, false);
        prop_assert_eq!(
            (&part.summary, &part.impact, &part.needs),
            (&whole.summary, &whole.impact, &whole.needs)
        );
        prop_assert_eq!(done(keep.mount(false, dry())).changes, []);
        prop_assert!(home.read(OUTLINE) == outline, "the whole library was read");
        prop_assert!(home.has(".codex/skills/loose/SKILL.md") && home.has("app/.claude/skills/local"));
        Ok(())
    };
    TestRunner::new(config).run(&(0..IDS.len(), 0..6usize), check).unwrap();
}

#[test]
fn a_switch_still_finds_what_was_changed_by_hand() {
    let (home, keep) = large();
    home.file("@pad-7/skills/p7-7/SKILL.md", "---\nname: p7-7\ndescription: Now runs /p1-1.\n---\n")
        .file("@pad-8/skills/p8-8/.disabled", "");
    assert_eq!(done(keep.disable(&["p1-1"], None, ask())).impact.mentions, ["pad-7/p7-7"]);
    assert!(!home.has(".codex/skills/p8-8"));

    home.needs("pad-9/p9-9", "p2-2", "");
    undecided(keep.disable(&["p2-2"], None, ask()));
    home.skills(&["new/dropped"]).remove("@pad-5").file(OUTLINE, "{");
    done(keep.enable(&["p1-1"], ask()));
    home.skills(&["pad-6/added"]).remove("@pad-4");
    done(keep.disable(&["p1-1"], None, ask()));
    assert_eq!(done(keep.mount(false, dry())).changes, []);
}

#[test]
fn a_switch_leaves_every_mount_as_a_whole_scan_would() {
    let (home, keep) = large();
    home.plugin_at("@hooked", "1", &["h"]).file("@hooked/scripts/run.sh", "echo one");
    home.file(
        "@hooked/hooks/hooks.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh scripts/run.sh"}]}]}}"#,
    );
    home.plugin_at("@plain", "1", &["x"]).file("@plain/commands/go.md", "Go.");
    home.plugin_at("@copied", "1", &["y", "z"])
        .file("@copied/skills/z/.disabled", "")
        .file("@copied/commands/go.md", "Go.");
    home.file("@up/skills/up/SKILL.md", "---\nname: up\ndescription: Up.\n---\nRead ../../shared/x.md\n")
        .folder("@up/shared");
    done(keep.approve(&["hooked"], &[], yes()));
    let by_hand: [&dyn Fn(); 5] = [
        &|| {
            home.file("@hooked/scripts/run.sh", "echo two").file("@up/shared/x.md", "");
            home.file("@plain/commands/go.md", "---\nhooks: {Stop: []}\n---\n")
                .file("@copied/commands/go.md", "New.");
            home.file(".codex/skills/loose/notes.md", "An agent's.").remove(".codex/skills/p49-9");
        },
        &|| _ = home.remove(".skillkeep/runtime/views"),
        &|| _ = home.file(".codex/skills/theirs/SKILL.md", "---\nname: p9-1\ndescription: Theirs.\n---\n"),
        &|| _ = home.file(".codex/skills/new/SKILL.md", "---\nname: p9-2\ndescription: Theirs.\n---\n"),
        &|| _ = home.rename("@pad-9/skills/p9-3", "@pad-9/skills/p9_3"),
    ];
    let state = || {
        let mut trees =
            [".skillkeep/plugins", ".skillkeep/runtime/views", ".claude", ".codex"].map(|top| home.tree(top));
        trees[1].retain(|path, _| !path.ends_with(".skillkeep-mirror.json"));
        trees
    };
    for (number, change) in by_hand.iter().enumerate() {
        settle(&home, &keep);
        change();
        done(keep.disable(&[format!("p1-{number}")], None, ask()));
        let switched = state();
        done(keep.mount(false, ask()));
        assert!(switched == state(), "change {number} was missed");
    }
}

#[test]
fn the_watchers_view_of_it_ends_as_a_fresh_scan() {
    let (home, keep) = large();
    let watching = Watching::start(&keep);
    done(keep.disable(&["one/pdf"], None, yes()));
    home.skills(&["a/dropped"]).remove("@low").file("@pad-8/skills/p8-8/.disabled", "");
    let updates = watching.until(|update| !update.events.is_empty());
    let last = updates.iter().rev().find_map(|update| update.overview.as_ref()).unwrap();
    assert!(last.inventory == open(&home).inventory().unwrap());
    assert!(home.has(".codex/skills/dropped") && !home.has(".codex/skills/p8-8"));
}

#[test]
fn saved_frontmatter_gives_the_same_listing_and_never_outlasts_an_edit() {
    const SAVED: &str = ".skillkeep/runtime/cache/frontmatter.json";
    let (home, keep) = large();
    let hooked = "---\nname: hooked\ndescription: Hooked.\nhooks: {Stop: []}\n---\n";
    home.file("@pad-1/skills/hooked/SKILL.md", hooked)
        .file("@pad-1/skills/marked/SKILL.md", "\u{feff}---\nname: marked\ndescription: Marked.\n---\n")
        .file("@pad-1/skills/own/SKILL.md", "---\nname: own\ndescription: Before.\nversion: 2\n---\n");
    settle(&home, &keep);
    let description = |keep: &Skillkeep| {
        keep.inventory().unwrap().skills.iter().find(|skill| skill.name == "own").unwrap().description.clone()
    };
    let saved = home.read(SAVED);
    assert!(["hooked", "marked", "two/alias"].iter().all(|odd| !saved.contains(odd)));
    assert!(open(&home).inventory().unwrap() == keep.inventory().unwrap());

    // Only the first look goes by it.
    home.file(SAVED, saved.replace("Before.", "Cached."));
    let fresh = open(&home);
    assert_eq!([description(&fresh).unwrap(), description(&fresh).unwrap()], ["Cached.", "Before."]);

    for unusable in ["{", &saved.replace("Before.", "Cached.").replace(r#""release":""#, r#""release":"0"#)] {
        home.file(SAVED, unusable);
        assert_eq!(description(&open(&home)).unwrap(), "Before.");
    }

    home.file(SAVED, &saved)
        .file("@pad-1/skills/own/SKILL.md", "---\nname: own\ndescription: Edited.\nversion: 2\n---\n");
    assert_eq!(description(&open(&home)).unwrap(), "Edited.");
}
