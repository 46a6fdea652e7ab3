//! How often the developer's line is among the candidates.

use rayon::prelude::*;

use crate::beam::Beam;
use crate::model::Model;
use crate::sample::{Sample, truncated};

impl Model {
    /// Each sample's target's rank among its candidates, from 1. `on_done` hears of each as it ends.
    pub fn ranks(&self, samples: &[Sample], on_done: &(dyn Fn() + Sync)) -> Vec<Option<usize>> {
        samples
            .par_iter()
            .map(|it| self.rank(it))
            .inspect(|_| on_done())
            .collect()
    }

    /// The search is the one that repair makes, cut short once the outcome is certain.
    fn rank(&self, sample: &Sample) -> Option<usize> {
        let source = truncated(&sample.source, self.recipe().context);
        let target: Vec<&str> = sample.target.iter().map(String::as_str).collect();
        let sayable = self.vocabulary.spelling(source).tokens();
        if !target.iter().all(|it| sayable.contains(&Some(it))) {
            return None;
        }
        let mut beam = Beam::new(self, source);
        loop {
            match beam.finished.iter().position(|it| it.tokens == target) {
                Some(place)
                    if beam
                        .growing
                        .iter()
                        .all(|it| it.chance <= beam.finished[place].chance) =>
                {
                    return Some(place + 1);
                }
                None if !beam.growing.iter().any(|it| target.starts_with(&it.tokens)) => {
                    return None;
                }
                _ => beam.advance(),
            }
        }
    }
}
