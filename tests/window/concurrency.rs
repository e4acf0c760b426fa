use std::path::Path;

use skillkeep_core::{Options, Outcome};
use skillkeep_testkit::wait_until;

use crate::desktop::{Desktop, app};
use crate::driver::{MAIN, Window, row};
use crate::{home_with, open};

#[test]
fn the_app_works_beside_eight_command_lines() {
    let home = home_with(&["a/clicked", "a/shared"]);
    (0..8).for_each(|number| {
        _ = home.skills(&[&format!("kit/s{number}")]).plugin_at(&format!("p{number}"), "1", &["x"])
    });
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    let program = Path::new(&app()).with_file_name("skillkeep");
    let script = r#"$0 disable s$1 shared; $0 rename s$1 t$1; $0 install ./p$1 --yes; $0 uninstall t$1
        $0 restore t$1; $0 enable shared; $0 move t$1 moved; $0 enable t$1"#;
    let mut running =
        Vec::from_iter((0..8).map(|number| {
            desktop.start("sh", &["-ec", script, program.to_str().unwrap(), &number.to_string()])
        }));
    let mut is_on = true;
    while running.iter_mut().any(|shell| shell.0.try_wait().unwrap().is_none()) || is_on {
        window.script(r#"document.querySelector('[data-id="a/clicked"] [role=switch]').click()"#);
        is_on = !is_on;
        wait_until("the window's own change", || home.has("@a/skills/clicked/.disabled") != is_on);
    }
    assert!(running.iter_mut().all(|shell| shell.0.wait().unwrap().success()));

    window.see(MAIN, "18 skills in 11 bundles, 1 off");
    window.find(&format!("{}//*[@aria-checked='false']", row("a/clicked")));
    let numbered = |letter: char| (0..8).map(move |number| format!("{letter}{number}"));
    let mounts = Vec::from_iter(numbered('p').chain(["shared".to_owned()]).chain(numbered('t')));
    wait_until("the mounts", || home.names(".claude/skills") == mounts);
    let Ok(Outcome::Done(again)) = open(home).mount(false, Options::default()) else {
        panic!("cannot mount")
    };
    assert!(
        again.changes.is_empty() && again.conflicts.is_empty() && open(home).archive().unwrap().is_empty()
    );
}
