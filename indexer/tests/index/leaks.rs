use graft_indexer::BuildOptions;
use graft_search::{LeakFilter, LeakGuard};
use graft_syntax::SourceFile;
use graft_testkit::folder;

use crate::harness::{Index, search};

const FAULTY: &str = "static double mean(double[] values, int begin, int length) {
    double sum = 0;
    for (int i = 0; i < values.length; i++) { sum += values[i]; }
    if (length == 0) { return Double.NaN; }
    return sum / length;
}";

const NEIGHBOURS: &str = "
static double largest(double[] all) { double best = all[0]; for (double one : all) { best = Math.max(best, one); } return best; }
static int countAbove(double[] all, double bar) { int found = 0; for (double one : all) { if (one > bar) { found++; } } return found; }
static String describe(double[] all) { return \"n=\" + all.length + \" max=\" + largest(all) + \" positive=\" + countAbove(all, 0); }";

const UNRELATED: &str = "long checksum(byte[] buffer, int begin, int length) {
    long sum = 17;
    for (int i = begin; i < begin + length; i++) { sum = sum * 31 + (buffer[i] & 0xff); }
    log(\"checked\", sum);
    return sum;
}";

/// The projects whose code each filter lets through, for a search with [`FAULTY`].
fn admitted(filter: LeakFilter) -> Vec<String> {
    let fixed = FAULTY.replace("i = 0; i < values.length", "i = begin; i < begin + length");
    let class = |package: &str, name: &str, members: &str| {
        format!("package {package};\nclass {name} {{\n{members}\n}}")
    };
    let whole = format!("{fixed}{NEIGHBOURS}");
    let renamed = fixed
        .replace("mean", "average")
        .replace("values", "samples")
        .replace("sum", "total")
        .replace(
            "double total",
            "if (samples == null) return 0; double total",
        );
    let moved = "static double sumOf(double[] values, int begin, int length) { double sum = 0; \
                 while (length-- > 0) sum += values[begin++]; return sum; }";
    let corpus = folder(&[
        ("release-2/Stats.java", &class("org.maths", "Stats", &whole)),
        (
            "release-3/Stats.java",
            &class(
                "org.maths3",
                "Stats",
                &whole.replace("sum = 0;", "sum = 0.0;"),
            ),
        ),
        (
            "refactored/Stats.java",
            &class("org.maths", "Stats", NEIGHBOURS),
        ),
        (
            "refactored/sums/Sums.java",
            &class("org.maths.sums", "Sums", moved),
        ),
        (
            "shaded/Stats.java",
            &class("com.shop.shaded.maths", "Stats", &whole),
        ),
        (
            "renamed/Figures.java",
            &class("com.bank", "Figures", &renamed),
        ),
        (
            "unrelated/Packet.java",
            &class("net.wire", "Packet", UNRELATED),
        ),
    ]);
    let corpus = Index::of(corpus, &BuildOptions::default()).open();
    let program = [SourceFile::parse(class(
        "org.maths",
        "Stats",
        &format!("{FAULTY}{NEIGHBOURS}"),
    ))];
    let guard = LeakGuard::new(filter, &program, &corpus).unwrap();
    let guard = guard.for_method(program[0].methods().next().unwrap());

    let hits = search(&corpus, FAULTY);
    let holds_fix = hits
        .iter()
        .filter(|hit| hit.method.text.contains("int begin"));
    let mut projects: Vec<String> = holds_fix
        .filter_map(|hit| {
            Some(
                guard
                    .admit(hit, hit.parse().methods().next()?)?
                    .project
                    .clone(),
            )
        })
        .collect();
    projects.sort();
    projects
}

#[test]
fn no_filter_finds_the_answer_in_later_releases() {
    assert_eq!(
        admitted(LeakFilter::None),
        [
            "refactored",
            "release-2",
            "release-3",
            "renamed",
            "unrelated"
        ]
    );
}

#[test]
fn the_papers_filter_lets_shaded_and_renamed_copies_through() {
    assert_eq!(
        admitted(LeakFilter::Paper),
        ["refactored", "renamed", "shaded", "unrelated"]
    );
}

#[test]
fn the_strict_filter_keeps_only_unrelated_code() {
    assert_eq!(admitted(LeakFilter::Strict), ["unrelated"]);
}
