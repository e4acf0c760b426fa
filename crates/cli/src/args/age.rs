//! Reads an age such as `90d` or `12w`.

pub fn days(age: &str) -> Result<u32, String> {
    let (number, unit) =
        age.strip_suffix('w').map_or((age.strip_suffix('d').unwrap_or(age), 1), |weeks| (weeks, 7));
    number
        .parse::<u32>()
        .ok()
        .and_then(|number| number.checked_mul(unit))
        .ok_or_else(|| "give a number of days or weeks, such as 90d or 12w".to_owned())
}
