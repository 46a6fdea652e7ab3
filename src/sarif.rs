//! A repair's result as SARIF 2.1.0, which code hosts and editors show beside the code.

use std::path::Path;

use graft_localize::Location;
use graft_repair::{Patch, Replacement, Report};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::output::{exceptions, first_of};

const PATCH: &str = "plausible-patch";
const SUSPECT: &str = "suspicious-line";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A result with a fix for each patch; without a patch, a note for each of the `suspects`.
/// Code hosts count paths from the top of the repository, in which the project is `folder`.
pub(crate) fn log(
    report: &Report,
    suspects: &[Location],
    folder: &Path,
    provenance: fn(&Patch) -> String,
) -> Value {
    let (failing, exceptions) = (first_of(&report.failing), exceptions(&report.set_aside));
    let of_patch = |patch: &Patch| {
        let text = format!(
            "This change mends {failing}, and all tests pass{exceptions}. {}",
            provenance(patch)
        );
        let changes: Vec<_> = patch
            .replacements
            .iter()
            .map(|it| change(it, folder))
            .collect();
        let mut result = result(PATCH, "error", &text, &folder.join(&patch.path), patch.line);
        result["fixes"] =
            json!([{ "description": message(&provenance(patch)), "artifactChanges": changes }]);
        result["properties"] =
            json!({ "diff": patch.diff, "operator": patch.operator, "doubt": patch.doubt });
        result
    };
    let of_suspect = |it: &Location| {
        let text = format!("No patch was found for {failing}. The fault may be here.");
        result(SUSPECT, "note", &text, &folder.join(&it.path), it.line)
    };
    let results: Vec<_> = match &report.patches[..] {
        [] => suspects.iter().map(of_suspect).collect(),
        patches => patches.iter().map(of_patch).collect(),
    };
    let rules = [
        (PATCH, "A change here makes the failing tests pass"),
        (SUSPECT, "The failing tests point at this line"),
    ]
    .map(|(id, text)| json!({ "id": id, "shortDescription": { "text": text } }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "graft", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "utf16CodeUnits",
            "results": results,
        }],
    })
}

fn result(rule: &str, level: &str, text: &str, path: &Path, line: u32) -> Value {
    json!({
        "ruleId": rule,
        "level": level,
        "message": message(text),
        "locations": [{ "physicalLocation": { "artifactLocation": artifact(path), "region": { "startLine": line } } }],
    })
}

fn change(replacement: &Replacement, folder: &Path) -> Value {
    let Replacement {
        path,
        start,
        end,
        text,
    } = replacement;
    json!({
        "artifactLocation": artifact(&folder.join(path)),
        "replacements": [{
            "deletedRegion": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
            "insertedContent": { "text": text },
        }],
    })
}

/// Brackets would make links of a test's name, and braces placeholders.
fn message(text: &str) -> Value {
    let escapes = [
        ("\\", "\\\\"),
        ("[", "\\["),
        ("]", "\\]"),
        ("{", "{{"),
        ("}", "}}"),
    ];
    json!({ "text": escapes.iter().fold(text.to_owned(), |text, (mark, escaped)| text.replace(mark, escaped)) })
}

fn artifact(path: &Path) -> Value {
    let uri = percent_encode(path.as_os_str().as_encoded_bytes(), RESERVED).to_string();
    json!({ "uri": uri, "uriBaseId": "%SRCROOT%" })
}
