//! Tells the records that this machine wrote for this library from those that arrived with a clone or a zip.
//! Replaying a record changes files, so only our own are ever acted on.
//!
//! A record's second line is its signature: an HMAC of the rest, with a key that lies beside the settings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::disk::layout::Layout;
use crate::disk::read::{self, Signature};
use crate::disk::{record, write};
use crate::error::{Error, Result};
use crate::platform::Host;
use crate::settings::Settings;

const OPENING: &str = "{\n";
const FIELD: &str = "  \"signature\": ";
/// The filesystem's clock is coarser than ours.
const CLOCK_SLACK_NANOSECONDS: i128 = 20_000_000;

/// `machine.json`
#[derive(Debug, Serialize, Deserialize)]
struct MachineKey {
    format: u32,
    key: String,
    /// The libraries that were in use here before records were signed.
    earlier_libraries: BTreeSet<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Signed {
    library: PathBuf,
    /// The identity of the `runtime/` folder. Records stay valid when the library is moved, but not when it
    /// is copied.
    identity: Option<String>,
    hmac: String,
}

impl Signed {
    fn is_of_folder(&self, layout: &Layout) -> bool {
        self.identity.is_some() && self.identity == identity(layout)
    }
}

/// Checks the records of one library.
pub(crate) struct Verifier<'a> {
    layout: &'a Layout,
    key: Option<(String, Signature)>,
    was_used_unsigned: bool,
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(host: &Host, layout: &'a Layout) -> Result<Self> {
        let file = key_file(host);
        let (key, earlier) = match record::load::<MachineKey>(&file)?.found() {
            Some(known) => (Some(known.key).zip(Signature::at(&file)), known.earlier_libraries),
            None => (None, Settings::load(host)?.libraries.into_keys().collect()),
        };
        Ok(Self { layout, key, was_used_unsigned: layout.roots().any(|root| earlier.contains(root)) })
    }

    pub(crate) fn is_own(&self, file: &Path) -> Result<bool> {
        self.check(file, |text| self.is_from_before_signing(file, text))
    }

    /// For a kind of record that has always been signed.
    pub(crate) fn is_signed_here(&self, file: &Path) -> Result<bool> {
        self.check(file, |_| false)
    }

    fn check(&self, file: &Path, if_unsigned: impl FnOnce(&str) -> bool) -> Result<bool> {
        let bytes = read::unless_faulty(read::bytes(file, record::RECORD_LIMIT));
        let Some(bytes) = bytes.map_err(|cause| Error::read(file, &cause))? else { return Ok(false) };
        let text = String::from_utf8_lossy(&bytes);
        let Some(parts) = signature_and_rest(&text) else { return Ok(if_unsigned(&text)) };
        Ok(self.verified(parts).is_some_and(|signed| {
            self.layout.is_or_was_at(&signed.library) || signed.is_of_folder(self.layout)
        }))
    }

    /// The root that the library had when this machine wrote the record, and whether it is still the same folder.
    pub(crate) fn signed_at(&self, file: &Path) -> Option<(PathBuf, bool)> {
        let bytes = read::bytes(file, record::RECORD_LIMIT).ok()?;
        let signed = self.verified(signature_and_rest(&String::from_utf8_lossy(&bytes))?)?;
        Some((signed.library.clone(), signed.is_of_folder(self.layout)))
    }

    fn verified(&self, (line, rest): (&str, &str)) -> Option<Signed> {
        let (signed, (key, _)) = serde_json::from_str::<Signed>(line).ok().zip(self.key.as_ref())?;
        (hmac(key, &signed, rest.as_bytes())? == signed.hmac).then_some(signed)
    }

    /// An earlier release did not sign its records. Such a record is trusted if it is older than the key, and
    /// either the settings already knew the library, or it was written after this `runtime/` folder was
    /// created. The records in a copied library are older than their folder.
    fn is_from_before_signing(&self, file: &Path, text: &str) -> bool {
        #[derive(Deserialize)]
        struct Dated {
            timestamp: Timestamp,
        }

        let Some(arrived) = Signature::at(file).map(|stat| stat.changed) else { return false };
        let was_written_in_place = || {
            let born = self.layout.runtime().metadata().and_then(|folder| folder.created()).ok()?;
            let written = serde_json::from_str::<Dated>(text).ok()?.timestamp;
            let is_in_its_life = Timestamp::try_from(born).ok()?.as_millisecond() <= written.as_millisecond();
            Some(is_in_its_life && written.as_nanosecond() <= arrived + CLOCK_SLACK_NANOSECONDS)
        };
        self.key.as_ref().is_none_or(|(_, key)| arrived <= key.modified)
            && (self.was_used_unsigned || was_written_in_place() == Some(true))
    }
}

/// The bytes of a record's file, with its signature.
pub(crate) fn signed(host: &Host, layout: &Layout, file: &Path, value: &impl Serialize) -> Result<Vec<u8>> {
    let (key, bytes) = (ensure_key(host)?, record::to_bytes(file, value)?);
    let rest = bytes.strip_prefix(OPENING.as_bytes()).unwrap_or(&bytes);
    let mut signed = Signed { library: layout.root.clone(), identity: identity(layout), hmac: String::new() };
    signed.hmac = hmac(&key, &signed, rest).unwrap_or_default();
    let line = serde_json::to_string(&signed).map_err(|cause| Error::write(file, &cause.into()))?;
    Ok([format!("{OPENING}{FIELD}{line},\n").as_bytes(), rest].concat())
}

/// Creates this machine's key if there is none. Call it before a library is first added to the settings.
pub(crate) fn ensure_key(host: &Host) -> Result<String> {
    let file = key_file(host);
    if let Some(known) = record::load::<MachineKey>(&file)?.found() {
        return Ok(known.key);
    }
    Settings::update(host, |settings| {
        if let Some(known) = record::load_or_set_aside::<MachineKey>(&file)? {
            return Ok(known.key);
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random)
            .map_err(|cause| Error::write(&file, &std::io::Error::other(cause.to_string())))?;
        let earlier_libraries = settings.libraries.keys().cloned().collect();
        let new = MachineKey { format: record::FORMAT, key: hex::encode(random), earlier_libraries };
        write::create_private_file(&file, &record::to_bytes(&file, &new)?)?;
        write::sync_folder(write::parent(&file));
        Ok(new.key)
    })
}

fn signature_and_rest(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(OPENING)?.strip_prefix(FIELD)?.split_once(",\n")
}

fn hmac(key: &str, signed: &Signed, rest: &[u8]) -> Option<String> {
    let mut mac = Hmac::<sha2::Sha256>::new_from_slice(key.as_bytes()).ok()?;
    mac.update(&serde_json::to_vec(&(&signed.library, &signed.identity)).ok()?);
    mac.update(rest);
    Some(hex::encode(mac.finalize().into_bytes()))
}

fn identity(layout: &Layout) -> Option<String> {
    read::identity(&layout.runtime().metadata().ok()?)
}

fn key_file(host: &Host) -> PathBuf {
    host.settings_file().with_file_name("machine.json")
}
