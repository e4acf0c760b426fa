//! The servers that a bundle declares, and their switches.

use crate::library::components::Server;
use crate::library::model::{Bundle, Inventory};
use crate::library::parts::item::Part;

/// A server, with the part that holds its switches.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub(super) bundle: &'a Bundle,
    pub(super) server: &'a Server,
    pub(super) part: &'a Part,
}

pub(crate) fn id_of(bundle: &Bundle, server: &Server) -> String {
    format!("{}/{}", bundle.id, server.name)
}

pub(crate) fn of(bundle: &Bundle) -> Vec<&Server> {
    bundle.components().own_servers()
}

pub(super) fn with_parts<'a>(inventory: &'a Inventory, bundle: &'a Bundle) -> Vec<Declared<'a>> {
    let with_part = |server: &'a Server| {
        Some(Declared { bundle, server, part: inventory.server_part(&bundle.id, &server.name)? })
    };
    of(bundle).into_iter().filter_map(with_part).collect()
}
