//! Drives the real window through WebKit's WebDriver. Every step waits for its element.

use std::net::TcpListener;

use serde_json::{Value, json};
use skillkeep_testkit::{PATIENCE, Running, wait_for, wait_until};

use crate::desktop::{Desktop, app};

pub const ENTER: &str = "\u{e007}";
pub const TAB: &str = "\u{e004}";
pub const RIGHT: &str = "\u{e014}";
pub const DOWN: &str = "\u{e015}";
pub const DELETE: &str = "\u{e017}";
pub const SHIFT: &str = "\u{e008}";
pub const CONTROL: &str = "\u{e009}";

pub const DIALOG: &str = "//*[@role='dialog']";
pub const TOASTS: &str = "//*[@aria-label='Notifications']";
pub const DETAILS: &str = "//*[@aria-label='Details']";
pub const SIDEBAR: &str = "//nav";
pub const MAIN: &str = "//main";

/// WebDriver's key for an element that is given to a script.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// The page may move while the driver aims at an element and clicks. A click that lands on something else is
/// swallowed, so that it can be tried again.
const AIM: &str = "
    const [wanted] = arguments, aim = new AbortController();
    let missed = false;
    for (const kind of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
        addEventListener(kind, (event) => {
            missed ||= wanted.isConnected && !event.composedPath().includes(wanted);
            if (missed) { event.preventDefault(); event.stopImmediatePropagation(); }
            else if (kind === 'click') aim.abort();
        }, { capture: true, signal: aim.signal });
    }
    window.endAim = () => (aim.abort(), missed);";

pub fn row(id: &str) -> String {
    format!("//*[@role='row'][@data-id='{id}']")
}

/// An enabled button whose caption or label starts so.
pub fn button(within: &str, caption: &str) -> String {
    format!(
        "{within}//button[not(@disabled)][starts-with(normalize-space(.), '{caption}') or starts-with(@aria-label, '{caption}')]"
    )
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    http: ureq::Agent,
    session: String,
    _driver: Running,
}

impl<'a> Window<'a> {
    /// Starts the app on the home's default library, past the first run.
    pub fn open(desktop: &'a Desktop) -> Self {
        let window =
            Self::launch(desktop, &["--library", desktop.home.path(".skillkeep").to_str().unwrap()], &[]);
        wait_until("the baseline", || desktop.home.has(".skillkeep/runtime/plugin_watcher_snapshot.json"));
        window.find(SIDEBAR);
        window
    }

