//! The licence that a project or a file states, as an SPDX name where it is a well-known one.

/// A licence is named within this much of the start of a text.
const OPENING_BYTES: usize = 3000;
const MAX_NAME_CHARS: usize = 100;
const RESTRICTED: &str = "restricted terms";

/// Each licence with the phrases, all of which must occur, that give it away. A text's first
/// mention wins, and of two with the same opening phrase the earlier here.
const KNOWN: &[(&str, &[&str])] = &[
    // These often go on to name a free licence that does not apply.
    ("BUSL-1.1", &["business source license"]),
    ("Elastic", &["elastic license"]),
    ("SSPL-1.0", &["server side public license"]),
    (RESTRICTED, &["proprietary and confidential"]),
    (RESTRICTED, &["confidential and proprietary"]),
    (RESTRICTED, &["proprietary/confidential"]),
    (RESTRICTED, &["not licensed under"]),
    ("Apache-2.0", &["apache license", "2.0"]),
    ("Apache-2.0", &["apache software license", "2.0"]),
    ("Apache-2.0", &["apache.org/licenses/license-2.0"]),
    ("Apache-1.1", &["apache software license", "1.1"]),
    ("MIT", &["permission is hereby granted, free of charge"]),
    ("MIT", &["mit license"]),
    (
        "BSD-3-Clause",
        &[
            "redistribution and use in source and binary forms",
            "endorse or promote",
        ],
    ),
    (
        "BSD-2-Clause",
        &["redistribution and use in source and binary forms"],
    ),
    ("EPL-2.0", &["eclipse public license", "2.0"]),
    ("EPL-1.0", &["eclipse public license", "1.0"]),
    ("MPL-2.0", &["mozilla public license", "2.0"]),
    ("MPL-1.1", &["mozilla public license", "1.1"]),
    ("CDDL", &["common development and distribution license"]),
    ("AGPL-3.0", &["gnu affero general public license"]),
    ("LGPL-2.1", &["gnu lesser general public license", "2.1"]),
    (
        "LGPL-3.0",
        &["gnu lesser general public license", "version 3"],
    ),
    ("LGPL", &["gnu lesser general public license"]),
    (
        "GPL-2.0 WITH Classpath-exception-2.0",
        &["gnu general public license", "version 2", "classpath"],
    ),
    ("GPL-2.0", &["gnu general public license", "version 2"]),
    ("GPL-3.0", &["gnu general public license", "version 3"]),
    (
        "Unlicense",
        &["unencumbered software released into the public domain"],
    ),
];

/// Whether a file may state the project's licence; those that rank lower are asked first.
pub(super) fn rank_of_file(path: &str) -> Option<(usize, usize)> {
    let name = path.rsplit('/').next()?.to_ascii_lowercase();
    let kinds = ["license", "licence", "copying", "pom.xml", "manifest.mf"];
    let kind = kinds.iter().position(|kind| name.starts_with(kind))?;
    let depth = path.matches('/').count();
    // Deeper down lie the licences of bundled third parties.
    let is_own = depth <= 1 || (path.starts_with("META-INF/maven/") && name == "pom.xml");
    (is_own && !name.ends_with(".java")).then_some((depth, kind * 100 + name.len()))
}

pub(super) fn of_project_file(path: &str, text: &str) -> Option<String> {
    let stated = if path.ends_with("pom.xml") {
        between(
            between(text, "<license>", "</license>")?,
            "<name>",
            "</name>",
        )?
        .to_owned()
    } else if path.ends_with("MANIFEST.MF") {
        let unfolded = text.replace("\r\n", "\n").replace("\n ", "");
        between(&unfolded, "Bundle-License:", "\n")?.to_owned()
    } else {
        return recognize(text);
    };
    recognize(&stated).or_else(|| tidy(&stated))
}

/// By the comment at its top.
pub(super) fn of_java_file(text: &str) -> Option<String> {
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let code = ["\nimport ", "\npublic ", "\nclass "]
        .iter()
        .filter_map(|start| opening.find(start))
        .min();
    let header = &opening[..code.unwrap_or(opening.len())];
    recognize(header)
}

fn recognize(text: &str) -> Option<String> {
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    if let Some((_, rest)) = opening.split_once("SPDX-License-Identifier:") {
        return tidy(rest.lines().next()?.trim_end().trim_end_matches("*/"));
    }
    let words = opening
        .split_whitespace()
        .filter(|word| !matches!(*word, "*" | "//" | "#"));
    let prose = words.collect::<Vec<_>>().join(" ").to_lowercase();
    let mentions = KNOWN.iter().filter_map(|(name, phrases)| {
        let position = prose.find(phrases[0])?;
        phrases
            .iter()
            .all(|phrase| prose.contains(phrase))
            .then_some((position, *name))
    });
    mentions
        .min_by_key(|&(position, _)| position)
        .map(|(_, name)| name.to_owned())
}

fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn tidy(name: &str) -> Option<String> {
    let words: Vec<&str> = name.split_whitespace().collect();
    Some(words.join(" ").chars().take(MAX_NAME_CHARS).collect()).filter(|_| !words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::of_java_file;

    #[test]
    fn a_free_licence_that_is_only_mentioned_is_not_reported() {
        for (header, licence) in [
            (
                "Business Source License 1.1\n * Change License: Apache License, Version 2.0",
                "BUSL-1.1",
            ),
            (
                "This file is NOT licensed under the Apache License, Version 2.0",
                "restricted terms",
            ),
            ("Proprietary and\n * confidential", "restricted terms"),
        ] {
            assert_eq!(
                of_java_file(&format!("/* {header} */\nclass A {{}}")).as_deref(),
                Some(licence)
            );
        }
    }
}
