//! HDRepair's mutations: GenProg's of statements, mutation testing's of operators and casts, and
//! PAR's of calls and conditions.

use fastrand::Rng;
use graft_syntax::{Edit, Field, Kind, Node, Precedence, Role};

use crate::proposal::Proposal;
use crate::techniques::evolution::statement_mutation;

const FAMILIES: [&[&str]; 4] = [
    &["+", "-", "*", "/", "%"],
    &["<", "<=", ">", ">=", "==", "!="],
    &["&&", "||"],
    &["&", "|", "^"],
];
const CASTS: [&str; 4] = ["int", "long", "float", "double"];

type Mutation = fn(Node<'_>, &mut Rng) -> Option<Edit>;

const OF_EXPRESSIONS: [(&str, Mutation); 7] = [
    ("change-operator", operator),
    ("negate-condition", negation),
    ("change-cast", cast),
    ("change-argument", argument),
    ("change-call", callee),
    ("remove-clause", fewer_clauses),
    ("add-clause", more_clauses),
];

/// `None` if the mutation that was drawn does not apply.
pub(super) fn draw<'a>(target: Node<'a>, random: &mut Rng) -> Option<Proposal<'a>> {
    let Some((operator, mutate)) = OF_EXPRESSIONS.get(random.usize(..OF_EXPRESSIONS.len() + 2))
    else {
        let donor = pick(target.file().root().statements(), random)?;
        return Some(statement_mutation(target, donor, random));
    };
    Some(Proposal::new(
        target,
        mutate(target, random)?,
        operator,
        None,
    ))
}

fn pick<'a>(nodes: impl Iterator<Item = Node<'a>>, random: &mut Rng) -> Option<Node<'a>> {
    random.choice(nodes.collect::<Vec<_>>())
}

/// Without what its nested statements hold.
fn own<'a>(
    statement: Node<'a>,
    is_wanted: impl Fn(Node<'a>) -> bool,
    random: &mut Rng,
) -> Option<Node<'a>> {
    pick(
        statement
            .descendants_except(Node::is_statement)
            .filter(|&it| is_wanted(it)),
        random,
    )
}

fn is_condition(node: Node<'_>) -> bool {
    node.field() == Field::Condition && node.parent_kind() != Some(Kind::Switch)
}

fn is_junction(node: Node<'_>) -> bool {
    matches!(node.operator(), Some("&&" | "||"))
}

/// A variable that the method names.
fn variable<'a>(statement: Node<'a>, random: &mut Rng) -> Option<Node<'a>> {
    let tokens = statement.enclosing_member()?.tokens();
    pick(
        tokens.filter(|it| {
            it.name().is_some_and(|it| it.role == Role::Variable) && it.field() != Field::Member
        }),
        random,
    )
}

fn operator(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let old = own(
        statement,
        |it| it.field() == Field::Operator && it.parent_kind() == Some(Kind::Binary),
        random,
    )?;
    let family = FAMILIES.iter().find(|it| it.contains(&old.text()))?;
    Some(Edit::new(old.span(), *random.choice(*family)?))
}

fn negation(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let old = own(
        statement,
        |it| is_condition(it) || it.kind() != Kind::Token && it.parent().is_some_and(is_junction),
        random,
    )?;
    Some(match (old.operator(), old.parts().next()) {
        (Some("!"), Some(operand)) => Edit::replace(old, operand),
        _ => Edit::new(
            old.span(),
            format!("!{}", old.text_for(old, Precedence::UNARY)),
        ),
    })
}

/// Inserts, deletes or changes one.
fn cast(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let is_operand = |it: Node<'_>| {
        it.kind() != Kind::Token
            && it
                .parent()
                .and_then(Node::operator)
                .is_some_and(|it| FAMILIES[0].contains(&it))
    };
    let (old, to) = (
        own(
            statement,
            |it| it.kind() == Kind::Cast || is_operand(it),
            random,
        )?,
        random.choice(CASTS)?,
    );
    Some(match old.kind() {
        Kind::Cast if random.bool() => Edit::replace(old, old.child(Field::Value)?),
        Kind::Cast => Edit::new(old.child(Field::Type)?.span(), to),
        _ => Edit::new(
            old.span(),
            format!("({to}) {}", old.text_for(old, Precedence::UNARY)),
        ),
    })
}

fn argument(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let old = own(
        statement,
        |it| it.kind() != Kind::Token && it.parent_kind() == Some(Kind::Arguments),
        random,
    )?;
    Some(Edit::replace(old, variable(statement, random)?))
}

/// Another receiver, or the name of another call with as many arguments.
fn callee(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let call = own(statement, |it| it.kind() == Kind::Call, random)?;
    if let Some(receiver) = call.child(Field::Object).filter(|_| random.bool()) {
        return Some(Edit::replace(receiver, variable(statement, random)?));
    }
    let arity = |it: Node<'_>| {
        it.child(Field::Parameters)
            .map_or(it.arguments().count(), |it| it.parts().count())
    };
    let others =
        call.file().root().descendants().filter(|&it| {
            matches!(it.kind(), Kind::Call | Kind::Method) && arity(it) == arity(call)
        });
    Some(Edit::new(
        call.child(Field::Name)?.span(),
        pick(others, random)?.name_text()?,
    ))
}

fn fewer_clauses(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let junction = own(statement, is_junction, random)?;
    let gone = pick(junction.parts(), random)?;
    let kept: Vec<&str> = junction
        .parts()
        .filter(|&it| it != gone)
        .map(Node::text)
        .collect();
    Some(Edit::new(
        junction.span(),
        kept.join(&format!(" {} ", junction.operator()?)),
    ))
}

fn more_clauses(statement: Node<'_>, random: &mut Rng) -> Option<Edit> {
    let (old, file) = (
        own(statement, is_condition, random)?,
        statement.file().root(),
    );
    let is_clause = |it: Node<'_>| {
        it.kind() != Kind::Token && (is_condition(it) || it.parent().is_some_and(is_junction))
    };
    let new = pick(file.descendants().filter(|&it| is_clause(it)), random)?;
    Some(Edit::combine(
        old,
        random.choice(["&&", "||"])?,
        new,
        random.bool(),
    ))
}
