//! What other source files can see of a class.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Attribute, ClassFile, STRING, SYNTHETIC, read_list};
use crate::wire::Reader;

const PRIVATE: u16 = 0x0002;
const SYNCHRONIZED: u16 = 0x0020;

/// While it stays the same, no other file needs compiling again.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Api {
    declarations: BTreeSet<String>,
    /// The values that javac copies into the classes that use them.
    constants: BTreeMap<String, Vec<u8>>,
}

impl Api {
    pub(crate) fn of(bytes: &[u8]) -> Result<Api> {
        let class = ClassFile::parse(bytes)?;
        let pool = &class.pool;
        let header = (
            class.access,
            class.parents(),
            details(&class, &class.attributes)?,
        );
        let mut declarations = BTreeSet::from([format!("{header:?}")]);
        let mut constants = BTreeMap::new();
        for member in class.fields.iter().chain(&class.methods) {
            let name = pool.text(member.name);
            if member.access & (PRIVATE | SYNTHETIC) != 0 || name == "<clinit>" {
                continue;
            }
            let (access, descriptor) =
                (member.access & !SYNCHRONIZED, pool.text(member.descriptor));
            let details = details(&class, &member.attributes)?;
            declarations.insert(format!("{access} {name} {descriptor} {details:?}"));
            if let Some(content) = pool.find(&member.attributes, "ConstantValue") {
                let index = Reader(content).short()?;
                let value = match pool.get(index) {
                    [STRING, ..] => pool.get(pool.reference(index, 0)),
                    number => number,
                };
                constants.insert(name.into_owned(), value.to_vec());
            }
        }
        let nested = pool
            .find(&class.attributes, "InnerClasses")
            .unwrap_or(&[0, 0]);
        let entry = |it: &mut Reader| Ok([it.short()?, it.short()?, it.short()?, it.short()?]);
        for [inner, outer, _, access] in read_list(&mut Reader(nested), entry)? {
            if outer == class.this && access & (PRIVATE | SYNTHETIC) == 0 {
                declarations.insert(format!("{access} {}", pool.class(inner)));
            }
        }
        Ok(Api {
            declarations,
            constants,
        })
    }
}

/// Generic types, checked exceptions and permitted subclasses.
fn details(class: &ClassFile, attributes: &[Attribute]) -> Result<Vec<String>> {
    let pool = &class.pool;
    let mut details = Vec::new();
    if let Some(content) = pool.find(attributes, "Signature") {
        details.push(pool.text(Reader(content).short()?).into_owned());
    }
    for list in ["Exceptions", "PermittedSubclasses"] {
        if let Some(content) = pool.find(attributes, list) {
            let classes = read_list(&mut Reader(content), Reader::short)?;
            details.extend(classes.into_iter().map(|it| pool.class(it).into_owned()));
        }
    }
    Ok(details)
}
