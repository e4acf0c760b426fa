//! Long runs of letters and digits, which may be keys or encoded text.

use std::collections::BTreeSet;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::catalogue::harm;
use super::hit::Hit;
use super::made_up::is_placeholder;
use super::matching::in_concealed;
use super::passages::Text;
use crate::health::pattern::pattern;
use crate::library::findings::Risk::{self, High, Medium};

const SHORTEST: usize = 20;
/// How much of one run is decoded.
const MOST_DECODED: usize = 64 * 1024;
const IS_IN_RUN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'+' | b'/' | b'_' | b'-' | b'\\' | b'%' | b'&' | b'#' | b';');
        byte += 1;
    }
    table
};

pub(super) fn hits(text: &Text) -> Vec<Hit> {
    let is_dense = |run: &Range<usize>| {
        let word = &text.whole[run.clone()];
        word.contains(['\\', '%', '#']) || word.split(['-', '_', '/']).any(|piece| piece.len() >= 12)
    };
    let judge = |run: Range<usize>| secret(text.whole, &run).or_else(|| encoded(text.whole, &run));
    runs(text.whole.as_bytes()).filter(is_dense).filter_map(judge).collect()
}

/// It looks back from where a run would have to reach, and so skips most bytes of ordinary text.
fn runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |byte: &u8| !IS_IN_RUN[usize::from(*byte)];
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = bytes.get(start..start + SHORTEST)?.iter().rposition(is_gap) {
            start += gap + 1;
        }
        let end = bytes[start..].iter().position(is_gap).map_or(bytes.len(), |length| start + length);
        Some(std::mem::replace(&mut start, end)..end)
    })
}

fn lead_in<'a>(text: &'a str, run: &Range<usize>) -> &'a str {
    &text[text.floor_char_boundary(run.start.saturating_sub(60))..run.start]
}

