//! Which line each probe stands for, and which tests a static initializer counts for.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::baseline::{Line, TestRun};
use crate::bits::{Bits, SparseBits};
use crate::build::{self, Build, Unit};
use crate::classfile::{self, ClassFile};
use crate::compiler::Classes;

const MOST_FRAMES: usize = 50;

/// The compiled classes of a project, each tied to its source.
pub(crate) struct ClassIndex {
    /// The repairable sources.
    pub(crate) files: Vec<PathBuf>,
    classes: Vec<Class>,
    /// Names have slashes; several modules may hold the same.
    by_name: FxHashMap<String, Vec<usize>>,
}

struct Class {
    module: usize,
    /// Relative to the build's folder.
    path: PathBuf,
    /// An index of `files`; beyond them, a number of this class alone.
    file: u32,
    lines: Vec<u32>,
    parents: Vec<String>,
    has_initializer: bool,
}

/// An instrumented build. Tests have probes too, since their lines may need an initializer.
pub(crate) struct Coverage {
    pub(crate) build: Build,
    pub(crate) probes: usize,
    /// The first probes, which are those of the repairable sources.
    pub(crate) lines: Vec<Line>,
    pub(crate) unprobed: Vec<u32>,
    /// For each class with an initializer, the probes whose lines need it to have run.
    triggers: FxHashMap<u32, SparseBits>,
}

impl ClassIndex {
    pub(crate) fn read(build: &Build) -> Result<ClassIndex> {
        let files = build.repairable();
        let mut index = ClassIndex {
            files,
            classes: Vec::new(),
            by_name: FxHashMap::default(),
        };
        for unit in &build.units {
            let output = build.output(unit.module, unit.is_test);
            let sources = Sources::of(unit);
            for path in build::class_files(&output)
                .into_iter()
                .map(|it| output.join(it))
            {
                let bytes = fs::read(&path)?;
                // A format newer than we know runs without probes.
                let Ok(class) = ClassFile::parse(&bytes) else {
                    continue;
                };
                let source = sources.find(&class).filter(|_| !unit.is_test);
                let file = source.and_then(|it| index.files.binary_search(it).ok());
                index
                    .by_name
                    .entry(class.name().into())
                    .or_default()
                    .push(index.classes.len());
                index.classes.push(Class {
                    module: unit.module,
                    path: path.strip_prefix(&build.folder)?.to_owned(),
                    file: file.unwrap_or(index.files.len() + index.classes.len()) as u32,
                    lines: class.lines()?,
                    parents: class.parents(),
                    has_initializer: class.has_initializer(),
                });
            }
        }
        Ok(index)
    }

    /// The class of that name nearest to a module that sees the `visible` ones.
    fn find(&self, name: &str, visible: &[usize]) -> Option<usize> {
        let namesakes = self.by_name.get(name)?;
        let in_module = |&module| {
            namesakes
                .iter()
                .copied()
                .find(|&it| self.classes[it].module == module)
        };
        visible.iter().find_map(in_module)
    }

    /// The part of a stack that lies in repairable sources.
    pub(crate) fn locate(&self, stack: &[(String, u32)], visible: &[usize]) -> Vec<Line> {
        let located = stack.iter().filter_map(|(class, line)| {
            let file = self.classes[self.find(&class.replace('.', "/"), visible)?].file;
            ((file as usize) < self.files.len() && *line > 0).then_some(Line { file, line: *line })
        });
        located.take(MOST_FRAMES).collect()
    }

    /// The class and its supertypes, as far as they have initializers.
    fn initialized_with(&self, class: usize, visible: &[usize]) -> Vec<usize> {
        let (mut family, mut left) = (BTreeSet::new(), vec![class]);
        while let Some(next) = left.pop() {
            if family.insert(next) {
                left.extend(
                    self.classes[next]
                        .parents
                        .iter()
                        .filter_map(|it| self.find(it, visible)),
                );
            }
        }
        family
            .into_iter()
            .filter(|&it| self.classes[it].has_initializer)
            .collect()
    }

    /// The classes of the files that a test ran, with a probe for each of `lines`.
    pub(crate) fn probed(&self, build: &Build, lines: &[Line], test: &TestRun) -> Result<Classes> {
        let files: BTreeSet<u32> = test.covered().map(|it| lines[it as usize].file).collect();
        let visible = build.visible(test.details.class.module);
        let mut probed = Classes::new();
        for class in (self.classes.iter())
            .filter(|it| files.contains(&it.file) && visible.contains(&it.module))
        {
            let bytes = fs::read(build.folder.join(&class.path))?;
            let (parsed, file) = (ClassFile::parse(&bytes)?, class.file);
            let probe = |line| lines.partition_point(|it| *it < Line { file, line }) as u32;
            let name = parsed.name().replace('/', ".");
            probed.extend(classfile::instrument(parsed, 0, &probe).map(|it| (name, it.bytes)));
        }
        Ok(probed)
    }

