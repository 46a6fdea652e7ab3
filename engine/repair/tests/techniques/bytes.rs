//! Whatever a technique proposes, and however the file was saved, only the edit changes.

use std::process::Command;

use graft_repair::{Clues, Program, Technique};
use graft_syntax::{NoLibraries, SourceFile};
use rustc_hash::FxHashSet;

use crate::common::proposals;

const SOURCE: &str = "class A { // café
    int limit; String name;
    int sum(int[] all, int from) {
        int total = 0; /* é */
        for (int i = from; i < all.length; i++) {
            if (all[i] > limit && name.isEmpty()) total += all[i]; // naïve
            else name = \"é\" + i;
        }
        return total;
    }
    int other(int[] all, int from) { if (all == null) return 0; while (from <= limit) from++; return from; }
}";

fn saved_forms() -> Vec<(&'static str, Vec<u8>)> {
    let windows = SOURCE.replace('\n', "\r\n").replace("    ", "\t");
    vec![
        ("UTF-8", SOURCE.into()),
        ("UTF-8", format!("\u{feff}{windows}\r\n").into()),
        ("ISO-8859-1", windows.chars().map(|it| it as u8).collect()),
    ]
}

#[test]
fn an_edit_changes_only_its_own_bytes_and_its_diff_applies() {
    let (folder, mut random) = (graft_testkit::folder(&[]), fastrand::Rng::with_seed(6));
    let mut operators = FxHashSet::default();
    for (charset, old) in saved_forms() {
        let program = Program::new(vec![SourceFile::from_bytes("A.java", &old, charset)]);
        let file = &program.files()[0];
        let suspects = [4, 5, 6, 7, 9].map(|line| file.statement_at(line).unwrap());
        let clues = Clues::at(&suspects, &NoLibraries);
        for technique in Technique::ALL {
            proposals(technique, &program, &suspects, &clues, |proposal| {
                let new = proposal.changes().remove(0).content.unwrap();
                let span = &proposal.edit.span;
                let [head, tail] = [&file.text()[..span.start], &file.text()[span.end..]]
                    .map(|it| file.encoding().encode(it));
                assert!(
                    old.starts_with(&head)
                        && new.starts_with(&head)
                        && old.ends_with(&tail)
                        && new.ends_with(&tail)
                );
                let bare_feeds = new
                    .windows(2)
                    .filter(|it| it[1] == b'\n' && it[0] != b'\r')
                    .count();
                assert!(
                    bare_feeds == 0 || !old.contains(&b'\r'),
                    "{}",
                    proposal.diff_text()
                );
                if operators.insert((charset, proposal.operator)) || random.u8(..100) == 0 {
                    graft_testkit::write(folder.path(), "A.java", &old);
                    graft_testkit::write(folder.path(), "fix.diff", proposal.diff());
                    let git = Command::new("git")
                        .current_dir(&folder)
                        .args(["apply", "fix.diff"])
                        .output()
                        .unwrap();
                    assert_eq!(
                        std::fs::read(folder.path().join("A.java")).unwrap(),
                        new,
                        "{git:?}"
                    );
                }
            });
        }
    }
    assert!(operators.len() > 40, "{operators:?}");
}
