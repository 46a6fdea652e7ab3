//! Puts a probe at the start of every line. It adds no field and no method.

use anyhow::Result;

use super::code::{Code, Insertions};
use super::{ClassFile, FIELD, GETSTATIC, INTEGER, METHOD, Pool};

const PROBES: &str = "graftworker/Probes";
const NOP: u8 = 0x00;
const ICONST_1: u8 = 0x04;
const SIPUSH: u8 = 0x11;
const LDC_W: u8 = 0x13;
const BASTORE: u8 = 0x54;
const RETURN: u8 = 0xb1;
const PUTSTATIC: u8 = 0xb3;
const INVOKEVIRTUAL: u8 = 0xb6;
const INVOKESTATIC: u8 = 0xb8;

#[derive(Default)]
pub(crate) struct Instrumented {
    pub(crate) bytes: Vec<u8>,
    /// Probes whose lines use a static field, each with the class that it is named through.
    pub(crate) static_uses: Vec<(u32, String)>,
    /// Probes that did not fit into their methods.
    pub(crate) unprobed: Vec<u32>,
}

/// The constants that name the members of `Probes`.
struct Runtime {
    hits: u16,
    enter: u16,
    leave: u16,
    halt: u16,
}

/// `number` is what the class's static initializer reports itself as.
pub(crate) fn instrument(
    mut class: ClassFile,
    number: u32,
    probe_of_line: &dyn Fn(u32) -> u32,
) -> Result<Instrumented> {
    let pool = &mut class.pool;
    let runtime = Runtime {
        hits: pool.add_member(FIELD, PROBES, "HITS", "[Z")?,
        enter: pool.add_member(METHOD, PROBES, "enterInitializer", "(I)V")?,
        leave: pool.add_member(METHOD, PROBES, "leaveInitializer", "(I)V")?,
        halt: pool.add_member(METHOD, PROBES, "halt", "(Ljava/lang/Runtime;I)V")?,
    };
    let mut result = Instrumented::default();
    for method in &mut class.methods {
        let is_initializer = pool.text(method.name) == "<clinit>";
        let Some(attribute) = pool.code_of(&mut method.attributes) else {
            continue;
        };
        let mut code = Code::read(&attribute.content)?;
        let mut probes = code.line_starts(pool)?;
        probes
            .values_mut()
            .for_each(|line| *line = probe_of_line(*line));
        let mut insertions = Insertions::new();
        let mut halts = Vec::new();
        if is_initializer {
            insertions.insert(0, call(pool, runtime.enter, number)?);
        }
        let mut current = None;
        for (at, instruction) in code.instructions()? {
            if let Some(&probe) = probes.get(&at) {
                current = Some(probe);
                let store = [with(GETSTATIC, runtime.hits), push(pool, probe)?].concat();
                insertions
                    .entry(at)
                    .or_default()
                    .extend(store.into_iter().chain([ICONST_1, BASTORE]));
            }
            match *instruction {
                [RETURN] if is_initializer => {
                    insertions
                        .entry(at)
                        .or_default()
                        .extend(call(pool, runtime.leave, number)?);
                }
                [GETSTATIC | PUTSTATIC, high, low] => {
                    let owner = pool.class(pool.reference(u16::from_be_bytes([high, low]), 0));
                    result
                        .static_uses
                        .extend(current.map(|probe| (probe, owner.into_owned())));
                }
                [INVOKEVIRTUAL, high, low] if is_halt(pool, u16::from_be_bytes([high, low])) => {
                    halts.push(at);
                }
                _ => {}
            }
        }
        for at in halts {
            code.bytes[at..at + 3].copy_from_slice(&with(INVOKESTATIC, runtime.halt));
        }
        code.max_stack = code.max_stack.saturating_add(3);
        match code.rewrite(&insertions, pool) {
            Ok(content) => attribute.content = content.into(),
            Err(_) => result.unprobed.extend(probes.values()),
        }
    }
    result.bytes = class.to_bytes();
    Ok(result)
}

fn is_halt(pool: &Pool, method: u16) -> bool {
    pool.text(pool.reference(pool.reference(method, 1), 0)) == "halt"
        && pool.class(pool.reference(method, 0)) == "java/lang/Runtime"
}

fn with(opcode: u8, operand: u16) -> [u8; 3] {
    let [high, low] = operand.to_be_bytes();
    [opcode, high, low]
}

fn push(pool: &mut Pool, value: u32) -> Result<[u8; 3]> {
    Ok(match value {
        0..0x8000 => with(SIPUSH, value as u16),
        _ => with(
            LDC_W,
            pool.add(INTEGER, &[(value >> 16) as u16, value as u16], "")?,
        ),
    })
}

fn call(pool: &mut Pool, method: u16, argument: u32) -> Result<Vec<u8>> {
    Ok([
        &push(pool, argument)?[..],
        &with(INVOKESTATIC, method),
        &[NOP, NOP],
    ]
    .concat())
}
