//! The formats of reports: plain text, and the exports of GitHub, Jira and Bench4BL.

use std::path::Path;

use graft_project::text::{Sheet, column_name};
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use roxmltree::{Document, Node};
use serde_json::Value;

use super::markup;
use super::report::Report;

/// As Jira and spreadsheets write days, and times of day. Without a zone they are read as UTC.
const DAYS: [&str; 7] = [
    "%d/%b/%y", "%d/%m/%y", "%m/%d/%y", "%d/%b/%Y", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y",
];
const CLOCKS: [&str; 4] = ["%I:%M %p", "%H:%M", "%I:%M:%S %p", "%H:%M:%S"];

/// The error goes on from the file's name.
pub(super) fn parse(name: &str, text: &str) -> Result<Vec<Report>, String> {
    let (start, is) = (text.trim_start(), |extension| {
        name.split(" in ")
            .next()
            .unwrap_or(name)
            .to_lowercase()
            .ends_with(extension)
    });
    let opening: String = start
        .chars()
        .filter(|it| !it.is_whitespace())
        .take(3)
        .collect();
    let is_xml = ["<?xml", "<rss", "<bug", "<item"]
        .iter()
        .any(|it| start.starts_with(it))
        || start.starts_with("<!--") && start.contains("<rss");
    if start.is_empty() {
        Ok(Vec::new())
    } else if is_xml || is(".xml") {
        xml(start)
    } else if opening.starts_with("{\"") || opening == "[{\"" || is(".json") {
        let values = serde_json::Deserializer::from_str(start)
            .into_iter()
            .collect::<Result<Vec<Value>, _>>();
        json(&Value::Array(
            values.map_err(|why| format!("is no well-formed JSON: {why}"))?,
        ))
    } else if let Ok(sheet) =
        Sheet::parse(start.to_owned(), Path::new(name), &["summary", "issue key"])
    {
        csv(&sheet)
    } else {
        Ok(vec![prose(start)])
    }
}

/// A report with only its key and its times. `3/4/2020` has two readings, and the one that lets
/// least of the future in is taken.
fn dated(key: String, opened: &str, resolved: &str) -> Result<Report, String> {
    let read = |text| {
        readings(text).map_err(|why| match key.as_str() {
            "" => why,
            key => format!("holds {key:.40}, which {why}"),
        })
    };
    Ok(Report {
        opened: read(opened)?.into_iter().min(),
        resolved: read(resolved)?.into_iter().max(),
        key,
        ..Report::default()
    })
}

/// None of an empty text.
fn readings(text: &str) -> Result<Vec<i64>, String> {
    let text = text.trim();
    let exact = text.parse::<jiff::Timestamp>().ok().or_else(|| {
        jiff::fmt::rfc2822::DateTimeParser::new()
            .relaxed_weekday(true)
            .parse_timestamp(text)
            .ok()
    });
    let formats = DAYS
        .iter()
        .flat_map(|day| CLOCKS.map(|clock| format!("{day} {clock}")));
    let local = formats
        .filter_map(|it| strtime::parse(it, text).ok()?.to_datetime().ok())
        .chain(text.parse().ok());
    let local = local
        .filter(|it| exact.is_none() && it.year() >= 1970)
        .filter_map(|it| TimeZone::UTC.to_timestamp(it).ok());
    let found: Vec<i64> = exact
        .into_iter()
        .chain(local)
        .map(|it| it.as_second())
        .collect();
    if found.is_empty() && !text.is_empty() {
        return Err(format!(
            "is dated \"{}\", which is no time such as 2015-03-19 11:55",
            String::from_iter(text.chars().take(40))
        ));
    }
    Ok(found)
}

/// Without the front matter and the comments of a template, from which only a title is taken.
fn prose(text: &str) -> Report {
    let front = text
        .strip_prefix("---\n")
        .and_then(|it| it.split_once("\n---\n"));
    let title = front
        .and_then(|it| it.0.lines().find_map(|it| it.strip_prefix("title:")))
        .unwrap_or_default();
    let text = format!(
        "{}\n{}",
        title.trim().trim_matches(['"', '\'']),
        markup::without_comments(front.map_or(text, |it| it.1))
    );
    let (summary, description) = text.trim_start().split_once('\n').unwrap_or((&text, ""));
    Report {
        summary: summary.trim().trim_start_matches('#').trim().to_owned(),
        description: description.to_owned(),
        ..Report::default()
    }
}

