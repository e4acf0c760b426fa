use serde_json::json;

use super::*;

#[test]
fn a_probe_runs_only_on_request() {
    let home = Home::default();
    home.file("tool", "#!/bin/sh\n: > \"$HOME/ran\"\necho tool 1.9.2\n").chmod("tool", 0o755);
    let entry = |id: &str, kind: &str, need: &str, detect| json!({"id": id, "kind": kind, "need": need, "for": ["plugin"], "detect": detect, "degrade": "Nothing works.", "install": {"apt": "apt install x"}});
    let version = |min: &str| json!({"any": [home.path("tool")], "version": {"args": [], "pattern": "([0-9.]+)", "min": min}});
    let requires = [
        entry("old", "cli", "required", version("1.10")),
        entry("fine", "cli", "required", version("1.9")),
        entry("key", "env", "optional", json!({"name": "KEY"})),
        entry("db", "mcp", "required", json!({"server": "db"})),
    ];
    let keep = open(home.file("@kit/prerequisites.json", format!("{:#}", json!({"requires": requires}))));
    let severities: Vec<_> = findings(&keep).iter().map(|finding| finding.severity).collect();
    assert_eq!(
        (severities, home.has("ran")),
        (vec![Severity::Warning, Severity::Info, Severity::Info], false)
    );
    let found = keep.check(&request(|request| request.probe = true)).unwrap().findings;
    assert_eq!(
        found[0].message,
        "`old` is version 1.9.2, and must be at least 1.10. Without it: Nothing works. To install it, apt: `apt install x`"
    );
    assert_eq!(found.len(), 2);
}

#[test]
fn leftovers_are_found_and_cleared_with_consent_and_undo() {
    let home = Home::default();
    let records = [
        "kind: file\npath: .old.json\naction: delete",
        "kind: dir\npath: .cache/kit\naction: delete",
        "kind: line\npath: NOTES.md\nmatch: \"^use kit\\.old\"\nheading: Tools\naction: remove-line",
        "kind: file\npath: kit.cfg\naction: migrate\nsuccessor: kit.toml",
        "kind: file\npath: kept\naction: delete\nstatus: report-only",
        "kind: dir\npath: linked\naction: delete",
    ];
    let record = |(number, fields): (usize, &&str)| {
        format!(
            "id: kit-r00{number}\nretired: 2026-01-01\nplugin_version: 1.0.0\nnote: No longer: used\n{fields}\n"
        )
    };
    home.file(
        "@kit/retirements.yaml",
        records.iter().enumerate().map(record).collect::<Vec<_>>().join("---\n"),
    );
    home.file("p/.old.json", "x")
        .file("p/.cache/kit/a/b", "x")
        .file("p/kit.cfg", "x")
        .file("p/kept", "x")
        .file("outside/x", "x")
        .link("p/linked", "outside");
    home.file("p/NOTES.md", "use kit.old\r\n## Tools\r\nuse kit.old\r\nuse kitxold\r\n").commit_all("p");
    let (keep, before, request) =
        (open(&home), home.tree("p"), request(|request| request.project = Some(home.path("p"))));
    let severities = || {
        keep.check(&request)
            .unwrap()
            .findings
            .iter()
            .map(|finding| finding.severity as u8)
            .collect::<Vec<_>>()
    };
    assert_eq!(severities(), [0, 1, 1, 1, 2]);

    undecided(keep.clear_leftovers(&request, ask()));
    done(keep.clear_leftovers(&request, yes()));
    assert_eq!(
        (severities(), home.read("p/NOTES.md").as_str()),
        (vec![0, 2], "use kit.old\r\n## Tools\r\nuse kitxold\r\n")
    );
    assert_eq!(keep.archived_files(&keep.archive().unwrap()[0].id).unwrap().len(), 3);
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("p"), before);
}
