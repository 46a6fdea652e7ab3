//! Puts the candidates of a batch into their original methods, behind a switch on
//! `Probes.variant`. The class keeps its members, so it can replace one that is loaded. It has no
//! stack maps, and runs only without the verifier.

use anyhow::Result;

use super::copies::identify;
use super::{ClassFile, FIELD, GETSTATIC, SYNTHETIC, put, read_list};
use crate::wire::Reader;

const LOOKUPSWITCH: u8 = 0xab;
/// Half of what a method may have: the JIT compiles every variant.
const MOST_CODE_BYTES: usize = 32_000;

struct Body<'a> {
    max_stack: u16,
    max_locals: u16,
    code: &'a [u8],
    handlers: Vec<[u16; 4]>,
}

impl<'a> Body<'a> {
    fn read(attribute: &'a [u8]) -> Result<Self> {
        let reader = &mut Reader(attribute);
        Ok(Self {
            max_stack: reader.short()?,
            max_locals: reader.short()?,
            code: reader.bytes()?,
            handlers: read_list(reader, |it| {
                Ok([it.short()?, it.short()?, it.short()?, it.short()?])
            })?,
        })
    }
}

/// The class with as many copies as fit, from number `first` on, and their numbers. Copy `n` runs
/// while the variant is `base + n`. One with a lambda is left out, since that is a new method.
pub(crate) fn merge_copies(
    bytes: &[u8],
    first: usize,
    base: usize,
) -> Result<(Vec<u8>, Vec<usize>)> {
    let mut class = ClassFile::parse(bytes)?;
    let field = class
        .pool
        .add_member(FIELD, "graftworker/Probes", "variant", "I")?;
    let pool = &class.pool;
    let mut copies = Vec::new();
    class.methods.retain(|it| {
        identify(pool, it)
            .map(|identity| copies.push((identity, it.clone())))
            .is_none()
    });
    let with_lambdas: Vec<usize> = copies
        .iter()
        .filter(|it| it.1.access & SYNTHETIC != 0)
        .map(|it| it.0.0)
        .collect();
    copies.retain(|((number, ..), _)| *number >= first && !with_lambdas.contains(number));
    copies.sort_by_key(|it| it.0.0);
    let mut merged = Vec::new();
    for method in &mut class.methods {
        let (name, descriptor) = (pool.text(method.name), pool.text(method.descriptor));
        let Some(attribute) = pool.code_of(&mut method.attributes) else {
            continue;
        };
        let original = Body::read(&attribute.content)?;
        let (mut variants, mut size) = (Vec::new(), original.code.len());
        for ((number, ..), copy) in copies
            .iter()
            .filter(|it| it.0.1 == name && it.0.2 == descriptor)
        {
            let body = Body::read(pool.find(&copy.attributes, "Code").unwrap_or_default())?;
            size += body.code.len();
            if size <= MOST_CODE_BYTES {
                merged.push(*number);
                variants.push((base + number, body));
            }
        }
        if !variants.is_empty() {
            attribute.content = switch(field, &original, &variants).into();
        }
    }
    Ok((class.to_bytes(), merged))
}

fn switch(field: u16, original: &Body, variants: &[(usize, Body)]) -> Vec<u8> {
    let bodies = || std::iter::once(original).chain(variants.iter().map(|it| &it.1));
    let [high, low] = field.to_be_bytes();
    let (mut head, switch_at) = (vec![GETSTATIC, high, low, LOOKUPSWITCH], 3);
    let head_length = head.len() + 8 + 8 * variants.len();
    let (mut code, mut starts, mut handlers) = (Vec::new(), Vec::new(), Vec::new());
    for body in bodies() {
        // Jumps are relative, but a switch's padding depends on its address modulo 4. Zero is `nop`.
        code.resize(code.len().next_multiple_of(4), 0);
        let start = head_length + code.len();
        starts.push(start - switch_at);
        code.extend_from_slice(body.code);
        let moved = |[from, to, handler, class]: [u16; 4]| {
            [
                from + start as u16,
                to + start as u16,
                handler + start as u16,
                class,
            ]
        };
        handlers.extend(body.handlers.iter().copied().map(moved));
    }
    let cases = std::iter::zip(variants, &starts[1..]).flat_map(|((key, _), start)| [*key, *start]);
    head.extend(
        [starts[0], variants.len()]
            .into_iter()
            .chain(cases)
            .flat_map(|it| (it as u32).to_be_bytes()),
    );
    let most = |of: fn(&Body) -> u16| bodies().map(of).max().unwrap_or(0);
    let mut attribute = Vec::new();
    put(
        &mut attribute,
        &[most(|it| it.max_stack).max(1), most(|it| it.max_locals)],
    );
    attribute.extend(((head.len() + code.len()) as u32).to_be_bytes());
    attribute.extend(head.into_iter().chain(code));
    put(&mut attribute, &[handlers.len() as u16]);
    put(&mut attribute, handlers.as_flattened());
    put(&mut attribute, &[0]);
    attribute
}
