//! Rewrites the paths that this machine has on record, after a library or the home folder has moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::mount::parts::ledger::Ledger;
use crate::platform::Host;
use crate::settings::{Move, Settings};
use crate::stamp;

impl Move {
    pub(super) fn now(folders: BTreeMap<PathBuf, PathBuf>) -> Self {
        Self { at: stamp::iso(jiff::Timestamp::now()), folders, is_done: false }
    }

    /// A path that has been rewritten already stays, even if the new folder lies in the old one, so that the work
    /// can be repeated after a kill.
    pub(super) fn new_path(&self, path: PathBuf) -> PathBuf {
        let places = self.folders.iter().flat_map(|(old, new)| [(new, None), (old, Some(new))]);
        let inside = places.filter_map(|(folder, new)| Some((path.strip_prefix(folder).ok()?, new)));
        match inside.min_by_key(|(below, _)| below.as_os_str().len()) {
            Some((below, Some(new))) => new.components().chain(below.components()).collect(),
            _ => path,
        }
    }

    /// Notes the move in each library that `is_affected` picks by its old root, for its links to follow.
    pub(super) fn apply(
        &self,
        host: &Host,
        settings: &mut Settings,
        is_affected: impl Fn(&Path) -> bool,
    ) -> Result<()> {
        let libraries = std::mem::take(&mut settings.libraries);
        *settings = self.rewritten(settings)?;
        for (old_root, mut library) in libraries {
            if !is_affected(&old_root) {
                settings.libraries.entry(old_root).or_insert(library);
                continue;
            }
            let root = self.new_path(old_root.clone());
            // The old ledger goes only once the settings no longer lead to it.
            self.rewritten(&Ledger::of_root(host, &old_root)?)?.save_for(host, &root)?;
            let (mut former_roots, mut moves) = (library.former_roots.clone(), library.moves.clone());
            library = self.rewritten(&library)?;
            former_roots.insert(old_root);
            former_roots.remove(&root);
            moves.push(self.clone());
            (library.former_roots, library.moves) = (former_roots, moves);
            settings.libraries.insert(root, library);
        }
        Ok(())
    }

    /// Every key and text is looked at, so that no path which is added to a record can be forgotten here.
    pub(super) fn rewritten<T: Serialize + DeserializeOwned>(&self, record: &T) -> Result<T> {
        let json = serde_json::to_value(record).and_then(|json| serde_json::from_value(self.in_json(json)));
        json.map_err(|cause| Error::state(format!("the paths on record cannot be rewritten: {cause}")))
    }

    fn in_json(&self, json: Value) -> Value {
        let in_text = |text: String| self.new_path(text.into()).to_string_lossy().into_owned();
        let in_entry = |(key, item): (String, Value)| {
            // A step holds the text of a file under these keys, and that may begin like a path.
            let is_content = item.is_string() && ["content", "before", "after"].contains(&key.as_str());
            (in_text(key), if is_content { item } else { self.in_json(item) })
        };
        match json {
            Value::String(text) => in_text(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.in_json(item)).collect(),
            Value::Object(keys) => keys.into_iter().map(in_entry).collect(),
            other => other,
        }
    }
}
