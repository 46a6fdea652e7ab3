//! Another operator, order of operands or grouping.
//!
//! ```java
//! i < n      →  i <= n
//! 4 * n - 1  →  4 * (n - 1)
//! ```

use graft_syntax::{Edit, Field, Kind, Node, Precedence, Type};

use super::super::code::{Code, leading_name, operands, without};
use super::super::site::{Site, is_read};

pub(super) fn offer(site: &Site<'_, '_>) {
    let part = Site::per_place(site.of_kind(Kind::Binary).count());
    for node in site.of_kind(Kind::Binary) {
        substitute(site, node, part.sqrt());
        reorder(site, node, part);
        regroup(site, node, part);
    }
    for node in site.of_kind(Kind::Assignment) {
        let Some(token) = node.child(Field::Operator) else {
            continue;
        };
        let others: &[(&str, f64)] = match token.text() {
            "=" if site.of(node).is_boolean() => &[("|=", 0.004), ("&=", 0.003)],
            "=" if site.of(node).is_numeric() => &[("+=", 0.008), ("-=", 0.002), ("*=", 0.001)],
            "=" if site.of(node).is_string() => &[("+=", 0.005)],
            "+=" => &[("-=", 0.015), ("=", 0.015), ("*=", 0.003)],
            "-=" => &[("+=", 0.02), ("=", 0.008)],
            "*=" => &[("/=", 0.01), ("+=", 0.006), ("=", 0.006)],
            "/=" => &[("*=", 0.01), ("%=", 0.005)],
            "|=" => &[("&=", 0.01), ("=", 0.008), ("^=", 0.004)],
            "&=" | "^=" => &[("|=", 0.01), ("&=", 0.01), ("=", 0.006)],
            _ => &[],
        };
        others
            .iter()
            .for_each(|(other, chance)| site.respell("change-operator", *chance, token, other));
    }
    for node in site
        .of_kind(Kind::Prefix)
        .chain(site.of_kind(Kind::Postfix))
    {
        unary(site, node);
    }
    for node in site.of_kind(Kind::Ternary) {
        if let Some((then, otherwise)) = node.child(Field::Then).zip(node.child(Field::Else)) {
            swap(site, "swap-branches", 0.01, then, otherwise);
        }
    }
    let is_signed = |it: &Node<'_>| {
        is_read(*it)
            && matches!(it.kind(), Kind::Identifier | Kind::Number | Kind::Call)
            && it.parent_kind() != Some(Kind::Prefix)
    };
    for node in site
        .expressions
        .iter()
        .copied()
        .filter(is_signed)
        .filter(|&it| site.of(it).is_numeric() && it.text() != "0")
    {
        site.replace("change-sign", 0.001, node, &Code::of(node).prefixed("-"));
    }
}

fn substitute<'a>(site: &Site<'_, 'a>, node: Node<'a>, part: f64) {
    // What a processor generates has no known type.
    let may_be_number = |it| site.of(it).is_numeric() || site.of(it) == Type::Unknown;
    let is_numeric = node.parts().all(may_be_number);
    let is_null_test = node.parts().any(|it| it.kind() == Kind::Null);
    let others: &[(&str, f64)] = match node.operator().unwrap_or_default() {
        "<" => &[
            ("<=", 0.07),
            (">", 0.014),
            ("!=", 0.003),
            ("==", 0.002),
            (">=", 0.004),
        ],
        "<=" => &[("<", 0.07), (">=", 0.012), ("==", 0.008), (">", 0.004)],
        ">" => &[
            (">=", 0.07),
            ("<", 0.014),
            ("!=", 0.004),
            ("==", 0.002),
            ("<=", 0.004),
        ],
        ">=" => &[(">", 0.07), ("<=", 0.012), ("==", 0.008), ("<", 0.004)],
        "==" if is_numeric => &[
            ("!=", 0.015),
            ("<=", 0.012),
            (">=", 0.012),
            ("<", 0.003),
            (">", 0.003),
        ],
        "!=" if is_numeric => &[("==", 0.015), ("<", 0.006), (">", 0.006)],
        "==" => &[("!=", 0.025)],
        "!=" => &[("==", 0.025)],
        "&&" => &[("||", 0.02)],
        "||" => &[("&&", 0.02)],
        _ if !is_numeric => &[],
        "+" => &[("-", 0.025), ("*", 0.005)],
        "-" => &[("+", 0.025), ("/", 0.002)],
        "*" => &[("/", 0.01), ("+", 0.006)],
        "/" => &[("*", 0.01), ("%", 0.005), ("-", 0.002)],
        "%" => &[("/", 0.012), ("*", 0.002)],
        "&" => &[("|", 0.015), ("^", 0.005)],
        "|" | "^" => &[("&", 0.015), ("|", 0.008), ("^", 0.005)],
        "<<" => &[(">>", 0.01)],
        ">>" | ">>>" => &[(">>>", 0.02), (">>", 0.02), ("<<", 0.006)],
        _ => &[],
    };
    for token in node.children().filter(|it| it.kind() == Kind::Token) {
        for (other, chance) in others {
            let regroups = Precedence::of_operator(other) != node.precedence();
            match operands(node).filter(|_| regroups) {
                Some((left, right)) => site.replace(
                    "change-operator",
                    chance * part,
                    node,
                    &Code::of(left).binary(other, &Code::of(right)),
                ),
                None => site.respell("change-operator", chance * part, token, other),
            }
        }
    }
    if let Some((left, right)) =
        operands(node).filter(|(left, _)| site.of(*left).is_reference() && !is_null_test)
    {
        let equals = Code::of(left).select(&format!("equals({})", right.text()));
        match node.operator() {
            Some("==") => site.replace("compare-by-equals", 0.03, node, &equals),
            Some("!=") => site.replace("compare-by-equals", 0.03, node, &equals.prefixed("!")),
            _ => {}
        }
    }
    // A base case that is too narrow.
    if let Some((size, _)) = operands(node).filter(|(size, zero)| {
        is_numeric && zero.text() == "0" && matches!(leading_name(*size), "size" | "length")
    }) && node.operator() == Some("==")
    {
        site.replace(
            "change-operator",
            0.03 * part,
            node,
            &Code::of(size).with("<=", "1"),
        );
    }
    // A product overflows where its factors do not.
    if let Some((product, zero)) = operands(node).filter(|(_, zero)| zero.text() == "0")
        && let Some((one, other)) = operands(product).filter(|_| product.operator() == Some("*"))
        && let Some((comparison, junction)) = [("==", "||"), ("!=", "&&")]
            .into_iter()
            .find(|it| Some(it.0) == node.operator())
    {
        let [one, other] = [one, other].map(|it| Code::of(it).with(comparison, zero.text()));
        site.replace("avoid-overflow", 0.03, node, &one.binary(junction, &other));
    }
}

