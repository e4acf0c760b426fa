//! Runs every `console` block of the manual on a terminal, and compares the output with the page.
//!
//! Each page has a scratch home of its own. docs/development/manual.md says how to write such a page.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use regex::{Captures, Regex};
use sha2::{Digest, Sha256};
use skillkeep_testkit::{Home, Running, wait_for};

use super::{keep_current, name_of, pages, repository};
use crate::PROGRAM;

const QUESTIONS: [&str; 2] = ["[y/N] ", "[m/t] "];
const SHOWN_HOME: &str = "/home/you";
const SHOWN_TIME: &str = "2026-03-02 09:30";

/// Commits get the same ids in every run, and `https://git.example.com/` is the folder `~/.server`.
const PREPARATION: &str = r#"
cp -r "$EXAMPLES" examples
git config --global user.name You
git config --global user.email you@example.com
git config --global init.defaultBranch main
git config --global "url.file://$HOME/.server/.insteadOf" https://git.example.com/
"#;

/// A reader's shell. Its working folder lasts from one command to the next.
struct Shell {
    home: Home,
    /// For the files of the test itself, which a command must not see in the home.
    scratch: Home,
    /// Ids differ from run to run. Each is here with the fixed one that the page shows in its place.
    ids: Vec<(String, String)>,
}

impl Shell {
    fn new() -> Result<Self, String> {
        let shell = Self { home: Home::bare(), scratch: Home::bare(), ids: Vec::new() };
        shell.scratch.file("folder", "");
        shell.set_up(PREPARATION)?;
        Ok(shell)
    }

    fn command(&self, program: &str) -> Command {
        let programs = Path::new(PROGRAM).parent().unwrap().display();
        let mut command = self.home.command(program);
        command
            .env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()))
            .env("EXAMPLES", repository().join("docs/examples"))
            .envs([("SHELL", "/bin/bash"), ("TERM", "dumb"), ("NO_COLOR", "1"), ("GIT_PAGER", "cat")])
            .envs([("GIT_ALLOW_PROTOCOL", "file"), ("GIT_CONFIG_NOSYSTEM", "1")])
            .envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2026-03-02T09:30:00Z")));
        command
    }

    /// Runs what a page does out of the reader's sight. It always starts in the home folder.
    fn set_up(&self, script: &str) -> Result<(), String> {
        let output = self.command("bash").args(["-euc", script]).output().unwrap();
        if output.status.success() { Ok(()) } else { Err(format!("this setup failed: {script}\n{output:?}")) }
    }

    /// Runs a command, types the answers as it asks for them, and returns its exit code and the screen.
    fn run(&mut self, line: &str, answers: &[&str]) -> (i32, String) {
        let line = self.ids.iter().fold(line.to_owned(), |line, (real, shown)| line.replace(shown, real));
        let folder = self.scratch.path("folder");
        let script = format!("trap 'printf %s \"$PWD\" > \"{}\"' EXIT\n{line}", folder.display());
        let mut command = self.command("script");
        // A setup may have removed the working folder. The next command then starts at home.
        if let Ok(working_folder) = fs::canonicalize(self.scratch.read("folder")) {
            command.current_dir(working_folder);
        }
        command
            .args(["-qec", &script, "/dev/null"])
            .stdin(Stdio::piped())
            .stdout(fs::File::create(self.scratch.path("screen")).unwrap());
        let mut running = Running(command.spawn().unwrap());
        let (mut keyboard, mut answered) = (running.0.stdin.take().unwrap(), 0);
        let screen = || String::from_utf8_lossy(&fs::read(self.scratch.path("screen")).unwrap()).into_owned();
        let status = wait_for(&format!("`{line}` to end"), || {
            if QUESTIONS.iter().map(|end| screen().matches(end).count()).sum::<usize>() > answered {
                writeln!(keyboard, "{}", answers.get(answered).unwrap_or(&"n")).unwrap();
                answered += 1;
            }
            running.0.try_wait().unwrap()
        });
        let screen = screen();
        (status.code().unwrap(), self.same_in_every_run(&screen))
    }

    fn same_in_every_run(&mut self, screen: &str) -> String {
        let text = screen.replace(self.home.path("").to_str().unwrap(), SHOWN_HOME);
        let text = Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d").unwrap().replace_all(&text, SHOWN_TIME);
        let id = Regex::new(r"\b(arc|evt|op|stage)-[0-9a-z]{12}\b").unwrap();
        let text = id.replace_all(&text, |found: &Captures| {
            if let Some((_, shown)) = self.ids.iter().find(|(real, _)| *real == found[0]) {
                return shown.clone();
            }
            let digest = Sha256::digest(self.ids.len().to_string());
            let digits = digest[..12].iter().filter_map(|byte| char::from_digit(u32::from(byte % 36), 36));
            let shown = format!("{}-{}", &found[1], String::from_iter(digits));
            self.ids.push((found[0].to_owned(), shown.clone()));
            shown
        });
        text.lines().map(|line| line.trim_end().to_owned() + "\n").collect()
    }

    /// A block with today's output. Its last command must end with `exit`, and the others with 0.
    fn replay(&mut self, block: &str, exit: i32) -> Result<String, String> {
        let block = format!("\n{block}");
        let mut commands = block.split("\n$ ");
        if commands.next() != Some("") {
            return Err(format!("this block does not start with a command:{block}"));
        }
        let (mut commands, mut replayed) = (commands.peekable(), String::new());
        while let Some(written) = commands.next() {
            let (line, output) = written.split_once('\n').unwrap_or((written, ""));
            let answers = output
                .lines()
                .filter_map(|line| QUESTIONS.iter().find_map(|end| Some(line.split_once(end)?.1)));
            let (code, screen) = self.run(line, &Vec::from_iter(answers));
            let expected = if commands.peek().is_some() { 0 } else { exit };
            if code != expected {
                return Err(format!("`{line}` exited with {code}, and not with {expected}:\n{screen}"));
            }
            replayed += &format!("$ {line}\n{screen}");
        }
        Ok(replayed)
    }
}

/// The page as it would be with today's output.
fn replay(page: &str) -> Result<String, String> {
    let part = Regex::new(r"(?ms)^<!-- setup\n(.*?)^-->$|^```console(?: exit=(\d+))?\n(.*?)^```$").unwrap();
    let (mut shell, mut replayed, mut end) = (Shell::new()?, String::new(), 0);
    for found in part.captures_iter(page) {
        let Some(block) = found.get(3) else {
            shell.set_up(&found[1])?;
            continue;
        };
        let exit = found.get(2).map_or(0, |code| code.as_str().parse().unwrap());
        replayed += &page[end..block.start()];
        replayed += &shell.replay(block.as_str(), exit)?;
        end = block.end();
    }
    Ok(replayed + &page[end..])
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        if text.contains("\n```console") {
            count += 1;
            let replayed = replay(&text).map_err(|failure| format!("{}: {failure}", name_of(&page)));
            failures.extend(replayed.and_then(|current| keep_current(&page, &current)).err());
        } else {
            assert!(!page.starts_with(repository().join("docs/guides")), "{page:?} runs no command");
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn wrong_output_and_a_wrong_exit_code_are_found() {
    assert_eq!(replay("```console\n$ echo new\nold\n```\n").unwrap(), "```console\n$ echo new\nnew\n```\n");
    assert!(replay("```console\n$ skillkeep show nothing\n```\n").is_err());
    assert!(replay("```console exit=1\n$ skillkeep list\n```\n").is_err());
    assert!(replay("<!-- setup\nfalse\n-->\n").is_err());
}
