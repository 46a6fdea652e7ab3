//! Zhang and Shasha's edit distance between trees, at unit cost.

use crate::expression::{Expression, Form, Operator};

/// In postorder: each node's label, and the position of its leftmost leaf.
struct Flat(Vec<(Result<Operator, usize>, usize)>);

impl Flat {
    fn add(&mut self, expression: &Expression) {
        let leftmost = self.0.len();
        expression.operands().iter().for_each(|it| self.add(it));
        let label = match expression.form {
            Form::Atom(index) => Err(index),
            Form::Apply(operator, _) => Ok(operator),
        };
        self.0.push((label, leftmost));
    }

    /// The root, and each node with a sibling to its left.
    fn key_roots(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&at| self.0[at + 1..].iter().all(|later| later.1 != self.0[at].1))
    }
}

pub(crate) fn distance(one: &Expression, other: &Expression) -> usize {
    let [one, other] = [one, other].map(|tree| {
        let mut flat = Flat(Vec::new());
        flat.add(tree);
        flat
    });
    let mut trees = vec![vec![0; other.0.len()]; one.0.len()];
    for (i, j) in one
        .key_roots()
        .flat_map(|i| other.key_roots().map(move |j| (i, j)))
    {
        let (from, to) = (one.0[i].1, other.0[j].1);
        let mut forests: Vec<Vec<usize>> = (0..i - from + 2)
            .map(|x| (x..x + j - to + 2).collect())
            .collect();
        for (x, y) in (from..=i).flat_map(|x| (to..=j).map(move |y| (x, y))) {
            let (row, column) = (x - from + 1, y - to + 1);
            let are_trees = one.0[x].1 == from && other.0[y].1 == to;
            let matched = match are_trees {
                true => forests[row - 1][column - 1] + usize::from(one.0[x].0 != other.0[y].0),
                false => forests[one.0[x].1 - from][other.0[y].1 - to] + trees[x][y],
            };
            forests[row][column] =
                matched.min(forests[row - 1][column].min(forests[row][column - 1]) + 1);
            if are_trees {
                trees[x][y] = forests[row][column];
            }
        }
    }
    trees[one.0.len() - 1][other.0.len() - 1]
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::expression::Sort;

    fn leaf(index: usize) -> Rc<Expression> {
        Rc::new(Expression {
            form: Form::Atom(index),
            sort: Sort::Primitive(graft_syntax::Primitive::Int),
            span: None,
        })
    }

    fn tree(random: &mut fastrand::Rng, depth: u32) -> Rc<Expression> {
        match random.u32(..=depth) {
            0 => leaf(random.usize(..3)),
            1 => Expression::apply("-", [&tree(random, depth - 1)]).unwrap(),
            _ => Expression::apply(
                ["+", "*"][random.usize(..2)],
                [&tree(random, depth - 1), &tree(random, depth - 1)],
            )
            .unwrap(),
        }
    }

    #[test]
    fn it_counts_changed_added_and_dropped_nodes() {
        let sum = |a: &Rc<Expression>, b| Expression::apply("+", [a, &leaf(b)]).unwrap();
        let ab = sum(&leaf(0), 1);
        assert_eq!(
            [sum(&leaf(0), 2), leaf(1), sum(&ab, 2), sum(&leaf(1), 0)].map(|it| distance(&ab, &it)),
            [1, 2, 2, 2]
        );
    }

    #[test]
    fn it_is_a_metric() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let [a, b, c] = [(); 3].map(|()| tree(&mut random, 4));
            assert_eq!((distance(&a, &a), distance(&a, &b)), (0, distance(&b, &a)));
            assert!(distance(&a, &c) <= distance(&a, &b) + distance(&b, &c));
            assert!(distance(&a, &b) >= a.parts().len().abs_diff(b.parts().len()));
        }
    }
}
