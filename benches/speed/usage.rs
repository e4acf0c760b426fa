//! Counting uses in a gigabyte of transcripts, beside `rg -c`.

use serde_json::{Value, json};
use skillkeep_testkit::Home;
use skillkeep_testkit::records::Claude;

use crate::commands::{Cost, run, skillkeep};
use crate::figures::{Table, duration, in_turn};
use crate::library;

const SKILLS: usize = 100;
const CONVERSATIONS: usize = 500;
const BYTES_EACH: usize = 2_000_000;
const USES_EACH: usize = 4;

/// Mostly the results of tools, of 200 bytes to 50 KB, as in a real one.
fn write_conversation(home: &Home, number: usize, text: &str) {
    let mut talk = Claude::new(&format!("session-{number}"), &home.path(&format!("project-{}", number % 20)));
    let (mut size, mut uses, day) = (0, 0, (number % 25) as i64);
    for turn in 0.. {
        if size >= BYTES_EACH {
            break;
        }
        let length = if turn % 20 == 19 { 50_000 } else { 200 + turn * 613 % 6000 };
        let result = json!([{"type": "tool_result", "tool_use_id": "call", "content": &text[..length]}]);
        talk = talk.uses_tool(day, "Read", json!({"file_path": "src/main.rs"})).with("user", day, result);
        size += length + 600;
        if size > uses * BYTES_EACH / USES_EACH && uses < USES_EACH {
            // The first bundle is no plugin, so these names need no prefix.
            (talk, uses) = (talk.calls(day, &library::name((number + uses) % 50)), uses + 1);
        }
    }
    talk.save(home);
}

pub fn usage(table: &mut Table) {
    let home = library::connected(SKILLS);
    let text = home.read(&format!("{}/SKILL.md", skillkeep_testkit::folder_of(&library::id(0)))).repeat(8);
    (0..CONVERSATIONS).for_each(|number| write_conversation(&home, number, &text));
    library::settle(&home);
    let counted = |arguments: &[&str]| {
        let cost = skillkeep(&home, arguments);
        let answer: Value = serde_json::from_str(&home.read("output")).unwrap();
        let uses = answer["items"].as_array().unwrap().iter().filter_map(|item| item["uses"].as_u64());
        assert_eq!(uses.sum::<u64>() as usize, CONVERSATIONS * USES_EACH);
        cost
    };
    let first = || {
        skillkeep(&home, &["usage", "--disable"]);
        counted(&["usage", "--enable", "--json"])
    };
    // Old transcripts are rarely in the file cache when counting is turned on.
    let from_disk = || {
        let evict = "sync; for file in .claude/projects/*/*; do dd if=$file iflag=nocache count=0; done";
        run(&home, "sh", &["-c", evict]);
        first()
    };
    let [from_disk] = in_turn(5, [&from_disk]).map(Cost::median);
    let search = || run(&home, "rg", &["-c", "\"Skill\"", ".claude/projects"]);
    let [first, again, search] =
        in_turn(9, [&first, &|| counted(&["usage", "--json"]), &search]).map(Cost::median);
    let (lag, lead) = (first.milliseconds / search.milliseconds, first.milliseconds / again.milliseconds);
    table.row(
        "Count uses in 1 GB of transcripts",
        format!("{first}; `rg -c` {}: {lag:.1} times as long", duration(search.milliseconds)),
        "within 3 times, under 50 MB",
        lag <= 3.0 && first.mebibytes * 1.048_576 < 50.0,
    );
    table.row(
        "Count again with nothing new",
        format!(
            "{again}: {lead:.1} times faster ({:.1} times faster than a first count from the disk, {})",
            from_disk.milliseconds / again.milliseconds,
            duration(from_disk.milliseconds)
        ),
        "20 times faster",
        lead >= 20.0,
    );
}
