use skillkeep_core::*;
use skillkeep_testkit::Home;

use crate::*;

const EXAMPLE: (&str, &[u8]) = ("SKILL.md", b"# Example\n");

fn folder(files: &[(&str, &[u8])]) -> Home {
    let home = Home::bare();
    files.iter().fold(home.folder("p"), |home, (path, content)| home.file(&format!("p/{path}"), content));
    home
}

fn hashes(home: &Home) -> Hashes {
    Hashes::of(&home.path("p")).unwrap()
}

fn link(home: &Home, path: &str, target: &str) {
    std::os::unix::fs::symlink(target, home.path(&format!("p/{path}"))).unwrap();
}

#[test]
fn the_content_hash_gives_the_registrys_vectors() {
    let check = |expected: &str, files: &[(&str, &[u8])]| {
        assert_eq!(hashes(folder(files).folder("p/empty")).content_hash.unwrap(), expected)
    };
    check("e3b0c44298fc", &[]);
    check("19db331d5804", &[EXAMPLE]);
    check(
        "19db331d5804",
        &[
            EXAMPLE,
            (".registry.json", b"{}"),
            (".git/config", b"x"),
            ("docs/.notes/draft.md", b"x"),
            ("docs/.keep", b""),
        ],
    );
    check(
        "21363da485e1",
        &[
            ("plugin.json", b"{}\n"),
            ("skills/a/SKILL.md", b"A\n"),
            ("skills/a/scripts/run.sh", b"echo hi\r\n"),
            ("empty.txt", b""),
            ("bin.dat", b"\x00\xff\x80"),
        ],
    );
    check(
        "43ffb3572e24",
        &[
            ("a/b", b"1"),
            ("a-b", b"2"),
            ("a.b", b"3"),
            ("a0", b"4"),
            ("B", b"5"),
            ("_x", b"6"),
            ("Z", b"7"),
            ("a10", b"8"),
            ("a2", b"9"),
        ],
    );
    check("f4e68828a402", &[("z.md", b"z"), ("é.md", b"e"), ("日本/語.md", "語".as_bytes())]);
    check("65d587b15206", &[("😀.md", b"2"), ("～.md", b"1")]);
    check("ba7816bf8f01", &[("a", b"bc")]);
    check("ba7816bf8f01", &[("ab", b"c")]);
    check("43e0339657fb", &[("a\\b", b"1")]);
    let home = folder(&[EXAMPLE]);
    link(&home, "link.md", "SKILL.md");
    link(&home, ".hidden", "nowhere");
    assert_eq!(hashes(&home).content_hash.unwrap(), "05f6324038a2");
}

#[test]
fn the_tree_hash_gives_the_documented_vectors() {
    let mixed = folder(&[EXAMPLE, (".mcp.json", b"{}"), ("run.sh", b"echo hi\n")]);
    link(mixed.chmod("p/run.sh", 0o755), "link.md", "SKILL.md");
    let folders = [
        folder(&[]),
        folder(&[EXAMPLE]),
        mixed,
        folder(&[("😀.md", b"2"), ("～.md", b"1"), ("a/b", b"3"), ("a-b", b"4")]),
    ];
    let documented = include_str!("../../../../docs/reference/hashes.md")
        .split('`')
        .filter(|code| code.starts_with("tree1:") && code.len() == 70);
    assert_eq!(
        folders.iter().map(|home| hashes(home).tree_hash).collect::<Vec<_>>(),
        documented.collect::<Vec<_>>()
    );
}

#[test]
fn the_tree_hash_is_framed_and_passes_over_only_git_and_markers() {
    let tree = |files: &[(&str, &[u8])]| hashes(&folder(files)).tree_hash;
    assert_ne!(tree(&[("a", b"bc")]), tree(&[("ab", b"c")]));
    for marker in [
        ".git/config",
        "s/.disabled",
        "s/.disabled.codex",
        "s/.a.disabled",
        ".registry.json",
        "s/TODO_NEWSKILL",
    ] {
        assert_eq!(tree(&[EXAMPLE, (marker, b"x")]), tree(&[EXAMPLE]), "{marker}");
    }
    for content in [".gitignore", ".disabled/run.sh", "run.disabled", "node_modules/x"] {
        assert_ne!(tree(&[EXAMPLE, (content, b"x")]), tree(&[EXAMPLE]), "{content}");
    }
}

#[test]
fn nothing_outside_the_folder_is_read_and_a_pipe_is_refused() {
    for target in ["../secret", ".", "nowhere"] {
        let home = folder(&[EXAMPLE]);
        link(home.file("secret", "x"), "way", target);
        assert_eq!(hashes(&home).content_hash, None, "{target}");
    }
    let home = folder(&[EXAMPLE]);
    refused(Hashes::of(&home.path("p/SKILL.md")), ErrorCode::Read, "not a directory");
    assert!(home.command("mkfifo").arg("p/pipe").status().unwrap().success());
    refused(Hashes::of(&home.path("p")), ErrorCode::Read, "pipe, socket or device");
}
