//! Input past each limit, with 200 MB of memory and, since the build is not optimised, 90 seconds of
//! processor time to refuse it in.

use skillkeep_testkit::Home;

use crate::{assert_fails, attempt, run, text};

const CAPPED: &str = "RAYON_NUM_THREADS=2 prlimit --data=200000000 --cpu=90 skillkeep";

fn aliases() -> String {
    let level =
        |level: usize| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "));
    format!("a0: &a0 [x, x, x]\n{}", String::from_iter((1..20).map(level)))
}

#[test]
fn a_bomb_in_the_library_is_a_problem_of_its_own_skill() {
    let home = Home::default();
    let indented = String::from_iter((0..400).map(|depth| format!("{}a:\n", " ".repeat(depth))));
    let yaml = [
        ("aliases", aliases(), "aliases would expand"),
        ("brackets", format!("a: {}\n", "[".repeat(100_000)), "nests deeper"),
        ("dashes", format!("a:\n{}x\n", "- ".repeat(50_000)), "recursion limit"),
        ("indented", indented, "recursion limit"),
        ("long", "a: b\n".repeat(300_000), "limit of 128 KiB"),
    ];
    for (name, content, _) in &yaml {
        home.file(&format!("@kit/skills/{name}/SKILL.md"), format!("---\nname: {name}\n{content}---\n"))
            .file(&format!("@kit/skills/{name}/dashboard.yaml"), content)
            .file(&format!("@{name}/retirements.yaml"), content);
    }
    for file in [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", ".registry.json"] {
        home.file(&format!("@nested/{file}"), "[".repeat(1_000_000));
    }
    run(
        home.skills(&["kit/fine", "nested/inside"]),
        "cd .skillkeep/plugins/kit/skills; mkdir huge pipe endless; truncate -s 250M huge/SKILL.md fine/notes.md
         mkfifo pipe/SKILL.md fine/dashboard.yaml fine/pipe.sh; ln -s /dev/zero endless/SKILL.md
         truncate -s 250M huge/.registry.json",
    );

    let listed = run(&home, &format!("{CAPPED} list"));
    let others =
        [("huge", "limit of 2 MiB"), ("pipe", "not a regular file"), ("endless", "not a regular file")];
    for (name, cause) in yaml.iter().map(|(name, _, cause)| (*name, *cause)).chain(others) {
        let file = format!("{name}/SKILL.md");
        assert!(
            listed.lines().any(|line| line.contains(&file) && line.contains(cause)),
            "{name}: {listed:.4000}"
        );
    }
    for line in [
        "connect claude-code codex",
        "scan",
        "health",
        "show aliases",
        "show pipe",
        "impact fine",
        "disable huge",
    ] {
        run(&home, &format!("{CAPPED} {line}"));
    }
    assert!(home.has(".codex/skills/fine/SKILL.md") && !home.has(".codex/skills/pipe"));
    assert_fails(&home, &format!("{CAPPED} check"), "limit of 2 MiB");
}

#[test]
fn a_bomb_in_a_source_is_refused_and_leaves_nothing() {
    let bombs = [
        ("truncate -s 1G s/SKILL.md", "./s", "more than 512 MiB"),
        ("rm s/SKILL.md; mkfifo s/SKILL.md; mkdir -p s/skills/a; echo > s/skills/a/SKILL.md", "./s", "pipe"),
        ("truncate -s 600M s/zeros; tar cf - s | gzip -1 > s.tgz", "./s.tgz", "more than 512 MiB"),
        ("truncate -s 1T s/zeros; tar cSf s.tar s", "./s.tar", "sparse file"),
        ("(tar cf - s; head -c 300M /dev/zero) | gzip -1 > s.tgz", "./s.tgz", "headers or padding"),
        ("yes s | head -100001 | tar czf s.tgz --no-recursion -T -", "./s.tgz", "more than 100000 files"),
        ("mkdir -p s/$(seq -s / 50); tar czf s.tgz s", "./s.tgz", "folders deep"),
    ];
    for (script, source, cause) in bombs {
        let home = Home::default();
        run(home.skill_at("s"), script);
        let output = attempt(&home, &format!("{CAPPED} install {source} --yes"));
        assert!(output.status.code() == Some(1) && text(&output).contains(cause), "{script}: {output:?}");
        assert!(home.names("@").is_empty() && home.names(".skillkeep/runtime/stages").is_empty());
    }
}
