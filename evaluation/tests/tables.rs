use std::path::PathBuf;

use graft_evaluation::{Format, Results};
use graft_testkit::{folder, write};

const CLEAN: &str = "dataset,project,bug,technique,given,outcome,verdict,seconds
mine,Café,Café-1,a,nothing,plausible,identical,1230.5
mine,Café,Café-2,a,nothing,plausible,unlabelled,6
mine,Shop,Shop-1,a,nothing,setup-error,,
mine,Café,Café-1,b,nothing,timeout,,60
";

fn read(bytes: impl AsRef<[u8]>) -> Result<Results, String> {
    let run = folder(&[]);
    write(run.path(), "results.csv", bytes);
    Results::read(&[run.path().to_owned()]).map_err(|error| error.to_string())
}

/// The rows of the table with this title, their cells joined by spaces.
fn rows(results: &Results, title: &str) -> Vec<String> {
    let table = results
        .tables()
        .unwrap()
        .into_iter()
        .find(|table| table.title == title)
        .unwrap();
    table
        .rows
        .iter()
        .map(|row| {
            row.iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

#[test]
fn the_authors_results_give_the_papers_tables() {
    let results =
        Results::read(&[PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("published/xin-reiss.csv")])
            .unwrap();
    let first = rows(&results, "Repairs: defects4j, given nothing");
    assert_eq!(
        first[10..],
        [
            "Total sharpfix 357 89 36 0.7 118.5 11.3 25.1 0 0",
            "Total ssfix 357 69 22 0.8 119.3 10.1 21 0 0"
        ]
    );
    let second = rows(&results, "Repairs: bugsjar, given nothing");
    for total in [
        "sharpfix 127 39 15",
        "ssfix 127 43 11",
        "jgenprog 127 5 1",
        "jkali 127 6 1",
        "nopol 127 8 0",
        "hdrepair 127 2 1",
    ] {
        assert!(
            second
                .iter()
                .any(|row| row.starts_with(&format!("Total {total} "))),
            "{total}"
        );
    }
    let gain = |given| {
        rows(
            &results,
            &format!("Against the same bugs given nothing: defects4j, given the {given}"),
        )
    };
    assert_eq!(
        [&gain("statement")[1], &gain("method")[1]],
        ["ssfix 64 42 26 38 21", "ssfix 97 61 27 54 22"]
    );
    assert!(
        rows(&results, "Where donors came from: defects4j, given nothing")
            .iter()
            .any(|row| row.starts_with("sharpfix local") && row.ends_with(" 14"))
    );
}

#[test]
fn bugs_that_could_not_run_stay_in_the_denominator() {
    let results = read(CLEAN).unwrap();
    let repairs = rows(&results, "Repairs: mine, given nothing");
    assert_eq!(
        repairs[3..],
        [
            "Total a 3 2 1 0.1 20.5 10.3 10.3 1 1",
            "Total b 1 0 0     0 0"
        ]
    );
    assert_eq!(
        rows(&results, "Overlap of correct repairs: mine, given nothing"),
        ["a 1 1  0", "b 0 0 0 "]
    );
}

#[test]
fn techniques_that_ran_on_different_bugs_are_also_compared_on_those_they_share() {
    let title = "On the bugs that all techniques share: mine, given nothing";
    let uneven = read(CLEAN).unwrap();
    assert_eq!(rows(&uneven, title), ["a 1 1 1", "b 1 0 0"]);
    assert_eq!(
        uneven.tables().unwrap()[0].notes.last().unwrap(),
        "Not every technique has a row for every bug; all have one for 1."
    );

    let rest = "mine,Café,Café-2,b,nothing,none,,1\nmine,Shop,Shop-1,b,nothing,none,,1\n";
    let even = read(format!("{CLEAN}{rest}")).unwrap().tables().unwrap();
    assert!(even.iter().all(|it| it.title != title));
    assert_eq!(even[0].notes.len(), 2);
}

#[test]
fn the_notes_of_the_shared_bugs_count_only_their_donors() {
    let results = read(
        "dataset,project,bug,technique,given,outcome,verdict,seconds,donor_origin
mine,Shop,Shop-1,a,nothing,plausible,identical,1,local
mine,Shop,Shop-2,a,nothing,plausible,identical,1,local
mine,Shop,Shop-1,b,nothing,none,,1,
",
    );
    let tables = results.unwrap().tables().unwrap();
    assert!(tables[0].notes[0].ends_with("patches: 2 local."));
    assert!(tables[1].title.starts_with("On the bugs that all"));
    assert!(tables[1].notes[0].ends_with("patches: 1 local."));
}

#[test]
fn published_figures_are_shown_for_the_same_bugs() {
    let ours = "dataset,project,bug,technique,given,outcome,verdict,seconds\ndefects4j,Math,Math-75,graft,nothing,none,,1\n";
    let repairs = rows(
        &read(ours).unwrap().with_published().unwrap(),
        "Repairs: defects4j, given nothing",
    );
    assert_eq!(
        repairs[1],
        "Total sharpfix (published) 1 1 1 0.9 0.9 0.9 0.9 0 0"
    );
}

#[test]
fn a_file_that_a_spreadsheet_saved_reads_like_a_clean_one() {
    let expected = read(CLEAN).unwrap().tables().unwrap();
    let german = CLEAN.replace(',', ";").replace("1230.5", "1.230,5");
    let quoted = CLEAN
        .lines()
        .map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")))
        .collect::<String>();
    let saved: [Vec<u8>; 7] = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        german.chars().map(|c| c as u8).collect(),
        format!("sep=;\nMy results;;\n\n{german};;;;;;;\n\n").into(),
        format!("\u{feff}{}", CLEAN.replace(',', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        quoted.replace("1230.5", "1,230.50").into(),
        CLEAN
            .replace("dataset,", "Dataset, ")
            .replace("plausible", " Plausible")
            .replace('\n', "\r")
            .into(),
        CLEAN.replace('\n', ",remark\n").into(),
    ];
    for bytes in saved {
        assert_eq!(
            read(&bytes).unwrap().tables().unwrap(),
            expected,
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn what_cannot_be_counted_is_refused_by_row_and_value() {
    for (from, to, message) in [
        ("verdict,", "judgement,", "no column verdict"),
        ("timeout", "late", "row 5: outcome is \"late\""),
        ("1230.5", "\"1,230\"", "row 2: seconds is \"1,230\""),
        (",6\n", ",-6\n", "row 3: seconds"),
        ("timeout,", "timeout,identical", "only a plausible row"),
        ("Café-2", "Café-1", "two rows for a"),
        (",60", ",60,more", "no well-formed CSV"),
    ] {
        let error = read(CLEAN.replace(from, to)).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let results = read(CLEAN.replace("Shop,", "=<b>&|\\x_{,")).unwrap();
    for (format, written) in [
        (Format::Markdown, "| =\\<b\\>\\&\\|\\\\x\\_{"),
        (Format::Csv, "\n'=<b>&|\\x_{,"),
        (Format::Latex, "=$<$b$>$\\&$|$\\textbackslash{}x\\_\\{ &"),
        (Format::Html, "<td>=&#60;b&#62;&#38;|\\x_{</td>"),
    ] {
        let text = results.render(format).unwrap();
        assert!(text.contains(written), "{text}");
    }
}

#[test]
fn the_page_shows_a_runs_diffs_and_no_file_outside_it() {
    let run = folder(&[
        ("results.csv", &CLEAN.replace("Café-2", "../secret")),
        ("bugs/Café-1/a.nothing.diff", "+if (a < b)"),
        ("secret/a.nothing.diff", "+hidden"),
    ]);
    let page = Results::read(&[run.path().to_owned()])
        .unwrap()
        .render(Format::Html)
        .unwrap();
    assert!(
        page.contains("<ins>+if (a &#60; b)</ins>")
            && page.contains("<svg")
            && !page.contains("hidden")
    );
}

#[test]
fn findings_of_format_1_open_however_they_were_saved() {
    let plain = "study,dataset,project,bug,technique,given,outcome,exact_rank,parameterized_rank,error,budget_seconds,leak_filter,corpus,format
search,defects4j,A,A-1,sharpfix,nothing,measured,60,2,,60,strict,none,1
search,defects4j,A,A-2,sharpfix,nothing,measured,,500,,60,strict,none,1
search,defects4j,A,A-3,,nothing,measured,,,,60,strict,none,1
";
    let tables = |text: &str| {
        let run = graft_testkit::folder(&[("findings.csv", text)]);
        Results::read(&[run.path().to_owned()]).and_then(|it| it.with_published()?.tables())
    };
    let read = tables(plain).unwrap();
    let rows: Vec<String> = read[0]
        .rows
        .iter()
        .map(|row| Vec::from_iter(row.iter().map(ToString::to_string)).join(" "))
        .collect();
    assert_eq!(
        rows,
        [
            "sharpfix 0 1 1 1 2 2",
            "sharpfix (published) 39 41 42 42 59 103",
            "ssfix (published) 32 35 37 38 61 103"
        ]
    );
    assert_eq!(
        tables(&format!(
            "\u{feff}Search\r\n{};;\r\n",
            plain.replace(',', ";").replace('\n', "\r\n")
        ))
        .unwrap(),
        read
    );
    for (right, wrong, cause) in [
        ("60,2", "sixty,2", "exact_rank is"),
        ("A-2", "A-1", "two rows"),
        ("none,1", "none,2", "study is"),
    ] {
        let error = tables(&plain.replace(right, wrong))
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn levels_are_compared_over_the_projects() {
    let row = |it| {
        format!(
            "localization,reports,P{it},P{it}-1,blia,nothing,measured,0.{it},2,0,50,0.05,4,2000,500\n"
        )
    };
    let heading = "study,dataset,project,bug,technique,given,outcome,file_ap,file_rank,file_lines,files,method_ap,method_rank,method_lines,methods\n";
    let run = graft_testkit::folder(&[(
        "findings.csv",
        &(heading.to_owned() + &String::from_iter((1..=5).map(row))),
    )]);
    let tables = Results::read(&[run.path().to_owned()])
        .unwrap()
        .tables()
        .unwrap();
    let shown = |table: usize, row: usize| {
        Vec::from_iter(tables[table].rows[row].iter().map(ToString::to_string)).join(" ")
    };
    assert_eq!(shown(0, 5), "Mean 5 0.300 / 0.050");
    assert_eq!(
        shown(2, 1),
        "blia method 0.050 0.250 0.000 0.000 0.000 1.000"
    );
    assert_eq!(shown(3, 0), "blia MAP 0.300 0.050 0.062 -1.000 large");
}
