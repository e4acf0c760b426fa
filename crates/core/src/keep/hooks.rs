//! Running a hook for an agent.

use super::Skillkeep;
use crate::agents;
use crate::error::{Error, ErrorCode, Result};
use crate::formats::hook_answer::HookOutput;
use crate::library::model::split_id;
use crate::library::scan;
use crate::mount::parts::hooks::{self, HookRun};

/// # Hooks
impl Skillkeep {
    /// Runs the hook with this exact id for an agent, which has described the event in `input`, and returns
    /// the answer in that agent's words. The hook must be on and approved, as it is at this moment.
    pub fn run_hook(&self, id: &str, agent: &str, input: &str) -> Result<HookOutput> {
        let (host, layout) = (&*self.workspace.host, &self.workspace.layout);
        let run = || {
            let format =
                agents::adapter(agent).parts().and_then(|format| format.hooks()).ok_or_else(|| {
                    Error::new(
                        ErrorCode::UnknownResource,
                        format!("Skillkeep gives no hooks to an agent named `{agent}`"),
                    )
                })?;
            // An agent waits for this before each use of a tool, so only one bundle is read.
            let inventory = scan::one_bundle(layout, split_id(id).0)?;
            let found = inventory
                .part(id)
                .and_then(|part| Some((part, part.hook()?, inventory.bundle(&part.bundle)?)));
            let (part, hook, bundle) = found.ok_or_else(|| {
                Error::new(ErrorCode::UnknownId, format!("no hook has the id `{id}`"))
                    .with_help("run `skillkeep mount` to bring the agents' hooks up to date")
            })?;
            let settings = self.workspace.settings()?;
            let servers = hooks::server_names(settings.registered.values(), agent, &bundle.id);
            let run = HookRun { host, layout, format, bundle: &bundle.id, hook, servers };
            let payloads =
                if inventory.is_part_on_for(part, agent) { run.payloads(input)? } else { Vec::new() };
            if !payloads.is_empty() && !settings.approves_parts(bundle) {
                return Err(Error::state(format!(
                    "the bundle `{}` is waiting for your approval, so its hook was not run",
                    bundle.id
                ))
                .with_help(format!(
                    "run `skillkeep approve {}` to approve it",
                    shell_words::quote(&bundle.id)
                )));
            }
            run.run(&payloads)
        };
        run().map_err(|failure| failure.during("running a hook"))
    }
}
