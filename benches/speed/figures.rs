//! The table of results, and the few statistics that it needs.

pub struct Table {
    pub has_miss: bool,
}

impl Table {
    pub fn start() -> Self {
        println!("| Work | Measured | Target | Met |\n|---|---|---|---|");
        Self { has_miss: false }
    }

    pub fn row(&mut self, work: &str, measured: String, target: &str, is_met: bool) {
        self.has_miss |= !is_met;
        println!("| {work} | {measured} | {target} | {} |", if is_met { "yes" } else { "**no**" });
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

pub fn percentile(values: impl IntoIterator<Item = f64>, rank: usize) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() * rank / 100).min(values.len() - 1)]
}

/// Takes each measurement in turn, `rounds` times over, so that a slow moment hits them all alike.
pub fn in_turn<T, const N: usize>(rounds: usize, measurements: [&dyn Fn() -> T; N]) -> [Vec<T>; N] {
    let mut taken = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        taken.iter_mut().zip(measurements).for_each(|(values, measure)| values.push(measure()));
    }
    taken
}

pub fn duration(milliseconds: f64) -> String {
    if milliseconds < 1000.0 {
        format!("{milliseconds:.0} ms")
    } else {
        format!("{:.2} s", milliseconds / 1000.0)
    }
}

/// A path that `scripts/benchmark` has set.
pub fn given(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; run scripts/benchmark"))
}
