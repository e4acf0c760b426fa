//! Whatever appears in a view or copy is the user's, also while a program is still writing it.

use std::io::Write;

use skillkeep_testkit::{Home, Node, Running, wait_until};

use crate::{run, shell};

const COPY: &str = ".cursor/skills/a";

fn copied() -> Home {
    let home = Home::default();
    run(home.skills(&["kit/a", "other/z"]), "skillkeep connect cursor");
    home
}

/// The mode of each file in the library or its archive that has this content.
fn modes_of(home: &Home, wanted: &str) -> Vec<u32> {
    let mode = |node| match node {
        Node::File { mode, content } if content == wanted => Some(mode & 0o777),
        _ => None,
    };
    home.tree("@").into_values().filter_map(mode).collect()
}

fn mode_at(home: &Home, path: &str) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&home.path(path).metadata().unwrap()) & 0o777
}

fn history(home: &Home) -> Vec<String> {
    home.names(".skillkeep/runtime/history")
}

#[test]
fn only_a_cache_goes_with_its_copy() {
    let files = [
        ".jj/store",
        ".hg/x",
        ".git/HEAD",
        "node_modules/p/i.js",
        "draft.tmp",
        "notes.md~",
        "lone.pyc",
        "._fork",
    ];
    for command in ["disable a", "uninstall kit", "disconnect cursor", "rename a b", "mount --clean"] {
        let home = copied();
        for file in files.iter().chain(&["__pycache__/x.pyc"]) {
            home.file(&format!("{COPY}/{file}"), file).chmod(&format!("{COPY}/{file}"), 0o600);
        }
        assert!(run(&home, &format!("skillkeep {command}")).contains("is in the archive"));
        assert_eq!(files.map(|file| modes_of(&home, file)), [[0o600]; 8], "{command}");
        assert_eq!(modes_of(&home, "__pycache__/x.pyc"), [0; 0]);
        assert!(!home.names(".cursor/skills").iter().any(|name| name.starts_with('.')));
    }
}

#[test]
fn what_is_written_to_an_open_file_never_vanishes() {
    for command in ["mount", "disable a"] {
        let home = copied();
        let mut log = std::fs::File::create(home.path(&format!("{COPY}/big.log"))).unwrap();
        let start = "x".repeat(3 << 20);
        log.write_all(start.as_bytes()).unwrap();
        run(&home, &format!("skillkeep {command}"));
        log.write_all(b"later").unwrap();
        drop(log);
        run(&home, "skillkeep mount");
        if command != "mount" {
            let edits: serde_json::Value =
                serde_json::from_str(&run(&home, "skillkeep edits --json")).unwrap();
            run(&home, &format!("skillkeep edits take {}", edits["edits"][0]["id"]));
        }
        assert!(home.read("@kit/skills/a/big.log") == start + "later", "{command}");
    }
}

#[test]
fn a_large_edit_that_clashes_can_be_taken_and_given_back() {
    let (home, large) = (copied(), "x".repeat(3 << 20));
    home.file(&format!("{COPY}/data"), &large)
        .chmod(&format!("{COPY}/data"), 0o600)
        .file("@kit/skills/a/data", "own");
    run(&home, "skillkeep mount");
    run(&home, &format!("skillkeep edits take {}", home.names("@.archive/.entries")[0]));
    assert!(home.read("@kit/skills/a/data") == large && mode_at(&home, "@kit/skills/a/data") == 0o600);
    run(&home, "skillkeep undo");
    assert_eq!((home.read("@kit/skills/a/data").as_str(), modes_of(&home, &large)), ("own", vec![0o600]));
}

#[test]
fn a_busy_file_holds_up_nothing_and_is_taken_in_once_it_is_quiet() {
    let home = Home::default();
    home.plugin_at("@kit", "1", &["a", "b"]).skills(&["other/z"]);
    run(&home, "skillkeep connect claude-code; skillkeep disable b");
    let log = ".claude/skills/kit/run.log";
    let writer = Running(shell(&home, &format!("while :; do echo line >> {log}; done")).spawn().unwrap());
    wait_until("the log", || home.has(log));
    run(&home, "timeout 30 skillkeep uninstall z");
    assert!(history(&home).len() <= 4, "{}", history(&home).len());
    drop(writer);
    run(&home, "skillkeep mount");
    assert!(home.read("@kit/run.log") == home.read(log));
}

