//! Tells a real key or password from one that an author made up for an example.

pub(super) fn is_placeholder(key: &str) -> bool {
    let key = key.to_lowercase();
    let marks = ["example", "xxxx", "12345", "abcde", "abc123", "your", "fake", "dummy", "placeholder"];
    marks.iter().any(|mark| key.contains(mark))
}

/// Whether the start of a line has a word like a password: capitals, small letters and digits, well mixed.
pub(super) fn starts_near_random_word(text: &[u8]) -> bool {
    let line = text[..text.len().min(80)].split(|byte| *byte == b'\n').next().unwrap_or_default();
    let class = |byte: &u8| [byte.is_ascii_uppercase(), byte.is_ascii_lowercase(), byte.is_ascii_digit()];
    line.split(|byte| b" \t\"'`=:;,<>()[]{}/.|\\".contains(byte)).any(|word| {
        let changes = word.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
        word.len() >= 8
            && 2 * changes >= word.len()
            && (0..3).all(|kind| word.iter().any(|byte| class(byte)[kind]))
            && std::str::from_utf8(word).is_ok_and(|word| word.is_ascii() && !is_placeholder(word))
    })
}