fn xml(text: &str) -> Result<Vec<Report>, String> {
    let document = Document::parse(text).map_err(|why| format!("is no well-formed XML: {why}"))?;
    let named = |name: &'static str| {
        document
            .descendants()
            .filter(move |it| it.has_tag_name(name))
    };
    let reports: Vec<_> = named("item")
        .map(jira_item)
        .chain(named("bug").map(bench4bl_bug))
        .collect::<Result<_, _>>()?;
    if reports.is_empty()
        && named("channel")
            .chain(named("bugrepository"))
            .next()
            .is_none()
    {
        return Err("is XML, but neither Jira's nor Bench4BL's".to_owned());
    }
    Ok(reports)
}

fn texts(parent: Option<Node<'_, '_>>, name: &str) -> Vec<String> {
    let children = parent
        .iter()
        .flat_map(Node::children)
        .filter(|it| it.has_tag_name(name));
    children
        .map(|it| {
            it.descendants()
                .filter(Node::is_text)
                .filter_map(|it| it.text())
                .collect::<String>()
                .trim()
                .to_owned()
        })
        .collect()
}

/// Its comments are left out, since they tell the fix.
fn jira_item(item: Node<'_, '_>) -> Result<Report, String> {
    let text = |name| texts(Some(item), name).concat();
    let duplicates = item
        .descendants()
        .filter(|it| it.has_tag_name("issuelinktype") && texts(Some(*it), "name") == ["Duplicate"]);
    Ok(Report {
        summary: Some(text("summary"))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| text("title")),
        description: markup::plain(&text("description")),
        versions: texts(Some(item), "version"),
        twins: duplicates
            .flat_map(|it| it.descendants())
            .flat_map(|it| texts(Some(it), "issuekey"))
            .collect(),
        ..dated(text("key"), &text("created"), &text("resolved"))?
    })
}

fn bench4bl_bug(bug: Node<'_, '_>) -> Result<Report, String> {
    let child = |name| bug.children().find(|it| it.has_tag_name(name));
    let text = |name| texts(child("buginformation"), name).concat();
    let project = bug
        .parent()
        .and_then(|it| it.attribute("name"))
        .unwrap_or("BUG");
    let links = child("links").into_iter().flat_map(|it| it.children());
    let duplicates = links.filter(|it| {
        it.attribute("type")
            .is_some_and(|it| it.eq_ignore_ascii_case("duplicate"))
    });
    Ok(Report {
        summary: text("summary"),
        description: markup::plain(&text("description")),
        versions: text("version")
            .split(',')
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect(),
        fixed_files: texts(child("fixedFiles"), "file")
            .iter()
            .map(|it| it.trim_end_matches(".java").to_owned())
            .collect(),
        twins: duplicates
            .filter_map(|it| Some(format!("{project}-{}", it.text()?.trim())))
            .collect(),
        ..dated(
            format!("{project}-{}", bug.attribute("id").unwrap_or_default()),
            bug.attribute("opendate").unwrap_or_default(),
            bug.attribute("fixdate").unwrap_or_default(),
        )?
    })
}

fn json(value: &Value) -> Result<Vec<Report>, String> {
    if let Some(list) = [value, &value["issues"], &value["items"]]
        .into_iter()
        .find_map(Value::as_array)
    {
        return Ok(list
            .iter()
            .map(json)
            .collect::<Result<Vec<_>, _>>()?
            .concat());
    }
    let fields = value.get("fields").unwrap_or(value);
    let first = |names: &[&str]| {
        names
            .iter()
            .find_map(|it| fields.get(it).or(value.get(it)).filter(|it| !it.is_null()))
    };
    let when = |names: &[&str]| first(names).and_then(Value::as_str).unwrap_or_default();
    let summary = first(&["title", "summary"])
        .and_then(Value::as_str)
        .ok_or("is JSON, but no issue: it has no title or summary")?;
    let description = first(&["body", "description"])
        .map(flattened)
        .unwrap_or_default();
    let key = first(&["key", "issue_id"])
        .and_then(Value::as_str)
        .map(str::to_owned);
    let versions = fields["versions"].as_array().into_iter().flatten();
    Ok(vec![Report {
        summary: summary.to_owned(),
        description: markup::plain(&markup::without_comments(&description)),
        versions: versions
            .filter_map(|it| Some(it["name"].as_str()?.to_owned()))
            .collect(),
        ..dated(
            key.or_else(|| Some(format!("#{}", value.get("number")?)))
                .unwrap_or_default(),
            when(&["created_at", "createdAt", "created"]),
            when(&["closed_at", "closedAt", "resolutiondate"]),
        )?
    }])
}

