//! Installing, updating, importing and discovering.

mod auto_updates;
mod choosing;
mod corpus;
mod directory;
mod discover;
mod entries;
mod import;
mod import_clashes;
mod import_links;
mod import_nested;
mod import_parts;
mod import_plugins;
mod layouts;
mod needs;
mod npm;
mod parts;
mod provenance;
mod remote;
mod repositories;
mod safety;
mod sites;
mod updates;

use serde_json::Value;
use skillkeep_core::{Acceptance, Host, Progress, Report, Result, Skillkeep, Stage, StageRequest, Staging};
use skillkeep_testkit::Home;

use crate::{ask, done};

const NONE: &[&str] = &[];
const STAGES: &str = ".skillkeep/runtime/stages";

fn request(source: &str, select: &[&str]) -> StageRequest {
    let mut request = StageRequest::default();
    (request.source, request.select) =
        (source.to_owned(), select.iter().map(|name| (*name).to_owned()).collect());
    request
}

fn everything(source: &str) -> StageRequest {
    let mut request = request(source, &[]);
    request.all = true;
    request
}

fn try_stage(keep: &Skillkeep, request: &StageRequest) -> Result<Stage> {
    match keep.stage(request, ask(), &Progress::default())? {
        Staging::Staged(stage) => Ok(*stage),
        Staging::Undecided(decision) => panic!("needs a decision: {decision:?}"),
    }
}

fn stage(keep: &Skillkeep, source: &str) -> Result<Stage> {
    try_stage(keep, &everything(source))
}

#[track_caller]
pub(crate) fn commit(keep: &Skillkeep, stage: &Stage) -> Report {
    done(keep.commit(&stage.stage, &Acceptance::default(), ask()))
}

#[track_caller]
pub(crate) fn install(keep: &Skillkeep, source: &str) -> Report {
    commit(keep, &stage(keep, source).unwrap())
}

#[track_caller]
pub(crate) fn install_some(keep: &Skillkeep, source: &str, select: &[&str]) -> Report {
    commit(keep, &try_stage(keep, &request(source, select)).unwrap())
}

#[track_caller]
pub(crate) fn stage_update(keep: &Skillkeep) -> Stage {
    keep.stage_updates(NONE, ask(), &Progress::default()).unwrap().stage.unwrap()
}

fn accepting(change: impl FnOnce(&mut Acceptance)) -> Acceptance {
    let mut accepted = Acceptance::default();
    change(&mut accepted);
    accepted
}

pub(crate) fn open_with(home: &Home, variables: &[(&str, &str)]) -> Skillkeep {
    let variables = variables.iter().map(|(name, value)| (name.into(), value.into()));
    Skillkeep::open(&Host::new(home.path(""), variables), None).unwrap()
}

fn marker(home: &Home, folder: &str) -> Value {
    serde_json::from_str(&home.read(&format!("{folder}/.registry.json"))).unwrap()
}

pub(crate) fn marketplace(home: &Home, folder: &str, plugins: Value) {
    home.file(
        &format!("{folder}/.claude-plugin/marketplace.json"),
        serde_json::json!({ "name": "shop", "plugins": plugins }).to_string(),
    );
}

pub(crate) fn enabled(keep: &Skillkeep) -> Vec<String> {
    keep.inventory()
        .unwrap()
        .skills
        .iter()
        .filter(|skill| skill.enabled)
        .map(|skill| skill.id.clone())
        .collect()
}

pub(crate) fn file_url(home: &Home, folder: &str) -> String {
    format!("file://{}", home.path(folder).display())
}
