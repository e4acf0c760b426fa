//! Reads and sets the switch of an agent's own copy of a plugin, in a file that holds much else.

use serde_json::Value;

use crate::agents::own_plugins::store::{PluginSwitch, SETTINGS_LIMIT};
use crate::disk::lock::WriteLock;
use crate::disk::text::{self, Decoded};
use crate::disk::{read, replace};
use crate::error::{Error, Result};
use crate::formats::config_value::table_at;
use crate::settings::Reversal;
use crate::stamp;

/// The file as it was read.
pub(super) struct SwitchFile<'a> {
    switch: &'a PluginSwitch,
    bytes: Option<Vec<u8>>,
    decoded: Decoded,
    text: String,
    pub(super) value: Option<Value>,
    /// Where the key is among those beside it.
    pub(super) position: Option<usize>,
}

impl<'a> SwitchFile<'a> {
    pub(super) fn read(switch: &'a PluginSwitch) -> Result<Self> {
        let bytes = read::optional(read::bytes(&switch.file, SETTINGS_LIMIT))
            .map_err(|cause| Error::read(&switch.file, &cause))?;
        let decoded = text::decode(bytes.as_deref().unwrap_or_default());
        let text = decoded.text.clone();
        let text = if decoded.has_windows_lines() { text::unix_lines(text) } else { text };
        let whole = switch.syntax.read(&text).map_err(|reason| unusable(switch, &reason))?;
        let table = table_at(&whole, &switch.tables);
        let position = table.as_object().and_then(|keys| keys.keys().position(|key| *key == switch.key));
        Ok(Self { value: table.get(&switch.key).cloned(), switch, bytes, decoded, text, position })
    }

    /// The file's text with another value.
    pub(super) fn with(&self, value: Option<&Value>, position: Option<usize>) -> Result<String> {
        let PluginSwitch { syntax, tables, key, .. } = self.switch;
        if value == self.value.as_ref() {
            return Ok(self.text.clone());
        }
        syntax
            .set(&self.text, (tables, key), value, position)
            .map_err(|reason| unusable(self.switch, &reason))
    }

    /// What turns `edited` back into this very text. It holds only the characters that differ.
    pub(super) fn reversal_of(&self, edited: &str) -> Reversal {
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(one, other)| one == other).map(|(letter, _)| letter.len_utf8()).sum()
        };
        let start = shared(&mut self.text.chars().zip(edited.chars()));
        let (old, new) = (&self.text[start..], &edited[start..]);
        let end = shared(&mut old.chars().rev().zip(new.chars().rev()));
        Reversal {
            of: stamp::digest(&[edited]),
            range: (start, edited.len() - end),
            text: old[..old.len() - end].to_owned(),
        }
    }

    /// `None` if the file has changed since the edit.
    pub(super) fn reversed(&self, Reversal { of, range, text }: &Reversal) -> Option<String> {
        let (head, tail) = self.text.get(..range.0).zip(self.text.get(range.1..))?;
        (*of == stamp::digest(&[&self.text])).then(|| format!("{head}{text}{tail}"))
    }

    /// A file is empty again only if we made it, so it goes.
    pub(super) fn write(&self, _lock: &WriteLock, text: &str) -> Result<()> {
        let file = &self.switch.file;
        if text == self.text {
            return Ok(());
        }
        if file.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(unusable(self.switch, "it is read-only"));
        }
        let bytes = self.decoded.encode_lines(text).ok_or_else(|| text::not_utf8(file))?;
        let after = (!text.is_empty() || file.is_symlink()).then_some(&bytes[..]);
        replace::users_file(file, self.bytes.as_deref(), after)
    }
}

fn unusable(switch: &PluginSwitch, reason: &str) -> Error {
    Error::state(format!("`{}` cannot be changed: {reason}", switch.file.display()))
}
