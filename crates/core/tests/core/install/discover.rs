use serde_json::json;
use skillkeep_core::ErrorCode;

use super::*;
use crate::{open, refused};

#[test]
fn sources_are_searched_from_their_cache() {
    let home = Home::default();
    home.plugin_at("shop/docs", "1.0.0", &["pdf-forms", "slides"]).plugin_at("shop/pdf", "1.0.0", &[]);
    marketplace(
        &home,
        "shop",
        json!([{ "name": "docs", "source": "./docs" }, { "name": "pdf", "source": "./pdf" }]),
    );
    home.commit_all("shop");
    let (keep, source, progress) = (open(&home), file_url(&home, "shop"), Progress::default());
    assert!(keep.sources().unwrap().iter().all(|known| !known.added) && keep.search("").unwrap().is_empty());
    assert!(keep.add_source("~/nothing", ask(), &progress).is_err());
    keep.add_source(&source, ask(), &progress).unwrap();
    keep.add_source(&source, ask(), &progress).unwrap();
    assert_eq!(keep.sources().unwrap().iter().filter(|known| known.added).count(), 1);

    install_some(&keep, &source, &["docs"]);
    home.plugin_at("shop/docs", "2.0.0", &[]).commit_all("shop");
    keep.refresh_sources(NONE, &progress).unwrap();
    home.remove("shop");
    let found = || {
        keep.search("PDF")
            .unwrap()
            .into_iter()
            .map(|it| (it.offer.name, it.matching_skills, it.installed, it.has_update))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        found(),
        [
            ("pdf".into(), vec![], None, false),
            ("docs".into(), vec!["pdf-forms".into()], Some("docs".into()), true)
        ]
    );
    let offline = keep.refresh_sources(NONE, &progress).unwrap().remove(0);
    assert_eq!((offline.error.is_some(), offline.offers, found().len()), (true, 2, 2));

    keep.remove_source(&source, ask()).unwrap();
    refused(keep.remove_source(&source, ask()), ErrorCode::UnknownResource, "not one of your sources");
    assert!(found().is_empty());
}
