//! The risk scan: what harmful skills are made of. It is a heuristic, never a guarantee.
//! What runs by itself weighs most, then scripts, then text; an example that warns of an attack weighs least.

mod automatic;
mod catalogue;
mod cues;
mod flows;
mod hidden_text;
mod hit;
mod kept;
mod letters;
mod long_words;
mod made_up;
mod matching;
mod meetings;
mod passages;
mod rating;
pub(super) mod rules;
pub(super) mod scan;
mod together;
mod triggers;
mod unreadable;
