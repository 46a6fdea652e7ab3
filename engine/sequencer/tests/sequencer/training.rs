use std::fs;
use std::path::Path;

use graft_sequencer::{Line, Model, Recipe, Sample, Training};
use graft_syntax::{SourceFile, apply_edits};
use graft_testkit::folder;

pub(crate) const TINY: Recipe = Recipe {
    steps: 12,
    batch: 16,
    width: 32,
    words: 12,
    aliases: false,
    dropout: 0.1,
    rate: 0.01,
    ..Recipe::SHIPPED
};

/// Each fix swaps two arguments, whose names stand in no other sample.
pub(crate) fn swaps(count: usize, seed: u64) -> Vec<Sample> {
    let mut random = fastrand::Rng::with_seed(seed);
    let swap = |_| {
        let [f, a, b] = [(); 3].map(|()| format!("n{}", random.u64(..)));
        let tokens = |text: String| text.split(' ').map(str::to_owned).collect();
        Sample {
            source: tokens(format!(
                "class A {{ void run ( ) {{ <START_BUG> {f} ( {a} , {b} ) ; <END_BUG> }} }}"
            )),
            target: tokens(format!("{f} ( {b} , {a} ) ;")),
        }
    };
    (0..count).map(swap).collect()
}

pub(crate) fn trained(folder: &Path, recipe: Recipe) -> Model {
    let mut training = Training::open(folder, recipe, swaps(200, 1)).unwrap();
    training.advance(usize::MAX, &drop).unwrap();
    Model::open(&training.finish().unwrap()).unwrap()
}

#[test]
fn a_tiny_model_learns_to_copy_and_cannot_without_its_gate() {
    let firsts = |model: &Model| {
        model
            .ranks(&swaps(40, 2), &|| {})
            .iter()
            .filter(|it| **it == Some(1))
            .count()
    };
    let recipe = Recipe { steps: 300, ..TINY };
    let model = trained(folder(&[]).path(), recipe.clone());
    assert_eq!(firsts(&model), 40);
    assert_eq!(
        firsts(&trained(
            folder(&[]).path(),
            Recipe {
                copies: false,
                ..recipe
            }
        )),
        0
    );

    let file =
        SourceFile::parse("class A {\r\n  void run() {\r\n\tmove(from, to); // why\r\n  }\r\n}");
    let found = model.replacements(&Line::at(&file, 3).unwrap());
    let texts: Vec<_> = found
        .iter()
        .map(|it| apply_edits(file.text(), std::slice::from_ref(&it.edit)))
        .collect();
    assert_eq!(texts[0], file.text().replace("from, to", "to, from"));
    assert!(found.is_sorted_by(|a, b| a.chance >= b.chance));
    assert!(found.iter().map(|it| it.chance).sum::<f64>() <= 1.001);
    assert!(
        texts
            .iter()
            .all(|it| it != file.text() && SourceFile::parse(it).gaps() == 0)
    );
}

#[test]
fn the_published_optimizer_learns_too() {
    let (work, samples) = (folder(&[]), swaps(200, 1));
    let recipe = Recipe {
        steps: 100,
        batch: 16,
        width: 32,
        words: 12,
        ..Recipe::PUBLISHED
    };
    let mut training = Training::open(work.path(), recipe, samples.clone()).unwrap();
    let before = training.validate(&samples).unwrap().perplexity;
    training.advance(100, &drop).unwrap();
    assert!(training.validate(&samples).unwrap().perplexity < before / 2.0);
}

#[test]
fn a_resumed_run_ends_with_the_same_bytes_on_any_number_of_threads() {
    let [whole, broken] = [(); 2].map(|()| folder(&[]));
    // Long enough for a second epoch, and wide enough for products to be shared.
    let recipe = Recipe {
        steps: 18,
        width: 128,
        ..TINY
    };
    let model = trained(whole.path(), recipe.clone());
    for (threads, done) in [(1, 0), (3, 7), (2, 14)] {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| {
                let mut training =
                    Training::open(broken.path(), recipe.clone(), swaps(200, 1)).unwrap();
                assert_eq!(training.steps_done(), done);
                training.advance(7, &drop).unwrap();
            });
        fs::write(
            broken.path().join("checkpoint.partial"),
            "what a kill leaves",
        )
        .unwrap();
    }
    assert_eq!(trained(broken.path(), recipe).checksum(), model.checksum());
    let [whole, broken] =
        [whole, broken].map(|it| fs::read(it.path().join("model.safetensors")).unwrap());
    assert!(whole == broken);
}

#[test]
fn a_folder_is_not_given_to_another_run() {
    let work = folder(&[]);
    let refusal = |recipe, seed| {
        Training::open(work.path(), recipe, swaps(200, seed))
            .err()
            .unwrap()
            .to_string()
    };
    let running = Training::open(work.path(), TINY, swaps(200, 1)).unwrap();
    assert!(refusal(TINY, 1).contains("another graft is training"));
    drop(running);
    trained(work.path(), TINY);
    assert!(refusal(Recipe { seed: 9, ..TINY }, 1).contains("another setting of `seed`"));
    assert!(refusal(TINY, 2).contains("other samples"));
    assert!(refusal(Recipe { width: 33, ..TINY }, 1).contains("--width is out of range"));
    fs::remove_file(work.path().join("checkpoint.safetensors")).unwrap();
    assert!(refusal(TINY, 1).contains("no checkpoint"));
}
