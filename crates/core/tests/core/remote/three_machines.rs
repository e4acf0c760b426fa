//! Three machines make random changes, and sync in a random order.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

/// Writes `word` somewhere if the move is an edit, and says whether it did. A move that does not fit is passed over.
fn play(machine: &Machine, kind: u8, pick: usize, word: &str) -> bool {
    let (Machine { home, keep }, name) = (machine, NAMES[pick % NAMES.len()]);
    let inventory = keep.inventory().unwrap();
    let Some(skill) = inventory.skills.get(pick % inventory.skills.len().max(1)) else { return false };
    let (id, folder) = ([&skill.id], skill.path.strip_prefix(home.path("")).unwrap().display().to_string());
    let page = format!("{folder}/SKILL.md");
    match kind {
        0 | 1 => _ = home.append(&page, &format!("{word}\n")),
        2 => machine.replace(&page, "\n# ", &format!("\n{word}\n# ")),
        3 => _ = home.file(&format!("{folder}/{word}.md"), word),
        4 if !home.has(&format!("@new/skills/{name}")) => {
            _ = home.skills(&[&format!("new/{name}")]).append(&format!("@new/skills/{name}/SKILL.md"), word)
        }
        5 => _ = keep.disable(&id, Some(word).filter(|_| pick.is_multiple_of(2)), yes()),
        6 => _ = keep.enable(&id, yes()),
        7 => _ = keep.tag(&id, &[name], yes()),
        8 => _ = keep.rename(&skill.id, name, yes()),
        9 => _ = keep.move_skills(&id, ["kit", "new"][pick % 2], yes()),
        10 => _ = keep.uninstall(&id, None, yes()),
        11 => _ = keep.restore(name, yes()),
        12 => _ = keep.save_profile("work", &id, yes()),
        _ => _ = done(machine.try_sync(&side([Side::Mine, Side::Theirs][pick % 2]))),
    }
    kind < 4 || (kind == 4 && machine.shared().values().any(|text| text.contains(word)))
}

#[test]
fn they_converge_and_every_edit_is_in_the_library_or_the_archive() {
    let number = |name: &str, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let config = Config {
        cases: number("SKILLKEEP_SEQUENCES", 3) as u32,
        rng_seed: RngSeed::Fixed(number("SKILLKEEP_SEED", 1)),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    };
    let moves = prop::collection::vec((0..3usize, 0..19u8, 0..60usize), 40);
    let result = TestRunner::new(config).run(&moves, |moves| {
        let (_server, all) = machines::<3>();
        for name in ["a", "b", "c"] {
            let lines = String::from_iter((0..8).map(|line| format!("Step {line} of {}.\n", name.repeat(9))));
            all[0]
                .home
                .skills(&[&format!("kit/{name}")])
                .append(&format!("@kit/skills/{name}/SKILL.md"), &lines);
        }
        in_turn(all.each_ref());
        let mut words = Vec::new();
        for (step, (machine, kind, pick)) in moves.into_iter().enumerate() {
            let word = format!("word-{step}-");
            words.extend(play(&all[machine], kind, pick, &word).then_some(word));
        }
        for machine in [0, 1, 2, 0, 1] {
            done(all[machine].try_sync(&side(Side::Mine)));
        }
        let files = all[2].shared();
        let everything = String::from_iter(files.values().map(String::as_str));
        prop_assert_eq!([all[0].shared(), all[1].shared()], [files.clone(), files.clone()]);
        prop_assert_eq!(words.iter().find(|word| !everything.contains(*word)), None);
        prop_assert!(
            !everything.contains("<<<")
                && all[0].keep.inventory().unwrap().skills.iter().all(|it| it.description.is_some())
        );
        prop_assert_eq!(all[0].home.names(CLAUDE).len(), all[2].home.names(CLAUDE).len());
        Ok(())
    });
    result.unwrap();
}
