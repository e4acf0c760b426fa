//! The calls that take over the plugins which agents installed by themselves.

use super::Skillkeep;
use crate::agents::ManagedPlugin;
use crate::changes::report::{Options, Outcome};
use crate::consent::decision::Decision;
use crate::error::{Error, Result};
use crate::install::own_plugins::{self, FoundPlugin};
use crate::install::takeover;
use crate::mount::parts::caveats;
use crate::sources::progress::Progress;
use crate::words::listed;

/// # Taking over agents' plugins
impl Skillkeep {
    /// The plugins that agents installed by themselves.
    pub fn managed_plugins(&self) -> Vec<ManagedPlugin> {
        self.own_plugins().unwrap_or_default().into_iter().map(|plugin| plugin.shown).collect()
    }

    /// Takes over these [`Skillkeep::managed_plugins`], each named by id or name. Those that are new to the library
    /// are staged from the agent's files, and the answer is a [`Decision::Review`]: nothing changes until that
    /// stage is committed. An agent's own copy is then switched off for as long as it gets the library's.
    pub fn take_over(&self, names: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        let take_over = || {
            let found = self.own_plugins()?;
            let chosen = own_plugins::choose(&found, names)?;
            let known = takeover::of_known(&chosen);
            if known.len() == chosen.len() {
                return self.change(options, "taking over", |proposal| {
                    proposal.summary = "There is no plugin to take over".to_owned();
                    takeover::plan_known(proposal, &known)
                });
            }
            let mut agents = Vec::from_iter(chosen.iter().map(|plugin| &plugin.shown.managed_by));
            agents.sort();
            agents.dedup();
            let mut builder = self.begin_stage(options, format!("the plugins of {}", listed(&agents)))?;
            let progress = Progress::default();
            let mut fetcher = self.fetcher(&builder, &progress);
            takeover::stage(&mut builder, &mut fetcher, &chosen);
            if let Some(failure) = builder.record.failures.first().filter(|_| builder.record.items.is_empty())
            {
                let message = format!("`{}`: {}", failure.name, failure.error.message);
                return Err(Error { message, ..failure.error.clone() });
            }
            Ok(Outcome::Undecided(Decision::Review { stage: builder.finish()?.id() }))
        };
        take_over().map_err(|failure: Error| failure.during("taking over"))
    }

    fn own_plugins(&self) -> Result<Vec<FoundPlugin>> {
        let inventory = self.inventory()?;
        let inputs = self.workspace.mount_inputs(&inventory)?;
        Ok(own_plugins::find(inputs.host, &inventory, &inputs.agents, &inputs.settings, &|bundle, part| {
            caveats::of(&inputs, bundle, part)
        }))
    }
}
