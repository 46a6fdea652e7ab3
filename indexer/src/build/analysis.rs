//! Turns one file's bytes into what a segment stores. This is where a build spends its time.

use std::io;

use graft_search::{StoredMethod, Variant, fingerprints};
use graft_syntax::{Encoding, MAX_SOURCE_BYTES, Node, SourceFile};

use super::licence;
use crate::manifest::Counts;
use crate::segment::{Catalog, Document, ParsedFile, ParsedMethod};

/// The JVM's own limit is 64 KB of bytecode; anything this long is a generated table.
const MAX_METHOD_BYTES: usize = 128 << 10;

/// Never fails: what cannot be indexed is counted.
pub(super) fn analyse(
    path: String,
    content: io::Result<Vec<u8>>,
    variants: &[Variant],
    earlier: &[Catalog],
) -> ParsedFile {
    let mut counts = Counts {
        files: 1,
        unreadable_files: content.is_err().into(),
        ..Counts::default()
    };
    let bytes = content.unwrap_or_default();
    counts.source_bytes = bytes.len() as u64;
    let file = SourceFile::parse(text_of(&bytes, &mut counts));
    counts.partly_parsed_files = (file.gaps() > 0).into();

    let mut methods = Vec::new();
    for method in file.methods() {
        if method.span().len() + method.indentation().len() > MAX_METHOD_BYTES {
            counts.oversized_methods += 1;
        } else {
            methods.push(parsed_method(method, variants, earlier));
        }
    }
    counts.methods = methods.len() as u64;
    ParsedFile {
        path,
        licence: licence::of_java_file(file.text()),
        fingerprints: fingerprints(&file),
        methods,
        counts,
    }
}

/// With plain line feeds, so that a copy saved on another system is still a copy.
fn text_of(bytes: &[u8], counts: &mut Counts) -> String {
    let oversized = bytes.len() > MAX_SOURCE_BYTES;
    let last_line_end = || bytes.iter().rposition(|&byte| byte == b'\n');
    let whole_lines = oversized
        .then(last_line_end)
        .flatten()
        .unwrap_or(bytes.len());
    let (mut text, encoding) = Encoding::decode(&bytes[..whole_lines], "UTF-8");
    counts.not_utf8_files = (encoding != Encoding::Utf8).into();
    counts.oversized_files = (oversized || text.len() > MAX_SOURCE_BYTES).into();
    text.truncate(text.floor_char_boundary(MAX_SOURCE_BYTES));
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    text
}

fn parsed_method(method: Node<'_>, variants: &[Variant], earlier: &[Catalog]) -> ParsedMethod {
    let documents = |variant: &Variant| {
        let chunks = variant.documents(method);
        let document = |chunk| Document {
            span: StoredMethod::span_of(method, chunk),
            terms: variant.terms(chunk).counts().collect(),
        };
        chunks.iter().map(document).collect()
    };
    let stored = StoredMethod::of(method);
    let id = stored.id();
    ParsedMethod {
        id,
        stored,
        known: earlier.iter().any(|catalog| catalog.holds(id)),
        line: method.line(),
        class: method.qualifier(),
        statements: method.statements().count() as u64,
        documents: variants.iter().map(documents).collect(),
    }
}
