//! A method's code, and how to put instructions into it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::{Attribute, Pool, put, put_attributes, read_list};
use crate::wire::Reader;

const TABLESWITCH: u8 = 0xaa;
const LOOKUPSWITCH: u8 = 0xab;

pub(super) struct Code<'a> {
    pub(super) max_stack: u16,
    max_locals: u16,
    pub(super) bytes: Vec<u8>,
    handlers: Vec<[u16; 4]>,
    attributes: Vec<Attribute<'a>>,
}

/// Code to go before the instruction at each offset. It must not branch, must leave the stack as
/// it was, and must be a multiple of four bytes long so that switches keep their padding.
pub(super) type Insertions = BTreeMap<usize, Vec<u8>>;

/// For each old offset, the new ones of what goes before it and of the instruction itself.
struct Moves(Vec<(usize, usize)>);

impl Moves {
    fn entry(&self, old: usize) -> Result<usize> {
        Ok(self
            .0
            .get(old)
            .context("an offset lies outside the code")?
            .0)
    }

    fn short(&self, old: u16) -> Result<u16> {
        Ok(self.entry(old.into())?.try_into()?)
    }

    fn instruction(&self, old: usize) -> Result<usize> {
        Ok(self
            .0
            .get(old)
            .context("an offset lies outside the code")?
            .1)
    }

    fn jump(&self, from: usize, distance: i32) -> Result<i32> {
        let target = from
            .checked_add_signed(distance as isize)
            .context("a jump leaves the code")?;
        Ok(self.entry(target)? as i32 - self.instruction(from)? as i32)
    }
}

impl<'a> Code<'a> {
    pub(super) fn read(content: &'a [u8]) -> Result<Code<'a>> {
        let reader = &mut Reader(content);
        Ok(Code {
            max_stack: reader.short()?,
            max_locals: reader.short()?,
            bytes: reader.bytes()?.to_vec(),
            handlers: read_list(reader, |it| {
                Ok([it.short()?, it.short()?, it.short()?, it.short()?])
            })?,
            attributes: read_list(reader, Attribute::read)?,
        })
    }

    /// The line that starts at each offset.
    pub(super) fn line_starts(&self, pool: &Pool) -> Result<BTreeMap<usize, u32>> {
        let table = pool
            .find(&self.attributes, "LineNumberTable")
            .unwrap_or(&[0, 0]);
        let starts = read_list(&mut Reader(table), |it| {
            Ok((it.short()?.into(), it.short()?.into()))
        })?;
        Ok(starts.into_iter().collect())
    }

    /// The offset and bytes of each instruction.
    pub(super) fn instructions(&self) -> Result<Vec<(usize, &[u8])>> {
        let mut reader = Reader(&self.bytes);
        let mut instructions = Vec::new();
        while !reader.0.is_empty() {
            let at = self.bytes.len() - reader.0.len();
            instructions.push((at, reader.take(instruction_length(at, reader.0)?)?));
        }
        Ok(instructions)
    }

    /// The new content of the `Code` attribute. Fails if the method or a jump would grow too long.
    pub(super) fn rewrite(&self, insertions: &Insertions, pool: &Pool) -> Result<Vec<u8>> {
        let mut shift = 0;
        let moved = |old| {
            let entry = old + shift;
            shift += insertions.get(&old).map_or(0, Vec::len);
            (entry, old + shift)
        };
        let moves = Moves((0..=self.bytes.len()).map(moved).collect());
        let mut code = Vec::new();
        for (at, instruction) in self.instructions()? {
            code.extend(insertions.get(&at).into_iter().flatten());
            let start = code.len();
            code.extend_from_slice(instruction);
            retarget(at, &mut code[start..], &moves)?;
        }
        ensure!(code.len() < 1 << 16, "the method is too long");

        let mut out = Vec::new();
        put(
            &mut out,
            &[self.max_stack, self.max_locals, 0, code.len() as u16],
        );
        out.extend(code);
        put(&mut out, &[self.handlers.len() as u16]);
        for &[start, end, handler, caught] in &self.handlers {
            put(
                &mut out,
                &[
                    moves.short(start)?,
                    moves.short(end)?,
                    moves.short(handler)?,
                    caught,
                ],
            );
        }
        let mut attributes = Vec::new();
        for attribute in &self.attributes {
            let reader = &mut Reader(&attribute.content);
            let content = match &*pool.text(attribute.name) {
                "LineNumberTable" => move_lines(reader, &moves)?,
                "LocalVariableTable" | "LocalVariableTypeTable" => move_variables(reader, &moves)?,
                "StackMapTable" => move_frames(reader, &moves)?,
                // Type annotations inside code, which reflection cannot see.
                _ => continue,
            };
            attributes.push(Attribute {
                name: attribute.name,
                content: content.into(),
            });
        }
        put_attributes(&mut out, &attributes);
        Ok(out)
    }
}

/// Where a switch's operands start, after the padding.
fn switch_operands(at: usize) -> usize {
    4 - at % 4
}

fn instruction_length(at: usize, code: &[u8]) -> Result<usize> {
    Ok(match code[0] {
        0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 2,
        0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 => 3,
        0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => 3,
        0xc5 => 4,
        0xb9 | 0xba | 0xc8 | 0xc9 => 5,
        0xc4 if code.get(1) == Some(&0x84) => 6,
        0xc4 => 4,
        opcode @ (TABLESWITCH | LOOKUPSWITCH) => {
            let mut reader = Reader(code);
            reader.take(switch_operands(at) + 4)?;
            let first = reader.number()?;
            switch_operands(at)
                + match opcode {
                    TABLESWITCH => 16 + 4 * reader.number()?.wrapping_sub(first) as usize,
                    _ => 8 + 8 * first as usize,
                }
        }
        0xca.. => bail!("unknown instruction"),
        _ => 1,
    })
}

fn retarget(at: usize, instruction: &mut [u8], moves: &Moves) -> Result<()> {
    let default = switch_operands(at);
    let cases = default + 12..instruction.len();
    let wide_operands: Vec<usize> = match instruction[0] {
        0x99..=0xa8 | 0xc6 | 0xc7 => {
            let distance = i16::from_be_bytes([instruction[1], instruction[2]]);
            let distance = i16::try_from(moves.jump(at, distance.into())?)?;
            instruction[1..].copy_from_slice(&distance.to_be_bytes());
            return Ok(());
        }
        0xc8 | 0xc9 => vec![1],
        TABLESWITCH => cases.step_by(4).chain([default]).collect(),
        LOOKUPSWITCH => cases.step_by(8).chain([default]).collect(),
        _ => return Ok(()),
    };
    for start in wide_operands {
        let operand = &mut instruction[start..start + 4];
        let distance = moves.jump(at, Reader(operand).number()? as i32)?;
        operand.copy_from_slice(&distance.to_be_bytes());
    }
    Ok(())
}

fn move_lines(reader: &mut Reader, moves: &Moves) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for _ in 0..copy_count(reader, &mut out)? {
        put(&mut out, &[moves.short(reader.short()?)?, reader.short()?]);
    }
    Ok(out)
}

