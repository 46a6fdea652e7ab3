//! The likeliest replacements for a marked line, all advanced together a token at a time.

use crate::model::Model;
use crate::net::Network;
use crate::net::choice::Choices;
use crate::net::decoder::{Carry, Decoder};
use crate::net::dropout::Dropout;
use crate::net::encoder::{Encoder, Encoding};
use crate::sample::{MAX_LINE, marked};
use crate::vocabulary::{END, START};

/// How many candidates a line gets.
pub const BEAM_WIDTH: usize = 50;

#[derive(Clone)]
pub(crate) struct Candidate<'a> {
    pub(crate) tokens: Vec<&'a str>,
    pub(crate) chance: f64,
    last: u32,
}

pub(crate) struct Beam<'a> {
    network: &'a Network,
    source: Vec<u32>,
    /// For each number, its token if a candidate may hold it.
    tokens: Vec<Option<&'a str>>,
    original: Vec<&'a str>,
    encoding: Encoding,
    carry: Carry,
    pub(crate) growing: Vec<Candidate<'a>>,
    /// The likeliest first. Each differs from the line, and leaves the same brackets open.
    pub(crate) finished: Vec<Candidate<'a>>,
}

impl<'a> Beam<'a> {
    pub(crate) fn new(model: &'a Model, source: &'a [String]) -> Self {
        let spelling = model.vocabulary.spelling(source);
        let numbers = spelling.numbers(source);
        let (_, encoding) = Encoder::run(&model.network, &[&numbers], &mut Dropout::default());
        Self {
            network: &model.network,
            source: numbers,
            tokens: spelling.tokens(),
            original: source[marked(source)].iter().map(String::as_str).collect(),
            carry: Carry::start(&encoding, &[0]),
            encoding,
            growing: vec![Candidate {
                tokens: Vec::new(),
                chance: 1.0,
                last: START,
            }],
            finished: Vec::new(),
        }
    }

    pub(crate) fn finish(mut self) -> Vec<Candidate<'a>> {
        while !self.growing.is_empty() {
            self.advance();
        }
        self.finished
    }

    pub(crate) fn advance(&mut self) {
        let previous: Vec<u32> = self.growing.iter().map(|it| it.last).collect();
        let mut decoder = Decoder::new(self.network, &previous, &mut Dropout::default());
        decoder.step(
            &(0..previous.len()),
            &vec![&self.encoding.memories[0]; previous.len()],
            &mut self.carry,
        );
        let choices = Choices::new(self.network, &decoder.outputs);
        let (growing, mut best, mut floor) =
            (std::mem::take(&mut self.growing), Vec::new(), self.floor());
        for (seat, candidate) in growing.iter().enumerate() {
            let chances = choices.chances(seat, &self.source, &decoder.looks[seat]);
            self.end(
                candidate,
                candidate.chance * f64::from(chances[END as usize]),
            );
            for (number, (chance, token)) in std::iter::zip(chances, &self.tokens).enumerate() {
                let chance = candidate.chance * f64::from(chance);
                if chance > floor
                    && candidate.tokens.len() < MAX_LINE
                    && let Some(token) = token
                {
                    best.push((chance, seat, number as u32, *token));
                }
            }
            if best.len() > BEAM_WIDTH {
                best.select_nth_unstable_by(BEAM_WIDTH - 1, |a, b| b.0.total_cmp(&a.0));
                best.truncate(BEAM_WIDTH);
                floor = best[BEAM_WIDTH - 1].0;
            }
        }
        // Chances only fall, so what is below the last finished one can never overtake it.
        best.retain(|it| it.0 > self.floor());
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.carry = self
            .carry
            .picked(&best.iter().map(|it| it.1).collect::<Vec<_>>());
        let grown = |(chance, seat, last, token): (f64, usize, u32, &'a str)| Candidate {
            tokens: [&growing[seat].tokens[..], &[token]].concat(),
            chance,
            last,
        };
        self.growing = best.into_iter().map(grown).collect();
    }

    fn floor(&self) -> f64 {
        self.finished
            .get(BEAM_WIDTH - 1)
            .map_or(0.0, |it| it.chance)
    }

    fn end(&mut self, candidate: &Candidate<'a>, chance: f64) {
        let tokens = &candidate.tokens;
        if chance > self.floor()
            && !tokens.is_empty()
            && *tokens != self.original
            && brackets(tokens) == brackets(&self.original)
        {
            let place = self.finished.partition_point(|it| it.chance >= chance);
            self.finished.insert(
                place,
                Candidate {
                    chance,
                    ..candidate.clone()
                },
            );
            self.finished.truncate(BEAM_WIDTH);
        }
    }
}

/// How many more of each kind it opens than it closes.
fn brackets(tokens: &[&str]) -> [isize; 3] {
    let count = |bracket: &str| tokens.iter().filter(|it| **it == bracket).count() as isize;
    [("(", ")"), ("[", "]"), ("{", "}")].map(|(open, close)| count(open) - count(close))
}
