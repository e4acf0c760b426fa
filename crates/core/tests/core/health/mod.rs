//! Checking, fixing and scoring.

mod accepted;
mod bad_skills;
mod budget;
mod cap;
mod fixes;
mod machine;
mod overlaps;
mod risks;
mod rules;
mod sarif;
mod scores;
mod trim;
mod wordings;

use skillkeep_core::{CheckRequest, Checked, Finding, Risk, Severity};

use crate::*;

fn request(change: impl FnOnce(&mut CheckRequest)) -> CheckRequest {
    let mut request = CheckRequest::default();
    change(&mut request);
    request
}

fn findings(keep: &Skillkeep) -> Vec<Finding> {
    keep.check(&CheckRequest::default()).unwrap().findings
}

fn check_folder(home: &Home, folder: &str) -> Result<Checked> {
    Checked::folder(&host(home), &home.path(folder), &CheckRequest::default())
}

fn hook(command: &str) -> String {
    serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}
