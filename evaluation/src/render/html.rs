//! One page that needs no other file: the tables, the plots, and every patch that the runs kept.

use std::path::{Component, Path};

use anyhow::Result;
use graft_project::text;

use super::{escape, grid, plot};
use crate::results::{Results, keys, texts};
use crate::summary::only;
use crate::table::Table;

const MAX_DIFF_BYTES: u64 = 1 << 20;

pub(super) fn plain(text: &str) -> String {
    escape(text, |c| {
        "&<>\"'\t"
            .contains(c)
            .then(|| format!("&#{};", u32::from(c)))
    })
}

pub(super) fn page(results: &Results, tables: &[Table]) -> Result<String> {
    let plots = results
        .sections()?
        .iter()
        .map(plot::correct_against_time)
        .collect::<Result<String>>()?;
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Repair results</title>\n<style>\n{}</style>\n<h1>Repair results</h1>\n{}{plots}{}</html>\n",
        include_str!("page.css"),
        tables.iter().map(table).collect::<String>(),
        patches(results)?,
    ))
}

fn table(table: &Table) -> String {
    let classes: Vec<&str> = (0..table.columns.len())
        .map(|column| {
            if table.is_numeric(column) {
                " class=\"number\""
            } else {
                ""
            }
        })
        .collect();
    let mut html = format!(
        "<h2>{}</h2>\n<div class=\"wide\"><table>\n",
        plain(&table.title)
    );
    for (index, line) in grid(table, plain).iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        let cells: String = line
            .iter()
            .zip(&classes)
            .map(|(cell, class)| format!("<{tag}{class}>{cell}</{tag}>"))
            .collect();
        html += &format!(
            "<tr{}>{cells}</tr>\n",
            if line[0] == "Total" {
                " class=\"total\""
            } else {
                ""
            }
        );
    }
    html + "</table></div>\n"
        + &plot::bars(table)
        + &table
            .notes
            .iter()
            .map(|note| format!("<p class=\"note\">{}</p>\n", plain(note)))
            .collect::<String>()
}

fn patches(results: &Results) -> Result<String> {
    let kept: Vec<_> = results
        .runs
        .iter()
        .map(|run| Some(run.join("bugs")).filter(|folder| folder.is_dir()))
        .collect();
    let rows = only(&results.frame, "plausible")?;
    let mut html = String::new();
    for ((key, verdict), run) in keys(&rows)?
        .zip(texts(&rows, "verdict")?)
        .zip(rows.column("run")?.u32()?.into_no_null_iter())
    {
        let ([_, bug, technique, given], Some(Some(folder))) = (key, kept.get(run as usize)) else {
            continue;
        };
        if let Some(patch) = diff(folder, &format!("{bug}/{technique}.{given}.diff")) {
            let fix = diff(folder, &format!("{bug}/fix.diff"))
                .map(|fix| format!("<div><h3>The developer's fix</h3>{fix}</div>"));
            html += &format!(
                "<details><summary>{}</summary><div class=\"pair\"><div><h3>The patch</h3>{patch}</div>{}</div></details>\n",
                plain(&format!("{bug}, by {technique} given {given}: {verdict}")),
                fix.unwrap_or_default(),
            );
        }
    }
    Ok(if html.is_empty() {
        html
    } else {
        format!("<h2>Patches</h2>\n{html}")
    })
}

/// `name` comes from a results file, so it may not lead out of `folder`.
fn diff(folder: &Path, name: &str) -> Option<String> {
    let stays_inside = Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    let text = stays_inside.then(|| text::read(&folder.join(name), MAX_DIFF_BYTES).ok())??;
    let line = |line: &str| match line.chars().next() {
        Some('+') if !line.starts_with("+++") => format!("<ins>{}</ins>\n", plain(line)),
        Some('-') if !line.starts_with("---") => format!("<del>{}</del>\n", plain(line)),
        _ => plain(line) + "\n",
    };
    Some(format!(
        "<pre>{}</pre>",
        text.lines().map(line).collect::<String>()
    ))
}
