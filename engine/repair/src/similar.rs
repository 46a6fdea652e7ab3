//! Finds the code that is like a given line, without building anything.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use graft_project::Problem;
use graft_search::{
    Chunk, Corpus, Hit, LeakFilter, LeakGuard, LocalSearch, LocalTokens, MAX_HITS, Origin, Variant,
};
use graft_syntax::{MAX_SOURCE_BYTES, Node, SourceFile};
use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;

use crate::program::{Place, Program};
use crate::reuse::HITS_PER_QUERY;

/// What is compared with what.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The statement, with those of the folder's own files.
    Local(LocalTokens),
    Indexed(Variant),
}

impl FromStr for Likeness {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "lcs0" => Ok(Self::Local(LocalTokens::Lcs0)),
            "lcs1" => Ok(Self::Local(LocalTokens::Lcs1)),
            "lcs2" => Ok(Self::Local(LocalTokens::Lcs2)),
            _ => name
                .parse()
                .map(Self::Indexed)
                .map_err(|error| error + ", lcs0, lcs1, lcs2"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Similar {
    /// `None` for the folder's own code.
    pub project: Option<String>,
    pub path: PathBuf,
    /// Where `code` starts.
    pub line: u32,
    pub score: f64,
    pub licence: Option<String>,
    pub code: String,
    /// The other places where the same method stands.
    pub copies: Vec<Copy>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Copy {
    pub project: String,
    pub path: String,
    pub line: u32,
}

/// The best `top` matches for the code at `place`, which lies in the folder `dir`.
pub fn similar_code(
    dir: &Path,
    place: &Place,
    likeness: Likeness,
    corpus: &dyn Corpus,
    filter: LeakFilter,
    top: usize,
) -> Result<Vec<Similar>> {
    let variant = match likeness {
        Likeness::Local(tokens) => return Ok(in_folder(dir, place, tokens, top)?),
        Likeness::Indexed(variant) => variant,
    };
    let place = &place.clone().within(dir);
    let by_its_end = |_| {
        let path = read_folder(dir)
            .file_ending_in(&place.path)?
            .path()
            .to_owned();
        Ok::<_, anyhow::Error>(read(dir, &path)?)
    };
    let file = read(dir, &place.path).or_else(by_its_end)?;
    let target = target_at(&file, place, variant)?;
    let program = if filter == LeakFilter::Strict {
        read_folder(dir)
    } else {
        Program::new(Vec::new())
    };
    let guard = LeakGuard::new(filter, program.files(), corpus)?;
    let first = target.first();
    let guard = guard.for_method(if variant.is_whole_methods() {
        first
    } else {
        first.enclosing_member().unwrap_or(first)
    });
    let spare = if filter == LeakFilter::None {
        0
    } else {
        HITS_PER_QUERY
    };
    let hits = corpus.search(variant, &variant.terms(&target), top.min(MAX_HITS) + spare)?;
    let admitted = hits.iter().filter_map(|hit| {
        let parsed = hit.parse();
        let method = parsed.methods().next()?;
        Some(foreign(hit, guard.admit(hit, method)?, &hit.chunk(method)?))
    });
    Ok(admitted.take(top).collect())
}

fn target_at<'f>(
    file: &'f SourceFile,
    place: &Place,
    variant: Variant,
) -> Result<Chunk<'f>, Problem> {
    if !variant.is_whole_methods() {
        return Ok(variant.target(place.statement_in(file)?));
    }
    let holds_line =
        |method: &Node<'_>| (method.line()..method.line() + method.lines()).contains(&place.line);
    match file.methods().filter(holds_line).last() {
        Some(method) => Ok(Chunk::single(method)),
        None => Ok(variant.target(place.statement_in(file)?)),
    }
}

fn foreign(hit: &Hit, origin: &Origin, chunk: &Chunk<'_>) -> Similar {
    let copy = |other: &Origin| Copy {
        project: other.project.clone(),
        path: other.path.clone(),
        line: Hit::line_of(other, chunk.first()),
    };
    Similar {
        project: Some(origin.project.clone()),
        path: origin.path.clone().into(),
        line: Hit::line_of(origin, chunk.first()),
        score: hit.score,
        licence: origin.licence.clone(),
        code: unindented(chunk),
        copies: hit
            .origins
            .iter()
            .filter(|&other| other != origin)
            .map(copy)
            .collect(),
    }
}

fn in_folder(
    dir: &Path,
    place: &Place,
    tokens: LocalTokens,
    top: usize,
) -> Result<Vec<Similar>, Problem> {
    let program = read_folder(dir);
    let target = program.statement_at(&place.clone().within(dir))?;
    let hits = LocalSearch::new(program.files(), tokens).similar_to(target, top.saturating_add(1));
    let others = hits
        .into_iter()
        .filter(|hit| hit.statement != target)
        .take(top);
    let similar = others.map(|hit| Similar {
        project: None,
        path: hit.statement.file().path().to_owned(),
        line: hit.statement.line(),
        score: hit.score,
        licence: None,
        code: unindented(&Chunk::single(hit.statement)),
        copies: Vec::new(),
    });
    Ok(similar.collect())
}

fn unindented(chunk: &Chunk<'_>) -> String {
    let file = chunk.first().file();
    file.transplant(chunk.span(), "", file.style())
}

fn read(dir: &Path, path: &Path) -> std::io::Result<SourceFile> {
    let mut bytes = Vec::new();
    File::open(dir.join(path))?
        .take(MAX_SOURCE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(SourceFile::from_bytes(path, &bytes, "UTF-8"))
}

/// Every Java file under `dir` that can be read, outside hidden folders.
fn read_folder(dir: &Path) -> Program {
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(dir)
        .into_iter()
        .filter_entry(is_shown)
        .flatten();
    let files = entries.filter(|entry| {
        entry.file_type().is_file() && entry.path().extension() == Some("java".as_ref())
    });
    let files: Vec<_> = files.collect();
    Program::new(
        files
            .par_iter()
            .filter_map(|file| read(dir, file.path().strip_prefix(dir).ok()?).ok())
            .collect(),
    )
}
