//! Shows how skills of one name differ, and asks which of them agents should get.

use skillkeep_core::{NameClash, Namesake};

use crate::review;
use crate::terminal::{BOLD, DIM, PLAIN, Terminal, cell, counted, tilde};

pub fn show(terminal: &Terminal, clash: &NameClash) {
    terminal.line(BOLD, format!("{} are called {}:", counted(clash.skills.len(), "skill"), clash.name));
    terminal.table(clash.skills.iter().enumerate().map(|(position, skill)| {
        vec![cell(PLAIN, format!("  {}", position + 1)), cell(PLAIN, &skill.id), cell(DIM, place(skill))]
    }));
    let [first, others @ ..] = &clash.skills[..] else { return };
    for skill in others {
        if skill.differences.is_empty() {
            terminal.line(PLAIN, format!("{} has the same files as {}.", skill.id, first.id));
        }
        let titled = skill.differences.iter().map(|file| {
            (format!("{}, from {} (-) to {} (+)", file.path, first.id, skill.id), file.diff.clone())
        });
        review::show_diffs(terminal, &Vec::from_iter(titled));
    }
}

/// The id of the skill that agents should get, or `None` for all of them.
pub fn ask(terminal: &Terminal, clash: &NameClash) -> Option<String> {
    let numbers = Vec::from_iter((1..=clash.skills.len()).map(|number| number.to_string()));
    let question =
        format!("Which should your agents get? The rest is kept, switched off. [{}/All]", numbers.join("/"));
    loop {
        let answer = terminal.ask(&question)?;
        if ["", "a", "all"].contains(&answer.to_lowercase().as_str()) {
            return None;
        }
        let mut choices = numbers.iter().zip(&clash.skills);
        match choices.find(|(number, skill)| **number == answer || skill.id == answer) {
            Some((_, skill)) => return Some(skill.id.clone()),
            None => terminal.warning(format!("`{answer}` is not one of the choices")),
        }
    }
}

fn place(skill: &Namesake) -> String {
    match skill.in_library {
        true => "in the library".to_owned(),
        false => Vec::from_iter(skill.paths.iter().map(|path| tilde(path))).join(", "),
    }
}