    pub fn launch(desktop: &'a Desktop, arguments: &[&str], variables: &[(&str, &str)]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = desktop.command("WebKitWebDriver");
        command
            .arg(format!("--port={port}"))
            .env("TAURI_WEBVIEW_AUTOMATION", "true")
            .envs(variables.iter().copied());
        let http = ureq::Agent::config_builder().proxy(None).timeout_global(Some(PATIENCE)).build().into();
        let mut window = Self {
            desktop,
            http,
            session: format!("http://127.0.0.1:{port}"),
            _driver: Running(command.spawn().expect("run scripts/setup")),
        };
        wait_for("the driver", || window.get("/status"));
        let wanted = json!({"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": {"binary": app(), "args": arguments}}}});
        let id = window.post("/session", wanted).expect("the app did not start")["sessionId"]
            .as_str()
            .unwrap()
            .to_owned();
        window.session += &format!("/session/{id}");
        window
    }

    #[track_caller]
    pub fn find(&self, path: &str) -> String {
        wait_for(path, || self.element(path))
    }

    pub fn has(&self, path: &str) -> bool {
        self.element(path).is_some()
    }

    #[track_caller]
    pub fn wait_until_gone(&self, path: &str) {
        wait_until(&format!("{path} to go"), || !self.has(path));
    }

    /// Waits for some text within an element.
    #[track_caller]
    pub fn see(&self, within: &str, text: &str) {
        self.find(&format!("{within}[contains(normalize-space(.), \"{text}\")]"));
    }

    #[track_caller]
    pub fn click(&self, path: &str) {
        wait_for(&format!("a click on {path}"), || {
            let element = self.element(path)?;
            self.post("/execute/sync", json!({"script": AIM, "args": [{ELEMENT: element}]}))?;
            let clicked = self.post(&format!("/element/{element}/click"), json!({}));
            // There is no answer if the click has closed the window.
            let missed = self.post("/execute/sync", json!({"script": "return endAim()", "args": []}));
            clicked.filter(|_| missed != Some(json!(true)))
        });
    }

    #[track_caller]
    pub fn press(&self, within: &str, caption: &str) {
        self.click(&button(within, caption));
    }

    /// With the X server's own pointer. The second click comes late enough to land on what the first has changed.
    #[track_caller]
    pub fn double_click(&self, path: &str) {
        self.find(path);
        let middle = self.script(&format!(
            "const box = document.evaluate({path:?}, document, null, 9).singleNodeValue.getBoundingClientRect();
             return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)"
        ));
        let (x, y, window) = (middle[0].to_string(), middle[1].to_string(), self.desktop.wait_for_window());
        self.desktop.run("xdotool", &["mousemove", "--window", &window, &x, &y]);
        self.desktop.run("xdotool", &["click", "--repeat", "2", "--delay", "150", "1"]);
    }

    /// The text of the field with this name or id.
    pub fn value(&self, field: &str) -> String {
        let text = self.script(&format!("return document.querySelector('[name={field}], #{field}').value"));
        text.as_str().unwrap().to_owned()
    }

    /// Replaces the text of the field with this name or id.
    #[track_caller]
    pub fn fill(&self, field: &str, text: &str) {
        self.click(&format!("//*[@name='{field}' or @id='{field}']"));
        self.chord(&[CONTROL, "a"]);
        self.keys(text);
    }

    pub fn keys(&self, text: &str) {
        self.act(
            text.chars()
                .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})))
                .collect(),
        );
    }

    pub fn chord(&self, keys: &[&str]) {
        let down = keys.iter().map(|key| json!({"type": "keyDown", "value": key}));
        self.act(down.chain(keys.iter().rev().map(|key| json!({"type": "keyUp", "value": key}))).collect());
    }

    pub fn script(&self, body: &str) -> Value {
        self.post("/execute/sync", json!({"script": body, "args": []})).unwrap()
    }

    fn act(&self, actions: Vec<Value>) {
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": actions}]}))
            .unwrap();
        self.http.delete(format!("{}/actions", self.session)).call().unwrap();
    }

    fn element(&self, path: &str) -> Option<String> {
        let found = self.post("/element", json!({"using": "xpath", "value": path}))?;
        Some(found.as_object()?.values().next()?.as_str()?.to_owned())
    }

    fn get(&self, path: &str) -> Option<Value> {
        self.http.get(format!("{}{path}", self.session)).call().ok()?.body_mut().read_json().ok()
    }

    fn post(&self, path: &str, body: Value) -> Option<Value> {
        let mut answer = self.http.post(format!("{}{path}", self.session)).send_json(body).ok()?;
        Some(answer.body_mut().read_json::<Value>().ok()?["value"].take())
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let picture = format!(
                "{}/{}.png",
                env!("CARGO_TARGET_TMPDIR"),
                std::thread::current().name().unwrap_or("window").replace("::", "-")
            );
            self.desktop.try_run("import", &["-window", "root", &picture]);
            eprintln!("the screen is in {picture}");
        }
        self.http.delete(&self.session).call().ok();
    }
}

#[test]
fn a_click_is_tried_again_if_its_button_moves_away() {
    let desktop = Desktop::new(skillkeep_testkit::Home::default());
    let window = Window::open(&desktop);
    // When the pointer arrives, another button takes the place.
    window.script(
        "document.body.innerHTML = '<button id=other hidden>Other</button><button id=wanted>Wanted</button>';
         window.clicks = [];
         for (const button of [other, wanted]) button.onclick = () => clicks.push(button.id);
         wanted.onpointerover = () => (other.hidden = false);",
    );
    window.press("", "Wanted");
    assert_eq!(window.script("return [other.hidden, clicks]"), json!([false, ["wanted"]]));
}
