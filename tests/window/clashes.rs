use skillkeep_core::{Acceptance, Options, Progress, StageRequest, Staging};
use skillkeep_testkit::{Home, wait_until};

use crate::desktop::Desktop;
use crate::driver::*;
use crate::{home_with, open};

fn clash_at(line: u32) -> String {
    format!("//*[@role='group'][@aria-label='guide.md, line {line}']")
}

/// Installs `~/kit` as it is now, over any earlier version.
fn install(home: &Home) {
    let (keep, mut request) = (open(home), StageRequest::default());
    request.source = "~/kit".to_owned();
    let Staging::Staged(stage) = keep.stage(&request, Options::default(), &Progress::default()).unwrap()
    else {
        panic!("it needs a selection")
    };
    keep.commit(&stage.stage, &Acceptance::default(), Options::default()).unwrap();
}

fn open_source_tab(desktop: &Desktop) -> Window<'_> {
    let window = Window::open(desktop);
    window.click(&row("kit/a"));
    window.press(DETAILS, "Source");
    window
}

#[test]
fn each_clash_is_decided_and_going_back_asks_about_later_work() {
    let desktop = Desktop::new(home_with(&[]));
    let home = &desktop.home;
    install(home.plugin_at("kit", "1.0.0", &["a", "b"]).file("kit/guide.md", "one\n-\ntwo\n-\nthree\n"));
    home.file("@kit/guide.md", "ONE\n-\nmy two\n-\nmy three\n");
    home.plugin_at("kit", "2.0.0", &[])
        .file("kit/guide.md", "one\n-\nnew two\n-\nnew three\n")
        .remove("kit/skills/b");
    let window = open_source_tab(&desktop);
    window.press(DETAILS, "Check for update");
    window.press(DETAILS, "Review update…");
    window.see("//footer", "This takes away kit/b, which is on.");
    window.see(&clash_at(3), "new two");
    window.press(&clash_at(3), "Both");
    window.press(&clash_at(5), "My editor…");
    wait_until("the editor", || home.has("opened"));
    window.find("//footer//button[@disabled][normalize-space()='Update']");
    std::fs::write(home.read("opened").trim(), "by hand\n").unwrap();
    window.script("window.dispatchEvent(new Event('focus'))");
    window.see(MAIN, "2 of 2 decided");
    window.press("//footer", "Update");
    window.see(TOASTS, "Updated kit");
    assert_eq!(home.read("@kit/guide.md"), "ONE\n-\nmy two\nnew two\n-\nby hand\n");

    home.skills(&["kit/own"]);
    window.press(DETAILS, "Roll back to 1.0.0");
    window.see(DIALOG, "kit/own");
    window.press(DIALOG, "Roll back anyway");
    window.see(TOASTS, "Rolled back kit to 1.0.0");
    window.press(SIDEBAR, "Archive");
    window.see(MAIN, "has your edits");
}

#[test]
fn a_double_click_rolls_back_one_version() {
    let desktop = Desktop::new(home_with(&[]));
    let home = &desktop.home;
    ["1.0.0", "2.0.0", "3.0.0"].iter().for_each(|version| install(home.plugin_at("kit", version, &["a"])));
    let window = open_source_tab(&desktop);
    window.find(&button(DETAILS, "Roll back to 2.0.0"));
    window.script(
        "const button = [...document.querySelectorAll('button')].find((one) => one.textContent.includes('Roll back'));
        for (const detail of [1, 2]) button.dispatchEvent(new MouseEvent('click', { bubbles: true, detail }));",
    );
    window.find(&button(DETAILS, "Roll back to 1.0.0"));
    assert_eq!(open(home).show("kit").unwrap().version.unwrap(), "2.0.0");
}