/// Jira Cloud gives a description as a tree.
fn flattened(value: &Value) -> String {
    match value.as_str().or(value["text"].as_str()) {
        Some(text) => text.to_owned(),
        None => {
            value["content"]
                .as_array()
                .into_iter()
                .flatten()
                .map(flattened)
                .collect::<String>()
                + "\n"
        }
    }
}

fn csv(sheet: &Sheet) -> Result<Vec<Report>, String> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(sheet.separator)
        .flexible(true)
        .from_reader(sheet.rows().as_bytes());
    let broken = |why: csv::Error| format!("is no well-formed CSV: {why}");
    let names: Vec<String> = reader
        .headers()
        .map_err(broken)?
        .iter()
        .map(column_name)
        .collect();
    let report = |row: csv::StringRecord| -> Result<Report, String> {
        let cells = |name: &'static str| {
            std::iter::zip(&names, &row)
                .filter(move |it| it.0.starts_with(name) && !it.1.trim().is_empty())
                .map(|it| it.1.trim().to_owned())
        };
        let cell = |name| cells(name).next().unwrap_or_default();
        Ok(Report {
            summary: cell("summary"),
            description: cell("description"),
            versions: cells("affects version").collect(),
            ..dated(cell("issue key"), &cell("created"), &cell("resolved"))?
        })
    };
    let reports: Vec<Report> = reader
        .records()
        .map(|it| report(it.map_err(broken)?))
        .collect::<Result<_, _>>()?;
    Ok(reports
        .into_iter()
        .filter(|it| *it != Report::default())
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: [&str; 8] = [
        "Summary,Issue key,Created,Description\nTotal is off,SHOP-7,3/19/2015 11:55,a < b",
        "\n---\nlabels: bug\ntitle: 'Total is off'\n---\n<!-- Thanks for\nreporting! -->\na < b",
        r#"{"number": 7, "title": "Total is off", "body": "a < b", "created_at": "2015-03-19T11:55:00Z", "comments": 2}"#,
        r#"{"issues": [{"key": "SHOP-7", "fields": {"summary": "Total is off", "created": "2015-03-19T12:55:00.000+0100",
            "description": {"content": [{"content": [{"text": "a < b"}]}]}}}]}"#,
        "<rss><channel><description>no</description><item><key>SHOP-7</key><summary>Total is off</summary><description>&lt;p&gt;a &amp;lt; b</description>\
         <created>Thu, 19 Mar 2015 11:55:00 +0000</created><comments><comment>the fix</comment></comments></item></channel></rss>",
        "<bugrepository name='SHOP'><bug id='7' opendate='2015-03-19 11:55:00'><buginformation><summary>Total is off</summary>\
         <description><![CDATA[a < b]]></description></buginformation></bug></bugrepository>",
        "Summary;Issue key;Created;Description\nTotal is off;SHOP-7;19/Mar/15 11:55 AM;\"a < b\"\n;;;\n",
        "\n# Total is off\n\na < b\n",
    ];

    #[test]
    fn every_format_gives_the_same_report() {
        for sample in SAMPLES {
            let reports = parse("report", sample).unwrap();
            let [it] = &reports[..] else {
                panic!("{reports:?}")
            };
            assert_eq!(
                (it.summary.as_str(), it.description.trim()),
                ("Total is off", "a < b"),
                "{sample}"
            );
            assert!(
                sample.starts_with('\n')
                    || it.key.ends_with('7') && it.opened == Some(1_426_766_100),
                "{it:?}"
            );
        }
        assert_eq!(
            parse("report", "[cart] Total is off").unwrap()[0].summary,
            "[cart] Total is off"
        );
    }

    #[test]
    fn a_doubtful_date_lets_no_future_in() {
        let both = dated(String::new(), "2/1/2020 0:00", "1/2/2020 0:00").unwrap();
        assert_eq!(
            both.resolved.unwrap() - both.opened.unwrap(),
            30 * 24 * 3600
        );
        assert!(
            dated(String::new(), "18/Okt/12 1:00 PM", "")
                .unwrap_err()
                .contains("no time")
        );
    }

    #[test]
    fn damage_gives_reports_or_a_reason() {
        graft_testkit::fuzz(&SAMPLES.map(str::as_bytes), 2000, |bytes| {
            if let Err(why) = parse("report", &String::from_utf8_lossy(bytes)) {
                assert!(
                    ["is ", "holds "].iter().any(|it| why.starts_with(it)),
                    "{why}"
                );
            }
        });
    }
}
