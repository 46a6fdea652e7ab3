//! Takes one candidate out of a class that holds a copy of a method for each.
//! `Outline.java` names the copies.

use anyhow::{Context, Result};

use super::{ClassFile, Member, Pool, SYNTHETIC};

const NAME_MARK: &str = "$graft$";
const CONSTRUCTOR_END: &str = "Ljava/lang/Void;)V";
const NUMBER_BITS: usize = 8;

/// The class with the code of copy `wanted` in the original method, and without any copy.
/// The constant pool is the same, so the code needs no change.
pub(crate) fn select_copy(bytes: &[u8], wanted: usize) -> Result<Vec<u8>> {
    let mut class = ClassFile::parse(bytes)?;
    let pool = &class.pool;
    let mut chosen = None;
    class.methods.retain(|method| match identify(pool, method) {
        None => true,
        // The body of a lambda in a copy.
        Some((number, ..)) if method.access & SYNTHETIC != 0 => number == wanted,
        Some((number, name, descriptor)) => {
            if number == wanted {
                let code = pool.find(&method.attributes, "Code").map(<[u8]>::to_vec);
                chosen = code.map(|code| (name, descriptor, code));
            }
            false
        }
    });
    if let Some((name, descriptor, code)) = chosen {
        let original = (class.methods.iter_mut())
            .find(|it| pool.text(it.name) == name && pool.text(it.descriptor) == descriptor)
            .and_then(|it| pool.code_of(&mut it.attributes));
        original.context("a copy has no original")?.content = code.into();
    }
    Ok(class.to_bytes())
}

/// A copy's number, with the name and descriptor of its original.
pub(super) fn identify(pool: &Pool, method: &Member) -> Option<(usize, String, String)> {
    let (name, descriptor) = (pool.text(method.name), pool.text(method.descriptor));
    if name == "<init>" {
        let marked = descriptor.strip_suffix(CONSTRUCTOR_END)?;
        let (parameters, bits) = marked.split_at_checked(marked.len().checked_sub(NUMBER_BITS)?)?;
        let number = bits
            .chars()
            .try_fold(0, |number, bit| Some(2 * number + "ZC".find(bit)?))?;
        return Some((number, name.into(), format!("{parameters})V")));
    }
    let (original, rest) = name.split_once(NAME_MARK)?;
    let number = rest.split('$').next()?.parse().ok()?;
    Some((number, original.to_owned(), descriptor.into()))
}
