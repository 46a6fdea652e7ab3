//! A hint, laid out as a compiler would.

use console::{measure_text_width, style};
use graft_repair::{Action, Evidence, Hint, Program, Step};

use crate::output::{counted, printable};

pub(crate) fn of(hint: &Hint, program: &Program, is_for_stderr: bool) -> String {
    let Some(file) = program.file(&hint.path) else {
        return String::new();
    };
    let styled = |text: &str| {
        if is_for_stderr {
            style(text.to_owned()).for_stderr()
        } else {
            style(text.to_owned())
        }
    };
    let steps: Vec<String> = [&hint.step]
        .into_iter()
        .chain(&hint.also)
        .map(advice)
        .collect();
    let (text, span) = (file.text(), &hint.step.span);
    let shown = |code: &str| printable(code).replace('\t', "    ");
    let before = shown(
        text[..span.start]
            .rsplit(['\n', '\r'])
            .next()
            .unwrap_or_default()
            .trim_start(),
    );
    let marked = shown(
        text[span.clone()]
            .split(['\n', '\r'])
            .next()
            .unwrap_or_default(),
    );
    let line = shown(file.line(hint.line).unwrap_or_default().trim());
    let (margin, marks) = (
        " ".repeat(hint.line.to_string().len()),
        "^".repeat(measure_text_width(&marked)),
    );
    let mut lines = vec![
        format!(
            "{} {}",
            styled("hint:").cyan().bold(),
            styled(&printable(&steps.join(", and "))).bold()
        ),
        printable(&format!(
            "{margin}--> {}:{}",
            hint.path.display(),
            hint.line
        )),
        format!("{} | {line}", hint.line),
        format!(
            "{margin} | {}{}",
            " ".repeat(measure_text_width(&before)),
            styled(&marks).yellow()
        ),
    ];
    let notes = [hint.example.clone(), Some(evidence(hint)), outcome(hint)];
    lines.extend(
        notes
            .iter()
            .flatten()
            .map(|it| format!("{margin} = {}", printable(&on_one_line(it)))),
    );
    lines.join("\n") + "\n"
}

fn on_one_line(code: &str) -> String {
    code.split(['\n', '\r'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn advice(
    Step {
        action,
        old,
        new,
        joined,
        ..
    }: &Step,
) -> String {
    on_one_line(&match action {
        Action::Replace => format!("replace `{old}` by `{new}`"),
        Action::Insert => format!(
            "insert `{new}`{}",
            joined
                .as_ref()
                .map(|it| format!(", to make `{it}`"))
                .unwrap_or_default()
        ),
        Action::Remove => format!("remove `{old}`"),
        Action::Retain => format!("keep `{old}`, which looks innocent"),
    })
}

fn evidence(hint: &Hint) -> String {
    let strength = match hint.evidence {
        Evidence::Weak => "weak",
        Evidence::Moderate => "moderate",
        Evidence::Strong => "strong",
    };
    let states = counted(hint.rows, "state", "states");
    match (hint.wrong_rows, hint.generated) {
        (0, _) => {
            format!("{strength} evidence: no value that was tried here makes a failing test pass")
        }
        (wrong, false) => format!("{strength} evidence: {states}, with a wrong value in {wrong}"),
        (wrong, true) => format!(
            "{strength} evidence: {states}, with a wrong value in {wrong}, as found by trying this edit"
        ),
    }
}

fn outcome(hint: &Hint) -> Option<String> {
    let result = hint.result.as_ref()?;
    let it = if result == hint.step.joined.as_ref().unwrap_or(&hint.step.new) {
        "it".to_owned()
    } else {
        format!("`{result}`")
    };
    Some(match hint.verdict {
        Some("plausible") => format!("with {it}, the tests that reach it pass"),
        Some("does-not-compile") => format!("{it} does not compile"),
        Some(_) => format!(
            "with {it}, {} fails",
            hint.failing.as_deref().unwrap_or("some test")
        ),
        None => format!("{it} was not tested"),
    })
}
