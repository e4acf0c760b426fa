//! Sharing what is in the library as a plugin.

use super::Skillkeep;
use super::health::CheckRequest;
use crate::changes::report::{Action, Change, Options, Outcome, Report};
use crate::error::{Error, ErrorCode, Result};
use crate::export::destination::Destination;
use crate::export::{self, ExportRequest};
use crate::library::findings::{Finding, Severity};
use crate::words::counted;

const FINDINGS_SHOWN: usize = 3;

/// # Exporting
impl Skillkeep {
    /// Writes these skills, parts and bundles as one plugin, with its manifests and a marketplace that lists it.
    /// The library stays as it is, so there is nothing to undo.
    pub fn export(
        &self,
        ids: &[impl AsRef<str>],
        request: &ExportRequest,
        options: Options,
    ) -> Result<Outcome> {
        let export = || {
            if ids.is_empty() {
                return Err(Error::new(ErrorCode::InvalidInput, "nothing was named to export"));
            }
            let inventory = self.inventory()?;
            let items = inventory.resolve_all(ids)?;
            let destination = Destination::at(&self.workspace.host, &self.workspace.layout, &request.to)?;
            let request = ExportRequest { to: destination.path.clone(), ..request.clone() };
            let scratch = tempfile::tempdir().map_err(|cause| Error::write(&std::env::temp_dir(), &cause))?;
            let mut plugin = export::assemble(&inventory, &items, &request, scratch.path())?;
            let checked =
                self.check(&CheckRequest { folder: Some(plugin.folder.clone()), ..CheckRequest::default() })?;
            plugin.notes.extend(notes_on(&checked.findings));
            let created = |path| Change { action: Action::Create, path, to: None, agents: Vec::new() };
            let changes = destination.paths_for(&plugin.folder)?.into_iter().map(created).collect();
            if !options.dry_run {
                destination.write(&plugin.folder)?;
            }
            let place = destination.path.display();
            let report = Report {
                summary: format!(
                    "Exported the plugin {}, with {}, to `{place}`",
                    plugin.name, plugin.contents
                ),
                dry_run: options.dry_run,
                ids: items.iter().map(|item| item.id().to_owned()).collect(),
                notes: plugin.notes,
                changes,
                ..Report::default()
            };
            Ok(report.into())
        };
        export().map_err(|failure: Error| failure.during("exporting"))
    }
}

/// Whoever installs the plugin will meet these, and one may be a key that must not leave the machine.
fn notes_on(findings: &[Finding]) -> Vec<String> {
    let grave = Vec::from_iter(findings.iter().filter(|finding| finding.severity != Severity::Info));
    let note = |it: &&Finding| {
        format!("before you share it, look at line {} of `{}`: {}", it.line, it.path, it.message)
    };
    let rest = grave.len().saturating_sub(FINDINGS_SHOWN);
    let more = (rest > 0).then(|| format!("a check of the plugin has {}", counted(rest, "more finding")));
    grave.iter().take(FINDINGS_SHOWN).map(note).chain(more).collect()
}
