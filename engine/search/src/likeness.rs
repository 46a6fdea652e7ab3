//! What tells a method's copies, wherever they were pasted and whatever was mended in them.

use graft_syntax::Node;
use rapidfuzz::distance::lcs_seq;
use rustc_hash::FxHashSet;

use crate::bag::{Bag, Term};
use crate::structure::{grams, structural_tokens};
use crate::words::Words;

/// Runs this long are seldom written twice by chance.
const COPIED_TOKENS: usize = 25;
const COPIED_COMMENT_WORDS: usize = 12;

pub(crate) struct Likeness {
    pub(crate) signature: String,
    /// Its structural tokens, in order.
    outline: Vec<u64>,
    /// Their 3-grams.
    shape: Bag,
    words: Bag,
    /// Its body's tokens, in order.
    code: Vec<Term>,
    /// The words of the comments inside it, in order.
    comments: Vec<Term>,
}

impl Likeness {
    pub(crate) fn of(method: Node<'_>) -> Self {
        let tokens: Vec<&str> = structural_tokens(method).collect();
        let mut shape = Vec::new();
        grams(&tokens, 3, |gram| shape.push(Term::of(gram)));
        let mut words = Vec::new();
        let names = method.tokens().filter(|token| token.kind().is_name());
        names.for_each(|name| Words::All.push_terms(name.text(), &mut words));
        let body = method.body().unwrap_or(method);
        Self {
            signature: method.signature(),
            outline: tokens.iter().map(|token| Term::of(token).0).collect(),
            shape: shape.into(),
            words: words.into(),
            code: body.tokens().map(|it| Term::of(it.text())).collect(),
            comments: comment_words(body).map(Term::of).collect(),
        }
    }

    pub(crate) fn is_copied_by(&self, other: &Self) -> bool {
        self.resembles(other) || self.is_quoted_by(other)
    }

    fn has_name_of(&self, other: &Self) -> bool {
        self.signature.split('(').next() == other.signature.split('(').next()
    }

    /// The less two methods have in common by name, the more of their shape must agree.
    fn resembles(&self, other: &Self) -> bool {
        let (shape, words) = (self.shape.dice(&other.shape), self.words.dice(&other.words));
        let (own, others) = (self.outline.len(), other.outline.len());
        let kept_in_order =
            || lcs_seq::similarity(self.outline.iter().copied(), other.outline.iter().copied());
        (self.has_name_of(other) && shape >= 0.5 && words >= 0.5)
            || (shape >= 0.7 && words >= 0.7)
            || (own >= 40 && others * 2 <= own * 3 && kept_in_order() * 10 >= own * 9)
    }

    /// A large fix dilutes every ratio, but leaves some passages as they were.
    fn is_quoted_by(&self, other: &Self) -> bool {
        share_run(&self.comments, &other.comments, COPIED_COMMENT_WORDS)
            || (self.has_name_of(other) && share_run(&self.code, &other.code, COPIED_TOKENS))
    }
}

/// The tree holds no comments: they are what stands between its tokens.
fn comment_words(body: Node<'_>) -> impl Iterator<Item = &str> {
    let text = body.file().text();
    body.tokens()
        .zip(body.tokens().skip(1))
        .filter_map(|(before, after)| text.get(before.span().end..after.span().start))
        .flat_map(|gap| gap.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
}

fn share_run(own: &[Term], others: &[Term], length: usize) -> bool {
    let runs: FxHashSet<&[Term]> = own.windows(length).collect();
    others.windows(length).any(|run| runs.contains(run))
}

#[cfg(test)]
mod tests {
    use graft_syntax::SourceFile;

    use super::Likeness;

    const OPENING: &str = "if (width == 0 || height == 0) { return 0; }
        if (width == 1 && height > 0) { return height; }";
    const COMMENT: &str = "// Tiles at the rim are cut, so each side is\n// rounded up before the two are multiplied.\n";
    const OLD_END: &str = "return Math.round(estimate(width, height));";
    const NEW_END: &str = "long total = 0;
        for (int row = 0; row < rows.length; row++) {
            int used = rows[row].used();
            while (used > limit) { used -= limit; total += overflow.get(row).size(); }
            switch (mode) { case WHOLE: total += used; break; default: total += used / 2; }
            try { log.write(row, total); } catch (IOException e) { failures.add(e); }
        }
        return total;";

    fn is_copy(faulty: &[&str], name: &str, other: &[&str]) -> bool {
        let likeness = |name: &str, body: &[&str]| {
            let body = body.concat();
            let file = SourceFile::parse_member(&format!(
                "long {name}(int width, int height) {{ {body} }}"
            ));
            Likeness::of(file.methods().next().unwrap())
        };
        likeness("tiles", faulty).is_copied_by(&likeness(name, other))
    }

    #[test]
    fn a_copy_with_a_large_fix_is_known_by_its_name_and_a_passage_of_code() {
        let faulty = [OPENING, OLD_END];
        assert!(is_copy(&faulty, "tiles", &[OPENING, NEW_END]));
        assert!(!is_copy(&faulty, "tiles", &[NEW_END]));
        assert!(!is_copy(&faulty, "pixels", &[OPENING, NEW_END]));
    }

    #[test]
    fn a_renamed_and_rewritten_copy_is_known_by_a_comment_however_it_is_wrapped() {
        let faulty = [OPENING, COMMENT, OLD_END];
        let rewrapped = format!("/* {} */", COMMENT.replace("//", "").replace('\n', ""));
        assert!(is_copy(&faulty, "pixels", &[COMMENT, NEW_END]));
        assert!(is_copy(&faulty, "pixels", &[&rewrapped, NEW_END]));
    }

    #[test]
    fn a_stock_comment_makes_no_copy() {
        let stock = "// TODO Auto-generated method stub\n";
        assert!(!is_copy(&[stock, OLD_END], "tiles", &[stock, NEW_END]));
    }
}
