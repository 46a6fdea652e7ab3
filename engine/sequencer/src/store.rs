//! Weights in a safetensors file, whose metadata holds our description of them and a checksum.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use graft_project::Problem;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::net::layout::Layout;
use crate::training::Recipe;

const FORMAT: u32 = 1;
/// One key, since the library would write several in any order. Its value is the format, the
/// checksum and the description, with spaces between.
const KEY: &str = "graft-sequencer";
const MAX_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) recipe: Recipe,
    pub(crate) steps_done: usize,
    pub(crate) samples: usize,
    /// Of the samples that it was trained on.
    pub(crate) digest: String,
    pub(crate) words: Vec<String>,
}

/// Each of `sets` is a prefix for the tensors' names, and a number for each parameter.
pub(crate) fn write(
    path: &Path,
    description: &Description,
    layout: &Layout,
    sets: &[(&str, &[f32])],
) -> anyhow::Result<()> {
    let mut named = Vec::new();
    for (prefix, values) in sets {
        for (name, slot) in &layout.tensors {
            let bytes: Vec<u8> = values[slot.range()]
                .iter()
                .flat_map(|it| it.to_le_bytes())
                .collect();
            named.push((format!("{prefix}{name}"), slot, bytes));
        }
    }
    let description = serde_json::to_string(description)?;
    let checksum = checksum(
        &description,
        named.iter().map(|it| (&it.0[..], &it.2[..])).collect(),
    );
    let metadata = HashMap::from([(KEY.to_owned(), format!("{FORMAT} {checksum} {description}"))]);
    let views = named.iter().map(|(name, slot, bytes)| {
        Ok((
            name,
            TensorView::new(Dtype::F32, vec![slot.rows, slot.columns], bytes)?,
        ))
    });
    let bytes = safetensors::serialize(views.collect::<anyhow::Result<Vec<_>>>()?, Some(metadata))?;
    Ok(replace(path, |file| file.write_all(&bytes))?)
}

pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<(), Problem> {
    graft_project::replace_file(path, write).map_err(|error| unwritable(path, &error))
}

pub(crate) fn unwritable(path: &Path, error: &std::io::Error) -> Problem {
    Problem::new(
        format!("cannot write {}: {error}", path.display()),
        "make room, or name a folder that you may write with --out",
    )
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let problem = |why: String| {
        Problem::new(
            format!("cannot read the model {}: {why}", path.display()),
            "name the model.safetensors that `graft sequencer train` wrote, or the checkpoint.safetensors of an unfinished run",
        )
    };
    let about = std::fs::metadata(path).map_err(|it| problem(it.to_string()))?;
    if !about.is_file() || about.len() > MAX_BYTES {
        return Err(problem("it is not a file of at most 1 GiB".to_owned()));
    }
    std::fs::read(path).map_err(|it| problem(it.to_string()))
}

/// A file whose checksum holds.
pub(crate) struct Stored<'a> {
    name: &'a str,
    tensors: SafeTensors<'a>,
    pub(crate) description: Description,
    pub(crate) checksum: String,
}

impl<'a> Stored<'a> {
    /// `name` is for messages.
    pub(crate) fn open(name: &'a str, bytes: &'a [u8]) -> Result<Self, Problem> {
        let unreadable = |error| {
            damaged(
                name,
                &format!("it is not a whole safetensors file ({error})"),
            )
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let Some(ours) = header.metadata().as_ref().and_then(|it| it.get(KEY)) else {
            return Err(Problem::new(
                format!("{name} holds another program's weights"),
                "name a model that `graft sequencer train` wrote",
            ));
        };
        let mut parts = ours.splitn(3, ' ');
        let [format, stated, description] = [(); 3].map(|()| parts.next().unwrap_or_default());
        if let Ok(later @ 2..) = format.parse::<u32>() {
            return Err(Problem::new(
                format!(
                    "{name} is a model of format {later}, and this graft reads format {FORMAT}"
                ),
                "update graft",
            ));
        }
        let all = tensors.tensors();
        if format != FORMAT.to_string()
            || stated
                != checksum(
                    description,
                    all.iter()
                        .map(|(name, view)| (&name[..], view.data()))
                        .collect(),
                )
        {
            return Err(damaged(name, "its checksum does not match"));
        }
        let description: Description =
            serde_json::from_str(description).map_err(|it| damaged(name, &it.to_string()))?;
        description
            .recipe
            .check()
            .map_err(|it| damaged(name, &it.cause))?;
        Ok(Self {
            name,
            tensors,
            description,
            checksum: stated.to_owned(),
        })
    }

    pub(crate) fn values(&self, prefix: &str, layout: &Layout) -> Result<Vec<f32>, Problem> {
        let mut values = Vec::new();
        for (name, slot) in &layout.tensors {
            let fits = |it: &TensorView<'_>| {
                it.dtype() == Dtype::F32 && it.shape() == [slot.rows, slot.columns]
            };
            let Some(view) = self
                .tensors
                .tensor(&format!("{prefix}{name}"))
                .ok()
                .filter(fits)
            else {
                return Err(self.damaged(&format!(
                    "it has no tensor {prefix}{name} of {} by {} numbers",
                    slot.rows, slot.columns
                )));
            };
            values.extend(
                view.data()
                    .as_chunks()
                    .0
                    .iter()
                    .map(|it| f32::from_le_bytes(*it)),
            );
        }
        Ok(values)
    }

    pub(crate) fn damaged(&self, why: &str) -> Problem {
        damaged(self.name, why)
    }
}

fn damaged(name: &str, why: &str) -> Problem {
    Problem::new(
        format!("the model {name} is damaged: {why}"),
        "copy it again, or train anew with another --out",
    )
}

fn checksum(description: &str, mut tensors: Vec<(&str, &[u8])>) -> String {
    tensors.sort_by_key(|it| it.0);
    let mut hasher = Xxh3::new();
    hasher.update(description.as_bytes());
    for (name, bytes) in tensors {
        hasher.update(name.as_bytes());
        hasher.update(bytes);
    }
    format!("{:016x}", hasher.digest())
}
