//! Samples in JSON Lines: a line with the format, then one for each sample.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use graft_project::Problem;
use serde::{Deserialize, Serialize};

use crate::sample::{MAX_CONTEXT, MAX_LINE, Sample, marked, truncated};

const FORMAT: u32 = 1;
const MAX_LINE_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    Training,
    Validation,
    Test,
}

impl Split {
    pub(super) const ALL: [Self; 3] = [Self::Training, Self::Validation, Self::Test];

    pub fn file_name(self) -> &'static str {
        ["training.jsonl", "validation.jsonl", "test.jsonl"][self as usize]
    }
}

#[derive(Serialize, Deserialize)]
struct Heading {
    graft_samples: u32,
}

/// Each of `lines` is a sample in JSON.
pub(super) fn write(path: &Path, lines: &[String]) -> Result<(), Problem> {
    crate::store::replace(path, |file| {
        writeln!(
            file,
            "{}",
            serde_json::to_string(&Heading {
                graft_samples: FORMAT
            })?
        )?;
        lines.iter().try_for_each(|it| writeln!(file, "{it}"))
    })
}

/// Cuts each source to `context` tokens as it goes, since whole ones take much memory.
pub fn read_samples(path: &Path, context: usize) -> Result<Vec<Sample>, Problem> {
    let problem = |why: String| {
        Problem::new(
            format!("cannot read the samples in {}: {why}", path.display()),
            "make them with `graft sequencer prepare`",
        )
    };
    let mut file = BufReader::new(File::open(path).map_err(|it| problem(it.to_string()))?);
    let (mut samples, mut bytes, mut has_heading) = (Vec::new(), Vec::new(), false);
    for number in 1.. {
        bytes.clear();
        let at_line = |why: &dyn std::fmt::Display| problem(format!("line {number} {why}"));
        match file
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes)
            .map_err(|it| problem(it.to_string()))? as u64
        {
            0 => break,
            MAX_LINE_BYTES => return Err(at_line(&"is over 16 MiB")),
            _ => {}
        }
        let line = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&bytes)
            .trim_ascii();
        if line.is_empty() {
            continue;
        }
        if !std::mem::replace(&mut has_heading, true) {
            match serde_json::from_slice::<Heading>(line).map(|it| it.graft_samples) {
                Ok(FORMAT) => continue,
                Ok(other) => {
                    return Err(Problem::new(
                        format!(
                            "{} has samples of format {other}, and this graft reads format {FORMAT}",
                            path.display()
                        ),
                        "update graft",
                    ));
                }
                Err(_) => return Err(at_line(&format!("is not {{\"graft_samples\":{FORMAT}}}"))),
            }
        }
        let Sample { source, target } =
            serde_json::from_slice(line).map_err(|it| at_line(&format!("is no sample ({it})")))?;
        if !(1..=MAX_LINE).contains(&marked(&source).len())
            || !(1..=MAX_LINE).contains(&target.len())
        {
            return Err(at_line(&format!(
                "needs from 1 to {MAX_LINE} tokens between its markers, and as many in its target"
            )));
        }
        samples.push(Sample {
            source: truncated(&source, context.min(MAX_CONTEXT)).to_vec(),
            target,
        });
    }
    Ok(samples)
}
