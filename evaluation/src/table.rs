//! A finished table, before it is given a format.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// The conditions under which its figures hold.
    pub notes: Vec<String>,
    /// A page draws so many of the columns after the first as bars.
    #[serde(skip)]
    pub(crate) drawn: usize,
}

impl Table {
    pub(crate) fn new(title: String, columns: &[&str]) -> Self {
        Self {
            title,
            columns: columns.iter().map(|&column| column.to_owned()).collect(),
            rows: Vec::new(),
            notes: Vec::new(),
            drawn: 0,
        }
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.rows
            .iter()
            .all(|row| !matches!(row[column], Cell::Text(_)))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    Text(String),
    Count(usize),
    Minutes(f64),
    /// With its decimals, which JSON leaves out.
    #[serde(serialize_with = "number_alone")]
    Figure(f64, usize),
    Empty,
}

fn number_alone<S: serde::Serializer>(
    number: &f64,
    _: &usize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(*number)
}

impl Cell {
    pub(crate) fn figure(number: Option<f64>, decimals: usize) -> Self {
        // An empty sum is -0.
        number
            .filter(|it| it.is_finite())
            .map_or(Self::Empty, |it| Self::Figure(it + 0.0, decimals))
    }

    /// To a tenth, as the paper has it; or to a hundredth where that would say too little.
    pub(crate) fn minutes(seconds: Option<f64>) -> Self {
        seconds.map_or(Self::Empty, |seconds| {
            let steps = if seconds < 30.0 { 100.0 } else { 10.0 };
            // The nudge rounds a decimal half up, whichever side of it the nearest float lies.
            Self::Minutes((seconds / 60.0 * steps + 1e-6).round() / steps)
        })
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Count(count) => write!(f, "{count}"),
            Self::Minutes(minutes) => write!(f, "{minutes}"),
            Self::Figure(number, decimals) => write!(f, "{number:.decimals$}"),
            Self::Empty => Ok(()),
        }
    }
}
