//! Core's modules depend one way. docs/architecture.md describes the layers that this enforces.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// From the bottom up. `true` means that the modules of a layer may use each other.
const LAYERS: [(&[&str], bool); 8] = [
    (&["error", "platform", "disk", "git", "stamp", "words", "counters"], true),
    (&["formats"], true),
    (&["library", "settings"], true),
    (&["agents", "sources"], false),
    (&["consent", "plans"], true),
    (
        &[
            "mount",
            "lifecycle",
            "install",
            "health",
            "projects",
            "adepts",
            "editor",
            "export",
            "usage",
            "remote",
        ],
        false,
    ),
    (&["changes"], true),
    (&["keep", "watch"], true),
];
/// They only re-export or test the rest.
const OUTSIDE_THE_LAYERS: [&str; 5] = ["lib", "public", "old_names", "fuzzing", "model_test"];

/// A module's path below `crate`.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// Each file's code without its tests.
fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    for file in walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let below = file.strip_prefix(&root).unwrap().with_extension("");
        let module: Module =
            below.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        if file.extension().is_some_and(|extension| extension == "rs")
            && !OUTSIDE_THE_LAYERS.contains(&module[0].as_str())
            && !below.to_str().unwrap().ends_with("_tests")
        {
            let text = std::fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
            sources.insert(module, text.split("#[cfg(test)]\nmod tests").next().unwrap().to_owned());
        }
    }
    sources
}

/// Adds every path in the code, in `use` lines and elsewhere, with braces multiplied out.
fn add_paths(tokens: TokenStream, prefix: &[String], paths: &mut Vec<Module>) {
    let (mut path, mut colons) = (prefix.to_vec(), 2);
    for token in tokens {
        match token {
            TokenTree::Punct(sign) if sign.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
            TokenTree::Group(group) if colons == 2 => {
                add_paths(group.stream(), &std::mem::take(&mut path), paths)
            }
            other => {
                paths.push(std::mem::replace(&mut path, prefix.to_vec()));
                match other {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) => add_paths(group.stream(), &[], paths),
                    _ => {}
                }
            }
        }
        colons = 0;
    }
    paths.push(path);
}

/// For each file, the other files that it names.
fn imports(sources: &BTreeMap<Module, String>) -> Imports {
    let of_file = |(module, text): (&Module, &String)| {
        let mut paths = Vec::new();
        add_paths(text.parse().unwrap(), &[], &mut paths);
        let file_of = |path: Module| {
            let ups = path.iter().take_while(|part| *part == "super").count();
            let whole = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "self" => [module, &path[1..]].concat(),
                _ => [&module[..module.len() - ups], &path[ups..]].concat(),
            };
            (1..=whole.len())
                .rev()
                .map(|length| whole[..length].to_vec())
                .find(|file| sources.contains_key(file))
        };
        let named = paths.into_iter().filter(|path| path.len() > 1).filter_map(file_of);
        (module.clone(), named.filter(|other| other != module).collect())
    };
    sources.iter().map(of_file).collect()
}

fn forbidden(imports: &Imports) -> Vec<String> {
    let layer = |module: &Module| {
        let found = LAYERS.iter().position(|(names, _)| names.contains(&module[0].as_str()));
        found.unwrap_or_else(|| {
            panic!("give `{}` a layer in this test and in docs/architecture.md", module[0])
        })
    };
    let pairs = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
    let is_forbidden = |(from, to): &(&Module, &Module)| {
        layer(to) > layer(from)
            || (layer(to) == layer(from) && from[0] != to[0] && !LAYERS[layer(from)].1)
            || (from[0] == "formats" && to[0] == "disk")
    };
    pairs
        .filter(is_forbidden)
        .map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::")))
        .collect()
}

/// What is left once everything that imports nothing, or that nothing imports, has been taken away.
fn in_circles(mut imports: Imports) -> Vec<String> {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            used.iter().any(|other| before.contains_key(other))
                && before.values().any(|all| all.contains(module))
        });
        if imports.len() == before.len() {
            return imports.keys().map(|module| module.join("::")).collect();
        }
    }
}

fn by_top_module(imports: &Imports) -> Imports {
    let mut tops = Imports::new();
    for (from, all) in imports {
        let others = all.iter().filter(|to| to[0] != from[0]).map(|to| to[..1].to_vec());
        tops.entry(from[..1].to_vec()).or_default().extend(others);
    }
    tops
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    assert_eq!(forbidden(&imports(&sources())), [""; 0]);
}

#[test]
fn no_files_or_modules_import_each_other_in_a_circle() {
    let imports = imports(&sources());
    assert_eq!(in_circles(by_top_module(&imports)), [""; 0]);
    assert_eq!(in_circles(imports), [""; 0]);
}

#[test]
fn only_the_agents_folder_names_an_agent() {
    // This lists the formats of manifests.
    let exempt = ["formats::manifest"];
    let names_one = |text: &str| {
        ["claude code", "claude-code", "codex", "gemini", "opencode"]
            .iter()
            .any(|name| text.to_lowercase().contains(name))
    };
    let naming = sources().into_iter().filter(|(module, text)| module[0] != "agents" && names_one(text));
    assert_eq!(Vec::from_iter(naming.map(|(module, _)| module.join("::"))), exempt);
}

#[test]
fn only_changes_take_the_lock() {
    let takers = sources().into_iter().filter(|(_, text)| text.contains("WriteLock::acquire"));
    assert_eq!(Vec::from_iter(takers.map(|(module, _)| module.join("::"))), ["changes::recovery"]);
}

#[test]
fn the_checks_see_an_import_however_it_is_written() {
    let with = |file: &str, code: &str| {
        let files = [
            ("library::hubs", ""),
            ("library::model", ""),
            ("library::scan", "use super::model;"),
            ("settings", "use crate::library::model;"),
            ("health::score", ""),
            ("mount::apply", ""),
            (file, code),
        ];
        let parsed =
            files.map(|(file, code)| (file.split("::").map(String::from).collect(), code.to_owned()));
        imports(&BTreeMap::from_iter(parsed))
    };
    for code in [
        "use crate::mount::apply;",
        "use crate::{error::Error, mount::{apply::{self, apply}}};",
        "use super::super::mount::apply as other;",
        "fn f(x: crate::mount::apply::X) {}",
        "fn f() { println!(\"{}\", crate::mount::apply::f()) }",
    ] {
        assert_eq!(forbidden(&with("library::scan", code)), ["library::scan uses mount::apply"], "{code}");
        assert_eq!(forbidden(&with("health::score", code)), ["health::score uses mount::apply"], "{code}");
    }
    assert!(in_circles(with("library::model", "use super::scan;")).contains(&"library::scan".to_owned()));
    assert!(
        in_circles(by_top_module(&with("library::hubs", "use crate::settings;")))
            .contains(&"settings".to_owned())
    );
}

#[test]
fn only_the_platform_module_asks_which_system_it_is_on() {
    let asks = |text: &str| {
        let conditions = text.lines().filter(|line| line.contains("cfg") && !line.contains("test"));
        conditions.into_iter().any(|line| ["unix", "windows", "target_"].iter().any(|it| line.contains(it)))
    };
    let asking = sources().into_iter().filter(|(_, text)| asks(text)).map(|(module, _)| module[0].clone());
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(asking)), ["platform"]);
}