fn move_variables(reader: &mut Reader, moves: &Moves) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for _ in 0..copy_count(reader, &mut out)? {
        let (start, length) = (reader.short()?, reader.short()?);
        let (start, end) = (
            moves.short(start)?,
            moves.short(start.saturating_add(length))?,
        );
        put(&mut out, &[start, end - start]);
        out.extend_from_slice(reader.take(6)?);
    }
    Ok(out)
}

/// Every frame is written in its extended form, which holds any offset.
fn move_frames(reader: &mut Reader, moves: &Moves) -> Result<Vec<u8>> {
    const ONE_STACK_ITEM: u8 = 247;
    const SAME: u8 = 251;
    const FULL: u8 = 255;
    let mut out = Vec::new();
    let (mut old_base, mut new_base) = (0, 0);
    for _ in 0..copy_count(reader, &mut out)? {
        let (kind, delta) = match reader.byte()? {
            kind @ 0..64 => (SAME, kind.into()),
            kind @ 64..128 => (ONE_STACK_ITEM, (kind - 64).into()),
            kind @ ONE_STACK_ITEM.. => (kind, reader.short()?),
            kind => bail!("unknown frame {kind}"),
        };
        let old = old_base + usize::from(delta);
        let new = moves.entry(old)?;
        out.push(kind);
        put(&mut out, &[(new - new_base).try_into()?]);
        (old_base, new_base) = (old + 1, new + 1);
        match kind {
            ONE_STACK_ITEM => move_types(1, reader, moves, &mut out)?,
            FULL => {
                for _locals_then_stack in 0..2 {
                    move_types(copy_count(reader, &mut out)?, reader, moves, &mut out)?;
                }
            }
            _ => move_types(kind.saturating_sub(SAME).into(), reader, moves, &mut out)?,
        }
    }
    Ok(out)
}

fn move_types(count: u16, reader: &mut Reader, moves: &Moves, out: &mut Vec<u8>) -> Result<()> {
    const OBJECT: u8 = 7;
    const UNINITIALIZED: u8 = 8;
    for _ in 0..count {
        let tag = reader.byte()?;
        out.push(tag);
        match tag {
            OBJECT => put(out, &[reader.short()?]),
            // It names the `new` instruction itself, not the probe before it.
            UNINITIALIZED => put(
                out,
                &[moves.instruction(reader.short()?.into())?.try_into()?],
            ),
            _ => {}
        }
    }
    Ok(())
}

fn copy_count(reader: &mut Reader, out: &mut Vec<u8>) -> Result<u16> {
    let count = reader.short()?;
    put(out, &[count]);
    Ok(count)
}
