//! The watcher when the system's notifications let it down.

use std::fs::File;

use skillkeep_testkit::{Home, Running, wait_until};

use crate::{in_namespace, run, shell};

fn watch(home: &Home) -> Running {
    run(home, "skillkeep connect codex");
    let running =
        shell(home, "exec skillkeep watch --json").stdout(File::create(home.path("said")).unwrap()).spawn();
    let running = Running(running.unwrap());
    wait_until("the first look", || home.read("said").ends_with('\n'));
    running
}

#[test]
fn what_an_overflowing_queue_loses_is_found_and_watched_again() {
    let home = Home::default();
    // With this many folders the watcher's own rescan is too rare to pass the test for it.
    (0..2000)
        .fold(home.skills(&["kit/a", "kit/b"]), |home, number| home.folder(&format!("@pad/skills/{number}")));
    let watching = watch(&home);
    let signal = |name: &str| run(&home, &format!("kill -{name} {}", watching.0.id()));
    let room = std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    signal("STOP");
    // Skillkeep's own temporary files are no reason to look.
    for number in 0..=room.trim().parse().unwrap() {
        home.file(&format!("@kit/.skillkeep-tmp-{}", number % 2usize), "x");
    }
    home.remove("@kit/skills/a").remove("@kit/skills/b").skills(&["kit/a", "kit/c"]);
    signal("CONT");
    wait_until("the lost changes", || home.names(".codex/skills") == ["a", "c"]);
    wait_until("their events", || home.read("said").contains("skill_removed"));
    home.file("@kit/skills/a/.disabled", "");
    wait_until("a change in the new folder", || home.names(".codex/skills") == ["c"]);
}

#[test]
#[ignore = "it needs user namespaces; scripts/test runs it"]
fn with_the_watch_limit_used_up_it_says_so_and_polls() {
    in_namespace(|| {
        let home = Home::default();
        run(home.skills(&["kit/a", "kit/z"]), "echo 2 > /proc/sys/user/max_inotify_watches");
        let _watching = watch(&home);
        wait_until("the warning", || home.read("said").contains("limit on watched folders has been reached"));
        home.file("@kit/skills/z/.disabled", "");
        wait_until("the poll", || home.names(".codex/skills") == ["a"]);
    });
}
