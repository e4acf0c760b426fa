//! Counting uses from the agents' records.

mod following;
mod readers;
mod reading;

use skillkeep_core::ItemUsage;
use skillkeep_testkit::folder_of;
use skillkeep_testkit::records::Claude;

use crate::*;

const STORE: &str = ".skillkeep/runtime/usage";

/// Skills that have been in the library for longer than any period that is asked for.
fn home_with_old(ids: &[&str]) -> Home {
    let home = Home::default();
    ids.iter().for_each(|id| _ = home.skills(&[id]).age(&folder_of(id), 400));
    home
}

fn counting(keep: Skillkeep) -> Skillkeep {
    keep.set_usage_counting(true, ask()).unwrap();
    keep
}

fn talk(home: &Home, name: &str) -> Claude {
    Claude::new(name, &home.path("app"))
}

#[track_caller]
fn item(keep: &Skillkeep, id: &str) -> ItemUsage {
    keep.usage(None, 30, ask()).unwrap().items.into_iter().find(|item| item.id == id).unwrap()
}

#[track_caller]
fn uses<const N: usize>(keep: &Skillkeep, ids: [&str; N]) -> [Option<u32>; N] {
    ids.map(|id| item(keep, id).uses)
}

#[test]
fn nothing_is_read_until_it_is_on_and_turning_it_off_deletes_the_counts() {
    let home = home_with_old(&["kit/a"]);
    talk(&home, "one").says(1, "My secret plan").typed(1, "secret-word").calls(1, "a").save(&home);
    let keep = connected(&home);
    keep.set_usage_counting(true, dry()).unwrap();
    let off = keep.usage(None, 30, ask()).unwrap();
    assert!(!off.enabled && off.items.is_empty() && !home.has(STORE));
    assert_eq!(off.records[0].places, [home.path(".claude/projects"), home.path(".claude.json")]);

    let (keep, before) = (counting(keep), home.tree(".claude"));
    assert_eq!(keep.usage(None, 30, dry()).unwrap().items[0].uses, Some(1));
    assert_eq!(home.names(STORE), [""; 0]);
    assert_eq!(uses(&keep, ["kit/a"]), [Some(1)]);
    let stored = format!("{:?}", home.tree(".skillkeep/runtime"));
    assert!(stored.contains("kit/a") && !stored.contains("secret") && home.tree(".claude") == before);

    keep.set_usage_counting(false, ask()).unwrap();
    assert!(!home.has(STORE) && !keep.usage(None, 30, ask()).unwrap().enabled);
}

#[test]
fn a_use_has_its_time_its_agent_its_project_and_its_caller() {
    let home = home_with_old(&["kit/a", "kit/b"]);
    home.file("app/src/x", "").commit_all("app");
    Claude::new("one", &home.path("app/src"))
        .calls(40, "b")
        .calls(9, "a")
        .typed(2, "a")
        .calls(2, "a")
        .save(&home);
    let keep = counting(connected(&home));
    let a = keep.usage(Some("a"), 30, ask()).unwrap().items.remove(0);
    assert_eq!((a.uses, a.by_user, a.by_model, a.agents["claude-code"]), (Some(3), 1, 2, 3));
    assert_eq!(Vec::from_iter(a.projects), [(home.path("app").display().to_string(), 3)]);
    assert_eq!((a.daily.len(), a.daily[27], a.daily[20], a.daily.iter().sum()), (30, 2, 1, 3));
    let b = item(&keep, "kit/b");
    assert_eq!((b.uses, b.total, b.last_used.is_some()), (Some(0), 1, true));
    assert_eq!(keep.usage(Some("kit"), 7, ask()).unwrap().items[0].uses, Some(2));
}

#[test]
fn what_cannot_be_told_is_not_known_and_never_unused() {
    let home = home_with_old(&["kit/old", "kit/used"]);
    let keep = counting(connected(home.skills(&["kit/new"])));
    let because = |id| item(&keep, id).unknown_because.unwrap_or_default();
    assert!(because("kit/old").starts_with("no agent that has it has records"));

    talk(&home, "one").calls(1, "used").save(&home);
    assert_eq!(uses(&keep, ["kit/old", "kit/used", "kit/new"]), [Some(0), Some(1), None]);
    assert!(because("kit/new").contains("less than 30 days"));
    // Unpacking keeps a folder's old time.
    home.skills(&["kit/unpacked"]).age("@kit/skills/unpacked", 400);
    assert_eq!(uses(&keep, ["kit/unpacked"]), [None]);

    let renamed_argument =
        talk(&home, "two").says(1, "hi").uses_tool(1, "Skill", serde_json::json!({"id": "old"})).text();
    let odd = ".claude/projects/-app/odd.jsonl";
    for text in
        [&renamed_argument, "{\"event\": \"skill\"}\n", "not JSON\n", &"{\"type\": \"new\"}\n".repeat(300)]
    {
        home.file(odd, text);
        assert_eq!(uses(&keep, ["kit/old", "kit/used"]), [None, Some(1)], "{text}");
        assert!(because("kit/old").contains("Claude Code have a shape"));
    }
    home.age(odd, 31);
    assert_eq!(uses(&keep, ["kit/old"]), [Some(0)]);
}

#[test]
fn the_agents_own_counter_adds_what_its_transcripts_no_longer_have() {
    let home = home_with_old(&["kit/a", "kit/b"]);
    talk(&home, "one").calls(3, "a").save(&home);
    let at = |days: i64| jiff::Timestamp::now().as_millisecond() - days * 86_400_000;
    let usage = serde_json::json!({"a": {"usageCount": 7, "lastUsedAt": at(3)}, "b": {"usageCount": 2, "lastUsedAt": at(5)}});
    home.file(".claude.json", serde_json::json!({ "skillUsage": usage }).to_string());
    let keep = counting(connected(&home));
    let figures = |id| (item(&keep, id).uses, item(&keep, id).total);
    assert_eq!([figures("kit/a"), figures("kit/b")], [(Some(1), 7), (Some(1), 2)]);
    home.remove(".claude.json");
    assert_eq!(figures("kit/a"), (Some(1), 7));
}

#[test]
fn a_name_that_two_items_share_leaves_both_in_doubt() {
    let home = home_with_old(&["kit/a-b", "kit/a_b", "kit/c"]);
    talk(&home, "one").calls(2, "a-b").save(&home);
    let keep = counting(connected(&home));
    assert_eq!(uses(&keep, ["kit/a-b", "kit/a_b", "kit/c"]), [None, None, Some(0)]);
    assert_eq!(keep.usage(Some("kit/a_b"), 1, ask()).unwrap().items[0].uses, Some(0));
}

#[test]
fn records_show_a_skill_to_be_unused_only_if_their_agent_has_it_and_say_how_far_back_they_go() {
    let home = home_with_old(&["kit/a"]);
    talk(&home, "one").says(4, "hi").save(&home);
    let keep = counting(open(&home));
    assert_eq!(uses(&keep, ["kit/a"]), [None]);
    done(keep.connect(&["claude-code"], ask()));
    assert_eq!(uses(&keep, ["kit/a"]), [Some(0)]);
    assert_eq!([30, 2].map(|days| keep.usage(None, days, ask()).unwrap().days_on_record), [5, 2]);
}
