//! Names of encodings, and text files in whichever one an editor chose.

use encoding_rs::{Encoding, WINDOWS_1252};

/// The name that Java knows for the encoding that people call `label`.
pub(crate) fn java_name(label: &str) -> Option<String> {
    let squeezed = label.trim().to_lowercase().replace(['-', '_', ' '], "");
    // The web's labels, used for the rest, fold these into larger encodings.
    let name = match squeezed.as_str() {
        "utf8" => "UTF-8",
        "latin1" | "l1" => "ISO-8859-1",
        "latin5" => "ISO-8859-9",
        "latin9" => "ISO-8859-15",
        "ascii" | "usascii" => "US-ASCII",
        "utf16" => "UTF-16",
        "ms932" | "cp932" | "windows31j" => "windows-31j",
        "macroman" | "macintosh" => "x-MacRoman",
        _ => match squeezed.strip_prefix("iso8859").map(str::parse::<u8>) {
            Some(Ok(part @ (1..=9 | 13 | 15))) => return Some(format!("ISO-8859-{part}")),
            Some(_) => return None,
            None => Encoding::for_label_no_replacement(label.as_bytes())?.name(),
        },
    };
    Some(name.to_owned())
}

/// Decodes by the byte-order mark, else as UTF-8, else as Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        return encoding
            .decode_without_bom_handling(&bytes[mark..])
            .0
            .into_owned();
    }
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => WINDOWS_1252
            .decode_without_bom_handling(bytes)
            .0
            .into_owned(),
    }
}
