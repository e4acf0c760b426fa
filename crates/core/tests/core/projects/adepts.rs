use skillkeep_core::{ErrorCode, Severity};

use super::*;
use crate::install::open_with;
use crate::*;

const ADEPTS: &str = "app/.workpad/adepts";

fn write(home: &Home, file: &str, content: impl AsRef<[u8]>) {
    home.file(&format!("{ADEPTS}/{file}"), content);
}

#[test]
fn the_workpad_is_found_in_order_and_just_runs_only_if_allowed() {
    let home = home_with_app(&[]);
    home.file("bin/just", "#!/bin/sh\necho > ran\necho from-just\n").chmod("bin/just", 0o755);
    let (path, app) = (home.path("bin"), &home.path("app"));
    let workpad = |named: &str| {
        let keep = open_with(&home, &[("PATH", path.to_str().unwrap()), ("WORKPAD_FOLDER", named)]);
        keep.adepts(app)
            .unwrap()
            .folder
            .parent()
            .unwrap()
            .strip_prefix(app)
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(workpad(""), ".workpad");
    home.folder("app/docs/workpad").folder("app/.workpad");
    assert_eq!(workpad(""), "docs/workpad");
    home.file("app/.claude/spire/project.md", "# App\r\n- **Workpad:** `my notes/`\r\n")
        .file("app/justfile", "workpad-folder:\n");
    assert_eq!((workpad("").as_str(), home.has("app/ran")), ("my notes", false));
    home.file("app/.claude/spire/project.md", "Workpad: ../elsewhere\n");
    refused(open(&home).create_adept(app, "x", None, ask()), ErrorCode::State, "outside its own folder");
    done(open(&home).add_project(app, ask()));
    done(open(&home).allow_just(app, true, ask()));
    assert_eq!((workpad(""), workpad("named")), ("from-just".into(), "named".into()));
}

#[test]
fn the_roster_is_derived_and_drift_lists_the_commits() {
    let home = home_with_app(&[]);
    let verified = home.git("app", &["rev-parse", "--short", "HEAD"]);
    for (slug, covers, commit) in [
        ("auth", "\n  - **/auth/*.{rs,ts}\n  - '!**/skip.rs'", verified.as_str()),
        ("calm", "[docs, *.md]", &verified),
        ("lost", "src", "0123456e8"),
        ("typo", "srcc/**", &verified),
    ] {
        write(
            &home,
            &format!("{slug}/CLAUDE.md"),
            format!(
                "\u{feff}---\r\nsummary: Login: tokens\r\nstatus: active\r\nrelated: [a, b]\r\ncovers: {covers}\r\n---\r\n"
            ),
        );
        write(&home, &format!("{slug}/handoff.md"), format!("---\nverified-at: {commit}\n---\n"));
    }
    for file in [
        "auth/journal/2026-01-02-09-journal-a.md",
        "auth/2026-03-04-10-journal-old.md",
        "auth/journal/.gitkeep",
        "old/CLAUDE.md",
        "_template/CLAUDE.md",
        "CLAUDE.md",
    ] {
        write(&home, file, "# Text\n");
    }
    home.file("app/src/auth/skip.rs", "")
        .commit_all("app")
        .file("app/src/auth/login.ts", "")
        .commit_all("app");

    let roster = open(&home).adepts(&home.path("app")).unwrap().adepts;
    let states = Vec::from_iter(
        roster.iter().map(|adept| (adept.slug.as_str(), adept.status.as_deref().unwrap(), adept.stale)),
    );
    assert_eq!(
        states,
        [
            ("auth", "active", Some(true)),
            ("calm", "active", Some(false)),
            ("lost", "active", None),
            ("old", "unmigrated", None),
            ("typo", "active", None)
        ]
    );
    let auth = &roster[0];
    assert_eq!(
        (auth.summary.as_deref(), auth.newest.as_deref(), auth.sessions, auth.related.len()),
        (Some("Login: tokens"), Some("2026-03-04"), 2, 2)
    );
    assert_eq!(
        Vec::from_iter(auth.commits.iter().map(|commit| commit.id.clone() + "\n")),
        [home.git("app", &["rev-parse", "HEAD"])]
    );
    assert_eq!(roster[2].unknown_because.as_deref(), Some("git does not know the commit `0123456e8`"));
}

#[test]
fn a_new_domain_passes_the_check_until_it_breaks_a_convention() {
    let home = home_with_app(&[]);
    let (keep, app) = (open(&home), &home.path("app"));
    done(keep.create_adept(app, "auth", Some("Login: \"tokens\""), ask()));
    let roster = keep.adepts(app).unwrap();
    assert_eq!(
        (home.names(ADEPTS), roster.findings),
        (["CLAUDE.md", "_template", "auth"].map(String::from).into(), vec![])
    );
    assert_eq!(
        (roster.adepts[0].summary.as_deref(), roster.adepts[0].verified_at.as_ref().map(String::len)),
        (Some("Login: \"tokens\""), Some(40))
    );
    refused(keep.create_adept(app, "auth", None, ask()), ErrorCode::State, "already exists");

    write(&home, "_template/CLAUDE.md", "---\nsummary: s\n---\n{{slug}} reads key-files.md\n");
    done(keep.create_adept(app, "pay", None, ask()));
    assert!(home.read(&format!("{ADEPTS}/pay/CLAUDE.md")).contains("pay reads"));
    for (file, lines) in [("files.md", 200), ("key-files.md", 300), ("handoff.md", 44)] {
        write(&home, &format!("pay/{file}"), "x\n".repeat(lines));
    }
    let findings = Vec::from_iter(
        keep.adepts(app)
            .unwrap()
            .findings
            .into_iter()
            .map(|finding| (finding.rule + " " + &finding.path, finding.severity == Severity::Error)),
    );
    assert_eq!(
        findings,
        [
            ("adept-unlisted pay/files.md".into(), true),
            ("adept-length pay/handoff.md".into(), false),
            ("adept-length pay/key-files.md".into(), true)
        ]
    );
}

#[test]
fn migrating_keeps_git_history_and_can_be_undone() {
    let home = home_with_app(&[]);
    let (keep, app) = (open(&home), &home.path("app"));
    for file in
        ["2026-01-02-09-journal-a.md", "2026-01-03-09-journal-b.md", "journal/2026-01-03-09-journal-b.md"]
    {
        write(&home, &format!("auth/{file}"), file);
    }
    home.commit_all("app");
    write(&home, "auth/2026-01-04-09-journal-untracked.md", "new");
    let before = home.git("app", &["status", "--porcelain"]);
    assert_eq!(done(keep.migrate_adepts(app, ask())).failures.len(), 1);
    let status = home.git("app", &["status", "--porcelain"]);
    assert!(
        status.starts_with("R  ")
            && status.ends_with("?? .workpad/adepts/auth/journal/2026-01-04-09-journal-untracked.md\n"),
        "{status}"
    );
    done(keep.undo(None, ask()));
    assert_eq!(home.git("app", &["status", "--porcelain"]), before);
}

#[test]
fn the_shipped_skill_is_clean() {
    let home = Home::default();
    let keep = connected(&home);
    done(keep.add_adepts_skill(ask()));
    assert_eq!(
        (home.names(CLAUDE), keep.check(&Default::default()).unwrap().findings),
        (vec!["adepts".into()], vec![])
    );
}

#[test]
fn a_new_adept_records_which_files_it_covers() {
    for template in
        [None, Some("---\r\ncovers:\r\n  - old\r\nstatus: active\r\n---\r\n"), Some("# {{slug}}\n")]
    {
        let home = home_with_app(&[]);
        home.file("app/src/tax.rs", "").commit_all("app");
        template.iter().for_each(|index| write(&home, "_template/CLAUDE.md", index));
        let (keep, app) = (open(&home), &home.path("app"));
        refused(
            keep.create_adept_covering(app, "x", None, &["../x"], ask()),
            ErrorCode::InvalidInput,
            "leads out",
        );
        let typed = ["./src/*.{rs,ts}, !**/skip.rs", "[a-z]*/my docs/**\n"];
        let notes = done(keep.create_adept_covering(app, "billing", None, &typed, ask())).notes;
        assert_eq!(notes[1..], ["`[a-z]*/my docs/**` matches no file that git tracks"]);
        let adept = keep.adepts(app).unwrap().adepts.remove(0);
        assert_eq!(adept.covers, ["src/*.{rs,ts}", "!**/skip.rs", "[a-z]*/my docs/**"], "{template:?}");
        assert_eq!(adept.stale, template.is_none().then_some(false));
    }
}
