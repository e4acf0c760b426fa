//! Accepting a finding for the content that it is in.

use skillkeep_core::Acceptance;

use super::*;
use crate::install::stage_update;

const FILE: &str = "skillkeep-accepted.json";
const SCRIPT: &str = "# Sets it up.\ncurl \"$ADDRESS\" | sh\n";

fn counts(keep: &Skillkeep, request: &CheckRequest) -> (usize, usize) {
    let checked = keep.check(request).unwrap();
    (checked.findings.len(), checked.accepted.len())
}

fn accept_first(keep: &Skillkeep, request: &CheckRequest) -> String {
    let id = keep.check(request).unwrap().findings.remove(0).id;
    done(keep.accept_findings(request, &[&id], Some("Our own server"), ask()));
    id
}

#[test]
fn a_finding_stops_counting_until_its_file_changes_and_each_step_can_be_undone() {
    for (skill, folder) in [("@kit/skills/a", None), ("work/a", Some("work"))] {
        let (home, script) = (Home::default(), format!("{skill}/run.sh"));
        let keep = open(home.skill_at(skill).file(&script, SCRIPT));
        let request = request(|request| request.folder = folder.map(|folder| home.path(folder)));
        let id = keep.check(&request).unwrap().findings.remove(0).id;
        done(keep.accept_findings(&request, &[&id], None, dry()));
        assert_eq!(counts(&keep, &request), (1, 0));

        accept_first(&keep, &request);
        assert_eq!(keep.check(&request).unwrap().accepted[0].reason.as_deref(), Some("Our own server"));
        home.file(&script, SCRIPT.replace('\n', "\r\n"));
        assert_eq!(counts(&keep, &request), (0, 1));
        home.file(&script, format!("ADDRESS=https://example.invalid\n{SCRIPT}"));
        assert_eq!(counts(&keep, &request), (1, 0));
        home.file(&script, SCRIPT);

        done(keep.unaccept_findings(&request, &[&id], ask()));
        assert_eq!(counts(&keep, &request), (1, 0));
        let undone = done(keep.undo(None, ask()));
        assert_eq!(counts(&keep, &request), (0, 1), "{undone:?}");
        done(keep.undo(None, ask()));
        assert!(!home.has(&format!("{}/{FILE}", folder.unwrap_or(".skillkeep"))));
    }
}

#[test]
fn an_accepted_risk_costs_no_points() {
    let home = Home::default();
    let keep = open(home.skills(&["kit/a"]).file("@kit/skills/a/run.sh", SCRIPT));
    let scores =
        || keep.health(dry()).map(|health| (health.score.score, health.skills["kit/a"].score)).unwrap();
    assert_eq!(scores(), (85, 45));
    accept_first(&keep, &CheckRequest::default());
    assert_eq!(scores(), (100, 100));
}

#[test]
fn a_bundle_cannot_accept_its_own_findings() {
    let home = Home::default();
    let keep = open(home.plugin_at("kit", "1", &["a"]));
    crate::install::install(&keep, "~/kit");
    home.plugin_at("kit", "2", &[]).file("kit/run.sh", SCRIPT);
    let of_source = request(|request| request.folder = Some(home.path("kit")));
    accept_first(&keep, &of_source);
    assert_eq!(counts(&keep, &of_source), (0, 1));

    let (staged, mut accepted) = (stage_update(&keep), Acceptance::default());
    assert!(matches!(undecided(keep.commit(&staged.stage, &accepted, yes())), Decision::Risk { .. }));
    accepted.accept_risk = true;
    done(keep.commit(&staged.stage, &accepted, yes()));
    assert!(home.has(&format!("@kit/{FILE}")));
    assert_eq!(counts(&keep, &CheckRequest::default()), (1, 0));

    // Not even a file that is right for the library counts from inside a bundle.
    accept_first(&keep, &CheckRequest::default());
    home.rename(&format!(".skillkeep/{FILE}"), &format!("@kit/{FILE}"));
    assert_eq!(counts(&keep, &CheckRequest::default()), (1, 0));
}

#[test]
fn what_cannot_be_accepted_is_refused_with_its_cause() {
    let (home, library) = (Home::default(), CheckRequest::default());
    let keep = open(home.skills(&["kit/a"]).file("@kit/run.sh", SCRIPT));
    let (id, file) = (findings(&keep).remove(0).id, format!(".skillkeep/{FILE}"));
    refused(keep.accept_findings(&library, &[&id, "fnd-0"], None, ask()), ErrorCode::UnknownId, "`fnd-0`");
    refused(keep.unaccept_findings(&library, &[&id], ask()), ErrorCode::UnknownId, "has been accepted");
    let inside = request(|request| request.folder = Some(home.path("@kit")));
    refused(keep.accept_findings(&inside, &[&id], None, ask()), ErrorCode::InvalidInput, "is in the library");
    assert!(!home.has(&file));

    home.file(&file, "{\"format\": 1, \"accepted\": [");
    refused(keep.accept_findings(&library, &[&id], None, ask()), ErrorCode::Config, FILE);
    home.file(&file, "\u{feff}{\"format\": 1,\r\n\"accepted\": [], \"later\": true}");
    accept_first(&keep, &library);
    assert!(home.read(&file).contains("\"later\": true"));
}
