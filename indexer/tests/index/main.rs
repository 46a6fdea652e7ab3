//! Builds real shards of small corpora, and searches them.

mod damage;
mod formats;
mod harness;
mod hits;
mod leaks;
mod reading;
mod resuming;
