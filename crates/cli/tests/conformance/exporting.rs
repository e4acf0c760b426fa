//! What `export` writes, installed by each program that it is meant for.

use skillkeep_testkit::Home;

use crate::agents::{ask, claude_start, skills, texts};
use crate::run;

#[test]
fn skillkeep_skills_and_claude_code_each_install_an_export() {
    let author = Home::default();
    author
        .skills(&["kit/greet", "kit/private"])
        .file("@kit/commands/ship.md", "---\ndescription: Ships.\n---\nShip.\n");
    run(&author, "new write-notes --yes");
    let plugin = author.path("shared").display().to_string();
    for destination in [plugin.clone(), format!("{plugin}.zip")] {
        run(&author, &format!("export write-notes greet kit/commands/ship {destination}"));
        let home = Home::default();
        run(&home, &format!("install {destination} --yes"));
        assert_eq!(home.names("@shared/skills"), ["greet", "write-notes"]);
    }

    let home = Home::bare();
    let output = ask(&home, &format!("skills add {plugin} -g -y -a codex"));
    let listed = skills(&home, "codex");
    assert_eq!(
        ["greet", "write-notes", "private"].map(|name| listed.contains(name)),
        [true, true, false],
        "{output}"
    );

    let home = Home::bare();
    let validated = ask(&home, &format!("claude plugin validate {plugin}"));
    assert!(validated.contains("Validation passed"), "{validated}");
    ask(&home, &format!("claude plugin marketplace add {plugin}"));
    let output = ask(&home, "claude plugin install shared@shared");
    let commands = texts(&claude_start(&home)["slash_commands"]);
    let mut own = Vec::from_iter(commands.iter().filter_map(|name| name.strip_prefix("shared:")));
    own.sort_unstable();
    assert_eq!(own, ["greet", "ship", "write-notes"], "{output}");
}
