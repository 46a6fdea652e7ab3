use graft_repair::{Clues, Program, Proposal, Scene, Technique};
use graft_search::{Federation, LeakGuard};
use graft_syntax::{NoLibraries, Node, SourceFile};

/// A technique's patches for the statement marked `//!`.
pub(crate) struct Case {
    /// Each patch's operator, and the patched method without layout.
    pub(crate) patches: Vec<(&'static str, String)>,
}

pub(crate) fn compact(code: &str) -> String {
    code.split_whitespace().collect()
}

/// Shows `look` each of a technique's proposals, without a corpus.
pub(crate) fn proposals<'a>(
    technique: &Technique,
    program: &'a Program,
    suspects: &'a [Node<'a>],
    clues: &'a Clues<'a>,
    mut look: impl FnMut(Proposal<'_>),
) {
    let scene = Scene {
        program,
        suspects,
        clues,
        corpus: &Federation(Vec::new()),
        guard: &LeakGuard::default(),
        note: &|note| panic!("{note}"),
    };
    (technique.propose)(scene).for_each(|it| look(it.unwrap()));
}

/// `target` and `donor` in two methods of one class, whose fields they share.
pub(crate) fn pair(technique: &str, target: &str, donor: &str) -> Case {
    let members = format!(
        "void target() {{\n{target} //!\n}}\nvoid donor() {{ {donor} }}
         int one, two, sum; boolean yes; A peer;
         int max(int a, int b) {{ return 0; }} int min(int a, int b) {{ return 0; }}"
    );
    Case::new(technique, &members)
}

impl Case {
    pub(crate) fn new(technique: &str, members: &str) -> Self {
        Self::with_donor(technique, members, "")
    }

    pub(crate) fn with_donor(technique: &str, members: &str, other_file: &str) -> Self {
        let source = format!("class A {{\n{members}\n}}");
        let line = source
            .lines()
            .position(|line| line.contains("//!"))
            .unwrap() as u32
            + 1;
        let files = [("A.java", source.as_str()), ("B.java", other_file)];
        let program = Program::new(
            files
                .map(|(path, text)| SourceFile::from_bytes(path, text.as_bytes(), "UTF-8"))
                .into(),
        );
        let suspects = [program.files()[0].statement_at(line).unwrap()];
        let clues = Clues::at(&suspects, &NoLibraries);
        let mut patches = Vec::new();
        proposals(
            &Technique::named(technique).unwrap(),
            &program,
            &suspects,
            &clues,
            |proposal| {
                let patched = SourceFile::parse(proposal.text());
                assert_eq!(patched.gaps(), 0, "{}", patched.text());
                patches.push((
                    proposal.operator,
                    patched.methods().next().unwrap().compact_text(),
                ));
            },
        );
        Self { patches }
    }

    #[track_caller]
    pub(crate) fn proposes(&self, operator: &str, code: &str) {
        let found = self
            .patches
            .iter()
            .find(|(_, method)| method.contains(&compact(code)));
        assert_eq!(
            found.map(|(by, _)| *by),
            Some(operator),
            "`{code}` among {:#?}",
            self.patches
        );
    }
}
