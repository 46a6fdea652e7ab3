//! What a class declares, in the terms of `graft_syntax` (JVMS 4.7.9.1).

use std::rc::Rc;

use graft_syntax::{Access, Header, Member, Members, Primitive, Type};

use super::{Attribute, ClassFile, SYNTHETIC};
use crate::wire::Reader;

const STATIC: u16 = 0x0008;
const FINAL: u16 = 0x0010;
const VARARGS: u16 = 0x0080;

impl ClassFile<'_> {
    pub(crate) fn declarations(&self) -> Option<(Header, Members)> {
        let header = match self.signature(&self.attributes) {
            Some(text) => {
                let mut signature = Signature(&text);
                Header {
                    type_parameters: signature.type_parameters()?,
                    supertypes: std::iter::from_fn(|| signature.next_type()).collect(),
                }
            }
            None => Header {
                type_parameters: Vec::new(),
                supertypes: (self.parents().iter())
                    .filter(|it| !it.is_empty())
                    .map(|it| Type::class(&it.replace('/', ".")))
                    .collect(),
            },
        };
        let owner: Rc<str> = self.name().replace('/', ".").into();
        let read = |list: &[super::Member]| {
            let written = list.iter().filter(|it| it.access & SYNTHETIC == 0);
            let members = written.filter_map(|it| self.member(it, &owner));
            members
                .filter(|it| matches!(it.access, Access::Public | Access::Protected))
                .collect()
        };
        let (fields, methods) = (read(&self.fields), read(&self.methods));
        Some((header, Members { fields, methods }))
    }

    fn signature(&self, attributes: &[Attribute]) -> Option<String> {
        let content = self.pool.find(attributes, "Signature")?;
        Some(self.pool.text(Reader(content).short().ok()?).into_owned())
    }

    fn member(&self, member: &super::Member, owner: &Rc<str>) -> Option<Member> {
        let text = self.signature(&member.attributes);
        let text = text.unwrap_or_else(|| self.pool.text(member.descriptor).into_owned());
        let mut signature = Signature(&text);
        let type_parameters = signature.type_parameters()?;
        let mut parameters = Vec::new();
        let is_method = signature.eat('(');
        while is_method && !signature.eat(')') {
            parameters.push(signature.next_type()?);
        }
        Some(Member {
            access: match member.access & 0x7 {
                1 => Access::Public,
                2 => Access::Private,
                4 => Access::Protected,
                _ => Access::Package,
            },
            is_static: member.access & STATIC != 0,
            is_final: member.access & FINAL != 0,
            is_variadic: is_method && member.access & VARARGS != 0,
            type_parameters,
            parameters,
            ..Member::new(&self.pool.text(member.name), owner, signature.next_type()?)
        })
    }
}

/// What is left to read of a signature or a descriptor.
struct Signature<'a>(&'a str);

impl<'a> Signature<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.0
            .strip_prefix(mark)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn until(&mut self, marks: &[char]) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at(self.0.find(marks)?);
        self.0 = rest;
        Some(taken)
    }

    fn type_parameters(&mut self) -> Option<Vec<Rc<str>>> {
        let mut names = Vec::new();
        let has_list = self.eat('<');
        while has_list && !self.eat('>') {
            names.push(self.until(&[':'])?.into());
            while self.eat(':') {
                if !self.0.starts_with(':') {
                    self.next_type()?;
                }
            }
        }
        Some(names)
    }

    fn next_type(&mut self) -> Option<Type> {
        let mark = self.0.chars().next()?;
        self.eat(mark);
        Some(match mark {
            'Z' => Type::BOOLEAN,
            'B' => Type::Primitive(Primitive::Byte),
            'S' => Type::Primitive(Primitive::Short),
            'C' => Type::Primitive(Primitive::Char),
            'I' => Type::INT,
            'J' => Type::Primitive(Primitive::Long),
            'F' => Type::Primitive(Primitive::Float),
            'D' => Type::Primitive(Primitive::Double),
            'V' => Type::Void,
            '*' => Type::Unknown,
            '+' | '-' => self.next_type()?,
            '[' => self.next_type()?.array(1),
            'T' => {
                let name = self.until(&[';'])?;
                self.eat(';');
                Type::variable(name)
            }
            'L' => self.class_type()?,
            _ => return None,
        })
    }

    fn class_type(&mut self) -> Option<Type> {
        let mut name = String::new();
        loop {
            name += &self.until(&['<', '.', ';'])?.replace('/', ".");
            let mut arguments = Vec::new();
            let has_list = self.eat('<');
            while has_list && !self.eat('>') {
                arguments.push(self.next_type()?);
            }
            if !self.eat('.') {
                return self.eat(';').then(|| Type::Class(name.into(), arguments));
            }
            name.push('$');
        }
    }
}
