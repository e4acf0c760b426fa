//! The servers of a plugin that an agent loads whole: which it reads as they are, which get an entry in the
//! manifest, and which are held back.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::declared::{self, Declared, id_of};
use super::entries;
use crate::agents::{self, Adapter, ServerForm, ServerTranslation};
use crate::disk::layout::PROVENANCE;
use crate::formats::manifest::CLAUDE_MANIFEST;
use crate::formats::outside_paths::PLUGIN_ROOT;
use crate::formats::{catalogue, json};
use crate::library::components::Server;
use crate::library::model::Bundle;
use crate::mount::inputs::MountInputs;
use crate::mount::mirror::{MirrorSpec, Rewrite};

const USUAL_FILE: &str = ".mcp.json";

/// What has to differ in a plugin for the sake of its servers.
#[derive(Default)]
pub(crate) struct PluginServers<'a> {
    /// The ids of the parts that are on, and that the agent must not find as they are declared.
    pub(crate) taken_out: HashSet<&'a str>,
    entries: Map<String, Value>,
    /// The declarations that are replaced in their own file.
    mended: Vec<(&'a Server, Value)>,
    hides_usual_file: bool,
    reasons: Vec<String>,
}

/// `off` holds the ids of the parts that the agent must not get here.
pub(crate) fn for_manifest<'a>(
    inputs: &MountInputs<'a>,
    bundle: &'a Bundle,
    off: &HashSet<&str>,
) -> PluginServers<'a> {
    let mut plan = PluginServers::default();
    let loader = inputs.agents.iter().find(|agent| agent.capabilities().loads_plugins);
    let Some(agent) = loader.filter(|_| inputs.settings.approves_parts(bundle)) else { return plan };
    for Declared { server, part, .. } in declared::with_parts(inputs.inventory, bundle) {
        let found = found_by_agent(bundle, server);
        // In a project, the agent refuses a file of servers that it reaches through a link.
        let is_refused = found.filter(|found| bundle.project_only && found.file != CLAUDE_MANIFEST);
        plan.hides_usual_file |= is_refused.is_some_and(|found| found.file == USUAL_FILE);
        if off.contains(part.id.as_str()) {
            continue;
        }
        let translation = translate(agent.adapter(), bundle, server);
        if !translation.widened.is_empty() && !part.allowed_for.contains(&agent.id) {
            plan.taken_out.extend(found.map(|_| part.id.as_str()));
            plan.reasons.extend(found.map(|_| format!("its MCP server `{}` is held back", server.name)));
            continue;
        }
        let Ok(form) = translation.form else { continue };
        let is_mended = matches!(form, ServerForm::Mended(_)) && is_refused.is_none();
        let entry = entries::entry(
            agent.adapter(),
            inputs,
            inputs.ejected_to(&agent.id),
            &id_of(bundle, server),
            form,
        );
        let reason = match (found, &entry) {
            (Some(_), Some(_)) => {
                format!("its MCP server `{}` is translated for {}", server.name, agent.name)
            }
            _ => format!("its MCP servers are declared where {} does not look", agent.name),
        };
        let Some(entry) = entry.or_else(|| Some(is_refused?.declaration.clone())) else { continue };
        plan.taken_out.extend(found.map(|_| part.id.as_str()));
        match found.filter(|found| is_mended && ![CLAUDE_MANIFEST, PROVENANCE].contains(&found.file.as_str()))
        {
            Some(found) => plan.mended.push((found, entry)),
            None => drop(plan.entries.insert(server.name.clone(), entry)),
        }
        if !plan.reasons.contains(&reason) {
            plan.reasons.push(reason);
        }
    }
    plan
}

impl PluginServers<'_> {
    /// Call this once the servers in `taken_out` have been left out. Returns the reasons for the differences.
    pub(crate) fn add_to(self, spec: &mut MirrorSpec, manifest: &mut Map<String, Value>) -> Vec<String> {
        for (server, entry) in self.mended {
            let Some(Rewrite::Text(text)) = spec.rewrites.get_mut(&server.file) else { continue };
            let Ok(mut json @ Value::Object(_)) = serde_json::from_str(text) else { continue };
            let servers = if json["mcpServers"].is_object() { &mut json["mcpServers"] } else { &mut json };
            servers[&server.name] = entry;
            *text = format!("{json:#}\n");
        }
        if self.hides_usual_file {
            spec.rewrites.remove(USUAL_FILE);
            spec.left_out.insert(USUAL_FILE.to_owned());
        }
        if !self.entries.is_empty() {
            let declared = manifest.get("mcpServers").map_or(&[][..], json::items).iter().cloned();
            let kept = declared
                .filter(|one| one.as_object().is_none_or(|servers| !servers.is_empty()))
                .filter(|one| !self.hides_usual_file || file_named_by(one).as_deref() != Some(USUAL_FILE));
            manifest.insert("mcpServers".into(), kept.chain([Value::Object(self.entries)]).collect());
        }
        self.reasons
    }
}

/// What an agent that loads the bundle whole makes of this server.
pub(crate) fn translate(adapter: &dyn Adapter, bundle: &Bundle, server: &Server) -> ServerTranslation {
    let found = found_by_agent(bundle, server);
    let as_found =
        agents::translate_server(adapter, bundle.components(), found.unwrap_or(server), found.is_some());
    if found.is_none_or(|found| found == server) || !matches!(as_found.form, Ok(ServerForm::Local { .. })) {
        return as_found;
    }
    // The launcher starts the bundle's own choice among the declarations, so the entry must be for that one.
    let own = agents::translate_server(adapter, bundle.components(), server, false);
    ServerTranslation { widened: if own.widened.is_empty() { as_found.widened } else { own.widened }, ..own }
}

/// The declaration of this name that the agent finds in the plugin by itself.
fn found_by_agent<'a>(bundle: &'a Bundle, server: &Server) -> Option<&'a Server> {
    let manifest = bundle.parts().plugin_manifest.as_ref();
    let is_sound = manifest.is_some_and(|(json, flaw)| flaw.is_none() && json.is_object());
    let in_entry = bundle.definition.as_ref().and_then(|entry| entry.get("mcpServers"));
    let in_manifest = manifest.and_then(|(json, _)| json.get("mcpServers"));
    let listed = if is_sound { in_manifest } else { in_entry.or(in_manifest) };
    let mut files = Vec::from_iter(listed.map_or(&[][..], json::items).iter().filter_map(file_named_by));
    files.push(USUAL_FILE.to_owned());
    files.extend((listed == in_manifest).then(|| CLAUDE_MANIFEST.to_owned()));
    files.extend((listed == in_entry).then(|| PROVENANCE.to_owned()));
    // Of several, the agent takes the last.
    let all = bundle.components().all_servers();
    all.filter(|other| other.name == server.name && files.contains(&other.file)).last()
}

fn file_named_by(path: &Value) -> Option<String> {
    catalogue::below(path.as_str()?.trim_start_matches(&format!("${{{PLUGIN_ROOT}}}/"))).ok()
}
