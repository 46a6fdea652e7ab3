//! One suspicious statement: what can be used there, and the edits offered for it.

use std::cell::{OnceCell, RefCell};

use graft_localize::Suspect;
use graft_syntax::{Edit, Field, Kind, Members, Node, Type, Types};

use super::code::Code;
use super::conditions::{self, Condition};
use super::idioms::Idioms;
use super::terms::{self, Term};

/// Keeps a poor choice from taking a kind's whole chance for want of rivals.
const UNSEEN_RIVALS: f64 = 0.5;

/// A table of literals may have thousands.
const MOST_EXPRESSIONS: usize = 400;

/// An edit with its chance.
#[derive(Debug, Clone)]
pub(super) struct Offer<'a> {
    pub(super) edit: Edit,
    pub(super) operator: &'static str,
    pub(super) chance: f64,
    /// The program's code that it was adapted from.
    pub(super) donor: Option<Node<'a>>,
}

pub(super) struct Site<'s, 'a> {
    /// A statement, or the declaration of a field.
    pub(super) node: Node<'a>,
    /// The method, initializer or field that holds it.
    pub(super) member: Node<'a>,
    pub(super) types: &'s Types<'a>,
    pub(super) idioms: &'s Idioms<'a>,
    /// Its own expressions, without those of the statements inside it.
    pub(super) expressions: Vec<Node<'a>>,
    /// The fields and methods that need no qualifier.
    pub(super) visible: Members,
    pub(super) terms: Vec<Term<'a>>,
    /// A failing test wanted an exception, of this class if it is not empty.
    pub(super) missing_exception: Option<&'a str>,
    thrown: Option<&'a str>,
    floor: f64,
    conditions: OnceCell<Vec<Condition<'a>>>,
    offers: RefCell<Vec<Offer<'a>>>,
}

impl<'s, 'a> Site<'s, 'a> {
    /// Edits with a chance below `floor` are not made.
    pub(super) fn new(
        suspect: &'a Suspect<'a>,
        types: &'s Types<'a>,
        idioms: &'s Idioms<'a>,
        missing_exception: Option<&'a str>,
        floor: f64,
    ) -> Self {
        let node = suspect.node;
        let is_foreign = |it: Node<'_>| {
            it.is_statement()
                || matches!(it.kind(), Kind::ClassBody | Kind::Modifiers | Kind::Catch)
        };
        let mut site = Self {
            node,
            member: node
                .enclosing_member()
                .filter(|_| node.is_statement())
                .unwrap_or(node),
            types,
            idioms,
            expressions: node
                .descendants_except(is_foreign)
                .filter(|&it| is_value(it))
                .take(MOST_EXPRESSIONS)
                .collect(),
            visible: types.members_at(
                node.parts()
                    .last()
                    .filter(|_| node.kind() == Kind::ConstructorCall || !node.is_statement())
                    .unwrap_or(node),
            ),
            terms: Vec::new(),
            missing_exception,
            thrown: suspect.thrown.as_deref(),
            floor,
            conditions: OnceCell::new(),
            offers: RefCell::default(),
        };
        site.terms = terms::gather(&site);
        site
    }

    pub(super) fn into_offers(self) -> Vec<Offer<'a>> {
        self.offers.into_inner()
    }

    pub(super) fn of(&self, expression: Node<'a>) -> Type {
        self.types.of(expression)
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Node<'a>> {
        self.expressions
            .iter()
            .copied()
            .filter(move |it| it.kind() == kind)
    }

    pub(super) fn conditions(&self) -> &[Condition<'a>] {
        self.conditions.get_or_init(|| conditions::gather(self))
    }

    /// Whether a failing test met an exception here whose name holds `part`.
    pub(super) fn threw(&self, part: &str) -> bool {
        self.thrown.is_some_and(|it| it.contains(part))
    }

    /// Whether statements may stand before it.
    pub(super) fn takes_neighbours(&self) -> bool {
        self.node.is_statement() && self.node.kind() != Kind::ConstructorCall
    }

    /// The part of a kind's chance that each of `count` places in one statement gets.
    pub(super) fn per_place(count: usize) -> f64 {
        1.0 / (count.max(1) as f64).sqrt()
    }

    pub(super) fn offer(&self, operator: &'static str, chance: f64, edit: impl FnOnce() -> Edit) {
        self.offer_from(None, operator, chance, edit);
    }

    pub(super) fn offer_from(
        &self,
        donor: Option<Node<'a>>,
        operator: &'static str,
        chance: f64,
        edit: impl FnOnce() -> Edit,
    ) {
        if chance >= self.floor {
            let edit = edit();
            self.offers.borrow_mut().push(Offer {
                edit,
                operator,
                chance,
                donor,
            });
        }
    }

    pub(super) fn replace(&self, operator: &'static str, chance: f64, old: Node<'a>, new: &Code) {
        self.offer(operator, chance, || new.in_place_of(old));
    }

    pub(super) fn respell(&self, operator: &'static str, chance: f64, old: Node<'a>, text: &str) {
        self.offer(operator, chance, || Edit::new(old.span(), text));
    }

    /// The terms that can stand where `wanted` is wanted.
    pub(super) fn fitting(&self, wanted: &Type) -> impl Iterator<Item = &Term<'a>> {
        self.terms
            .iter()
            .filter(move |it| self.types.fits(&it.of, wanted))
    }
}

/// Turns weights into shares of `chance`.
pub(super) fn share<T>(chance: f64, weighted: impl IntoIterator<Item = (f64, T)>) -> Vec<(f64, T)> {
    share_against(UNSEEN_RIVALS, chance, weighted)
}

/// Where the right choice is often none of those at hand, which `unseen` weighs.
pub(super) fn share_against<T>(
    unseen: f64,
    chance: f64,
    weighted: impl IntoIterator<Item = (f64, T)>,
) -> Vec<(f64, T)> {
    let mut shares: Vec<_> = weighted.into_iter().collect();
    let total = unseen + shares.iter().map(|it| it.0).sum::<f64>();
    shares.iter_mut().for_each(|it| it.0 *= chance / total);
    shares
}

/// An expression, and not a name that is declared, called or selected.
pub(super) fn is_value(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Identifier => {
            !matches!(
                node.field(),
                Field::Name | Field::Member | Field::Parameters
            ) && node
                .name()
                .is_some_and(|it| it.role == graft_syntax::Role::Variable)
                && !matches!(
                    node.parent_kind(),
                    Some(Kind::InferredParameters | Kind::SwitchLabel)
                )
        }
        Kind::DeclarationExpression => false,
        kind => kind.is_expression(),
    }
}

/// Whether the expression is assigned to.
pub(super) fn is_written(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| match parent.kind() {
        Kind::Assignment => node.field() == Field::Left,
        Kind::Prefix | Kind::Postfix => matches!(parent.operator(), Some("++" | "--")),
        _ => false,
    })
}

/// Whether its value is used, so that another expression could give it.
pub(super) fn is_read(node: Node<'_>) -> bool {
    let stands_alone = node.parent_kind() == Some(Kind::ExpressionStatement)
        || matches!(node.field(), Field::Init | Field::Update);
    !stands_alone && !is_written(node)
}

/// Whether control never gets past the statement.
pub(super) fn leaves(statement: Node<'_>) -> bool {
    match statement.kind() {
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield => true,
        Kind::Block => statement.parts().last().is_some_and(leaves),
        Kind::If => [Field::Then, Field::Else]
            .iter()
            .all(|&it| statement.child(it).is_some_and(leaves)),
        _ => false,
    }
}
