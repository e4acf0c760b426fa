//! The limits of a system's files. A debug build takes on those that `SKILLKEEP_PLATFORM` names, so that the
//! code for macOS and Windows can be tested on Linux.

use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    /// A symbolic link needs a right that most users lack. Only a junction can be made, which is an absolute
    /// link to a folder.
    NoLinks,
    /// `PDF` and `pdf` are one name.
    CaseBlind,
    /// A folder cannot be renamed while a program works in it, or has a file in it open.
    OpenFiles,
    /// Two entries cannot change places in one step, and a link cannot be renamed over another.
    NoSwap,
    /// Some names and characters cannot be used.
    ReservedNames,
    /// Many programs cannot open a path of 260 characters or more.
    ShortPaths,
}

const NAMES: [(&str, Choice); 6] = [
    ("no-links", Choice::NoLinks),
    ("case-blind", Choice::CaseBlind),
    ("open-files", Choice::OpenFiles),
    ("no-swap", Choice::NoSwap),
    ("reserved-names", Choice::ReservedNames),
    ("short-paths", Choice::ShortPaths),
];

pub(crate) fn has(choice: Choice) -> bool {
    cfg!(windows) || (cfg!(target_os = "macos") && choice == Choice::CaseBlind) || is_forced(choice)
}

pub(super) fn is_forced(choice: Choice) -> bool {
    static FORCED: LazyLock<Vec<Choice>> = LazyLock::new(|| {
        let named = std::env::var("SKILLKEEP_PLATFORM").unwrap_or_default();
        let is_named = |name: &str| named.split(',').any(|it| it == name || it == "windows");
        NAMES.into_iter().filter(|(name, _)| is_named(name)).map(|(_, choice)| choice).collect()
    });
    cfg!(all(debug_assertions, target_os = "linux")) && FORCED.contains(&choice)
}
