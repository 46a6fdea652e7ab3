//! What each technique proposes, without a JVM.

mod bytes;
mod common;
mod graft;
mod sharpfix;
mod ssfix;
