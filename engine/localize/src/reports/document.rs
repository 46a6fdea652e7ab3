//! A Java file and each of its methods, reduced to terms.

use std::ops::Range;
use std::path::{Path, PathBuf};

use graft_search::{Splitting, Term, whole_name};
use graft_syntax::{Field, Kind, Node, SourceFile};
use serde::{Deserialize, Serialize};

use super::methods::methods;

const SEGMENT_TERMS: usize = 800;

/// Terms with their counts, by term.
pub(super) type Counts = Vec<(u32, u32)>;

/// Half a term's hash is plenty for one project's words.
pub(super) fn short(term: Term) -> u32 {
    term.0 as u32
}

pub(super) fn counted(mut terms: Vec<u32>) -> Counts {
    terms.sort_unstable();
    terms
        .chunk_by(PartialEq::eq)
        .map(|run| (run[0], run.len() as u32))
        .collect()
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    pub(super) path: PathBuf,
    /// Its package and its name without `.java`, which stay when its folder moves.
    pub(super) name: String,
    pub(super) imports: Vec<String>,
    pub(super) whole: Module,
    pub(super) methods: Vec<Module>,
}

/// A file, or a method.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Module {
    /// A method's within its file, such as `Cart#add(int)`; empty for a file.
    pub(super) name: String,
    /// Such as `shop.Cart.add(int)`.
    pub(super) signature: Option<String>,
    pub(super) line: u32,
    /// Those that are not blank; for a file, those of its methods.
    pub(super) lines: u32,
    pub(super) length: u32,
    /// Each term, with its count in all and in the names of classes, methods and variables, and in comments.
    pub(super) terms: Vec<(u32, u32, [u16; 4])>,
    /// Empty if there is only one.
    pub(super) segments: Vec<Counts>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Class,
    Method,
    Variable,
    Comment,
    Other,
}

/// One occurrence of a term.
#[derive(Clone, Copy)]
struct Word {
    offset: usize,
    term: u32,
    part: Part,
}

impl Document {
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        let file = SourceFile::from_bytes(path, bytes, "UTF-8");
        let words = words(&file);
        let within = |span: &Range<usize>| {
            &words[words.partition_point(|it| it.offset < span.start)
                ..words.partition_point(|it| it.offset < span.end)]
        };
        let module = |method: super::methods::Method<'_>| {
            let mut own = Vec::new();
            method
                .classes
                .iter()
                .for_each(|it| push_words(it, 0, Part::Class, &mut own));
            own.extend(within(&method.span));
            Module {
                name: method.name,
                signature: Some(format!(
                    "{}.{}",
                    method.node.qualifier(),
                    method.node.signature()
                )),
                line: method.node.child(Field::Name).unwrap_or(method.node).line(),
                lines: file.text()[method.span]
                    .lines()
                    .filter(|it| !it.trim().is_empty())
                    .count() as u32,
                ..Module::of(&own)
            }
        };
        let methods: Vec<Module> = methods(&file).into_iter().map(module).collect();
        let imports = file
            .root()
            .children()
            .filter(|it| it.kind() == Kind::Import);
        Self {
            path: path.to_owned(),
            name: name_of(&file),
            imports: imports
                .filter_map(|it| Some(it.parts().next()?.compact_text()))
                .collect(),
            whole: Module {
                line: file
                    .root()
                    .child_of_kind(Kind::Class)
                    .and_then(|it| it.child(Field::Name))
                    .map_or(1, Node::line),
                lines: methods.iter().map(|it| it.lines).sum(),
                ..Module::of(&words)
            },
            methods,
        }
    }
}

pub(super) fn name_of(file: &SourceFile) -> String {
    let stem = file
        .path()
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    format!("{}.{stem}", file.package())
        .trim_start_matches('.')
        .to_owned()
}

impl Module {
    fn of(words: &[Word]) -> Self {
        let mut sorted = words.to_vec();
        sorted.sort_unstable_by_key(|it| it.term);
        let entry = |run: &[Word]| {
            let count = |part| {
                run.iter()
                    .filter(|it| it.part == part)
                    .count()
                    .min(u16::MAX.into()) as u16
            };
            (
                run[0].term,
                run.len() as u32,
                [Part::Class, Part::Method, Part::Variable, Part::Comment].map(count),
            )
        };
        let names = || {
            words
                .iter()
                .filter(|it| matches!(it.part, Part::Class | Part::Method))
                .take(SEGMENT_TERMS)
        };
        let segment = |piece: &[Word]| {
            counted(
                piece
                    .iter()
                    .copied()
                    .chain(names().copied())
                    .map(|it| it.term)
                    .collect(),
            )
        };
        Self {
            length: words.len() as u32,
            terms: sorted
                .chunk_by(|a, b| a.term == b.term)
                .map(entry)
                .collect(),
            segments: words
                .chunks(SEGMENT_TERMS)
                .filter(|_| words.len() > SEGMENT_TERMS)
                .map(segment)
                .collect(),
            ..Self::default()
        }
    }

    /// That of the method alone, or of its class for a constructor.
    pub(super) fn simple_name(&self) -> &str {
        let start = self.name.split('(').next().unwrap_or_default();
        let name = start.rsplit('#').next().unwrap_or_default();
        name.rsplit("]_").next().unwrap_or_default()
    }
}

/// In order, without the package, the imports, and the licence that stands above them.
fn words(file: &SourceFile) -> Vec<Word> {
    let is_preamble = |it: &Node<'_>| matches!(it.kind(), Kind::Package | Kind::Import);
    let mut end = file
        .root()
        .children()
        .filter(is_preamble)
        .last()
        .map_or(0, |it| it.span().end);
    let (start, mut words) = (end, Vec::new());
    for token in file.root().tokens().filter(|it| it.span().start >= start) {
        // Between tokens there are only comments.
        let gap = &file.text()[end.min(token.span().start)..token.span().start];
        for line in gap.split('\n').filter(|it| it.len() > 1) {
            let offset = line.trim_start().as_ptr() as usize - file.text().as_ptr() as usize;
            push_words(line, offset, Part::Comment, &mut words);
        }
        let part = match (token.field(), token.parent_kind()) {
            (Field::Name, Some(Kind::Class)) => Part::Class,
            (Field::Name, Some(Kind::Method | Kind::Constructor)) => Part::Method,
            (
                Field::Name,
                Some(
                    Kind::Declarator
                    | Kind::Parameter
                    | Kind::CatchParameter
                    | Kind::ForEach
                    | Kind::EnumConstant,
                ),
            ) => Part::Variable,
            _ => Part::Other,
        };
        if token.kind() != Kind::Token {
            push_words(token.text(), token.span().start, part, &mut words);
        }
        end = token.span().end;
    }
    words
}

fn push_words(text: &str, offset: usize, part: Part, words: &mut Vec<Word>) {
    let mut push = |term| {
        words.push(Word {
            offset,
            term: short(term),
            part,
        })
    };
    Splitting::Parts.terms(text, |term, _| push(term));
    if matches!(part, Part::Class | Part::Method) {
        whole_name(text).into_iter().for_each(push);
    }
}
