//! Turns a file's bytes into text, and text back into the same bytes.

use std::fmt::Write;

/// How a file's text is stored. Decoding and then encoding never changes a byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// Also stands in for any encoding that the bytes turn out not to be in.
    Latin1,
    Utf16 {
        big_endian: bool,
    },
    Legacy(&'static encoding_rs::Encoding),
}

impl Encoding {
    /// Reads `bytes` in the charset that Java calls `charset`, or as Latin-1 if they are not.
    pub fn decode(bytes: &[u8], charset: &str) -> (String, Self) {
        let declared = Self::from_mark(bytes).unwrap_or_else(|| Self::from_charset(charset));
        match declared.decode_exactly(bytes) {
            Some(text) => (text, declared),
            None => (latin1(bytes), Self::Latin1),
        }
    }

    /// Characters that the encoding lacks become Java's `\uXXXX` escapes.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.as_bytes().to_vec(),
            Self::Latin1 => escape(text, |c| u32::from(c) < 256)
                .chars()
                .map(|c| c as u8)
                .collect(),
            Self::Utf16 { big_endian: true } => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Self::Utf16 { big_endian: false } => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Self::Legacy(encoding) => {
                let known = |c: char| !encoding.encode(c.encode_utf8(&mut [0; 4])).2;
                encoding.encode(&escape(text, known)).0.into_owned()
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Latin1 => "ISO-8859-1",
            Self::Utf16 { big_endian: true } => "UTF-16BE",
            Self::Utf16 { big_endian: false } => "UTF-16LE",
            Self::Legacy(encoding) => encoding.name(),
        }
    }

    fn from_mark(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Some(Self::Utf8),
            [0xFE, 0xFF, ..] => Some(Self::Utf16 { big_endian: true }),
            [0xFF, 0xFE, ..] => Some(Self::Utf16 { big_endian: false }),
            _ => None,
        }
    }

    fn from_charset(charset: &str) -> Self {
        let plain = charset.to_ascii_lowercase().replace(['-', '_'], "");
        match plain.as_str() {
            "utf8" => Self::Utf8,
            "utf16" | "utf16be" => Self::Utf16 { big_endian: true },
            "utf16le" => Self::Utf16 { big_endian: false },
            // encoding_rs follows the web, where these names mean windows-1252.
            "iso88591" | "latin1" | "ascii" | "usascii" => Self::Latin1,
            _ => encoding_rs::Encoding::for_label_no_replacement(charset.as_bytes())
                .map_or(Self::Latin1, Self::Legacy),
        }
    }

    fn decode_exactly(self, bytes: &[u8]) -> Option<String> {
        let encoding = match self {
            Self::Utf8 => return String::from_utf8(bytes.to_vec()).ok(),
            Self::Latin1 => return Some(latin1(bytes)),
            Self::Utf16 { big_endian: true } => encoding_rs::UTF_16BE,
            Self::Utf16 { big_endian: false } => encoding_rs::UTF_16LE,
            Self::Legacy(encoding) => encoding,
        };
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        (self.encode(&text) == bytes).then(|| text.into_owned())
    }
}

fn latin1(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into_owned()
}

fn escape(text: &str, known: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii() || known(c) {
            escaped.push(c);
        } else {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        }
    }
    escaped
}
