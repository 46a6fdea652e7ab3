//! Which libraries keep their classes, and so their static state, from one candidate to the next.

use std::path::Path;

/// With more library classes than this to define for each candidate, sharing pays.
const CHEAP_CLASSES: u32 = 60;
const FRAMEWORKS: [&str; 5] = ["junit", "hamcrest", "opentest4j", "apiguardian", "jspecify"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Sharing {
    Nothing,
    #[default]
    Frameworks,
    Everything,
}

impl Sharing {
    pub(super) fn includes(self, library: &Path) -> bool {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        match self {
            Sharing::Nothing => false,
            Sharing::Frameworks => FRAMEWORKS.iter().any(|it| name.contains(it)),
            Sharing::Everything => true,
        }
    }
}

/// Sharing widens at most once, and never again after it has done harm.
#[derive(Debug, Default)]
pub(super) struct Policy {
    pub(super) current: Sharing,
    narrowed: bool,
}

impl Policy {
    /// Returns whether the sharing changed.
    pub(super) fn widen_for(&mut self, library_classes: u32) -> bool {
        let widens = !self.narrowed
            && self.current == Sharing::Frameworks
            && library_classes > CHEAP_CLASSES;
        if widens {
            self.current = Sharing::Everything;
        }
        widens
    }

    pub(super) fn narrow_from(&mut self, harmful: Sharing) {
        if self.current == harmful {
            self.narrowed = true;
            self.current = match harmful {
                Sharing::Everything => Sharing::Frameworks,
                _ => Sharing::Nothing,
            };
        }
    }
}
