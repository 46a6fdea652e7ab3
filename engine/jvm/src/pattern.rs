//! Ant-style patterns, as builds use them to choose test classes.

/// `**` stands for any folders, `*` for any part of a name and `?` for one character.
pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, path): (Vec<_>, Vec<_>) =
        (pattern.split('/').collect(), path.split('/').collect());
    wildcard(&pattern, &path, &"**", |part, name| {
        let (part, name): (Vec<_>, Vec<_>) = (part.chars().collect(), name.chars().collect());
        wildcard(&part, &name, &'*', |&wanted, &found| {
            wanted == '?' || wanted == found
        })
    })
}

fn wildcard<T: PartialEq>(pattern: &[T], items: &[T], any: &T, same: fn(&T, &T) -> bool) -> bool {
    // `reached[n]`: the pattern so far matches the first n items.
    let mut reached = vec![false; items.len() + 1];
    reached[0] = true;
    for part in pattern {
        if part == any {
            (0..items.len()).for_each(|n| reached[n + 1] |= reached[n]);
        } else {
            for n in (0..items.len()).rev() {
                reached[n + 1] = reached[n] && same(part, &items[n]);
            }
            reached[0] = false;
        }
    }
    reached[items.len()]
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn follows_ant() {
        assert!(matches("**/*Test", "FooTest"));
        assert!(matches("**/*Test", "a/b/FooTest"));
        assert!(matches("a/**/Test?", "a/Test1"));
        assert!(matches("**/*$*", "a/Outer$Inner"));
        assert!(!matches("*Test", "a/FooTest"));
        assert!(!matches("**/*Test", "a/FooTests"));
    }
}
