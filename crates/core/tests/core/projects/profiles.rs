use skillkeep_core::{Decision, ErrorCode};

use super::*;
use crate::install::enabled;
use crate::*;

#[test]
fn applying_writes_only_markers_and_is_one_step() {
    let home = home_with_app(&["code/a", "code/b", "prose/c", "prose/d"]);
    let keep = connected(&home);
    done(keep.disable(&["prose", "b"], Some("later"), ask()));
    done(keep.save_profile("coding", &[""; 0], ask()));
    done(keep.save_profile("writing", &["c"], ask()));
    let (before, profiles) = (home.tree("@"), keep.profiles().unwrap());
    assert_eq!(
        (profiles[0].active, profiles[1].enables.join(" "), profiles[1].disables.join(" ")),
        (true, "prose".into(), "code prose/d".into())
    );

    let report = done(keep.apply_profile("writing", ask()));
    assert!(
        report.changes.iter().all(|change| change.path.ends_with(".disabled") || !change.agents.is_empty())
    );
    assert_eq!((enabled(&keep), home.names(CLAUDE)), (vec!["prose/c".into()], vec!["c".into()]));
    done(keep.undo(None, ask()));
    assert_eq!(home.tree("@"), before);
    done(keep.delete_profile("coding", ask()));
    refused(keep.apply_profile("coding", ask()), ErrorCode::UnknownResource, "no profile");
    done(keep.undo(None, ask()));
    assert!(keep.profiles().unwrap()[0].active);
}

#[test]
fn a_profile_asks_before_it_breaks_something_and_a_broken_one_hides_no_other() {
    let home = home_with_app(&["kit/a", "kit/b"]);
    home.needs("kit/a", "b", "")
        .file(".skillkeep/profiles/bad.json", "{")
        .file(".skillkeep/profiles/one.json", r#"{"enabled": ["kit/a", "gone"]}"#);
    let keep = open(&home);
    refused(keep.apply_profile("bad", ask()), ErrorCode::Config, "bad.json");
    refused(keep.save_profile("../up", &["a"], ask()), ErrorCode::InvalidInput, "is not a valid name");
    assert!(matches!(undecided(keep.apply_profile("one", ask())), Decision::Dependents { .. }));
    assert_eq!(done(keep.apply_profile("one", yes())).notes, ["the library does not have gone"]);
}

/// Every switch in the library, as a path.
fn switches(home: &Home) -> Vec<std::path::PathBuf> {
    let is_switch = |path: &std::path::PathBuf| {
        [".disabled", ".project-only"].iter().any(|name| path.to_str().unwrap().contains(name))
    };
    home.tree("@").into_keys().filter(is_switch).collect()
}

#[test]
fn every_setting_of_the_switches_comes_back_from_every_other() {
    let markers =
        ["@kit/.disabled", "@kit/skills/a/.disabled", "@kit/skills/a/.disabled.codex", "@kit/.project-only"];
    let home = Home::default();
    let keep = open(home.plugin_at("@kit", "1.0.0", &["a"]));
    let mut saved = Vec::new();
    for setting in 0..16 {
        for (bit, marker) in markers.iter().enumerate() {
            home.file(marker, "");
            if setting >> bit & 1 == 0 {
                home.remove(marker);
            }
        }
        done(keep.save_profile(&format!("p{setting:02}"), &[""; 0], ask()));
        saved.push(switches(&home));
    }
    // The two switches of a plugin and its only skill are the pair that is easily confused.
    for setting in (0..16).flat_map(|setting| [setting, 1, setting, 2]) {
        done(keep.apply_profile(&format!("p{setting:02}"), ask()));
        assert_eq!(switches(&home), saved[setting]);
        let active = keep.profiles().unwrap().into_iter().filter(|profile| profile.active);
        assert_eq!(Vec::from_iter(active.map(|profile| profile.name)), [format!("p{setting:02}")]);
    }
}

#[test]
fn a_profile_names_the_switches_for_one_agent_and_leaves_those_of_what_came_later() {
    let home = Home::default();
    let keep = open(
        home.skills(&["kit/a", "kit/b"]).needs("kit/a", "b", "").file("@kit/skills/b/.disabled.codex", ""),
    );
    done(keep.save_profile("work", &[""; 0], ask()));
    home.rename("@kit/skills/b/.disabled.codex", "@kit/.disabled.cursor")
        .skills(&["later/c"])
        .file("@later/.project-only", "");
    let profile = keep.profiles().unwrap().remove(0);
    assert_eq!(
        serde_json::json!([
            profile.enables_for,
            profile.disables_for,
            profile.disables,
            profile.lets_everywhere
        ]),
        serde_json::json!([{"cursor": ["kit"]}, {"codex": ["kit/b"]}, ["later"], []])
    );
    assert!(
        matches!(undecided(keep.apply_profile("work", ask())), Decision::Dependents { dependents, .. } if dependents == ["kit/a"])
    );
}

#[test]
fn an_old_profile_moves_only_the_switches_that_it_always_did() {
    let home = Home::default();
    home.skills(&["kit/a", "kit/b", "idle/c", "other/d"])
        .file("@idle/skills/c/.disabled", "")
        .file("@kit/skills/a/.disabled.codex", "")
        .file(".skillkeep/profiles/old.json", r#"{"format": 1, "enabled": ["kit/a"]}"#);
    assert_eq!(done(open(&home).apply_profile("old", ask())).ids, ["kit/b", "other"]);
    assert!(home.has("@kit/skills/a/.disabled.codex"));
}

#[test]
fn a_profile_cannot_name_a_path_as_an_agent() {
    let home = Home::default();
    let profile = r#"{"enabled": ["kit/a"], "limits": {"kit/a": {"off_for": ["x/../../notes.md"]}}}"#;
    let keep = open(home.skills(&["kit/a"]).file(".skillkeep/profiles/odd.json", profile));
    refused(keep.apply_profile("odd", ask()), ErrorCode::Config, "cannot be an agent's id");
}

#[test]
fn a_profile_may_have_any_name_that_suits_a_file() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]));
    let save = |name: &str| keep.save_profile(name, &["a"], ask());
    for name in [" Client A ", "Übung (v1.2)", "R&D", "仕事"] {
        assert_eq!(done(save(name)).summary, format!("Saved the profile {}", name.trim()));
    }
    assert_eq!(done(save("übung (V1.2)")).summary, "Replaced the profile Übung (v1.2)");
    done(keep.apply_profile("client a", ask()));
    done(keep.delete_profile("R&D", ask()));
    assert_eq!(home.names(".skillkeep/profiles"), ["Client A.json", "Übung (v1.2).json", "仕事.json"]);
    let long = "🙂".repeat(60);
    for (name, cause) in [
        (" ", "empty"),
        ("a/b", "`/`"),
        (".a", "dot"),
        ("a\nb", "line break"),
        ("COM1", "reserves"),
        (&long, "long"),
    ] {
        refused(save(name), ErrorCode::InvalidInput, cause);
    }
}
