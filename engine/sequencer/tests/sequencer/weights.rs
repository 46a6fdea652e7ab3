use std::fs;
use std::path::Path;

use graft_sequencer::{Line, Model, Recipe, Sample, Training, read_samples};
use graft_syntax::{SourceFile, apply_edits};
use graft_testkit::{folder, fuzz};

use crate::training::{TINY, trained};

#[test]
fn files_of_format_1_still_open_and_resume() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    let model = Model::open(&released).unwrap();
    let samples = read_samples(&released.join("training.jsonl"), 1000).unwrap();
    assert_eq!(samples[0].target, ["f", "(", "b", ",", "a", ")", ";"]);
    assert_eq!(model.ranks(&samples, &|| {}), [Some(1)]);

    let work = folder(&[]);
    fs::copy(
        released.join("checkpoint.safetensors"),
        work.path().join("checkpoint.safetensors"),
    )
    .unwrap();
    let resumed = Training::open(work.path(), model.recipe().clone(), samples).unwrap();
    assert_eq!(
        Model::open(&resumed.finish().unwrap()).unwrap().checksum(),
        model.checksum()
    );
}

#[test]
fn a_damaged_or_foreign_file_is_refused() {
    let work = folder(&[]);
    let (model, path) = (
        trained(work.path(), Recipe { width: 4, ..TINY }),
        work.path().join("model.safetensors"),
    );
    let bytes = fs::read(&path).unwrap();
    let open = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        Model::open(&path)
            .map(|it| it.checksum().to_owned())
            .map_err(|it| it.cause)
    };
    let changed = |old: &str, new: &str| {
        let at = bytes
            .windows(old.len())
            .position(|it| it == old.as_bytes())
            .unwrap();
        open(&[&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()).unwrap_err()
    };
    assert!(
        open(&bytes[..bytes.len() - 1])
            .unwrap_err()
            .contains("not a whole safetensors file")
    );
    assert!(
        open(&[&bytes[..bytes.len() - 4], &[1, 2, 3, 4]].concat())
            .unwrap_err()
            .contains("checksum")
    );
    assert!(changed("<unknown>", "<unkn0wn>").contains("checksum"));
    assert!(changed("[16,4]", "[4,16]").contains("has no tensor"));
    assert!(changed("graft-sequencer", "other-sequencer").contains("another program's"));
    assert!(changed("sequencer\":\"1", "sequencer\":\"2").contains("format 2"));
    fuzz(&[&bytes], 300, |damaged| {
        assert!(open(damaged).ok().is_none_or(|it| it == model.checksum()))
    });
}

#[test]
fn the_shipped_model_is_as_its_recipe_says_and_knows_a_common_fix() {
    let model = Model::shipped();
    assert_eq!(
        (model.recipe(), model.parameters()),
        (&Recipe::SHIPPED, 3_205_869)
    );
    let file = SourceFile::parse(
        "class A {\nint sum(int[] parts) {\nint all = 0;\nfor (int i = 0; i <= parts.length; i++) {\nall += parts[i];\n}\nreturn all;\n}\n}",
    );
    let line = Line::at(&file, 4).unwrap();
    let texts: Vec<_> = model
        .replacements(&line)
        .into_iter()
        .map(|it| apply_edits(file.text(), &[it.edit]))
        .collect();
    assert!(
        texts[..5].contains(&file.text().replace("<=", "<")),
        "{texts:#?}"
    );

    // Scoring cuts the search short, which must not change a rank.
    let tokens = |text: &str| {
        Vec::from_iter(
            SourceFile::parse(text)
                .root()
                .tokens()
                .map(|it| it.text().to_owned()),
        )
    };
    let mut source = tokens(file.text());
    let start = source.iter().position(|it| it == "for").unwrap();
    let after = source.len() - (start + 17);
    source.insert(start + 17, "<END_BUG>".to_owned());
    source.insert(start, "<START_BUG>".to_owned());
    let sample = |text: &String| {
        let all = tokens(text);
        Sample {
            source: source.clone(),
            target: all[start..all.len() - after].to_vec(),
        }
    };
    let ranks = model.ranks(&Vec::from_iter(texts.iter().step_by(6).map(sample)), &|| {});
    assert!(
        ranks.len() > 4 && ranks[0].is_some() && ranks.is_sorted_by(|a, b| a < b),
        "{ranks:?}"
    );
}
