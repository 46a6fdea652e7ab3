//! Runs the real binary on small projects, with real JVMs and Maven.

mod bad_input;
mod baselines;
mod conventions;
mod corpus;
mod default_technique;
mod examples;
mod experiments;
mod gradle;
mod harness;
mod hints;
mod interrupt;
mod localize;
mod maven;
mod repair;
mod reports;
mod sandbox;
mod sequencer;
mod serve;
mod studies;
mod validate;
