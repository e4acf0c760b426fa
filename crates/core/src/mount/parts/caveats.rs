//! What each connected agent would not get of a part that is not in the library yet.

use super::in_plugin::is_loaded_with_plugin;
use super::names;
use super::translate::{self, Translator};
use crate::agents::parts::translation::Place;
use crate::agents::{self, Agent};
use crate::library::caveats::{Caveat, CaveatKind};
use crate::library::model::Bundle;
use crate::library::parts::item::{Part, PartKind};
use crate::mount::inputs::MountInputs;
use crate::mount::{plugin, servers};

/// What is dropped, and which limits cannot be kept. The error says why the agent cannot have the part.
type Losses = Result<(Vec<String>, Vec<String>), String>;

pub(crate) fn of(inputs: &MountInputs, bundle: &Bundle, part: &Part) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    for agent in inputs.agents.iter().filter(|agent| agent.connected && !part.off_for.contains(&agent.id)) {
        let caveat = |kind, message| Caveat { agent: agent.id.clone(), kind, message };
        match losses(inputs, agent, bundle, part) {
            Err(reason) => caveats.push(caveat(CaveatKind::Unsupported, reason)),
            Ok((dropped, widened)) => {
                caveats.extend(widened.into_iter().map(|limit| match part.allowed_for.contains(&agent.id) {
                    true => caveat(CaveatKind::Dropped, format!("{limit}, and you have allowed it anyway")),
                    false => caveat(CaveatKind::HeldBack, limit),
                }));
                caveats.extend(dropped.into_iter().map(|note| caveat(CaveatKind::Dropped, note)));
            }
        }
    }
    caveats
}

fn losses(inputs: &MountInputs, agent: &Agent, bundle: &Bundle, part: &Part) -> Losses {
    let is_whole = agent.capabilities().loads_plugins && plugin::is_plugin(bundle);
    if part.kind == PartKind::Server {
        return losses_of_server(agent, bundle, part, is_whole);
    } else if is_whole && is_loaded_with_plugin(bundle, part) {
        return Ok(Default::default());
    }
    let ((home, skills), format) = (agent.home.as_deref().zip(agent.path.as_deref()))
        .zip(agent.adapter().parts())
        .ok_or_else(|| translate::unsupported(part.kind))?;
    let MountInputs { host, layout, launcher, .. } = inputs;
    let tag = translate::tag(host, layout);
    let place = Place { user: host.home(), home, skills, project: None, tag: &tag };
    let name = names::candidates(bundle, part).into_iter().next().unwrap_or_default();
    let translator = Translator {
        host,
        layout,
        launcher,
        ejected_to: None,
        agent: &agent.id,
        format,
        place,
        servers: &[],
        is_manual: false,
    };
    translator.translate(part, &name, None).map(|translation| (translation.notes, translation.widened))
}

fn losses_of_server(agent: &Agent, bundle: &Bundle, part: &Part, is_whole: bool) -> Losses {
    let server = bundle.components().own_servers().into_iter().find(|server| server.name == part.name);
    let server = server
        .filter(|_| agent.parts.contains(&part.kind))
        .ok_or_else(|| translate::unsupported(part.kind))?;
    let translation = match is_whole {
        true => servers::in_plugin::translate(agent.adapter(), bundle, server),
        false => agents::translate_server(agent.adapter(), bundle.components(), server, false),
    };
    translation.form.map(|_| (translation.notes, translation.widened))
}
