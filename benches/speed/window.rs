//! The real app under Xvfb.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use skillkeep_testkit::{PATIENCE, wait_for};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::desktop::{Desktop, app};
use crate::driver::{Window, row};
use crate::figures::{Table, duration, given, in_turn, median, percentile};
use crate::library;

/// Long enough for the watcher to have dealt with the last change.
const QUIET_PERIOD: Duration = Duration::from_secs(4);
/// Long enough to include one of the watcher's own rescans.
const IDLE: Duration = Duration::from_secs(1800);
/// The next animation frame has been painted when the one after it begins.
const PAINTED: &str =
    "const painted = () => new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)));";

pub fn start(table: &mut Table) {
    let desktop = Desktop::new(library::connected(1000));
    let root = desktop.home.path(".skillkeep");
    let program = given("SKILLKEEP_EMPTY_WINDOW");
    let [ours, empty, plain] = in_turn(
        31,
        [
            &|| until_painted(&desktop, &app(), &["--library", root.to_str().unwrap()]),
            &|| until_painted(&desktop, &program, &[]),
            &|| {
                until_painted(
                    &desktop,
                    "env",
                    &["WEBKIT_DISABLE_DMABUF_RENDERER=1", "GDK_GL=disable", &program],
                )
            },
        ],
    )
    .map(median);
    table.row(
        "Start to a usable list, 1,000 skills",
        format!(
            "{}; an empty window {}: {:.2} times (drawn without GL as Skillkeep is here: {})",
            duration(ours),
            duration(empty),
            ours / empty,
            duration(plain)
        ),
        "within 1.25 times",
        ours <= empty * 1.25,
    );
}

/// Watches a strip of the screen for a run of colour: the empty window's page, or a row's switch.
fn until_painted(desktop: &Desktop, program: &str, arguments: &[&str]) -> f64 {
    let (display, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let root = display.setup().roots[screen].root;
    let has_colour = || {
        let strip =
            display.get_image(ImageFormat::Z_PIXMAP, root, 400, 450, 500, 46, !0).unwrap().reply().unwrap();
        let pixels = strip.data.as_chunks::<4>().0;
        let is_vivid =
            |[blue, green, red, _]: [u8; 4]| blue.max(green).max(red) - blue.min(green).min(red) > 60;
        pixels.windows(8).step_by(4).any(|run| run[0] == run[7] && is_vivid(run[0]) && run[0] == run[3])
    };
    std::thread::sleep(Duration::from_secs(1));
    assert!(!has_colour());
    let (started, _running) = (Instant::now(), desktop.start(program, arguments));
    wait_for("the first paint", || has_colour().then(|| started.elapsed().as_secs_f64() * 1000.0))
}

pub fn large_library(table: &mut Table) {
    let desktop = Desktop::new(library::connected(10_000));
    let window = Window::open(&desktop);
    window.find(&row(&library::id(1)));
    dropping(table, &desktop, &window);
    scrolling_and_searching(table, &window);
    for (kind, number) in [("a skill", 5005), ("a plugin's skill", 5055)] {
        window.fill("search", &library::name(number));
        window.click(&row(&library::id(number)));
        let flips: Vec<(bool, f64)> =
            (0..10).map(|turn| flip(&desktop, &window, number, turn % 2 == 1)).collect();
        let (shown, on_disk) =
            (flips.iter().filter(|flip| flip.0).count(), median(flips.iter().map(|flip| flip.1)));
        table.row(
            &format!("Switch {kind} among 10,000, in the window"),
            format!("shown in the next frame {shown} times in 10, on disk in {}", duration(on_disk)),
            "the next frame, 50 ms",
            shown == 10 && on_disk <= 50.0,
        );
    }
}

/// Whether the next frame showed it, and the time until the marker and both agents' folders did.
fn flip(desktop: &Desktop, window: &Window, number: usize, on: bool) -> (bool, f64) {
    let (home, id, name) = (&desktop.home, library::id(number), library::name(number));
    let bundle = id.split('/').next().unwrap();
    let is_on_disk = || {
        let for_claude =
            [name.clone(), format!("{bundle}/skills/{name}")].map(|path| format!(".claude/skills/{path}"));
        home.has(&format!("@{bundle}/skills/{name}/.disabled")) != on
            && home.has(&format!(".codex/skills/{name}")) == on
            && for_claude.iter().any(|path| home.has(path)) == on
    };
    std::thread::sleep(QUIET_PERIOD);
    assert!(!is_on_disk());
    start_in_page(
        window,
        &format!(
            "await new Promise((go) => setTimeout(go, 200));
             const toggle = document.querySelector('[data-id=\"{id}\"] [role=switch]'), at = Date.now();
             toggle.click();
             await new Promise(requestAnimationFrame);
             return [at, toggle.ariaChecked === '{on}'];"
        ),
    );
    let deadline = Instant::now() + PATIENCE;
    while !is_on_disk() {
        assert!(Instant::now() < deadline, "the switch did not reach the disk");
        std::thread::sleep(Duration::from_millis(1));
    }
    let (written, result) = (now(), result_from_page(window));
    (result[1] == true, written - result[0].as_f64().unwrap())
}

fn dropping(table: &mut Table, desktop: &Desktop, window: &Window) {
    let drop_one = |turn: usize| {
        let (number, bundle) = (20_000 + turn, format!("a-drop-{}", 9 - turn));
        let name = library::name(number);
        library::skill(&desktop.home, &format!("{bundle}/skills/{name}"), number);
        std::thread::sleep(QUIET_PERIOD);
        start_in_page(
            window,
            &format!(
                "await new Promise((go) => new MutationObserver((_, own) => {{
                   if (document.querySelector('[data-id=\"{bundle}/{name}\"]')) go(own.disconnect());
                 }}).observe(document.body, {{ childList: true, subtree: true }}));
                 await painted();
                 return Date.now();"
            ),
        );
        let dropped = now();
        desktop.home.rename(&bundle, &format!("@{bundle}"));
        // Asking sooner would take time from what is measured.
        std::thread::sleep(Duration::from_secs(1));
        result_from_page(window).as_f64().unwrap() - dropped
    };
    let shown = median((0..9).map(drop_one));
    table.row("Folder dropped to row shown, 10,000", duration(shown), "under 300 ms", shown < 300.0);
}

