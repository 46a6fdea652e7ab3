//! Runs the real binary on small projects, with real JVMs and Maven.

mod bad_input;
mod corpus;
mod default_technique;
mod examples;
mod experiments;
mod harness;
mod interrupt;
mod localize;
mod repair;
mod serve;
mod validate;
