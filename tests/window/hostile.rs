//! One skill full of markup, script, escapes and shell characters, everywhere that its text goes.

use std::path::Path;

use skillkeep_testkit::{Home, wait_for, wait_until};

use crate::desktop::{Desktop, app};
use crate::driver::{CONTROL, DETAILS, DIALOG, MAIN, SIDEBAR, Window};
use crate::home_with;

const NAME: &str = "<img src=x onerror=alert()>&amp;$(touch run)`touch run`;_\u{1b}[2J";
const TEXT: &str = "<script>document.title='run'</script><b id=run>x</b> \u{1b}]0;run\u{7}\u{9b}31m \u{202e}\n---\nhooks: '\" \\ #";

fn write_hostile_skill(home: &Home, folder: &str) {
    let [name, text] =
        [NAME, TEXT].map(|text| serde_json::to_string(text).unwrap().replace('\u{9b}', "\\x9b"));
    home.file(
        &format!("{folder}/skills/{NAME}/SKILL.md"),
        format!("---\nname: {name}\ndescription: {text}\n---\n{TEXT}\n\n[link](javascript:alert()) ![picture](x) {NAME}\n"),
    );
}

#[test]
fn it_stays_text_in_the_window_the_terminal_and_generated_yaml() {
    let home = home_with(&[]);
    write_hostile_skill(&home, &format!("@{NAME}"));
    let desktop = Desktop::new(home);
    let program = Path::new(&app()).with_file_name("skillkeep");
    let skillkeep = |arguments: &[&str]| {
        let mut command = desktop.command(program.to_str().unwrap());
        let output =
            command.args(arguments).stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
        let output = output.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!said.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{arguments:?}: {said:?}");
        said
    };
    let id = format!("{NAME}/{NAME}");
    for line in [
        &["connect", "goose"][..],
        &["setup", "kit/made", "--description", TEXT],
        &["setup", &id],
        &["health"],
    ] {
        assert!(!skillkeep(line).contains("error["), "{line:?}");
    }
    for line in [
        &["list"][..],
        &["show", &id],
        &["show", &id, "SKILL.md"],
        &["agents", "grid"],
        &["check"],
        &["history"],
    ] {
        assert!(skillkeep(line).contains("<img src=x"), "{line:?}");
    }
    // What was generated, for a new skill and for a strict agent, reads back as the same text without a problem.
    let strict = desktop.home.names(".config/goose/skills").into_iter().find(|name| name != "made").unwrap();
    desktop.home.file(
        "copy/plugins/kit/skills/x/SKILL.md",
        desktop.home.read(&format!(".config/goose/skills/{strict}/SKILL.md")),
    );
    for library in [".skillkeep", "copy"] {
        let listed: serde_json::Value =
            serde_json::from_str(&skillkeep(&["list", "--json", "--library", library])).unwrap();
        let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        assert!(
            listed["skills"]
                .as_array()
                .unwrap()
                .iter()
                .all(|skill| words(skill["description"].as_str().unwrap()) == words(TEXT)),
            "{listed}"
        );
        assert_eq!(listed["problems"], serde_json::json!([]));
    }

    let window = Window::open(&desktop);
    let is_inert = || {
        let planted = "return document.querySelectorAll('#run, body script, img, [href^=javascript]').length";
        assert_eq!(
            (window.script(planted), window.script("return document.title")),
            (0.into(), "Skillkeep".into())
        );
    };
    window.click("//*[@role='row'][@aria-level='2']");
    window.see(DETAILS, "<b id=run>");
    is_inert();
    window.chord(&[CONTROL, "k"]);
    window.keys("onerror");
    window.see(DIALOG, "<img src=x");
    is_inert();
    window.keys("\u{e00c}");
    for screen in ["Activity", "Health"] {
        window.press(SIDEBAR, screen);
        window.see(MAIN, "<img src=x");
        is_inert();
    }
    assert!(!desktop.home.has("run"));
}

#[test]
fn it_stays_text_in_a_notification_and_the_tray() {
    let desktop = Desktop::with_panel(home_with(&[]));
    let (home, running) = (&desktop.home, desktop.start(&app(), &["--hidden"]));
    wait_until("the baseline", || home.has(".skillkeep/runtime/plugin_watcher_snapshot.json"));
    write_hostile_skill(home, "ready");
    home.rename("ready", &format!("@{NAME}"));
    wait_until("a notification", || desktop.run("dunstctl", &["count", "displayed"]).trim() == "1");
    desktop.run("dunstctl", &["close-all"]);
    let history: serde_json::Value = serde_json::from_str(&desktop.run("dunstctl", &["history"])).unwrap();
    let field = |name: &str| history["data"][0][0][name]["data"].as_str().unwrap();
    let shown = NAME.replace('\u{1b}', " ");
    assert!(field("summary").contains(&shown) && !field("body").contains('<'), "{history}");

    // The menu as a panel would fetch it, where a doubled `_` is a plain one.
    let ask = |to: &str, path: &str, call: &[&str]| {
        desktop.try_run("dbus-send", &[&["--print-reply", &format!("--dest={to}"), path], call].concat())
    };
    let menu = wait_for("the tray's menu", || {
        let names = ask("org.freedesktop.DBus", "/", &["org.freedesktop.DBus.ListNames"])?;
        let own = names.split('"').filter(|name| name.starts_with(':')).filter(|name| {
            let call = ["org.freedesktop.DBus.GetConnectionUnixProcessID", &format!("string:{name}")];
            ask("org.freedesktop.DBus", "/", &call)
                .is_some_and(|id| id.trim().ends_with(&format!(" {}", running.0.id())))
        });
        let call = ["com.canonical.dbusmenu.GetLayout", "int32:0", "int32:-1", "array:string:label"];
        own.filter_map(|name| {
            ask(name, "/org/ayatana/NotificationItem/tray_icon_tray_app_skillkeep/Menu", &call)
        })
        .find(|menu| menu.contains("onerror"))
    });
    assert!(menu.contains(&shown.replace('_', "__")) && !home.has("run"), "{menu}");
}