fn reorder<'a>(site: &Site<'_, 'a>, node: Node<'a>, part: f64) {
    let is_text = site.of(node).is_string();
    let parts: Vec<_> = node.parts().collect();
    if is_text || matches!(node.operator(), Some("-" | "/" | "%" | "<<" | ">>")) {
        parts
            .windows(2)
            .for_each(|pair| swap(site, "swap-operands", 0.012 * part, pair[0], pair[1]));
    }
    if is_text || site.of(node).is_numeric() {
        for operand in parts
            .iter()
            .filter(|it| it.id() > parts[0].id() || matches!(node.operator(), Some("+" | "*")))
        {
            let is_adjustment = matches!(operand.text(), "1" | "2");
            site.offer(
                "drop-operand",
                part * if is_adjustment { 0.025 } else { 0.006 },
                || without(*operand),
            );
        }
    }
}

fn regroup<'a>(site: &Site<'_, 'a>, node: Node<'a>, part: f64) {
    let Some(((left, right), outer)) = operands(node).zip(node.operator()) else {
        return;
    };
    let is_like = |it: Node<'a>| {
        site.of(it).is_boolean() == site.of(node).is_boolean() && !site.of(node).is_string()
    };
    let inner = |side: Node<'a>| {
        let side = side.without_parentheses();
        operands(side)
            .zip(side.operator())
            .filter(|((a, b), _)| is_like(*a) && is_like(*b) && is_like(left))
    };
    if let Some(((a, b), operator)) = inner(left) {
        site.replace(
            "regroup",
            0.012 * part,
            node,
            &Code::of(a).binary(operator, &Code::of(b).binary(outer, &Code::of(right))),
        );
    }
    if let Some(((b, c), operator)) = inner(right) {
        site.replace(
            "regroup",
            0.012 * part,
            node,
            &Code::of(left)
                .binary(outer, &Code::of(b))
                .binary(operator, &Code::of(c)),
        );
    }
}

fn unary<'a>(site: &Site<'_, 'a>, node: Node<'a>) {
    let Some((token, operand)) = node.child(Field::Operator).zip(node.child(Field::Operand)) else {
        return;
    };
    match token.text() {
        "-" | "~" => site.replace("change-sign", 0.012, node, &Code::of(operand)),
        step @ ("++" | "--") => {
            site.respell(
                "change-operator",
                0.008,
                token,
                if step == "++" { "--" } else { "++" },
            );
            if is_read(node) {
                swap(site, "change-operator", 0.02, token, operand);
            }
        }
        _ => {}
    }
}

pub(super) fn swap<'a>(
    site: &Site<'_, 'a>,
    operator: &'static str,
    chance: f64,
    one: Node<'a>,
    other: Node<'a>,
) {
    let (first, second) = if one.id() < other.id() {
        (one, other)
    } else {
        (other, one)
    };
    let between = &first.file().text()[first.span().end..second.span().start];
    site.offer(operator, chance, || {
        let text = [
            &second.text_for(first, first.required_precedence()),
            between,
            &first.text_for(second, second.required_precedence()),
        ]
        .concat();
        Edit::new(first.span().start..second.span().end, text)
    });
}
