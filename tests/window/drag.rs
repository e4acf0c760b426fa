//! Drags files over the window as a file manager does, with the XDND protocol of X11.

use std::path::PathBuf;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::desktop::Desktop;

const XDND_VERSION: u32 = 5;

pub struct Drag {
    server: RustConnection,
    source: u32,
    target: u32,
    /// The middle of the window, as x and y in one number.
    place: u32,
    addresses: String,
}

impl Drag {
    /// Brings the files over the window.
    pub fn enter(desktop: &Desktop, files: &[PathBuf]) -> Self {
        let (server, screen) = RustConnection::connect(Some(&desktop.display)).unwrap();
        let (root, source) = (server.setup().roots[screen].root, server.generate_id().unwrap());
        let unseen = WindowClass::INPUT_ONLY;
        server.create_window(0, source, root, 0, 0, 1, 1, 0, unseen, 0, &CreateWindowAux::new()).unwrap();
        let (id, [x, y, width, height]) = desktop.window("Skillkeep").unwrap();
        let address = |file: &PathBuf| format!("file://{}\r\n", file.to_str().unwrap().replace(' ', "%20"));
        let drag = Self {
            server,
            source,
            target: u32::from_str_radix(id.trim_start_matches("0x"), 16).unwrap(),
            place: u32::try_from((x + width / 2) << 16 | (y + height / 2)).unwrap(),
            addresses: files.iter().map(address).collect(),
        };
        drag.server.set_selection_owner(source, drag.atom("XdndSelection"), CURRENT_TIME).unwrap();
        drag.send("XdndEnter", [XDND_VERSION << 24, drag.atom("text/uri-list"), NONE, NONE]);
        drag
    }

    /// Says where the pointer is. Call it until the window has noticed the files.
    pub fn hover(&self) {
        self.send("XdndPosition", [0, self.place, CURRENT_TIME, self.atom("XdndActionCopy")]);
        self.answer();
    }

    pub fn leave(&self) {
        self.send("XdndLeave", [0; 4]);
    }

    pub fn release(&self) {
        self.send("XdndDrop", [0, CURRENT_TIME, 0, 0]);
    }

    /// Hands over the files' addresses, if the window has asked for them.
    pub fn answer(&self) {
        while let Some(event) = self.server.poll_for_event().unwrap() {
            let Event::SelectionRequest(asked) = event else { continue };
            let (requestor, property, target) = (asked.requestor, asked.property, asked.target);
            self.server
                .change_property8(PropMode::REPLACE, requestor, property, target, self.addresses.as_bytes())
                .unwrap();
            let (response_type, time, selection) = (SELECTION_NOTIFY_EVENT, asked.time, asked.selection);
            let given = SelectionNotifyEvent {
                response_type,
                sequence: 0,
                time,
                requestor,
                selection,
                target,
                property,
            };
            self.server.send_event(false, requestor, EventMask::NO_EVENT, given).unwrap();
        }
        self.server.flush().unwrap();
    }

    fn send(&self, message: &str, [a, b, c, d]: [u32; 4]) {
        let event = ClientMessageEvent::new(32, self.target, self.atom(message), [self.source, a, b, c, d]);
        self.server.send_event(false, self.target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }
}
