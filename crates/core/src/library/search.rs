//! The one order of search results. `ui/src/shared/search.ts` is its twin, which answers each keystroke in the
//! window, and both are tested with `search-cases.json` beside that file.

use super::model::Inventory;

/// What the user typed.
pub(crate) struct Query {
    words: Vec<String>,
    /// The words as a name would spell them.
    name: String,
}

/// What is searched of one skill, part, bundle or plugin.
pub(crate) struct Searched<'a> {
    pub(crate) id: &'a str,
    pub(crate) name: &'a str,
    /// Its title, or what kind of part it is.
    pub(crate) label: Option<&'a str>,
    pub(crate) description: Option<&'a str>,
    pub(crate) is_skill: bool,
}

/// How well something fits a query. The least is the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    place: Place,
    /// Of two names that have the words, the shorter has less besides them.
    name_length: usize,
    is_not_skill: bool,
}

/// Where the words were found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    WholeName,
    StartOfName,
    WordsOfName,
    InsideName,
    Id,
    Anywhere,
}

impl Query {
    pub(crate) fn new(text: &str) -> Self {
        let words = Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
        Self { name: words.join("-"), words }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// None unless it has every word. Everything fits an empty query equally well.
    pub(crate) fn rank(&self, item: &Searched) -> Option<Rank> {
        if self.is_empty() {
            return Some(Rank { place: Place::Anywhere, name_length: 0, is_not_skill: false });
        }
        let has_all = |text: &str| self.words.iter().all(|word| text.contains(word));
        let texts =
            [item.id, item.name, item.label.unwrap_or_default(), item.description.unwrap_or_default()];
        if !has_all(&texts.join(" ").to_lowercase()) {
            return None;
        }
        let (id, name) = (item.id.to_lowercase(), item.name.to_lowercase().replace(' ', "-"));
        let starts_word = |word: &String| name.starts_with(word) || name.contains(&format!("-{word}"));
        let place = match () {
            () if name == self.name || format!("/{id}").ends_with(&format!("/{}", self.name)) => {
                Place::WholeName
            }
            () if name.starts_with(&self.name) => Place::StartOfName,
            () if self.words.iter().all(starts_word) => Place::WordsOfName,
            () if has_all(&name) => Place::InsideName,
            () if has_all(&id) => Place::Id,
            () => Place::Anywhere,
        };
        let is_partly_name = Place::WholeName < place && place < Place::Id;
        let name_length = if is_partly_name { name.chars().count() } else { 0 };
        Some(Rank { place, name_length, is_not_skill: !item.is_skill })
    }
}

impl Inventory {
    /// The ids of the skills, parts and bundles that have every word of the query, the best match first.
    pub fn search(&self, query: &str) -> Vec<&str> {
        let query = Query::new(query);
        let mut found = Vec::new();
        for bundle in &self.bundles {
            // A bundle that is one skill is found as that skill.
            let own = self.skill(&bundle.id).is_none().then_some(Searched {
                id: &bundle.id,
                name: &bundle.id,
                label: Some(&bundle.title),
                description: None,
                is_skill: false,
            });
            let skills = self.skills_of(&bundle.id).iter().map(|skill| Searched {
                id: &skill.id,
                name: &skill.name,
                label: skill.title.as_deref(),
                description: skill.description.as_deref(),
                is_skill: true,
            });
            let parts = self.parts_of(&bundle.id).iter().map(|part| Searched {
                id: &part.id,
                name: &part.name,
                label: Some(part.kind.noun()),
                description: part.description.as_deref(),
                is_skill: false,
            });
            let all = own.into_iter().chain(skills).chain(parts);
            found.extend(all.filter_map(|item| Some((query.rank(&item)?, item.id))));
        }
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, id)| id).collect()
    }
}
