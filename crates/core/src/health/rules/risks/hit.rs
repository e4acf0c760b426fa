//! One risk in one text.

use std::ops::Range;

use crate::library::findings::Risk;

#[derive(Debug, Clone)]
pub(super) struct Hit {
    pub(super) rule: &'static str,
    pub(super) risk: Risk,
    /// The bytes that it is about.
    pub(super) span: Range<usize>,
    pub(super) message: String,
    /// What the bytes say once they are decoded.
    pub(super) decoded: Option<String>,
    /// Whether it is in code that runs, as opposed to text.
    pub(super) runs: bool,
    /// Whether it counts only beside another sign.
    pub(super) is_weak: bool,
}

impl Hit {
    pub(super) fn new(
        rule: &'static str,
        risk: Risk,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> Self {
        Self { rule, risk, span, message: message.into(), decoded: None, runs: false, is_weak: false }
    }
}

pub(super) fn lowered(risk: Risk) -> Risk {
    if risk == Risk::High { Risk::Medium } else { Risk::Low }
}
