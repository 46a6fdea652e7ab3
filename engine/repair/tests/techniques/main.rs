//! What each technique proposes, without a JVM.

mod common;
mod graft;
mod sharpfix;
mod ssfix;
