//! The expressions of a statement whose values are sought, each seen as `x := e`.

use std::rc::Rc;

use graft_syntax::{Field, Kind, Node, Type, Types};

use crate::atoms::{Atom, Gatherer, sort_of};
use crate::expression::{Expression, FAMILIES, Form, Operator, Sort, UNARY};

const MOST_SITES: usize = 6;
/// In nodes of the syntax tree.
const LARGEST_SITE: usize = 250;

pub(crate) struct Site<'a> {
    pub(crate) statement: Node<'a>,
    pub(crate) node: Node<'a>,
    /// What its value is taken as.
    pub(crate) sort: Sort,
    pub(crate) expression: Rc<Expression>,
    pub(crate) atoms: Vec<Atom>,
}

/// Conditions, right sides, returned values, branches of `?:`, indexes and arguments; the outer first.
pub(crate) fn expressions<'a>(statement: Node<'a>, types: &Types<'a>) -> Vec<Node<'a>> {
    let is_foreign = |it: Node<'_>| {
        it.is_statement()
            || matches!(
                it.kind(),
                Kind::Lambda | Kind::ClassBody | Kind::Catch | Kind::Resources | Kind::Modifiers
            )
    };
    let is_site = |node: &Node<'a>| {
        let stands_for_a_value = match (node.parent_kind(), node.field()) {
            (Some(Kind::Ternary | Kind::Arguments | Kind::Return | Kind::Yield), _) => true,
            (Some(Kind::Assignment), Field::Right) | (Some(Kind::Declarator), Field::Value) => true,
            (_, field) => matches!(field, Field::Condition | Field::Index),
        };
        let is_endless = statement.kind().is_loop() && node.kind() == Kind::Boolean;
        let is_in_update = node
            .ancestors()
            .take_while(|&it| it != statement)
            .any(|it| it.field() == Field::Update);
        let has_sort = match types.of(*node) {
            Type::Primitive(_) => true,
            of if of.primitive().is_some() => matches!(types.wanted_for(*node), Type::Primitive(_)),
            of => {
                of.is_reference() && matches!(node.kind(), Kind::Identifier | Kind::FieldAccess)
                    || is_condition(*node)
            }
        };
        stands_for_a_value
            && has_sort
            && !is_endless
            && !is_in_update
            && node.size() <= LARGEST_SITE
    };
    if statement.kind() == Kind::ConstructorCall || !statement.is_statement() {
        return Vec::new();
    }
    let all = statement.descendants_except(is_foreign);
    let mut found: Vec<_> = all
        .filter(|it| it.kind().is_expression() || it.kind() == Kind::Identifier)
        .filter(is_site)
        .collect();
    found.sort_by_key(|&it| (!is_condition(it), types.of(it).primitive().is_none()));
    found.truncate(MOST_SITES);
    found
}

fn is_condition(node: Node<'_>) -> bool {
    node.field() == Field::Condition && node.parent_kind() != Some(Kind::Switch)
}

impl<'a> Site<'a> {
    /// Unless `is_wide`, it has only the atoms of its own expression and some literals.
    pub(crate) fn new(
        statement: Node<'a>,
        node: Node<'a>,
        types: &Types<'a>,
        is_wide: bool,
    ) -> Option<Self> {
        let mut gatherer = Gatherer {
            types,
            site: node,
            atoms: Vec::new(),
        };
        let expression = match node == statement {
            true => Expression::atom(gatherer.truth()?, &gatherer.atoms),
            false => read(node, &mut gatherer, is_condition(node))?,
        };
        gatherer.add_literals();
        if is_wide {
            gatherer.add_surroundings();
        }
        // A wider argument could reach another overload, and a wider branch widen the other.
        let may_widen = node != statement
            && !matches!(node.parent_kind(), Some(Kind::Arguments | Kind::Ternary));
        let wanted =
            Some(types.wanted_for(node)).filter(|it| may_widen && matches!(it, Type::Primitive(_)));
        let wanted = wanted
            .as_ref()
            .and_then(sort_of)
            .filter(|&it| expression.sort.fits(it));
        Some(Self {
            statement,
            node,
            sort: wanted.unwrap_or(expression.sort),
            expression,
            atoms: gatherer.atoms,
        })
    }

    /// It stands for an `if (true)` around its statement.
    pub(crate) fn is_guard(&self) -> bool {
        self.node == self.statement
    }

    /// The source of one of its expression's parts.
    pub(crate) fn source(&self, part: &Expression) -> &'a str {
        &self.node.file().text()[part.span.clone().unwrap_or(self.node.span())]
    }
}

/// Whatever is not one of our operators becomes an atom.
fn read<'a>(
    node: Node<'a>,
    gatherer: &mut Gatherer<'_, 'a>,
    is_boolean: bool,
) -> Option<Rc<Expression>> {
    let (node, known) = (node.without_parentheses(), gatherer.atoms.len());
    if let Some(applied) = read_operator(node, gatherer) {
        return Some(applied);
    }
    gatherer.atoms.truncate(known);
    let of = if is_boolean {
        Type::BOOLEAN
    } else {
        gatherer.types.of(node)
    };
    let index = gatherer.own(node, &of)?;
    Some(Rc::new(Expression {
        form: Form::Atom(index),
        sort: gatherer.atoms[index].sort,
        span: Some(node.span()),
    }))
}

/// The operator and the operands, if the operator is one of ours.
pub(crate) fn operation(node: Node<'_>) -> Option<(Operator, Vec<Node<'_>>)> {
    let is_of_math = node
        .child(Field::Object)
        .is_some_and(|it| it.text() == "Math");
    let (name, operands): (_, Vec<_>) = match node.kind() {
        Kind::Binary | Kind::Prefix => (node.operator()?, node.parts().collect()),
        Kind::Call if is_of_math => (node.name_text()?, node.arguments().collect()),
        _ => return None,
    };
    let mut ours = FAMILIES.iter().copied().flatten().chain(&UNARY);
    Some((*ours.find(|it| **it == name)?, operands)).filter(|it| !it.1.is_empty())
}

fn read_operator<'a>(node: Node<'a>, gatherer: &mut Gatherer<'_, 'a>) -> Option<Rc<Expression>> {
    let (operator, operands) = operation(node)?;
    let is_logical = matches!(operator, "&&" | "||" | "!");
    let mut whole = read(*operands.first()?, gatherer, is_logical)?;
    let at = |span, typed| {
        Some(Rc::new(Expression {
            span: Some(span),
            ..typed
        }))
    };
    if let [_] = operands[..] {
        return at(node.span(), Expression::typed(operator, vec![whole])?);
    }
    for (index, &operand) in operands.iter().enumerate().skip(1) {
        let end = if index + 1 == operands.len() {
            node.span().end
        } else {
            operand.span().end
        };
        let right = read(operand, gatherer, is_logical)?;
        whole = at(
            node.span().start..end,
            Expression::typed(operator, vec![whole, right])?,
        )?;
    }
    Some(whole)
}
