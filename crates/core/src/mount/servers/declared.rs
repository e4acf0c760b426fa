//! The servers that a bundle declares.

use std::collections::BTreeSet;

use crate::library::components::Server;
use crate::library::model::Bundle;

pub(super) fn id_of(bundle: &Bundle, server: &Server) -> String {
    format!("{}/{}", bundle.id, server.name)
}

/// Returns one server for each name, because manifests for several agents often declare the same server in their own words.
pub(crate) fn of(bundle: &Bundle) -> Vec<&Server> {
    let mut servers: Vec<&Server> = bundle.parts().components.servers.iter().collect();
    servers.sort_by_key(|server| (!server.is_standard, server.file != ".mcp.json"));
    let mut seen = BTreeSet::new();
    servers.retain(|server| seen.insert(&server.name));
    servers
}