#[test]
fn automatic_records_merge_and_keep_to_their_own_allowance() {
    let home = copied();
    // Files that are dated back are quiet at once.
    let mount = format!("find {COPY} -type f -exec touch -d '1 minute ago' {{}} +; skillkeep mount");
    run(
        &home,
        &format!("for turn in 1 2 3; do echo $turn >> {COPY}/one; echo $turn >> {COPY}/two; {mount}; done"),
    );
    assert_eq!((history(&home).len(), home.read("@kit/skills/a/two").as_str()), (3, "1\n2\n3\n"));

    run(&home, &format!("for file in $(seq 510); do echo $file > {COPY}/$file; done; {mount}"));
    assert_eq!((history(&home).len(), home.read("@kit/skills/a/510").as_str()), (101, "510\n"));
    (0..40).for_each(|file| _ = home.file(&format!("{COPY}/large-{file}"), "x".repeat(250_000)));
    run(&home, &mount);
    let size =
        |name: &String| home.path(&format!(".skillkeep/runtime/history/{name}")).metadata().unwrap().len();
    assert!(history(&home)[1..].iter().map(size).sum::<u64>() <= 8 << 20);
    assert!(run(&home, "skillkeep undo").contains("Undid: Connected Cursor"));
}

#[test]
fn a_private_file_stays_private_on_the_other_side() {
    let home = copied();
    run(
        &home,
        &format!(
            "umask 077; echo key > {COPY}/.env; mkdir {COPY}/vault; echo key > .skillkeep/plugins/kit/skills/a/token"
        ),
    );
    home.file(&format!("{COPY}/vault/open"), "shielded").file("@kit/skills/a/later", "open");
    run(&home, "skillkeep mount");
    run(home.chmod("@kit/skills/a/later", 0o600), "skillkeep mount");
    let arrived =
        ["@kit/skills/a/.env", ".cursor/skills/a/token", ".cursor/skills/a/later", "@kit/skills/a/vault"];
    assert_eq!(arrived.map(|path| mode_at(&home, path)), [0o600, 0o600, 0o600, 0o700]);

    // An editor saves by making a new file, with the usual mode.
    run(home.remove(".cursor/skills/a/token").file(".cursor/skills/a/token", "new key"), "skillkeep mount");
    assert_eq!((modes_of(&home, "new key"), mode_at(&home, ".cursor/skills/a/token")), (vec![0o600], 0o600));
}

#[test]
fn what_only_a_folder_shielded_stays_private_too() {
    let home = copied();
    home.chmod("", 0o755).skill_at(".codex/skills/own").chmod(".codex", 0o700).chmod("@other", 0o700);
    run(&home, "skillkeep import own");
    run(home.chmod(COPY, 0o700).file(&format!("{COPY}/key"), "key"), "skillkeep mount");
    let arrived = ["@personal/skills/own", ".cursor/skills/z", "@kit/skills/a/key"];
    assert_eq!(arrived.map(|path| mode_at(&home, path) & 0o007), [0; 3]);
}

#[test]
fn a_large_file_that_an_edit_replaces_is_archived_once() {
    let (home, own) = (copied(), "x".repeat(300_000));
    run(home.file("@kit/skills/a/data", &own), "skillkeep mount");
    for letter in ["y", "z"] {
        run(home.file(&format!("{COPY}/data"), letter.repeat(300_000)), "skillkeep mount");
    }
    assert!(home.read("@kit/skills/a/data").starts_with('z'));
    assert_eq!((modes_of(&home, &own).len(), home.names("@.archive/.entries").len()), (1, 1));
}

#[test]
fn a_read_only_folder_leaves_nothing_behind() {
    let home = copied();
    home.skill_at(".codex/skills/own").skill_at(".codex/skills/second");
    for folder in [".codex/skills/own/ref", ".cursor/skills/a/ref"] {
        home.file(&format!("{folder}/file"), folder).chmod(folder, 0o555);
    }
    // Root may write anywhere, unless it gives that up.
    let as_user = r#"as=; [ "$(id -u)" != 0 ] || as="setpriv --bounding-set=-dac_override""#;
    run(&home, &format!("{as_user}; $as skillkeep import own second; $as skillkeep disable a"));
    assert_eq!(
        [".codex/skills", ".cursor/skills"].map(|folder| home.names(folder).join(" ")),
        ["own second", "own second z"]
    );
    assert!(home.has("@kit/skills/a/ref/file") && home.has("@personal/skills/own/ref/file"));
}
