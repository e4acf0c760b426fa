//! Small helpers for text and for the English of messages.

/// "1 skill", "3 skills".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

/// "a", "a and b", "a, b and c", "a, b and 5 more".
pub(crate) fn listed<T: AsRef<str>>(names: &[T]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.as_slice() {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [first, second] => format!("{first} and {second}"),
        [first, second, third] => format!("{first}, {second} and {third}"),
        [first, second, rest @ ..] => format!("{first}, {second} and {} more", rest.len()),
    }
}

/// Every name, and the verb form that fits their number: "a drops", "a, b, c and d drop".
pub(crate) fn with_verb(names: &[&str], singular: &str, plural: &str) -> String {
    match names {
        [] => format!("no agent {singular}"),
        [only] => format!("{only} {singular}"),
        [others @ .., last] => format!("{} and {last} {plural}", others.join(", ")),
    }
}

/// "job-search" as "Job search".
pub(crate) fn title_of(name: &str) -> String {
    let spaced = name.replace(['-', '_'], " ");
    let mut letters = spaced.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// A count as JSON and TypeScript can hold it.
pub(crate) fn count(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

/// With `\n` in place of the line ends of Windows and the old Mac OS.
pub(crate) fn unix_lines(text: String) -> String {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}
