//! Results go to standard output, everything else to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};
use console::style;
use graft_project::Problem;
use serde::Serialize;

use crate::interrupt;

/// A reader that has gone away, like `head`, is no error.
pub(crate) fn bytes(result: &[u8]) -> Result<()> {
    interrupt::yield_to_clean_up();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(result).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub(crate) fn lines(lines: impl IntoIterator<Item = String>) -> Result<()> {
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    bytes(text.as_bytes())
}

pub(crate) fn json(result: &impl Serialize) -> Result<()> {
    lines([serde_json::to_string_pretty(result)?])
}

/// Coloured for a terminal; in a pipe, the exact bytes that `git apply` needs.
pub(crate) fn diff(text: &str, exact: &[u8]) -> Result<()> {
    if !io::stdout().is_terminal() {
        return bytes(exact);
    }
    lines(text.lines().enumerate().map(|(index, line)| {
        let plain = style(printable(line));
        let coloured = match line.as_bytes().first() {
            _ if index < 2 => plain.bold(),
            Some(b'+') => plain.green(),
            Some(b'-') => plain.red(),
            Some(b'@') => plain.cyan(),
            _ => plain,
        };
        coloured.to_string()
    }))
}

/// For `json!`, which by itself would widen the `f32` 0.1 to 0.10000000149011612.
pub(crate) fn as_written(value: &impl Serialize) -> Result<serde_json::Value> {
    Ok(serde_json::from_slice(&serde_json::to_vec(value)?)?)
}

/// A line for the person at the terminal. Unlike `eprintln!`, it survives a closed stream.
pub(crate) fn say(message: impl Display) {
    interrupt::yield_to_clean_up();
    let _ = writeln!(io::stderr(), "{message}");
}

pub(crate) fn labelled(label: &str, message: &str) -> String {
    format!(
        "{} {}",
        style(label).for_stderr().cyan().bold(),
        printable(message)
    )
}

pub(crate) fn error(error: &anyhow::Error) {
    let problem = error.downcast_ref::<Problem>();
    let cause = problem.map_or_else(|| format!("{error:#}"), |problem| problem.cause.clone());
    say(format!(
        "{} {}",
        style("error:").for_stderr().red().bold(),
        printable(&cause)
    ));
    if let Some(problem) = problem {
        say(labelled("help:", &problem.advice));
    }
}

/// A project's text must not be able to drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let harmless = |c: char| !c.is_control() || matches!(c, '\t' | '\n');
    let shown = text.chars().filter(|&c| c != '\r');
    shown
        .map(|c| if harmless(c) { c } else { '\u{fffd}' })
        .collect()
}

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The first of `names`, and how many follow.
pub(crate) fn first_of(names: &[String]) -> String {
    match names {
        [] | [_] => names.concat(),
        [first, others @ ..] => format!("{first} and {} more", others.len()),
    }
}

/// What must follow any claim that all tests pass.
pub(crate) fn exceptions(set_aside: &[String]) -> String {
    match set_aside {
        [] => String::new(),
        tests => format!(", except for what was set aside: {}", first_of(tests)),
    }
}
