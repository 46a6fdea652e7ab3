//! Same-length rewrites of legal Java that the grammar misparses.
//!
//! Only the parser sees the rewritten bytes, so every span still points into the real text.

use std::borrow::Cow;

/// Blanks a byte-order mark and a DOS end-of-file mark, and turns lone CRs into line feeds.
pub(crate) fn plain_whitespace(text: &str) -> Cow<'_, [u8]> {
    let mut bytes = Cow::Borrowed(text.as_bytes());
    if text.starts_with('\u{feff}') {
        bytes.to_mut()[..3].fill(b' ');
    }
    if let Some(before) = text.trim_end().strip_suffix('\x1a') {
        bytes.to_mut()[before.len()] = b' ';
    }
    for (at, _) in text.match_indices('\r') {
        if bytes.get(at + 1) != Some(&b'\n') {
            bytes.to_mut()[at] = b'\n';
        }
    }
    bytes
}

/// Makes ordinary identifiers of `enum` and `assert` used as names, of `\u` escapes and of
/// letters that Unicode and Java disagree on, and blanks an annotation before `...`.
/// Comments and literals are left alone.
pub(crate) fn plain_identifiers(source: &[u8]) -> Vec<u8> {
    let mut bytes = source.to_vec();
    let mut at = 0;
    while let Some(&byte) = source.get(at) {
        let rest = &source[at..];
        at += match byte {
            b'/' if rest.starts_with(b"//") => delimited(rest, 2, b"\n", false),
            b'/' if rest.starts_with(b"/*") => delimited(rest, 2, b"*/", false),
            b'"' if rest.starts_with(b"\"\"\"") => delimited(rest, 3, b"\"\"\"", true),
            b'"' | b'\'' => delimited(rest, 1, &[byte], true),
            b'\\' | 0x80.. => {
                bytes[at] = b'_';
                1
            }
            b'@' => {
                let (name, after) = split_word(&rest[1..]);
                if after.trim_ascii_start().starts_with(b"...") {
                    bytes[at..=at + name.len()].fill(b' ');
                }
                1
            }
            _ if is_word_byte(byte) => {
                let (word, after) = split_word(rest);
                if is_keyword_as_name(word, after) {
                    bytes[at] = b'_';
                }
                word.len()
            }
            _ => 1,
        };
    }
    bytes
}

fn is_keyword_as_name(word: &[u8], after: &[u8]) -> bool {
    let after = after.trim_ascii_start();
    match word {
        b"enum" => {
            let (next, _) = split_word(after);
            next == b"instanceof" || (next.is_empty() && !after.starts_with(b"/"))
        }
        b"assert" => matches!(after.first(), Some(b'.' | b'=' | b'(' | b';' | b',' | b')')),
        _ => false,
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn split_word(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().take_while(|&&b| is_word_byte(b)).count())
}

/// The length of the comment or literal at the start of `bytes`.
fn delimited(bytes: &[u8], opener: usize, closer: &[u8], escapes: bool) -> usize {
    let mut at = opener;
    while at < bytes.len() && !bytes[at..].starts_with(closer) {
        at += if escapes && bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + closer.len()
}
