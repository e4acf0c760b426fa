//! A sync over HTTP that is killed in the middle of its push.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use skillkeep_testkit::{Home, Reply, Running, Server, wait_until};

const PROGRAM: &str = env!("CARGO_BIN_EXE_skillkeep");
const PAGE: &str = "@kit/skills/a/SKILL.md";

#[test]
fn a_kill_before_or_after_the_remote_takes_a_push_loses_and_repeats_nothing() {
    for is_taken in [false, true] {
        let [hub, one, other] = [(); 3].map(|()| Home::default());
        hub.git("", &["init", "-q", "--bare", "library.git"]);
        hub.git("library.git", &["config", "http.receivepack", "true"]);
        let (stalls, root) = (Arc::new(AtomicBool::new(false)), hub.path(""));
        let stalling = Arc::clone(&stalls);
        let server = Server::new(move |request| {
            if !(request.target.ends_with("/git-receive-pack") && stalling.load(SeqCst)) {
                return Reply::of_git(&root, request);
            }
            is_taken.then(|| Reply::of_git(&root, request));
            stalling.store(false, SeqCst);
            Reply::Silence
        });
        let run = |home: &Home, line: &str| {
            let output = home.command(PROGRAM).args(line.split(' ')).output().unwrap();
            assert!(output.status.success(), "{line}: {output:?}");
        };
        one.skills(&["kit/a"]);
        for home in [&one, &other] {
            run(home, &format!("remote set {}", server.url("library.git")));
            run(home, "remote sync");
        }

        one.append(PAGE, "First.\n");
        stalls.store(true, SeqCst);
        let syncing = Running(one.command(PROGRAM).args(["remote", "sync"]).spawn().unwrap());
        wait_until("the push", || !stalls.load(SeqCst));
        drop(syncing);

        // Had the first edit been taken for somebody else's, this one would clash with it.
        one.file(PAGE, one.read(PAGE).replace("First.", "Second."));
        run(other.skills(&["kit/b"]), "remote sync");
        run(&one, "remote sync");
        run(&other, "remote sync");
        assert!(other.read(PAGE).ends_with("# a\nSecond.\n") && one.has("@kit/skills/b"), "{is_taken}");
    }
}