    pub(crate) fn instrument(&self, plain: &Build, folder: &Path) -> Result<Coverage> {
        let lines_of = |class: &Class| {
            let file = class.file;
            class
                .lines
                .iter()
                .map(|&line| Line { file, line })
                .collect::<Vec<_>>()
        };
        let mut lines: Vec<Line> = self.classes.iter().flat_map(lines_of).collect();
        lines.sort_unstable();
        lines.dedup();
        for file in build::files_under(&plain.folder) {
            fs::create_dir_all(folder.join(file.parent().unwrap_or(&file)))?;
            fs::copy(plain.folder.join(&file), folder.join(&file))?;
        }
        let mut triggers: FxHashMap<u32, Bits> = FxHashMap::default();
        let mut unprobed = Vec::new();
        for (number, class) in self.classes.iter().enumerate() {
            let visible = plain.visible(class.module);
            let probe = |line| {
                lines.partition_point(|it| {
                    *it < Line {
                        file: class.file,
                        line,
                    }
                }) as u32
            };
            let own: Vec<u32> = class.lines.iter().map(|&line| probe(line)).collect();
            let mut needs = |class, probes: &[u32]| {
                for needed in self.initialized_with(class, &visible) {
                    let trigger = triggers.entry(needed as u32).or_default();
                    probes.iter().for_each(|&probe| trigger.insert(probe));
                }
            };
            needs(number, &own);
            let bytes = fs::read(plain.folder.join(&class.path))?;
            let Ok(done) = classfile::instrument(ClassFile::parse(&bytes)?, number as u32, &probe)
            else {
                unprobed.extend(own);
                continue;
            };
            for (probe, owner) in &done.static_uses {
                if let Some(owner) = self.find(owner, &visible).filter(|&it| it != number) {
                    needs(owner, &[*probe]);
                }
            }
            unprobed.extend(done.unprobed);
            fs::write(folder.join(&class.path), done.bytes)?;
        }
        let probes = lines.len();
        lines.retain(|line| (line.file as usize) < self.files.len());
        unprobed.retain(|&probe| (probe as usize) < lines.len());
        Ok(Coverage {
            build: Build {
                folder: folder.to_owned(),
                ..plain.clone()
            },
            probes,
            lines,
            unprobed,
            triggers: triggers
                .into_iter()
                .map(|(class, bits)| (class, bits.into()))
                .collect(),
        })
    }
}

impl Coverage {
    /// A test's lines: those it ran, and those of every initializer that it would have run alone.
    pub(crate) fn complete(&self, mut hits: Bits, initializers: &FxHashMap<u32, Bits>) -> Bits {
        let mut left: Vec<_> = (initializers.iter())
            .filter_map(|(class, lines)| Some((self.triggers.get(class)?, lines)))
            .collect();
        loop {
            let before = left.len();
            left.retain(|(trigger, lines)| {
                let needed = hits.meets(trigger);
                if needed {
                    hits.add_all(lines);
                }
                !needed
            });
            if left.len() == before {
                hits.truncate(self.lines.len() as u32);
                return hits;
            }
        }
    }
}

/// A unit's sources by file name.
struct Sources<'a>(FxHashMap<&'a std::ffi::OsStr, Vec<&'a PathBuf>>);

impl<'a> Sources<'a> {
    fn of(unit: &'a Unit) -> Sources<'a> {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for source in &unit.sources {
            by_name
                .entry(source.file_name().unwrap_or_default())
                .or_default()
                .push(source);
        }
        Sources(by_name)
    }

    /// The file in its package's folder, or else the only one of that name.
    fn find(&self, class: &ClassFile) -> Option<&'a PathBuf> {
        let file = class.source_file()?;
        let namesakes = self.0.get(std::ffi::OsStr::new(&*file))?;
        let expected = Path::new(&*class.name()).with_file_name(&*file);
        let in_place = namesakes.iter().filter(|it| it.ends_with(&expected));
        let nearest = in_place.min_by_key(|it| it.components().count());
        nearest
            .or(namesakes.first().filter(|_| namesakes.len() == 1))
            .copied()
    }
}
