//! Just enough of the class file format (JVMS, chapter 4) to read and rewrite one.

mod api;
mod code;
mod copies;
mod probes;
mod signature;
mod variants;

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};

use crate::wire::Reader;

pub(crate) use api::Api;
pub(crate) use copies::select_copy;
pub(crate) use probes::instrument;
pub(crate) use variants::merge_copies;

const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;
const SYNTHETIC: u16 = 0x1000;
const GETSTATIC: u8 = 0xb2;

#[derive(Debug, Clone)]
pub(crate) struct ClassFile<'a> {
    magic_and_version: &'a [u8],
    pool: Pool<'a>,
    access: u16,
    this: u16,
    parent: u16,
    interfaces: Vec<u16>,
    fields: Vec<Member<'a>>,
    methods: Vec<Member<'a>>,
    attributes: Vec<Attribute<'a>>,
}

/// Each constant with its tag; empty at 0 and after a long or a double.
#[derive(Debug, Clone)]
struct Pool<'a>(Vec<Cow<'a, [u8]>>);

#[derive(Debug, Clone)]
struct Member<'a> {
    access: u16,
    name: u16,
    descriptor: u16,
    attributes: Vec<Attribute<'a>>,
}

#[derive(Debug, Clone)]
struct Attribute<'a> {
    name: u16,
    content: Cow<'a, [u8]>,
}

impl<'a> ClassFile<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<ClassFile<'a>> {
        let reader = &mut Reader(bytes);
        let magic_and_version = reader.take(8)?;
        ensure!(
            magic_and_version.starts_with(b"\xca\xfe\xba\xbe"),
            "not a class file"
        );
        Ok(ClassFile {
            magic_and_version,
            pool: Pool::read(reader)?,
            access: reader.short()?,
            this: reader.short()?,
            parent: reader.short()?,
            interfaces: read_list(reader, Reader::short)?,
            fields: read_list(reader, Member::read)?,
            methods: read_list(reader, Member::read)?,
            attributes: read_list(reader, Attribute::read)?,
        })
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut out = self.magic_and_version.to_vec();
        put(&mut out, &[self.pool.0.len() as u16]);
        self.pool
            .0
            .iter()
            .for_each(|constant| out.extend_from_slice(constant));
        put(
            &mut out,
            &[
                self.access,
                self.this,
                self.parent,
                self.interfaces.len() as u16,
            ],
        );
        put(&mut out, &self.interfaces);
        for members in [&self.fields, &self.methods] {
            put(&mut out, &[members.len() as u16]);
            for member in members {
                put(&mut out, &[member.access, member.name, member.descriptor]);
                put_attributes(&mut out, &member.attributes);
            }
        }
        put_attributes(&mut out, &self.attributes);
        out
    }

    /// With slashes, such as `p/Outer$Inner`.
    pub(crate) fn name(&self) -> Cow<'_, str> {
        self.pool.class(self.this)
    }

    /// The superclass and the interfaces.
    pub(crate) fn parents(&self) -> Vec<String> {
        let indexes = [self.parent]
            .into_iter()
            .chain(self.interfaces.iter().copied());
        indexes
            .map(|index| self.pool.class(index).into_owned())
            .collect()
    }

    /// The name of the file that it was compiled from, without a folder.
    pub(crate) fn source_file(&self) -> Option<Cow<'_, str>> {
        let content = self.pool.find(&self.attributes, "SourceFile")?;
        Some(self.pool.text(Reader(content).short().ok()?))
    }

    pub(crate) fn has_initializer(&self) -> bool {
        self.methods
            .iter()
            .any(|method| self.pool.text(method.name) == "<clinit>")
    }

    /// If javac made this class for `switch`es over enums, the static fields that it reads, in order.
    pub(crate) fn switch_map(&self) -> Option<Vec<String>> {
        let pool = &self.pool;
        pool.text(self.fields.first()?.name)
            .starts_with("$SwitchMap$")
            .then_some(())?;
        let code = code::Code::read(pool.find(&self.methods.last()?.attributes, "Code")?).ok()?;
        let read =
            code.instructions().ok()?.into_iter().filter_map(
                |(_, instruction)| match *instruction {
                    [GETSTATIC, high, low] => {
                        Some(pool.reference(pool.reference(u16::from_be_bytes([high, low]), 1), 0))
                    }
                    _ => None,
                },
            );
        Some(read.map(|name| pool.text(name).into_owned()).collect())
    }

    /// The lines that hold code.
    pub(crate) fn lines(&self) -> Result<Vec<u32>> {
        let mut lines = Vec::new();
        for method in &self.methods {
            if let Some(content) = self.pool.find(&method.attributes, "Code") {
                let starts = code::Code::read(content)?.line_starts(&self.pool)?;
                lines.extend(starts.into_values());
            }
        }
        Ok(lines)
    }
}

