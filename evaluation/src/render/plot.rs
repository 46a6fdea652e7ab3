//! Plots, as inline SVG.

use anyhow::Result;

use super::html::plain;
use crate::summary::{Section, only};
use crate::table::{Cell, Table};

const LEFT: f64 = 50.0;
const WIDTH: f64 = 540.0;
const TOP: f64 = 15.0;
const HEIGHT: f64 = 240.0;
/// More steps than this would not show.
const MAX_STEPS: usize = 500;
/// Okabe and Ito's, which people with any colour vision tell apart.
const COLOURS: [&str; 7] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000",
];
const DASHES: [&str; 3] = ["none", "7 3", "2 3"];

/// Empty if nothing was repaired. Time runs on a logarithmic axis.
pub(super) fn correct_against_time(section: &Section) -> Result<String> {
    let mut curves = Vec::new();
    for (technique, rows) in &section.techniques {
        let mut times: Vec<f64> = only(rows, "correct")?
            .column("seconds")?
            .f64()?
            .iter()
            .flatten()
            .map(|it| it.max(0.1).log10())
            .collect();
        times.sort_by(f64::total_cmp);
        curves.push((technique, times));
    }
    let all = || curves.iter().flat_map(|(_, times)| times.iter().copied());
    let (Some(earliest), Some(latest)) = (all().reduce(f64::min), all().reduce(f64::max)) else {
        return Ok(String::new());
    };
    let (first, last) = (earliest.floor(), latest.floor() + 1.0);
    let most = curves
        .iter()
        .map(|(_, times)| times.len())
        .max()
        .unwrap_or(1);
    let x = |time: f64| LEFT + (time - first) / (last - first) * WIDTH;
    let y = |count: usize| TOP + HEIGHT - count as f64 / most as f64 * HEIGHT;

    let mut svg = String::new();
    for power in first as i32..=last as i32 {
        let at = x(power.into());
        svg += &format!("<path d=\"M{at:.1} {TOP}v{HEIGHT}\" stroke=\"#dde1e6\"/>");
        svg += &label(at, y(0) + 18.0, "middle", &10_f64.powi(power).to_string());
    }
    for count in (0..=most).step_by(most.div_ceil(6)) {
        svg += &format!(
            "<path d=\"M{LEFT} {:.1}h{WIDTH}\" stroke=\"#dde1e6\"/>",
            y(count)
        );
        svg += &label(LEFT - 8.0, y(count) + 4.0, "end", &count.to_string());
    }
    svg += &label(
        LEFT + WIDTH / 2.0,
        y(0) + 38.0,
        "middle",
        "seconds (logarithmic)",
    );
    for (index, (technique, times)) in curves.iter().enumerate() {
        let is_drawn = |&(_, count): &(&f64, usize)| {
            count % times.len().div_ceil(MAX_STEPS) == 0 || count == times.len()
        };
        let steps: String = times
            .iter()
            .zip(1..)
            .filter(is_drawn)
            .map(|(&time, count)| format!("H{:.1}V{:.1}", x(time), y(count)))
            .collect();
        let (right, row) = (LEFT + WIDTH, TOP + 8.0 + 20.0 * index as f64);
        svg += &format!(
            "<path d=\"M{LEFT} {:.1}{steps}H{right}M{} {row}h24\" fill=\"none\" stroke-width=\"2\" stroke=\"{}\" stroke-dasharray=\"{}\"/>",
            y(0),
            right + 20.0,
            COLOURS[index % COLOURS.len()],
            DASHES[index % DASHES.len()],
        );
        svg += &label(right + 50.0, row + 4.0, "start", technique);
    }
    let title = plain(&section.title("Bugs repaired correctly within a time"));
    Ok(format!(
        "<h2>{title}</h2>\n<svg viewBox=\"0 0 800 300\" role=\"img\" aria-label=\"{title}\">{svg}</svg>\n"
    ))
}

/// A group of bars for each row; empty unless the table has columns to draw.
pub(super) fn bars(table: &Table) -> String {
    const BAR: f64 = 12.0;
    const NAMES: f64 = 170.0;
    let counts = |row: &[Cell]| {
        Vec::from_iter(row.iter().skip(1).take(table.drawn).map(|it| {
            if let Cell::Count(count) = it {
                *count
            } else {
                0
            }
        }))
    };
    let Some(most) = table.rows.iter().flat_map(|it| counts(it)).max() else {
        return String::new();
    };
    let (mut svg, group) = (String::new(), BAR * (table.drawn + 1) as f64);
    let bar = |x: f64, y: f64, width: f64, column: usize| {
        format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width:.1}\" height=\"{}\" fill=\"{}\"/>",
            BAR - 1.0,
            COLOURS[column % COLOURS.len()]
        )
    };
    for (at, row) in table.rows.iter().enumerate() {
        let top = TOP + group * at as f64;
        svg += &label(NAMES - 8.0, top + group / 2.0, "end", &row[0].to_string());
        for (column, count) in counts(row).into_iter().enumerate() {
            let (y, width) = (
                top + BAR * column as f64,
                count as f64 / most.max(1) as f64 * (WIDTH - NAMES),
            );
            svg += &(bar(NAMES, y, width, column)
                + &label(
                    NAMES + width + 4.0,
                    y + BAR - 2.0,
                    "start",
                    &count.to_string(),
                ));
        }
    }
    for (column, name) in table.columns.iter().skip(1).take(table.drawn).enumerate() {
        let y = TOP + 20.0 * column as f64;
        svg += &(bar(LEFT + WIDTH + 20.0, y, 24.0, column)
            + &label(LEFT + WIDTH + 50.0, y + BAR - 2.0, "start", name));
    }
    let height = TOP + (group * table.rows.len() as f64).max(20.0 * table.drawn as f64);
    format!(
        "<svg viewBox=\"0 0 800 {height}\" role=\"img\" aria-label=\"{}\">{svg}</svg>\n",
        plain(&table.title)
    )
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!(
        "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{}</text>",
        plain(text)
    )
}
