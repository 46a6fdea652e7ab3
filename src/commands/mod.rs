//! One module for each command: its options, and how its result is printed.

pub(crate) mod doctor;
pub(crate) mod experiment;
pub(crate) mod hint;
pub(crate) mod index;
pub(crate) mod label;
pub(crate) mod localize;
pub(crate) mod manuals;
pub(crate) mod repair;
pub(crate) mod search;
pub(crate) mod sequencer;
pub(crate) mod split;
pub(crate) mod study;
pub(crate) mod tables;
pub(crate) mod validate;

/// How a command that could run has ended.
pub(crate) enum Found {
    Something,
    Nothing,
}

impl Found {
    fn when(found: bool) -> Self {
        if found {
            Self::Something
        } else {
            Self::Nothing
        }
    }
}
