//! The shell script that starts a local server for an ejected agent, as `launch` does for a connected one.

use std::path::{Path, PathBuf};

use super::declared::id_of;
use super::launch;
use crate::disk::read;
use crate::formats::outside_paths::{PLUGIN_DATA, PLUGIN_ROOT};
use crate::formats::placeholders::{DATA_NAMES, PROJECT_NAMES, Placeholder, ROOT_NAMES, variable_in};
use crate::formats::servers::{Transport, expand};
use crate::library::components::Server;
use crate::library::model::Bundle;
use crate::mount::inputs::MountInputs;

/// Stands around shell code in a word. No argument or variable can hold it.
const CODE: char = '\0';

/// `root` and `data` are the copies of the bundle's folder and of its data. The script reads the user's
/// variables when it runs, so that it holds no secret of theirs.
pub(crate) fn script(
    inputs: &MountInputs,
    bundle: &Bundle,
    server: &Server,
    [root, data]: &[PathBuf; 2],
) -> String {
    let Transport::Local { command, arguments, variables, folder } = &server.transport else {
        return String::new();
    };
    let mut lines =
        vec!["#!/bin/sh".to_owned(), format!("# Starts the MCP server {:?}.", id_of(bundle, server))];
    let refusal =
        server.is_standard.then(|| launch::command(inputs.host, inputs.layout, bundle, server, false));
    if let Some(Err(refusal)) = refusal {
        lines.push(format!("echo {} >&2; exit 1", shell_words::quote(&refusal.message)));
    }
    let placeholders =
        Vec::from_iter(server.transport.placeholders().into_iter().filter(|_| !server.is_standard));
    for (number, (name, default)) in
        placeholders.iter().enumerate().filter_map(|(at, it)| Some((at, variable(it)?)))
    {
        // An agent may pass on the text `$NAME` itself when that variable is not set.
        lines.push(format!("[ \"${{{name}-}}\" != '${name}' ] || unset {name}"));
        lines.extend(default.map(|default| format!("default_{number}={}", shell_words::quote(default))));
    }
    let code = |code: &str| Some(format!("{CODE}\"{code}\"{CODE}"));
    let value_of = |placeholder: &str| match Placeholder::read(placeholder) {
        _ if server.is_standard && ![ROOT_NAMES[0], DATA_NAMES[0]].contains(&placeholder) => None,
        Placeholder::Root => Some(text_of(root)),
        Placeholder::Data => Some(text_of(data)),
        Placeholder::Project => code("$(pwd -P)"),
        Placeholder::ProjectName => code("$(basename \"$(pwd -P)\")"),
        Placeholder::Home => code("$HOME"),
        Placeholder::Separator => Some(std::path::MAIN_SEPARATOR.to_string()),
        _ => match (variable(placeholder)?, placeholders.iter().position(|it| it == placeholder)?) {
            ((name, Some(_)), number) => code(&format!("${{{name}:-$default_{number}}}")),
            ((name, None), _) => code(&format!("${{{name}:?is not set}}")),
        },
    };
    let in_library = text_of(&bundle.path.join(""));
    let expanded =
        |text: &str| expand(&text.replace(CODE, "").replace(&in_library, &text_of(&root.join(""))), value_of);
    let in_bundle = |text: &str| text_of(&root.join(text.strip_prefix("./").unwrap_or(text)));

    let program = match if server.is_standard { command.replace(CODE, "") } else { expanded(command) } {
        path if path.contains('/') && !path.starts_with(CODE) => in_bundle(&path),
        name => name,
    };
    let located = |argument: &String| match launch::own_file(&bundle.path, server, argument) {
        Some(below) => text_of(&root.join(below)),
        None => expanded(argument),
    };
    let working = folder.as_deref().map(expanded).or_else(|| server.is_standard.then(|| text_of(root)));
    let working = working.map(|path| if path.starts_with(CODE) { path } else { in_bundle(&path) });
    let inner = working.iter().filter(|path| read::normalised(path.as_ref()).starts_with(data));
    lines.push(format!("mkdir -p {}", words([text_of(data)].into_iter().chain(inner.cloned()))));

    let mut settings = Vec::from_iter(variables.iter().map(|(name, value)| (name.as_str(), expanded(value))));
    settings.extend([(ROOT_NAMES[0], text_of(root)), (DATA_NAMES[0], text_of(data))]);
    if !server.is_standard {
        settings.extend([(PLUGIN_ROOT, text_of(root)), (PLUGIN_DATA, text_of(data))]);
        settings.extend(value_of(PROJECT_NAMES[0]).map(|project| (PROJECT_NAMES[0], project)));
    }
    let assignments = |is_for_shell: bool| {
        let chosen = settings.iter().filter(|(name, _)| is_shell_name(name) == is_for_shell);
        Vec::from_iter(chosen.map(|(name, value)| format!("{}={value}", name.replace(CODE, ""))))
    };
    let (exported, others) = (assignments(true), assignments(false));
    let through_env = (!others.is_empty()).then(|| ["env", "--"].map(str::to_owned)).into_iter().flatten();
    let start = [working.unwrap_or_else(|| ".".to_owned())].into_iter().chain(through_env).chain(others);
    // The words are filled in first, because they mean the user's variables and not the server's.
    lines.push(format!("set -- {}", words(start.chain([program]).chain(arguments.iter().map(located)))));
    lines.push(format!("export {}", words(exported)));
    lines.push("cd -- \"$1\" && shift && exec \"$@\"\n".to_owned());
    lines.join("\n")
}

fn variable(placeholder: &str) -> Option<(&str, Option<&str>)> {
    variable_in(placeholder).filter(|(name, _)| is_shell_name(name))
}

fn is_shell_name(name: &str) -> bool {
    name.starts_with(|letter: char| !letter.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Quotes all that is not marked as code.
fn words(words: impl IntoIterator<Item = String>) -> String {
    let quoted = |word: String| {
        let piece = |(position, piece): (usize, &str)| match position % 2 == 1
            || (piece.is_empty() && !word.is_empty())
        {
            true => piece.to_owned(),
            false => format!("'{}'", piece.replace('\'', r"'\''")),
        };
        String::from_iter(word.split(CODE).enumerate().map(piece))
    };
    Vec::from_iter(words.into_iter().map(quoted)).join(" ")
}
