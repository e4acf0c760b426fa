//! `skillkeep config`

use serde_json::json;
use skillkeep_core::{Editor, Error, ErrorCode, Preferences, Result, Skillkeep};

use super::Context;
use crate::args::{ConfigAction, days};
use crate::terminal::{DIM, PLAIN, cell, tilde};
use crate::{Exit, system};

pub fn run(context: &Context, action: Option<ConfigAction>) -> Result<Exit> {
    let (key, value) = match action {
        None => return show(context),
        Some(ConfigAction::Set { key, value }) => (key, Some(value)),
        Some(ConfigAction::Unset { key }) => (key, None),
    };
    set(context, &key, value.as_deref()).map_err(|failure| failure.during("changing a setting"))?;
    let dry_run = context.options.dry_run;
    context.terminal.json_or(&json!({ "key": key, "value": value, "dry_run": dry_run }), || {
        let summary =
            value.as_ref().map_or_else(|| format!("Unset {key}"), |value| format!("Set {key} to {value}"));
        context.terminal.line(PLAIN, format!("{}{summary}", if dry_run { "Dry run: " } else { "" }));
    });
    Ok(Exit::Done)
}

fn set(context: &Context, key: &str, value: Option<&str>) -> Result<()> {
    let (host, dry_run) = (&context.host, context.options.dry_run);
    let invalid = |help: &str| {
        Error::new(
            ErrorCode::InvalidInput,
            format!("`{}` is not a valid value for `{key}`", value.unwrap_or_default()),
        )
        .with_help(help)
    };
    let update = |change: &dyn Fn(&mut Preferences)| {
        if !dry_run {
            return Preferences::update(host, change).map(drop);
        }
        let mut preferences = Preferences::load(host)?;
        change(&mut preferences);
        preferences.validate(host)
    };
    let as_switch = || match value {
        Some("on" | "true" | "yes") => Ok(true),
        Some("off" | "false" | "no") | None => Ok(false),
        Some(_) => Err(invalid("give `on` or `off`")),
    };
    match (key, key.strip_prefix("editor.").map(str::to_lowercase)) {
        ("library", _) => {
            let Some(mut keep) = value.map(|folder| Skillkeep::open(host, Some(folder.as_ref()))).transpose()? else {
                return update(&|preferences| preferences.library = None);
            };
            if !dry_run {
                keep.make_default()?;
            }
            keep.take_notices().iter().for_each(|notice| context.terminal.warning(notice));
            Ok(())
        }
        ("editor", _) => update(&|preferences| preferences.editor = value.map(str::to_owned)),
        (_, Some(extension)) if !extension.is_empty() => update(&|preferences| match value {
            Some(command) => {
                drop(preferences.editors_by_extension.insert(extension.clone(), command.to_owned()))
            }
            None => drop(preferences.editors_by_extension.remove(&extension)),
        }),
        ("prune-after", _) => {
            let age =
                value.filter(|value| *value != "off").map(days).transpose().map_err(|help| invalid(&help))?;
            if dry_run { Ok(()) } else { context.open()?.set_pruning(age) }
        }
        ("check-updates", _) => as_switch().and_then(|on| update(&|preferences| preferences.check_updates = on)),
        ("check-new-versions", _) => {
            as_switch().and_then(|on| update(&|preferences| preferences.check_new_versions = on))
        }
        ("search-directory", _) => {
            as_switch().and_then(|on| update(&|preferences| preferences.search_directory = on))
        }
        ("start-at-login", _) => {
            let on = as_switch()?;
            if dry_run { Ok(()) } else { system::set_start_at_login(on) }
        }
        _ => Err(Error::new(ErrorCode::UnknownResource, format!("there is no setting named `{key}`"))
            .with_help("the settings are library, editor, editor.EXTENSION, prune-after, check-updates, check-new-versions, search-directory and start-at-login")),
    }
}

fn show(context: &Context) -> Result<Exit> {
    let (host, terminal) = (&context.host, context.terminal);
    let (preferences, editors, at_login) =
        (Preferences::load(host)?, Editor::detect(host), system::starts_at_login());
    // The settings must stay visible when the library they name has gone.
    let pruning = context.open().and_then(|keep| keep.pruning()).ok().flatten();
    let object = json!({
        "file": host.settings_file().to_string_lossy(),
        "library": preferences.default_library(host).to_string_lossy(),
        "editor": preferences.editor,
        "editors_by_extension": preferences.editors_by_extension,
        "detected_editors": editors,
        "prune_after_days": pruning,
        "check_updates": preferences.check_updates,
        "check_new_versions": preferences.check_new_versions,
        "search_directory": preferences.search_directory,
        "start_at_login": at_login,
    });
    terminal.json_or(&object, || {
        let mut rows = vec![
            ("library".to_owned(), tilde(&preferences.default_library(host))),
            (
                "editor".to_owned(),
                preferences.editor.clone().unwrap_or_else(|| "(the system's default)".to_owned()),
            ),
        ];
        rows.extend(
            preferences
                .editors_by_extension
                .iter()
                .map(|(extension, command)| (format!("editor.{extension}"), command.clone())),
        );
        rows.push((
            "prune-after".to_owned(),
            pruning.map_or_else(|| "off".to_owned(), |days| format!("{days}d")),
        ));
        let switches = [
            ("check-updates", preferences.check_updates),
            ("check-new-versions", preferences.check_new_versions),
            ("search-directory", preferences.search_directory),
            ("start-at-login", at_login),
        ];
        rows.extend(switches.map(|(key, on)| (key.to_owned(), if on { "on" } else { "off" }.to_owned())));
        terminal.table(rows.into_iter().map(|(key, value)| vec![cell(DIM, key), cell(PLAIN, value)]));
        terminal.note(format!("the settings are kept in {}", tilde(&host.settings_file())));
        if !editors.is_empty() {
            terminal.note(format!(
                "these editors were found: {}",
                editors.iter().map(|editor| editor.command.as_str()).collect::<Vec<_>>().join(", ")
            ));
        }
    });
    Ok(Exit::Done)
}
