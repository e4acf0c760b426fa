//! Drives the window by keyboard alone, and checks each screen with axe, for controls that are cut off,
//! and for commands and ids in its messages.

use std::cell::RefCell;

use skillkeep_testkit::{wait_for, wait_until};

use crate::desktop::Desktop;
use crate::driver::{CONTROL, DIALOG, ENTER, RIGHT, SHIFT, TAB, Window, button};

const ESCAPE: &str = "\u{e00c}";
const SMALLEST: [u32; 2] = [860, 520];
const LARGE: [u32; 2] = [1380, 850];

/// The folder that `SKILLKEEP_SCREENSHOTS` names, which gets a picture of each place at two sizes.
pub fn screenshot_folder() -> Option<String> {
    std::env::var("SKILLKEEP_SCREENSHOTS").ok()
}

pub struct KeyboardUser<'a> {
    desktop: &'a Desktop,
    window: Window<'a>,
    theme: &'a str,
    /// Kept to the end, so that one run shows them all.
    violations: RefCell<Vec<String>>,
}

impl<'a> KeyboardUser<'a> {
    pub fn launch(desktop: &'a Desktop, theme: &'a str) -> Self {
        let window = Window::launch(desktop, &[], &[("GTK_THEME", &format!("Adwaita:{theme}"))]);
        window.find("//main");
        assert_eq!(
            window.script("return matchMedia('(prefers-color-scheme: dark)').matches"),
            theme == "dark"
        );
        let axe = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/axe-core/axe.min.js");
        window.script(&std::fs::read_to_string(axe).expect("run scripts/setup"));
        let user = Self { desktop, window, theme, violations: RefCell::default() };
        user.resize(SMALLEST);
        user
    }

    pub fn keys(&self, text: &str) -> &Self {
        self.window.keys(text);
        self
    }

    pub fn chord(&self, keys: &[&str]) -> &Self {
        self.window.chord(keys);
        self
    }

    /// Runs the first result in the palette.
    pub fn choose(&self, query: &str) -> &Self {
        self.chord(&[CONTROL, "k"]).focused_on(&format!("{DIALOG}//input")).keys(query);
        self.window.see(&format!("{DIALOG}//*[@role='option'][1]"), query);
        self.keys(ENTER).window.wait_until_gone(&format!("{DIALOG}//*[@role='option']"));
        self
    }

    #[track_caller]
    pub fn press(&self, within: &str, caption: &str) -> &Self {
        self.focused_on(&button(within, caption)).keys(ENTER)
    }

    /// Moves with Tab or Shift+Tab, and within a row of tabs with an arrow, until such an element has the focus.
    #[track_caller]
    pub fn focused_on(&self, path: &str) -> &Self {
        let next = format!(
            "const found = document.evaluate({path:?}, document, null, 7), own = document.activeElement;
             const wanted = Array.from({{ length: found.snapshotLength }}, (_, at) => found.snapshotItem(at));
             const tabs = own.closest('[role=tablist]');
             if (wanted.length === 0) return 'wait';
             if (wanted.includes(own)) return 'here';
             if (wanted.some((one) => tabs?.contains(one))) return 'right';
             return own.compareDocumentPosition(wanted.at(-1)) & Node.DOCUMENT_POSITION_PRECEDING ? 'back' : 'on';"
        );
        let mut presses = 0;
        wait_until(&format!("the focus to reach {path}"), || {
            // A run of keys is one wait, since the wait's own pauses would add up.
            for _ in 0..20 {
                match self.window.script(&next).as_str().unwrap() {
                    "here" => return true,
                    "wait" => return false,
                    "right" => self.window.keys(RIGHT),
                    "back" => self.window.chord(&[SHIFT, TAB]),
                    _ => self.window.keys(TAB),
                }
                presses += 1;
            }
            false
        });
        assert!(presses < 60, "{path} is {presses} keys away");
        self
    }

    /// Inspects the open dialog, and leaves it.
    #[track_caller]
    pub fn dialog(&self, name: &str, text: &str) {
        self.inspect(name, DIALOG, text).keys(ESCAPE).window.wait_until_gone(DIALOG);
    }

    /// Waits for some text, and inspects the window as it then is.
    #[track_caller]
    pub fn inspect(&self, name: &str, within: &str, text: &str) -> &Self {
        self.window.see(within, text);
        self.window.script(INSPECTION);
        let found =
            wait_for("the inspection", || self.window.script("return window.faults").as_array().cloned());
        self.violations
            .borrow_mut()
            .extend(found.iter().map(|fault| format!("{name}: {}", fault.as_str().unwrap())));
        for size in [LARGE, SMALLEST].into_iter().filter(|_| screenshot_folder().is_some()) {
            self.resize(size);
            let file = format!("{}/{}-{}-{name}.png", screenshot_folder().unwrap(), self.theme, size[0]);
            self.desktop.run("import", &["-window", &self.desktop.wait_for_window(), &file]);
        }
        self
    }

    fn resize(&self, [width, height]: [u32; 2]) {
        self.desktop.run(
            "wmctrl",
            &["-ir", &self.desktop.wait_for_window(), "-e", &format!("0,0,0,{width},{height}")],
        );
        wait_until("the new size", || self.window.script("return innerWidth") == width);
        self.window.script("window.painted = 0; (function count() { if (++window.painted < 4) requestAnimationFrame(count); })()");
        wait_until("it to be painted", || self.window.script("return window.painted") == 4);
    }
}

impl Drop for KeyboardUser<'_> {
    fn drop(&mut self) {
        let violations = self.violations.take();
        violations.iter().for_each(|violation| eprintln!("{violation}"));
        assert!(violations.is_empty() || std::thread::panicking());
    }
}

const INSPECTION: &str = "
    window.faults = null;
    const isCutOff = (control) => {
      const { left, right, width } = control.getBoundingClientRect();
      for (let above = control.parentElement; above; above = above.parentElement)
        if (above.scrollWidth > above.clientWidth && getComputedStyle(above).overflowX === 'auto') return false;
      return width > 0 && (left < 0 || right > innerWidth + 1);
    };
    const ownText = document.body.cloneNode(true);
    ownText.querySelectorAll('article, pre, .excerpt').forEach((content) => content.remove());
    const hints = ownText.textContent.match(/\\bskillkeep (?!command)[a-z]+|\\b(op|evt|arc|fnd|stage)-[0-9a-z]{12}\\b/g) ?? [];
    Promise.allSettled(document.getAnimations().filter((one) => one.effect.getTiming().iterations === 1).map((one) => one.finished))
      .then(() => axe.run({ resultTypes: ['violations'] }))
      .then(({ violations }) => [
        ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`),
        ...[...document.querySelectorAll('button, input, select, h1')].filter(isCutOff).map((cut) => `cut off: ${cut.outerHTML.slice(0, 200)}`),
        ...hints.map((hint) => `only the command line has this: ${hint}`),
      ], (failure) => [`axe failed: ${failure}`])
      .then((faults) => (window.faults = faults));";
