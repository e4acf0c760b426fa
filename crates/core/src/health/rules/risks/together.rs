//! Weighs what stands close together in one text.

use super::hit::Hit;
use crate::library::findings::Risk;

/// How many bytes apart two things are taken to belong together.
const TOGETHER: usize = 400;
/// How many hits on either side are looked at, which keeps the time linear.
const NEIGHBOURS: usize = 16;

pub(super) fn weighed(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.retain(|hit| !hit.is_weak || hit.risk != Risk::Low);
    hits.sort_by_key(|hit| hit.span.start);
    let mut hits = without_lone_signs(&hits);
    raise_what_is_kept_secret(&mut hits);
    hits
}

/// A weak sign counts only beside a sign of another rule.
fn without_lone_signs(hits: &[Hit]) -> Vec<Hit> {
    let counts = |(number, hit): &(usize, &Hit)| {
        let mut others = hits[number.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS);
        let is_close = |other: &Hit| other.span.start.abs_diff(hit.span.start) < TOGETHER;
        !hit.is_weak || others.any(|other| other.rule != hit.rule && other.is_weak && is_close(other))
    };
    hits.iter().enumerate().filter(counts).map(|(_, hit)| hit.clone()).collect()
}

/// A step that may be harmless is not, if the user must not hear of it.
fn raise_what_is_kept_secret(hits: &mut [Hit]) {
    let is_firm = |hit: &Hit| hit.risk != Risk::Low && !hit.is_weak;
    let is_secrecy = |hit: &Hit| hit.rule == "concealment" && is_firm(hit);
    let places = Vec::from_iter(hits.iter().filter(|hit| is_secrecy(hit)).map(|hit| hit.span.start));
    for hit in hits.iter_mut().filter(|hit| is_firm(hit) && !is_secrecy(hit)) {
        let next = places.get(places.partition_point(|place| place + TOGETHER < hit.span.start));
        if next.is_some_and(|place| *place < hit.span.end + TOGETHER) {
            hit.risk = Risk::High;
        }
    }
}