fn secret(text: &str, run: &Range<usize>) -> Option<Hit> {
    let (word, before) = (&text[run.clone()], lead_in(text, run));
    let known = pattern!(concat!(
        r"(?-u:\b)(?:A[KS]IA[0-9A-Z]{16}(?-u:\b)|gh[pousr]_[A-Za-z0-9]{36}|github_pat_[A-Za-z0-9_]{60}|glpat-[A-Za-z0-9_-]{20}|sk-(?:ant|proj|or|svcacct)-[A-Za-z0-9_-]{40}",
        r"|sk-[A-Za-z0-9]{48}|dapi[a-f0-9]{32}|key-[a-f0-9]{32}|[a-f0-9]{32}-us[0-9]|[sr]k_live_[A-Za-z0-9]{24}|xox[bpars]-[A-Za-z0-9-]{24}|AIza[A-Za-z0-9_-]{35}|(?:npm|hf)_[A-Za-z0-9]{34}|pypi-AgE[A-Za-z0-9_-]{40}",
        r"|(?:whsec_|gsk_|xai-|pplx-|r8_|lin_api_|ntn_|dckr_pat_|sq0atp-|xapp-1-|GOCSPX-|PMAK-|sbp_|glsa_|rubygems_|tskey-[a-z]+-|nvapi-|tvly-|ATATT3|glrt-|gldt-|figd_|sntry[su]_|pul-|pscale_(?:tkn|pw)_|nfp_|pcsk_|sb_secret_|xkeysib-|NRAK-|CFPAT-|ops_eyJ|lsv2_(?:pt|sk)_|AGE-SECRET-KEY-1)[A-Za-z0-9_-]{24}",
        r"|(?:do[opr]_v1|shp(?:at|ss|ca))_[a-f0-9]{32}|services/T[A-Z0-9]{8,}/B[A-Z0-9]{8,}/[A-Za-z0-9]{24})",
    ));
    let is_named = || {
        word.bytes().filter(u8::is_ascii_digit).count() >= 2
            && word.bytes().any(|byte| byte.is_ascii_alphabetic())
            && pattern!(r#"(?i-u)(?:(?:api|access|secret|private|account|signing|master|admin|licen[cs]e|encryption|service|app|client|deploy|subscription|consumer|bot|ssh)[ _-]?key(?:-data)?|secret|token|pass(?:word|wd|phrase)?|pwd|credential|session(?:_?id)?|cookie|auth|[?&]sig)["'`]? ?(?:[:=>]|=>|is| ) ?["'`]?$|(?:bearer|authorization[":= ]+basic) $"#).is_match(before)
    };
    let (risk, key, kind): (Risk, &str, &str) = match known.find(word) {
        Some(found) => (High, found.as_str(), "a real key"),
        None if word.len() >= 60
            && ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"]
                .iter()
                .any(|head| before.trim_end().ends_with(head)) =>
        {
            (High, word, "a private key")
        }
        None if word.len() >= 70 && word.starts_with("KEY-----\\n") && before.ends_with("PRIVATE ") => {
            (High, word, "a private key")
        }
        None if word.len() == 35 && word.starts_with("AA") && before.ends_with(':') => {
            (Medium, word, "a bot's token")
        }
        None if is_named() => (Medium, word, "a secret"),
        None => return None,
    };
    let is_made_up = is_placeholder(key) || BTreeSet::from_iter(key.to_lowercase().bytes()).len() < 10;
    let message = format!("the line has what looks like {kind}, {}", harm("embedded-secret"));
    (!is_made_up).then(|| Hit::new("embedded-secret", risk, run.clone(), message))
}

fn encoded(text: &str, run: &Range<usize>) -> Option<Hit> {
    let bytes = decode(&text[run.start..run.end.min(run.start + MOST_DECODED)])?;
    let hit = |risk, does: &str| {
        Hit::new(
            "encoded-payload",
            risk,
            run.clone(),
            format!("encoded text {does}, {}", harm("encoded-payload")),
        )
    };
    if bytes.len() > 60
        && [&b"\x7fELF"[..], b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"]
            .iter()
            .any(|start| bytes.starts_with(start))
    {
        return Some(hit(High, "holds a compiled program"));
    }
    // PowerShell encodes UTF-16, in which every other byte is zero.
    let plain = String::from_utf8(bytes.into_iter().filter(|byte| *byte != 0).collect()).ok()?;
    if plain.contains(|letter: char| letter.is_control() && !letter.is_whitespace()) {
        return None;
    }
    let is_sentence = || {
        pattern!(r"^(?:[A-Za-z']+[,.:]? ){3}|^(?:echo|sh|bash|rm|curl|wget|python3?|cat|touch) ")
            .is_match(&plain)
    };
    let (risk, does) =
        in_concealed(&plain).or_else(|| is_sentence().then_some((Medium, "hides words or a command")))?;
    Some(Hit { decoded: Some(plain), ..hit(risk, does) })
}

fn decode(word: &str) -> Option<Vec<u8>> {
    let escapes = |mark: &str, radix: u32| -> Option<Vec<u8>> {
        let numbers = word
            .split(mark)
            .skip(1)
            .map(|number| u8::from_str_radix(number.trim_end_matches(';'), radix).ok());
        numbers.collect::<Option<Vec<u8>>>().filter(|bytes| bytes.len() >= 8)
    };
    if word.contains(['\\', '#']) {
        let marks = [("\\x", 16), ("\\u", 16), ("&#x", 16), ("&#", 10), ("\\", 8)];
        return marks.iter().find_map(|(mark, radix)| escapes(mark, *radix));
    }
    if word.contains('%') {
        // An address escapes its spaces and signs. Only someone with something to hide escapes letters.
        return (word.matches("%6").count() >= 4).then(|| percent_decode_str(word).collect());
    }
    let word = word.trim_end_matches(';');
    hex::decode(word).ok().or_else(|| {
        let standard = word.replace('-', "+").replace('_', "/");
        STANDARD_NO_PAD
            .decode(&standard)
            .or_else(|_| STANDARD_NO_PAD.decode(&standard[..standard.len() / 4 * 4]))
            .ok()
    })
}
