//! The window does what was meant: once, to the right row, and without forgetting what was entered.

use skillkeep_core::{Acceptance, Host, Options, Preferences, Progress, StageRequest, Staging};
use skillkeep_testkit::{Home, wait_until};

use crate::desktop::Desktop;
use crate::driver::*;
use crate::{home_with, open};

/// Installs everything that a source has, as the command line does.
fn install(home: &Home, source: &str) {
    let (keep, mut request) = (open(home), StageRequest::default());
    (request.source, request.all) = (source.into(), true);
    let Ok(Staging::Staged(stage)) = keep.stage(&request, Options::default(), &Progress::default()) else {
        panic!("{source} was not staged");
    };
    keep.commit(&stage.stage, &Acceptance::default(), Options::default()).unwrap();
}

#[test]
fn a_name_then_enter_and_space_switch_that_skill_and_ctrl_z_brings_it_back_into_the_filter() {
    let desktop = Desktop::new(home_with(&["a/tdd-guide", "z/tdd", "z/old"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.press("//*[@aria-label='Filter']", "On");
    window.fill("search", &format!("tdd{ENTER} "));
    wait_until("tdd alone to be off", || home.names(".claude/skills") == ["old", "tdd-guide"]);
    window.wait_until_gone(&row("z/tdd"));
    window.keys(&format!("{DOWN} "));
    window.see(MAIN, "Nothing matches");
    wait_until("the focus to fall back", || window.script("return document.activeElement.id") == "search");

    let (keep, mut consent) = (open(home), Options::default());
    consent.consent = true;
    keep.uninstall(&["old"], None, consent).unwrap();
    keep.delete_archived(&[&keep.archive().unwrap()[0].id], consent).unwrap();
    window.chord(&[CONTROL, "z"]);
    window.find(&row("a/tdd-guide"));
    window.see(TOASTS, "which cannot be undone");
    window.chord(&[CONTROL, "z"]);
    window.find(&row("z/tdd"));
    assert_eq!(window.value("search"), "tdd");
}

#[test]
fn a_double_click_deletes_one_profile_and_leaves_the_dialog_that_it_opened() {
    let home = home_with(&["kit/a"]);
    for name in ["home", "work"] {
        open(&home).save_profile(name, &["a"], Options::default()).unwrap();
    }
    let desktop = Desktop::new(home);
    let (home, window) = (&desktop.home, Window::open(&desktop));
    window.double_click(&button(MAIN, "Profile"));
    window.double_click(&button(DIALOG, "Delete home"));
    window.wait_until_gone(&button(DIALOG, "Delete home"));
    window.press(DIALOG, "Undo");
    window.find(&button(DIALOG, "Delete home"));
    window.press(DIALOG, "Close");
    let summaries = Vec::from_iter(open(home).history().unwrap().into_iter().map(|it| it.summary));
    assert_eq!(summaries.iter().filter(|it| it.starts_with("Deleted")).count(), 1, "{summaries:?}");

    window.double_click(&format!("{}//*[@role='switch']", row("kit/a")));
    window.see(TOASTS, "Disabled kit/a");
    assert!(home.has("@kit/skills/a/.disabled") && !home.has("opened"));
    window.double_click(&format!("{}//p", row("kit/a")));
    wait_until("a row's own double click to open the editor", || home.has("opened"));
}

#[test]
fn a_marketplace_is_one_folded_entry_and_nothing_of_it_is_unread() {
    let desktop = Desktop::new(home_with(&["mine/a"]));
    let (home, window) = (&desktop.home, Window::open(&desktop));
    home.plugin_at("shop/plugins/docs", "1.0.0", &["pdf"]).plugin_at("shop/plugins/web", "1.0.0", &["css"]);
    install(home, "~/shop");
    window.find(&row("web/css"));
    assert!(window.has(&button(SIDEBAR, "mine")) && !window.has(&button(SIDEBAR, "docs")));
    window.press(SIDEBAR, "shop");
    window.press(SIDEBAR, "docs");
    window.wait_until_gone(&row("web/css"));

    home.skills(&["mine/dropped-in"]);
    window.see(TOASTS, "New skill: mine/dropped-in");
    window.press(SIDEBAR, "Activity 1");
    window.press(MAIN, "Ignore");
    window.see(MAIN, "There is nothing to review");
    assert!(!window.has(&format!("{TOASTS}[contains(., 'dropped-in')]")));
}

#[test]
fn a_search_and_the_ticks_of_a_review_outlive_a_visit_to_another_screen() {
    let desktop = Desktop::new(home_with(&["kit/a"]));
    let home = &desktop.home;
    home.plugin_at("shop/plugins/docs", "1.0.0", &["pdf", "slides"]);
    open(home).add_source("~/shop", Options::default(), &Progress::default()).unwrap();
    let window = Window::open(&desktop);
    window.press(SIDEBAR, "Discover");
    window.fill("query", "pdf");
    window.see("//*[@aria-label='Results']", "Does pdf.");
    window.press(MAIN, "Install docs");
    window.click("//input[@aria-label='Take the skill slides']");
    window.press(SIDEBAR, "Discover");
    window.find("//input[@name='query']");
    assert_eq!(window.value("query"), "pdf");
    window.press(SIDEBAR, "To review");
    window.press("//footer", "Install 1 of 2");
    window.find(&row("docs/pdf"));
    assert_eq!(home.names("@docs/skills"), ["pdf"]);
}

#[test]
fn a_failure_offers_a_button_where_the_command_line_names_a_command() {
    let home = home_with(&["kit/a"]);
    Preferences::update(&Host::new(home.path(""), []), |it| it.editor = Some("no-such-editor".into()))
        .unwrap();
    let desktop = Desktop::new(home);
    let window = Window::open(&desktop);
    window.click(&row("kit/a"));
    window.press(DETAILS, "Open in editor");
    window.see(TOASTS, "was not found");
    assert!(!window.has(&format!("{TOASTS}[contains(., 'skillkeep config')]")));
    window.press(TOASTS, "Open Settings");
    window.find("//*[@name='editor' or @id='editor']");
}
