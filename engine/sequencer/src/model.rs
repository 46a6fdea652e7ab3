//! A trained network with its vocabulary.

use std::path::Path;
use std::sync::LazyLock;

use graft_project::Problem;
use graft_syntax::Edit;

use crate::beam::Beam;
use crate::line::Line;
use crate::net::Network;
use crate::net::layout::Layout;
use crate::store::{self, Description, Stored};
use crate::training::{MODEL_FILE, Recipe};
use crate::vocabulary::Vocabulary;

static SHIPPED: LazyLock<Model> = LazyLock::new(|| {
    let stored = Stored::open("built into graft", include_bytes!("../model.safetensors"));
    stored
        .and_then(|it| Model::of(&it))
        .expect("a test opens the shipped model")
});

pub struct Model {
    pub(crate) network: Network,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) description: Description,
    pub(crate) checksum: String,
}

#[derive(Debug, Clone)]
pub struct Replacement {
    pub edit: Edit,
    /// How likely the model takes it to be the fix.
    pub chance: f64,
}

impl Model {
    pub fn shipped() -> &'static Self {
        &SHIPPED
    }

    /// A model's file, or the folder that it was trained in.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let path = if path.is_dir() {
            path.join(MODEL_FILE)
        } else {
            path.to_owned()
        };
        Self::of(&Stored::open(
            &path.display().to_string(),
            &store::read(&path)?,
        )?)
    }

    pub(crate) fn of(stored: &Stored<'_>) -> Result<Self, Problem> {
        let description = stored.description.clone();
        let vocabulary = Vocabulary::new(description.words.clone());
        if !vocabulary.is_sound() {
            return Err(stored.damaged("its vocabulary lacks the special words, or repeats one"));
        }
        let layout = Layout::new(vocabulary.words.len(), description.recipe.width);
        let network = Network {
            weights: stored.values("", &layout)?,
            layout,
            copies: description.recipe.copies,
        };
        Ok(Self {
            network,
            vocabulary,
            description,
            checksum: stored.checksum.clone(),
        })
    }

    pub fn recipe(&self) -> &Recipe {
        &self.description.recipe
    }

    pub fn parameters(&self) -> usize {
        self.network.layout.parameters()
    }

    pub fn or_shipped(named: Option<&Self>) -> &Self {
        named.unwrap_or_else(|| Self::shipped())
    }

    /// Tells it from every other model.
    pub fn checksum(&self) -> &str {
        &self.checksum
    }

    /// The beam's candidates that parse, the likeliest first.
    pub fn replacements(&self, line: &Line<'_>) -> Vec<Replacement> {
        let source = line.context(self.recipe().context);
        let candidates = Beam::new(self, &source).finish().into_iter();
        candidates
            .filter_map(|it| {
                Some(Replacement {
                    edit: line.edit_to(&it.tokens)?,
                    chance: it.chance,
                })
            })
            .collect()
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model {}", self.checksum)
    }
}
