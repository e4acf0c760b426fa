use skillkeep_core::OverlapKind;

use super::*;

fn pairs(keep: &Skillkeep) -> Vec<(OverlapKind, String)> {
    keep.overlaps().unwrap().into_iter().map(|overlap| (overlap.kind, overlap.ids.join(" "))).collect()
}

#[test]
fn copies_versions_and_descriptions_that_say_the_same_are_found() {
    let home = Home::default();
    let steps = "One.\nTwo.\nThree.\nFour.\n";
    let tests = |language: &str| {
        format!("Writes unit tests for {language} with fixtures and mocks. Use when testing {language} code.")
    };
    for (id, description, body) in [
        ("a/pdf", "Fills in forms.", steps),
        ("b/forms", "Fills in forms.", &steps.replace('\n', "\r\n")),
        ("c/pdf", "Reads scanned pages.", &format!("{steps}Five.\n")),
        ("a/commit", "Writes a commit message from the staged changes.", "A"),
        ("b/message", "Use when the staged changes need a commit message.", "B"),
        ("a/rust", &tests("Rust"), "C"),
        ("b/python", &tests("Python"), "D"),
    ] {
        let name = &id[2..];
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}");
        home.file(&format!("{}/SKILL.md", skillkeep_testkit::folder_of(id)), text);
    }
    let keep = open(&home);
    let expected = [
        (OverlapKind::Identical, "a/pdf b/forms".to_owned()),
        (OverlapKind::Versions, "a/pdf c/pdf".to_owned()),
        (OverlapKind::Alike, "a/commit b/message".to_owned()),
    ];
    assert_eq!(pairs(&keep), expected);
    done(keep.set_manual_only(&["commit"], true, ask()));
    done(keep.disable(&["forms"], None, ask()));
    assert_eq!(pairs(&keep), expected[1..2]);
}

#[test]
fn the_same_instructions_with_another_script_are_no_copy() {
    let home = Home::default();
    for (bundle, script) in [("a", "echo staging"), ("b", "echo production"), ("c", "echo production")] {
        home.file(
            &format!("@{bundle}/skills/ship/SKILL.md"),
            "---\nname: ship\ndescription: Ships the site.\n---\nGo.",
        )
        .file(&format!("@{bundle}/skills/ship/go.sh"), script);
    }
    let keep = open(&home);
    done(keep.tag(&["c/ship"], &["mine"], ask()));
    let expected = [(OverlapKind::Identical, "b/ship c/ship"), (OverlapKind::Alike, "a/ship b/ship")];
    assert_eq!(pairs(&keep), expected.map(|(kind, ids)| (kind, ids.to_owned())));
    assert!(keep.health(dry()).unwrap().advice.starts_with("Switch off `b/ship` or `c/ship`"));
}

/// The pairs are model-labelled. One is right if a typical request for one skill also fits the other's description.
#[test]
#[ignore = "it needs SKILLKEEP_CORPUS; scripts/test runs it"]
fn nine_of_the_thirteen_pairs_in_the_corpus_are_right() {
    let right = [
        "react-native-architecture react-native-design",
        "cqrs-implementation projection-patterns",
        "protect-mcp-setup signed-audit-trails-recipe",
        "executing-plans subagent-driven-development",
        "screen-reader-testing accessibility-compliance",
        "tailwind-design-system design-system-patterns",
        "tailwind-design-system web-component-design",
        "error-handling-patterns python-error-handling",
        "debugging-strategies systematic-debugging",
    ];
    let home = Home::default();
    for name in ["superpowers", "mattpocock-skills"] {
        home.unpack_corpus(name).rename(name, &format!("@{name}"));
    }
    home.unpack_corpus("wshobson-agents").unpack_corpus("claude-plugins-official");
    for folder in [
        "wshobson-agents/plugins",
        "claude-plugins-official/plugins",
        "claude-plugins-official/external_plugins",
    ] {
        home.names(folder)
            .iter()
            .for_each(|name| _ = home.rename(&format!("{folder}/{name}"), &format!("@{name}")));
    }
    let found = open(&home).overlaps().unwrap();
    let names =
        found.iter().map(|overlap| overlap.ids.each_ref().map(|id| id.rsplit('/').next().unwrap()).join(" "));
    let (right, wrong): (Vec<_>, Vec<_>) = names.partition(|pair| right.contains(&pair.as_str()));
    assert_eq!((right.len(), wrong.len()), (9, 4), "{wrong:?}");
}
