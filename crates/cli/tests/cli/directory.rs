//! `skillkeep search` with the public directory, which here is a loopback server.

use skillkeep_testkit::{Reply, Server};

use super::*;

#[test]
fn the_directory_is_offered_then_searched_and_never_hides_the_local_results() {
    let home = Home::default();
    let answer = json!({ "skills": [{ "name": "PDF forms", "source": "acme/kit", "installs": 7 }] });
    let server = Server::new(move |request| match request.target.contains("q=pdf") {
        true => Reply::Body(answer.to_string().into()),
        false => Reply::Status(503),
    });
    let search = |line: &str| {
        let output = command(&home, line).env("SKILLS_API_URL", server.url("")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(search("search pdf").contains("config set search-directory on") && server.requests().is_empty());
    home.plugin_at("slides", "1.0.0", &["a"]);
    object(&home, "sources add ./slides", 0);
    object(&home, "config set search-directory on", 0);
    assert_eq!(object(&home, "config", 0)["search_directory"], true);
    let row = r#"PDF forms  7 installs  skillkeep install https://github.com/acme/kit --select "PDF forms""#;
    assert!(search("search pdf").contains(row));
    let failed = search("search slides");
    assert!(failed.contains("  slides") && failed.contains("503"), "{failed}");
    let failed: Value = serde_json::from_str(&search("search slides --json")).unwrap();
    assert_eq!((&failed["results"][0]["name"], &failed["directory"]), (&json!("slides"), &json!([])));
    assert_keys(&failed["directory_error"], "code message");
}
