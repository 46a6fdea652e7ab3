//! HDRepair: a stochastic search that prefers the kinds of change that past fixes made most often.
//!
//! ```java
//! if (at > size) …      // the suspicious statement
//! if (at >= size) …     // an early patch, since `>` often became `>=`
//! ```

mod history;
mod mutations;

use graft_jvm::Effect;

use self::history::frequency;
pub use self::history::kinds_of_fixes;
use super::evolution::{Breeder, Genome, Lots, evolve};
use super::{Proposals, Scene};

/// Of the mutations that are drawn for one child, the history picks one.
const RIVALS: usize = 4;
/// The share of children that have no parent.
const FRESH: f64 = 0.7;

pub(super) fn propose(scene: Scene<'_>) -> Proposals<'_> {
    evolve(scene, HistoryDriven)
}

struct HistoryDriven;

impl<'a> Breeder<'a> for HistoryDriven {
    fn breed(&mut self, parents: &[(Genome<'a>, f64)], lots: &mut Lots<'a>) -> Option<Genome<'a>> {
        let parent =
            roulette(parents, |it| it.1, &mut lots.random).filter(|_| lots.random.f64() >= FRESH);
        let target = lots.place()?;
        let draw = |_| {
            let mutation = mutations::draw(target, &mut lots.random)?;
            lots.gene(mutation, frequency)
        };
        let rivals: Vec<_> = (0..RIVALS).filter_map(draw).collect();
        let mut genome = parent.map(|it| it.0.clone()).unwrap_or_default();
        genome.push(roulette(&rivals, |it| it.prior, &mut lots.random)?.clone());
        Some(genome)
    }

    /// The tests only decide whether it lives.
    fn fitness(&self, genome: &Genome<'a>, effect: &Effect) -> Option<f64> {
        let mean = genome.iter().map(|it| it.prior).sum::<f64>() / genome.len() as f64;
        (!matches!(effect, Effect::Unknown | Effect::Stalls)).then_some(mean)
    }
}

fn roulette<'t, T>(
    all: &'t [T],
    weight: impl Fn(&T) -> f64,
    random: &mut fastrand::Rng,
) -> Option<&'t T> {
    let mut lot = random.f64() * all.iter().map(&weight).sum::<f64>();
    all.iter().find(|it| {
        lot -= weight(it);
        lot <= 0.0
    })
}
