use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

#[test]
fn impact_is_transitive_and_survives_cycles() {
    let home = Home::default();
    home.skills(&["a/job-search", "a/cv", "b/letter", "b/fan", "b/chat", "b/api", "b/tmp", "b/prose"]);
    home.needs("a/job-search", "letter", "")
        .needs("a/cv", "job_search", "")
        .needs("b/letter", "a:cv", "")
        .needs("b/fan", "", "a/cv");
    home.file("@b/skills/chat/SKILL.md", "Run /job-search first.")
        .file("@b/skills/prose/SKILL.md", "Write /tmp/x, call /api, see note:job-search.");
    let keep = open(&home);
    let impact = keep.impact(&["job-search"]).unwrap();
    assert_eq!(
        (impact.required, impact.optional, impact.mentions),
        (vec!["a/cv".into(), "b/letter".into()], vec!["b/fan".into()], vec!["b/chat".into()])
    );
    assert!(keep.impact(&["api", "tmp"]).unwrap().is_empty());
    let edges: Vec<_> = keep
        .neighbourhood("job-search")
        .unwrap()
        .into_iter()
        .map(|edge| format!("{} {:?} {}", edge.from, edge.kind, edge.to))
        .collect();
    assert_eq!(
        edges,
        ["a/cv Required a/job-search", "a/job-search Required b/letter", "b/chat Mention a/job-search"]
    );
}

#[test]
fn only_a_required_dependent_needs_consent() {
    let home = Home::default();
    let keep = open(home.skills(&["k/base", "k/user", "k/extra"]).needs("k/user", "base", "extra"));
    let before = home.tree("@");
    for outcome in [keep.disable(&["base"], None, ask()), keep.uninstall(&["base"], None, ask())] {
        assert!(
            matches!(undecided(outcome), Decision::Dependents { dependents, .. } if dependents == ["k/user"])
        );
    }
    assert_eq!(home.tree("@"), before);
    done(keep.uninstall(&["extra"], None, ask()));
    assert!(!home.has("@k/skills/user/TODO_BROKEN_DEP"));
    done(keep.disable(&["base"], None, yes()));
    assert_eq!(skill(&keep, "user").needs[0].state, NeedState::Disabled);
}

#[test]
fn enabling_offers_everything_that_is_needed() {
    let home = Home::default();
    let keep = open(
        home.skills(&["a/top", "a/middle", "b/base"])
            .needs("a/top", "middle", "")
            .needs("a/middle", "base", ""),
    );
    done(keep.disable(&["top", "middle", "b"], None, ask()));
    assert_eq!(done(keep.enable(&["top"], ask())).needs, ["a/middle", "b"]);
    done(keep.enable_with_needs(&["top"], ask()));
    assert!(keep.inventory().unwrap().skills.iter().all(|skill| skill.enabled));
}

#[test]
fn manifests_depend_on_plugins_by_node_semver() {
    for (range, state) in [
        ("^2.0", NeedState::Met),
        (">=1.4 <3", NeedState::Met),
        ("2.1.0", NeedState::WrongVersion),
        ("~2.1.0 || 3.x", NeedState::WrongVersion),
    ] {
        let home = Home::default();
        home.skills(&["app/a", "folder/b"])
            .file("@folder/.claude-plugin/plugin.json", r#"{"name": "lib", "version": "2.2.0"}"#);
        let keep = open(home.file(
            "@app/.claude-plugin/plugin.json",
            format!(r#"{{"dependencies": [{{"name": "lib", "version": "{range}"}}, "gone"]}}"#),
        ));
        assert_eq!(
            keep.show("app").unwrap().bundle.needs.iter().map(|need| need.state).collect::<Vec<_>>(),
            [state, NeedState::Missing],
            "{range}"
        );
        assert_eq!(keep.impact(&["folder"]).unwrap().required, ["app/a"]);
    }
}

#[test]
fn each_violation_of_hub_ownership_names_its_file_and_field() {
    let home = Home::default();
    let extension =
        |hub: &str, route: &str| format!("hub: {{role: extension, extends: {hub}, routePrefix: {route}}}");
    let primary = "hub: {id: g, role: primary}\ntabs: [{id: beds}]".to_owned();
    for (name, text) in [
        ("a", primary.clone()),
        ("b", primary),
        ("c", extension("g", "x")),
        ("d", extension("g", "x")),
        ("e", extension("g", "beds")),
        ("f", extension("h", "y")),
    ] {
        home.skills(&[&format!("k/{name}")]).file(&format!("@k/skills/{name}/dashboard.yaml"), text);
    }
    let keep = open(&home);
    assert_eq!(skill(&keep, "c").extends.unwrap(), "k/a");
    let expected = [
        "dashboard.yaml: `hub.id`: the hub `g` already has a primary, `k/a`",
        "dashboard.yaml: `hub.routePrefix`: `x` is already taken by `k/c`",
        "dashboard.yaml: `hub.routePrefix`: `beds` is already a tab or page of the primary, `k/a`",
        "dashboard.yaml: `hub.extends`: the hub `h` has no primary",
    ];
    assert_eq!(problems(&keep), expected);
}