fn scrolling_and_searching(table: &mut Table, window: &Window) {
    let steps = [
        ("Scrolling 10,000 rows", 240, "document.querySelector('[role=treegrid] > div').scrollTop += 46;"),
        (
            "Searching 10,000 rows",
            60,
            "search.value = 'then query cache'.slice(0, step % 15 + 1); search.dispatchEvent(new Event('input'));",
        ),
    ];
    for (work, count, step) in steps {
        std::thread::sleep(QUIET_PERIOD);
        start_in_page(
            window,
            &format!(
                "const search = document.querySelector('#search'), frames = [];
                 await painted();
                 for (let step = 0, last = performance.now(); step < {count}; step += 1) {{
                   {step}
                   await new Promise(requestAnimationFrame);
                   frames.push(performance.now() - last);
                   last = performance.now();
                 }}
                 return frames;"
            ),
        );
        std::thread::sleep(QUIET_PERIOD);
        let frames: Vec<f64> = serde_json::from_value(result_from_page(window)).unwrap();
        let (usual, slow) = (median(frames.clone()), percentile(frames, 95));
        table.row(
            work,
            format!("{} a frame, 95% within {}", duration(usual), duration(slow)),
            "95% within 50 ms",
            slow <= 50.0,
        );
    }
}

pub fn idle(table: &mut Table) {
    let ways = [("started in the tray", true), ("after its window is closed", false)];
    let apps = ways.map(|(way, is_hidden)| (way, is_hidden, Desktop::with_panel(library::connected(10_000))));
    let apps = apps.each_ref().map(|(way, is_hidden, desktop)| {
        let root = desktop.home.path(".skillkeep");
        let arguments = ["--library", root.to_str().unwrap(), "--hidden"];
        let running = desktop.start(&app(), &arguments[..2 + usize::from(*is_hidden)]);
        std::thread::sleep(QUIET_PERIOD * 3);
        if !is_hidden {
            desktop.close_window();
            std::thread::sleep(QUIET_PERIOD);
        }
        (way, desktop, running)
    });
    let about = |id: u32, file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}")).unwrap();
    let hundredths = |id| {
        about(id, "stat").split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
    };
    let before = apps.each_ref().map(|(_, _, running)| hundredths(running.0.id()));
    std::thread::sleep(IDLE);
    for ((way, desktop, running), before) in apps.iter().zip(before) {
        let percent = (hundredths(running.0.id()) - before) / IDLE.as_secs_f64();
        let status = about(running.0.id(), "status");
        let kibibytes = status.split("RssAnon:").nth(1).and_then(|rest| rest.split_whitespace().next());
        let megabytes = kibibytes.unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6;
        assert!(desktop.window("Skillkeep").is_none());
        table.row(
            &format!("Idle with 10,000 skills, {way}"),
            format!("{percent:.3}% of a core, {megabytes:.0} MB anonymous"),
            "under 0.1% and 60 MB",
            percent < 0.1 && megabytes < 60.0,
        );
    }
}

/// Starts an asynchronous function in the page.
fn start_in_page(window: &Window, body: &str) {
    window.script(&format!(
        "{PAINTED} window.outcome = null; (async () => {{ {body} }})().then((value) => (window.outcome = value));"
    ));
}

fn result_from_page(window: &Window) -> Value {
    wait_for("the page's measurement", || {
        Some(window.script("return window.outcome")).filter(|value| !value.is_null())
    })
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs_f64() * 1000.0
}