impl<'a> Pool<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Pool<'a>> {
        let count = reader.short()?.into();
        let mut constants = vec![Cow::default()];
        while constants.len() < count {
            let mut ahead = Reader(reader.0);
            let tag = ahead.byte()?;
            let length = match tag {
                UTF8 => 3 + usize::from(ahead.short()?),
                7 | 8 | 16 | 19 | 20 => 3,
                15 => 4,
                3 | 4 | 9..=12 | 17 | 18 => 5,
                5 | 6 => 9,
                _ => bail!("unknown constant {tag}"),
            };
            constants.push(reader.take(length)?.into());
            if matches!(tag, 5 | 6) {
                constants.push(Cow::default());
            }
        }
        Ok(Pool(constants))
    }

    fn get(&self, index: u16) -> &[u8] {
        self.0
            .get(usize::from(index))
            .map_or(&[], |constant| constant)
    }

    /// Empty if the constant is no text.
    fn text(&self, index: u16) -> Cow<'_, str> {
        match self.get(index) {
            [UTF8, _, _, text @ ..] => String::from_utf8_lossy(text),
            _ => Cow::default(),
        }
    }

    /// The first or second constant that a constant refers to; 0 if none.
    fn reference(&self, index: u16, which: usize) -> u16 {
        let rest = self.get(index).get(1 + 2 * which..).unwrap_or_default();
        Reader(rest).short().unwrap_or(0)
    }

    fn class(&self, index: u16) -> Cow<'_, str> {
        self.text(self.reference(index, 0))
    }

    fn find<'b>(&self, attributes: &'b [Attribute], name: &str) -> Option<&'b [u8]> {
        let found = attributes.iter().find(|it| self.text(it.name) == name)?;
        Some(&found.content)
    }

    fn code_of<'m, 'c>(
        &self,
        attributes: &'m mut [Attribute<'c>],
    ) -> Option<&'m mut Attribute<'c>> {
        attributes
            .iter_mut()
            .find(|it| self.text(it.name) == "Code")
    }

    fn add(&mut self, tag: u8, shorts: &[u16], tail: &str) -> Result<u16> {
        let mut constant = vec![tag];
        put(&mut constant, shorts);
        constant.extend(tail.bytes());
        self.0.push(constant.into());
        Ok(u16::try_from(self.0.len())
            .ok()
            .context("too many constants")?
            - 1)
    }

    fn add_text(&mut self, text: &str) -> Result<u16> {
        self.add(UTF8, &[text.len() as u16], text)
    }

    fn add_member(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> Result<u16> {
        let [class, name, descriptor] = [class, name, descriptor].map(|text| self.add_text(text));
        let class = self.add(CLASS, &[class?], "")?;
        let name_and_type = self.add(NAME_AND_TYPE, &[name?, descriptor?], "")?;
        self.add(tag, &[class, name_and_type], "")
    }
}

impl<'a> Member<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Member<'a>> {
        Ok(Member {
            access: reader.short()?,
            name: reader.short()?,
            descriptor: reader.short()?,
            attributes: read_list(reader, Attribute::read)?,
        })
    }
}

impl<'a> Attribute<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Attribute<'a>> {
        Ok(Attribute {
            name: reader.short()?,
            content: reader.bytes()?.into(),
        })
    }
}

fn read_list<'a, T>(
    reader: &mut Reader<'a>,
    read: impl Fn(&mut Reader<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..reader.short()?).map(|_| read(reader)).collect()
}

fn put(out: &mut Vec<u8>, shorts: &[u16]) {
    for short in shorts {
        out.extend_from_slice(&short.to_be_bytes());
    }
}

fn put_attributes(out: &mut Vec<u8>, attributes: &[Attribute]) {
    put(out, &[attributes.len() as u16]);
    for attribute in attributes {
        put(out, &[attribute.name]);
        out.extend((attribute.content.len() as u32).to_be_bytes());
        out.extend_from_slice(&attribute.content);
    }
}
