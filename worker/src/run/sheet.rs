//! The CSV files that graft writes, and reads again after a spreadsheet may have saved them.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use csv::StringRecord;
use graft_project::Problem;
use graft_project::text::{Sheet, defuse, undefuse};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::record::FORMAT;

pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let sheet = Sheet::read(path, &["dataset", "bug"])?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(sheet.separator)
        .trim(csv::Trim::All)
        .from_reader(sheet.rows().as_bytes());
    let wrong = |error: csv::Error| {
        Problem::new(
            format!("cannot read {}: {error}", path.display()),
            "mend that row",
        )
    };
    let names: StringRecord = reader
        .headers()
        .map_err(wrong)?
        .iter()
        .map(str::to_lowercase)
        .collect();
    let mut rows = Vec::new();
    for cells in reader.records() {
        let cells = cells.map_err(wrong)?;
        if cells.iter().all(str::is_empty) {
            continue;
        }
        if std::iter::zip(&names, &cells)
            .any(|(name, cell)| name == "format" && cell.parse().is_ok_and(|it: u32| it > FORMAT))
        {
            return Err(Problem::new(
                format!("{} has a later format", path.display()),
                "upgrade graft",
            )
            .into());
        }
        let plain = |(name, cell): (&str, &str)| match name {
            _ if name.ends_with("seconds") || name == "score" => sheet
                .number(cell)
                .map_or(cell.to_owned(), |number| number.to_string()),
            "verdict" | "outcome" | "given" => cell.to_lowercase(),
            _ => undefuse(cell).to_owned(),
        };
        let mut plain: StringRecord = std::iter::zip(&names, &cells).map(plain).collect();
        plain.set_position(cells.position().cloned());
        rows.push(plain.deserialize(Some(&names)).map_err(wrong)?);
    }
    Ok(rows)
}

/// Atomic. No cell can be taken for a formula.
pub(crate) fn write<T: Serialize>(path: &Path, rows: &[T]) -> Result<()> {
    let mut plain = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| plain.serialize(row))?;
    let (plain, mut safe) = (plain.into_inner()?, csv::Writer::from_writer(Vec::new()));
    for cells in csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(plain.as_slice())
        .records()
    {
        safe.write_record(cells?.iter().map(|cell| defuse(cell).into_owned()))?;
    }
    write_atomically(path, &safe.into_inner()?)
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    graft_project::replace_file(path, |file| file.write_all(bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Keeps other processes from rewriting the files of one folder meanwhile.
pub(crate) struct Guard {
    _lock: File,
}

impl Guard {
    /// Locks the folder that holds `file`, which leaves no lock file behind.
    pub(crate) fn of_folder(file: &Path) -> Result<Self> {
        let folder = file
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let lock =
            File::open(folder).with_context(|| format!("cannot open {}", folder.display()))?;
        // Some network file systems have no locks.
        let _ = lock.lock();
        Ok(Self { _lock: lock })
    }
}

#[cfg(test)]
mod tests {
    use graft_project::TempFolder;

    use super::*;
    use crate::record::Record;

    const NAMES: &str = "dataset,project,bug,technique,given,outcome,verdict,seconds,search_seconds,\
        cpu_seconds,tested,fingerprint,operator,patch_path,patch_line,donor_origin,donor_project,\
        donor_path,donor_line,donor_licence,error,experiment,budget_seconds,max_patches,leak_filter,\
        corpus,graft_version,jdk_version,dataset_version,index_version,format";
    const CELLS: &str = "folders,Min,Min-1,graft,nothing,plausible,identical,3,2,4,7,p0,off-by-one,\
        A.java,5,none,,,,,,test,60,,strict,none,1,17,d0,,1";

    fn record_of(text: &str) -> Record {
        let folder = TempFolder::new().unwrap();
        let file = folder.path().join("results.csv");
        std::fs::write(&file, text).unwrap();
        read(&file).unwrap().remove(0)
    }

    #[test]
    fn results_without_score_and_doubt_read_whole() {
        let record = record_of(&format!("{NAMES}\n{CELLS}\n"));
        assert_eq!((&*record.operator, record.format), ("off-by-one", 1));
        assert_eq!((record.score, &*record.doubt), (None, ""));
    }

    #[test]
    fn a_score_reads_as_a_spreadsheet_saves_it() {
        let [names, cells] = [NAMES, CELLS].map(|it| it.replace(',', ";"));
        for score in ["0,00025", "2,5E-04", "2.5e-4"] {
            let record = record_of(&format!("{names};Score;Doubt\r\n{cells};{score};odd\r\n"));
            assert_eq!((record.score, &*record.doubt), (Some(2.5e-4), "odd"));
        }
    }
}
