//! Projects, their locks, suggestions, profiles and adepts.

mod adepts;
mod choosing;
mod locking;
mod parts;
mod profiles;
mod renames;
mod suggestions;
mod teams;
mod vendoring;

use skillkeep_core::{LockStatus, Skillkeep};
use skillkeep_testkit::Home;

const IN_APP: &str = "app/.claude/skills";

/// With a git repository in `~/app`.
fn home_with_app(skills: &[&str]) -> Home {
    let home = Home::default();
    home.skills(skills).file("app/README.md", "").commit_all("app");
    home
}

fn states(keep: &Skillkeep, home: &Home) -> Vec<(String, LockStatus)> {
    keep.project(&home.path("app")).unwrap().items.into_iter().map(|item| (item.id, item.state)).collect()
}
