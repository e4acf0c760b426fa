use super::*;
use crate::install::install;
use crate::*;

fn detected(files: &[(&str, &str)]) -> String {
    let home = Home::default();
    files.iter().for_each(|(name, content)| _ = home.file(&format!("app/{name}"), content));
    Vec::from_iter(
        open(&home).suggest(&home.path("app")).unwrap().detected.into_iter().map(|found| found.name),
    )
    .join(" ")
}

fn suggested(home: &Home) -> Vec<String> {
    open(home).suggest(&home.path("app")).unwrap().suggestions.into_iter().map(|one| one.id).collect()
}

#[test]
fn frameworks_are_told_by_exact_dependencies_in_every_ecosystem() {
    let next = r#"{"dependencies": {"next": "1"}}"#;
    for (files, expected) in [
        (
            &[("package.json", r#"{"dependencies": {"next-auth": "1", "vite-node": "1", "flask": "1"}}"#)][..],
            "JavaScript",
        ),
        (
            &[(
                "package.json",
                "\u{feff}{\"devDependencies\": {\"rolldown-vite\": \"1\", \"@storybook/x\": \"1\"}}",
            )],
            "Vite Storybook JavaScript",
        ),
        (
            &[
                ("vitest.config.ts", ""),
                ("node_modules/x/package.json", next),
                ("examples/package.json", next),
            ],
            "Vitest",
        ),
        (
            &[("package.json", r#"{"workspaces": ["./apps/*"]}"#), ("apps/web/package.json", next)],
            "Next.js JavaScript",
        ),
        (
            &[("pnpm-workspace.yaml", "packages: ['apps/**', '!apps/old']"), ("apps/old/package.json", next)],
            "",
        ),
        (
            &[
                ("Cargo.toml", "[workspace]\nmembers = ['crates/*']"),
                ("crates/a/Cargo.toml", "[target.'cfg(unix)'.dependencies]\nweb = { package = 'axum' }"),
            ],
            "Axum Rust",
        ),
        (
            &[(
                "pyproject.toml",
                "[project]\ndependencies = ['FastAPI[all]>=1']\n[dependency-groups]\ndev = ['pytest']",
            )],
            "FastAPI pytest Python",
        ),
        (&[("pyproject.toml", "[tool.poetry.group.x.dependencies]\nDjango = '5'")], "Django Python"),
        (
            &[("requirements.txt", "# django\r\n-r flask\r\nflask-login\r\nApache_Airflow==2 ; x\r\n")],
            "Airflow Python",
        ),
        (
            &[
                ("go.work", "use (\n ./svc/api\n)"),
                (
                    "svc/api/go.mod",
                    "require github.com/labstack/echo/v4 v4\nrequire (\n github.com/spf13/cobra v1 // indirect\n)",
                ),
            ],
            "Echo Go",
        ),
        (&[("requirements/base.txt", "fastapi")], "FastAPI"),
        (&[("package.json", "{"), ("backend/requirements.txt", "flask")], "Flask JavaScript Python"),
    ] {
        assert_eq!(detected(files), expected, "{files:?}");
    }
}

#[test]
fn declared_enablers_come_first_and_overrule_names() {
    let home =
        home_with_app(&["web/react-hooks", "web/react-native-nav", "web/reactor", "web/board", "ui/any"]);
    let declare = |name: &str, enablers: &str| {
        home.file(
            &format!("@web/skills/{name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: x\nmetadata:\n  enablers: {enablers}\n---\n"),
        )
    };
    declare("listed", "[vue, '@storybook/']");
    declare("bare", "@storybook/, vue");
    declare("react-old", "preact, react-");
    home.file("@web/skills/board/dashboard.yaml", "enablers: [react]")
        .file("@ui/dashboard.yaml", "enablers: react");
    home.file("app/package.json", r#"{"dependencies": {"react": "1", "@storybook/react": "1"}}"#);
    assert_eq!(suggested(&home), ["ui", "web/bare", "web/board", "web/listed", "web/react-hooks"]);
    done(open(&home).use_in_project(&home.path("app"), &["web"], ask()));
    assert_eq!(suggested(&home), ["ui"]);
}

#[test]
fn dependencies_outrank_the_language_and_an_everyday_word_is_no_match() {
    let home = home_with_app(&[]);
    home.file("app/requirements.txt", "fastapi\npolars\npsycopg[binary]\nhypothesis\nbuild\n")
        .file("app/Dockerfile", "");
    let add = |name: &str, description: &str, body: &str| {
        home.file(
            &format!("@all/skills/{name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"),
        );
    };
    for name in ["python-a", "python-b", "python-c", "build", "django-postgres"] {
        add(name, "Helps.", "");
    }
    add("polars", "Data frames.", "");
    add("lab-notes", "Keeps notes in the Hypothesis web annotator.", "");
    add("hypothesis-generation", "Hypothesis design for science. Use to test a hypothesis.", "");
    assert_eq!(suggested(&home), ["all/polars", "all/python-a", "all/python-b", "all/python-c"]);

    for name in ["fastapi-a", "fastapi-b", "postgresql-optimization", "multi-stage-dockerfile"] {
        add(name, "Helps.", "");
    }
    add("property-testing", "Write properties with hypothesis.", "from hypothesis import given");
    let expected =
        "polars fastapi-a postgresql-optimization multi-stage-dockerfile fastapi-b property-testing";
    assert_eq!(suggested(&home).join(" ").replace("all/", ""), expected);
    home.skill_at("app/.claude/skills/polars");
    done(open(&home).connect(&["claude-code"], ask()));
    assert_eq!(suggested(&home)[0], "all/fastapi-a");
}

#[test]
#[ignore = "it needs SKILLKEEP_CORPUS; scripts/test runs it"]
fn a_fastapi_project_gets_the_fastapi_skill_of_the_corpus() {
    let home = Home::default();
    home.file("app/requirements.txt", "fastapi\n").unpack_corpus("wshobson-agents");
    install(&open(&home), "~/wshobson-agents");
    let ids = suggested(&home);
    assert!(
        ids[0].ends_with("/fastapi-templates")
            && !ids.iter().any(|id| id.contains("next") || id.contains("react")),
        "{ids:?}"
    );
}
