use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

const STATE: &str = ".skillkeep/config/system/plugin_state.json";
const CONFIG: &str = ".skillkeep/config.yaml";

#[test]
fn central_state_becomes_markers_and_a_repeat_changes_nothing() {
    let home = Home::default();
    let config =
        "# mine\nport: 1 # keep\nskills_state:\n  disabled:\n    - job_search\n    - twin\nlast: true\n";
    home.skills(&["a/job-search", "a/on", "a/twin", "b/twin", "c/x"])
        .file(CONFIG, config)
        .chmod(CONFIG, 0o600)
        .file(STATE, r#"{"c": false, "on": true, "ghost": false}"#);
    let (keep, original) = (connected(&home), home.tree("@"));

    let report = done(keep.migrate(None, ask()));
    assert_eq!(report.ids, ["c", "a/job-search"]);
    let notes = report.notes.join("\n");
    assert!(notes.contains("`ghost` is unknown") && notes.contains("`twin` is ambiguous"), "{notes}");
    assert_eq!(home.names(CLAUDE), ["b-twin", "on", "twin"]);
    assert_eq!(home.read(CONFIG), config.replace("    - job_search\n", ""));
    assert_eq!(
        (home.read(STATE).as_str(), home.read(&format!("{CONFIG}.backup")).as_str()),
        ("{\n  \"ghost\": false\n}\n", config)
    );
    for file in [CONFIG, &format!("{CONFIG}.backup")] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&home.path(file).metadata().unwrap()) & 0o777,
            0o600,
            "{file}"
        );
    }

    assert_eq!(done(keep.migrate(None, ask())).changes, []);
    done(keep.undo(None, ask()));
    assert_eq!((home.read(CONFIG).as_str(), home.tree("@")), (config, original));
}

#[test]
fn a_file_that_does_not_parse_stops_it_whole() {
    let home = Home::default();
    let keep = open(
        home.skills(&["a/x"])
            .file("old/config/system/plugin_state.json", r#"{"x": false}"#)
            .file("old/config.yaml", "skills_state: [oops"),
    );
    refused(keep.migrate(Some(&home.path("old")), ask()), ErrorCode::Config, "config.yaml");
    assert!(skill(&keep, "x").enabled);
    done(open(home.remove("old/config.yaml")).migrate(Some(&home.path("old")), ask()));
    assert!(!skill(&keep, "x").enabled);
}
