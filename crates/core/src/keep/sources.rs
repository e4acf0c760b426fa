//! The calls behind Discover: the sources that the user follows, and searching them.

use super::Skillkeep;
use crate::changes::report::Options;
use crate::disk::delete::{self, Proof};
use crate::disk::write;
use crate::error::{Error, ErrorCode, Result};
use crate::install::discover::{self, Found, KnownSource};
use crate::install::outdated;
use crate::settings::Settings;
use crate::sources;
use crate::sources::address::is_same_place;
use crate::sources::directory::{self, DirectorySkill};
use crate::sources::progress::Progress;

/// # Sources
impl Skillkeep {
    /// The sources that were added, then a few well-known ones. Nothing is fetched.
    pub fn sources(&self) -> Result<Vec<KnownSource>> {
        Ok(discover::known(
            &self.workspace.host,
            &self.workspace.layout,
            &Settings::load(&self.workspace.host)?.sources,
        ))
    }

    /// Fetches a source's list, and if that works, adds it. Returns it as it is recorded.
    pub fn add_source(&self, typed: &str, options: Options, progress: &Progress) -> Result<String> {
        let add = || {
            let source = sources::parse(typed, &self.workspace.host)?;
            let builder = self.begin_stage(options, source.to_string())?;
            let contents = self.fetcher(&builder, progress).list(&source)?;
            let location = contents.source.to_string();
            if !options.dry_run {
                discover::remember(&self.workspace.layout, &location, Ok(contents.offers()))?;
                Settings::update(&self.workspace.host, |settings| {
                    match settings.sources.iter_mut().find(|known| is_same_place(known, &location)) {
                        Some(known) => known.clone_from(&location),
                        None => settings.sources.push(location.clone()),
                    }
                    Ok(())
                })?;
            }
            Ok(location)
        };
        add().map_err(|failure: Error| failure.during("adding a source"))
    }

    /// Stops following a source. What was installed from it stays, and still gets updates.
    pub fn remove_source(&self, typed: &str, options: Options) -> Result<String> {
        let source = self.added_source(typed)?;
        if !options.dry_run {
            Settings::update(&self.workspace.host, |settings| {
                settings.sources.retain(|known| *known != source);
                Ok(())
            })?;
            let list = discover::file(&self.workspace.layout, &source);
            delete::proven(&list, Proof::Within(write::parent(&list)))?;
        }
        Ok(source)
    }

    /// Fetches the lists of these sources, or of all, and checks what is installed from them. One
    /// that fails keeps its last list, and says why.
    pub fn refresh_sources(
        &self,
        typed: &[impl AsRef<str>],
        progress: &Progress,
    ) -> Result<Vec<KnownSource>> {
        let named =
            typed.iter().map(|source| self.added_source(source.as_ref())).collect::<Result<Vec<_>>>()?;
        let sources = if named.is_empty() { Settings::load(&self.workspace.host)?.sources } else { named };
        let (inventory, builder) = (self.inventory()?, self.begin_stage(Options::default(), String::new())?);
        let mut fetcher = self.fetcher(&builder, progress);
        for source in &sources {
            let offers = fetcher.list_recorded(source).map(|contents| contents.offers());
            progress.check()?;
            discover::remember(&self.workspace.layout, source, offers)?;
            let from_it =
                inventory.installed().filter(|(_, own)| is_same_place(&own.source.location, source));
            let checks = from_it
                .map(|(item, own)| outdated::check(&mut fetcher, &inventory, item, own))
                .collect::<Result<Vec<_>>>()?;
            outdated::remember(&self.workspace.layout, &inventory, &checks);
        }
        Ok(self.sources()?.into_iter().filter(|known| sources.contains(&known.source)).collect())
    }

    /// Searches what the added sources held when they were last fetched. An empty query finds all.
    pub fn search(&self, query: &str) -> Result<Vec<Found>> {
        let inventory = self.inventory()?;
        Ok(discover::search(
            &self.workspace.layout,
            &inventory,
            &Settings::load(&self.workspace.host)?.sources,
            &outdated::remembered(&self.workspace.layout, &inventory),
            query,
        ))
    }

    /// Sends the query to the public directory skills.sh, and returns its skills, the most installed first.
    /// It fails, and sends nothing, unless the user has turned on the preference `search_directory`.
    pub fn search_directory(&self, query: &str, progress: &Progress) -> Result<Vec<DirectorySkill>> {
        if !Settings::load(&self.workspace.host)?.preferences.search_directory {
            return Err(Error::refused("searching skills.sh is turned off").with_help(
                "run `skillkeep config set search-directory on`; the words that you search for are then sent to that site",
            ));
        }
        let mut found = directory::search(&self.workspace.host, query, progress)?;
        discover::mark_installed(&*self.inventory()?, &mut found);
        Ok(found)
    }

    fn added_source(&self, typed: &str) -> Result<String> {
        let parsed = sources::parse(typed, &self.workspace.host)
            .map_or_else(|_| typed.to_owned(), |source| source.to_string());
        let found = Settings::load(&self.workspace.host)?
            .sources
            .into_iter()
            .find(|known| known == typed || is_same_place(known, &parsed));
        found.ok_or_else(|| {
            Error::new(ErrorCode::UnknownResource, format!("`{parsed}` is not one of your sources"))
                .with_help("run `skillkeep sources` to list your sources")
        })
    }
}
