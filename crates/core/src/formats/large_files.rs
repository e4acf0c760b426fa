//! The pointers that Git LFS leaves in place of large files.

const START: &[u8] = b"version https://git-lfs.github.com/spec/v1";
/// The specification's limit.
const LENGTH_LIMIT: usize = 1024;

/// The SHA-256 in hex and the size of the file that `content` stands for, if it is a pointer.
pub(crate) fn read_pointer(content: &[u8]) -> Option<(String, u64)> {
    let text = str::from_utf8(content.strip_prefix(START).filter(|_| content.len() < LENGTH_LIMIT)?).ok()?;
    let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
    Some((value("oid sha256:")?.to_owned(), value("size ")?.parse().ok()?))
}
