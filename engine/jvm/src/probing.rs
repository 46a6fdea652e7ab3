//! What a probed expression is told to do, and what it saw. `Oracle.java` is the other end.

use anyhow::{Result, bail};

use crate::wire::{Message, Reader};

/// A boolean is 0 or 1, and a character its code. `null` is 0, and other objects are numbered.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Whole(i64),
    Real(f64),
}

impl Value {
    pub fn whole(self) -> i64 {
        match self {
            Value::Whole(whole) => whole,
            Value::Real(real) => real as i64,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Value::Whole(whole) => whole as f64,
            Value::Real(real) => real,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Force {
    #[default]
    Nothing,
    /// Also says whether the expression is left unevaluated.
    Set(Value, bool),
    Add(Value),
    Scale(f64),
    Invert,
    /// Takes the value of one of the probe's own alternatives, counted from 1.
    Generate(usize),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub force: Force,
    /// When to force, counted from 0; empty for every time.
    pub occurrences: Vec<u32>,
    /// The test fails once the expression has run so often.
    pub budget: u32,
    pub records: bool,
}

/// One run of the expression.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// `None` for one that threw or was not reached.
    pub cells: Vec<Option<Value>>,
    pub value: Option<Value>,
    pub is_forced: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Observation {
    /// How often the expression ran.
    pub count: u32,
    /// The first, the last and the forced ones.
    pub rows: Vec<Row>,
}

impl Plan {
    pub(crate) fn write(&self, message: &mut Message) {
        let (action, value, skips) = match self.force {
            Force::Nothing => (0, Value::Whole(0), false),
            Force::Set(value, skips) => (1, value, skips),
            Force::Add(value) => (2, value, false),
            Force::Scale(factor) => (3, Value::Real(factor), false),
            Force::Invert => (4, Value::Whole(0), false),
            Force::Generate(number) => (5, Value::Whole(number as i64), false),
        };
        message
            .number(action)
            .0
            .extend([value.whole().to_be_bytes(), value.real().to_be_bytes()].concat());
        message
            .flag(skips)
            .flag(self.records)
            .number(self.budget as usize);
        message.number(self.occurrences.len());
        for &occurrence in &self.occurrences {
            message.number(occurrence as usize);
        }
    }
}

impl Observation {
    pub(crate) fn read(event: &mut Reader) -> Result<Self> {
        let (count, mut rows) = (event.number()?, Vec::new());
        for _ in 0..event.number()? {
            let is_forced = event.flag()?;
            let mut cells: Vec<_> = (0..event.number()?)
                .map(|_| read_cell(event))
                .collect::<Result<_>>()?;
            let value = cells.pop().flatten();
            rows.push(Row {
                cells,
                value,
                is_forced,
            });
        }
        Ok(Self { count, rows })
    }
}

fn read_cell(event: &mut Reader) -> Result<Option<Value>> {
    Ok(match event.number()? {
        0 => None,
        1 => Some(Value::Whole(i64::from_be_bytes(event.take(8)?.try_into()?))),
        2 => Some(Value::Real(f64::from_be_bytes(event.take(8)?.try_into()?))),
        other => bail!("the unknown kind of cell {other}"),
    })
}
