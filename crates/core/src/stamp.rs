//! Stable ids and timestamps for records.

use sha2::{Digest, Sha256};

/// A prefix and 12 base-36 digits of the SHA-256 of `parts`.
pub(crate) fn stable_id(prefix: &str, parts: &[&str]) -> String {
    format!("{prefix}-{}", digest(parts))
}

/// 12 base-36 digits of a SHA-256. Each part is framed by its length.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    let mut number = hasher.finalize().iter().take(16).fold(0u128, |sum, byte| sum << 8 | u128::from(*byte));
    (0..12)
        .filter_map(|_| {
            let digit = (number % 36) as u32;
            number /= 36;
            char::from_digit(digit, 36)
        })
        .collect()
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// ISO 8601 in UTC with milliseconds. The width is fixed, so these sort as text.
pub(crate) fn iso(time: jiff::Timestamp) -> String {
    format!("{time:.3}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_framed() {
        assert_ne!(digest(&["a", "bc"]), digest(&["ab", "c"]));
        assert_eq!(stable_id("evt", &["a"]).len(), "evt-".len() + 12);
    }

    #[test]
    fn whole_seconds_keep_their_width() {
        assert_eq!(iso(jiff::Timestamp::UNIX_EPOCH), "1970-01-01T00:00:00.000Z");
    }
}
