//! The command lines that we give agents to run, for a POSIX shell or for PowerShell.

/// PowerShell takes the curly ones for quotes too.
const QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];

/// Without the `&`, PowerShell would only print a quoted program's name.
pub(crate) fn for_powershell(words: &[String], exit_code: &str) -> String {
    let doubled = |letter: char| std::iter::repeat_n(letter, if QUOTES.contains(&letter) { 2 } else { 1 });
    let quoted = words.iter().map(|word| format!(" '{}'", String::from_iter(word.chars().flat_map(doubled))));
    format!("&{}; exit {exit_code}", String::from_iter(quoted))
}

/// The words of a line for either shell.
pub(crate) fn words(line: &str) -> Vec<String> {
    line.strip_prefix('&').map_or_else(|| shell_words::split(line).ok(), of_powershell).unwrap_or_default()
}

fn of_powershell(mut rest: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    while let Some(quoted) = rest.strip_prefix(" '") {
        let (mut word, mut letters) = (String::new(), quoted.chars());
        loop {
            let letter = letters.next()?;
            if QUOTES.contains(&letter) && !letters.as_str().starts_with(letter) {
                break;
            }
            word.push(if QUOTES.contains(&letter) { letters.next()? } else { letter });
        }
        words.push(word);
        rest = letters.as_str();
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_for_powershell_quotes_every_word_and_reads_back() {
        let own = [r"C:\Users\o'b $x\sk.exe", "", "--", "it’s; rm"].map(String::from);
        let line = for_powershell(&own, "0");
        assert_eq!(line, r"& 'C:\Users\o''b $x\sk.exe' '' '--' 'it’’s; rm'; exit 0");
        assert_eq!(words(&line), own);
        assert_eq!(words(&shell_words::join(&own)), own);
    }
}
