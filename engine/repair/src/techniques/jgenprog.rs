//! jGenProg: a genetic search that deletes statements, and inserts and substitutes those of the
//! same package.
//!
//! ```java
//! items.clear();                // the suspicious statement
//! items.clear(); total = 0;     // a patch, with a statement from another method
//! ```

use std::path::Path;

use graft_jvm::Effect;
use graft_syntax::Node;
use rustc_hash::FxHashMap;

use super::evolution::{Breeder, Genome, Lots, evolve, statement_mutation};
use super::{Proposals, Scene};

/// The shares of children that have no parent, and that have two.
const FRESH: f64 = 0.5;
const CROSSED: f64 = 0.15;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    evolve(
        scene,
        GenProg {
            scene,
            ingredients: FxHashMap::default(),
        },
    )
}

struct GenProg<'a> {
    scene: Scene<'a>,
    /// The statements of each folder.
    ingredients: FxHashMap<Option<&'a Path>, Vec<Node<'a>>>,
}

impl<'a> Breeder<'a> for GenProg<'a> {
    fn breed(&mut self, parents: &[(Genome<'a>, f64)], lots: &mut Lots<'a>) -> Option<Genome<'a>> {
        let lot = lots.random.f64();
        let mut tournament = || {
            let [one, other] = [lots.random.choice(parents)?, lots.random.choice(parents)?];
            Some(if one.1 >= other.1 { &one.0 } else { &other.0 })
        };
        let mut genome = if lot < FRESH {
            Vec::new()
        } else {
            tournament().cloned().unwrap_or_default()
        };
        if lot > 1.0 - CROSSED {
            let other = tournament()?;
            genome.truncate(lots.random.usize(1..=genome.len()));
            genome.extend_from_slice(&other[lots.random.usize(..other.len())..]);
            return Some(genome);
        }
        let target = lots.place()?;
        let folder = target.file().path().parent();
        let ingredients = self.ingredients.entry(folder).or_insert_with(|| {
            let files = self
                .scene
                .program
                .files()
                .iter()
                .filter(|it| it.path().parent() == folder);
            files.flat_map(|it| it.root().statements()).collect()
        });
        let mutation = statement_mutation(
            target,
            *lots.random.choice(&*ingredients)?,
            &mut lots.random,
        );
        genome.push(lots.gene(mutation, |_, _| 1.0)?);
        Some(genome)
    }

    fn fitness(&self, _: &Genome<'a>, effect: &Effect) -> Option<f64> {
        match effect {
            Effect::Mends(tests) => Some(2.0 + tests.len() as f64),
            Effect::Further | Effect::Overshoots => Some(2.0),
            Effect::Changed | Effect::Unchanged => Some(1.0),
            Effect::Unknown | Effect::Stalls => None,
        }
    }
}
