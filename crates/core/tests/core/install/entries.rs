//! Where marketplaces are kept, and the ways in which their entries name a source.

use serde_json::json;
use skillkeep_testkit::{Reply, Server};

use super::*;
use crate::{ids, open};

/// Makes git read github.com from the folder `forge`.
pub(super) fn github_in_folder(home: &Home) -> &Home {
    let forge = file_url(home, "forge");
    home.file(".gitconfig", format!("[url \"{forge}/\"]\ninsteadOf = https://github.com/\n"))
}

#[test]
fn copilot_s_marketplaces_and_manifests_are_read() {
    for location in [".github/plugin/marketplace.json", ".plugin/marketplace.json", "marketplace.json"] {
        let home = Home::default();
        let plugins = [("bare", "bare"), ("dotted", "./dotted/"), ("full", "./plugins/full")].map(|(name, source)| {
            let manifest = json!({ "name": name, "version": "1.2.0", "skills": ["./own/a/"], "agents": ["./team/"] });
            home.file(&format!("shop/plugins/{name}/.github/plugin/plugin.json"), manifest.to_string())
                .skill_at(&format!("shop/plugins/{name}/own/a"))
                .file(&format!("shop/plugins/{name}/team/helper.agent.md"), "---\ndescription: Helps\n---\nHelp.\n");
            json!({ "name": name, "source": source })
        });
        let list = json!({ "name": "shop", "metadata": { "pluginRoot": "./plugins" }, "plugins": plugins });
        home.file(&format!("shop/{location}"), list.to_string());
        let keep = open(&home);
        assert_eq!(install(&keep, "~/shop").ids, ["bare", "dotted", "full"], "{location}");
        let inventory = keep.inventory().unwrap();
        assert_eq!((inventory.skills.len(), inventory.parts.len()), (3, 3));
        assert!(inventory.bundles.iter().all(|bundle| bundle.version.as_deref() == Some("1.2.0")));
    }
}

#[test]
fn the_skills_beside_a_copilot_marketplace_stay_on_offer() {
    let home = Home::default();
    home.skill_at("shop/skills/own").skill_at("shop/skills/more").plugin_at(
        "shop/plugins/kit",
        "1.0.0",
        &["a"],
    );
    let keep = open(&home);
    install_some(&keep, "~/shop", &["own"]);
    let list = json!({ "name": "shop", "plugins": [{ "name": "kit", "source": "plugins/kit" }] });
    home.file("shop/.github/plugin/marketplace.json", list.to_string());
    assert_eq!(super::sites::statuses(&keep), [skillkeep_core::UpdateStatus::Current]);
    try_stage(&keep, &request("~/shop", &["more"])).unwrap();
}

#[test]
fn another_kind_of_marketplace_json_hides_no_skills() {
    let home = Home::default();
    home.skill_at("kit/skills/a").file("kit/marketplace.json", r#"{"plugins": [{"name": "a", "price": 0}]}"#);
    let keep = open(&home);
    install(&keep, "~/kit");
    assert_eq!(ids(&keep), ["kit/a"]);
}

#[test]
fn every_spelling_of_a_repository_in_a_list_means_github_com_whatever_gh_host_says() {
    let (home, enterprise) = (Home::default(), Server::new(|_| Reply::Status(404)));
    github_in_folder(&home).plugin_at("forge/acme/all/kit", "1.0.0", &["a"]).commit_all("forge/acme/all");
    home.git("forge/acme/all", &["tag", "v1"]);
    home.plugin_at("forge/acme/all/kit", "2.0.0", &[]).commit_all("forge/acme/all");
    let keep = open_with(&home, &[("GH_HOST", &enterprise.url(""))]);
    for source in [
        json!({ "source": "github", "repo": "acme/all", "path": "kit", "ref": "v1" }),
        json!({ "source": "github", "repo": "acme/all/kit#v1" }),
        json!({ "source": "git-subdir", "url": "acme/all", "path": "./kit/", "ref": "v1" }),
        json!({ "type": "github", "repository": "acme/all", "subdir": "kit", "tag": "v1" }),
        json!({ "repo": "acme/all:kit", "branch": "v1" }),
        json!("github:acme/all/kit#v1"),
        json!("https://github.com/acme/all/tree/v1/kit"),
    ] {
        marketplace(&home, "shop", json!([{ "name": "kit", "source": source }]));
        let item =
            stage(&keep, "~/shop").unwrap_or_else(|error| panic!("{source}: {error:?}")).items.remove(0);
        assert_eq!(
            item.source.fetched_from.as_deref(),
            Some("https://github.com/acme/all#v1:kit"),
            "{source}"
        );
    }
    let feed = json!({ "plugins": [{ "pluginId": "kit", "source": { "url": "acme/all", "path": "kit" } }] });
    stage(&keep, home.file("feed.json", feed.to_string()).path("feed.json").to_str().unwrap()).unwrap();
    assert!(enterprise.requests().is_empty());
    assert_eq!(keep.sources().unwrap()[0].source, "https://github.com/anthropics/skills");
    assert_eq!(open(&home).sources().unwrap()[0].source, "anthropics/skills");
}

#[test]
fn a_url_may_be_the_marketplace_s_own_folder_or_an_archive() {
    let home = Home::default();
    home.plugin_at("shop", "1.0.0", &["a"]).plugin_at("web/box", "1.0.0", &["z"]).pack("web/box");
    let server = Server::of_files(&home.path("web"));
    let entry = |name: &str, url: &str| json!({ "name": name, "source": { "source": "url", "url": url } });
    marketplace(&home, "shop", json!([entry("shop", "./"), entry("box", &server.url("box.tar.gz"))]));
    assert_eq!(install(&open(&home), "~/shop").ids, ["shop", "box"]);
}

#[test]
fn a_remote_list_leads_neither_to_this_machine_nor_over_plain_http() {
    let (home, near) = (Home::default(), Server::new(|_| Reply::Status(404)));
    let npm =
        json!({ "name": "npm", "source": { "source": "npm", "package": "kit", "registry": near.url("") } });
    let site = json!({ "name": "site", "source": near.url(".well-known/skills/a") });
    let lists = json!({ "plugins": [npm, site], "skills": [{ "name": "a", "files": ["SKILL.md"] }] });
    let onward = near.url("index.json");
    // The proxy stands in for the remote host.
    let proxy = Server::new(move |request| match request.target.contains("/moved/") {
        true => Reply::Redirect(onward.clone()),
        false => Reply::Body(lists.to_string().into()),
    });
    let keep = open_with(&home, &[("http_proxy", &proxy.url("")), ("NO_PROXY", "127.0.0.1")]);
    for (path, name, words) in [
        ("shop.json", "npm", "on this machine"),
        ("shop.json", "site", "on this machine"),
        ("moved/.well-known/skills", "a", "on this machine"),
        (".well-known/skills", "a", "not served over HTTPS"),
    ] {
        let failure = try_stage(&keep, &request(&format!("http://far.example/{path}"), &[name])).unwrap_err();
        assert!(failure.message.contains(words), "{path}: {failure:?}");
    }
    assert!(near.requests().is_empty());
}
