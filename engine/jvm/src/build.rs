//! A project's sources, the classes made of them, and the classpaths that follow.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use graft_project::{Module, Project};
use walkdir::WalkDir;

use crate::baseline::TestClass;
use crate::compiler::{Compiled, Compilers, Settings};
use crate::jvm::Cancel;
use crate::pattern;

#[derive(Debug, Clone)]
pub(crate) struct Build {
    pub(crate) root: PathBuf,
    pub(crate) project: Project,
    /// Holds one folder of classes for each unit.
    pub(crate) folder: PathBuf,
    /// Each module's sources, then its tests.
    pub(crate) units: Vec<Unit>,
    /// For each module, the folders of resources that hold classes, such as Scala's compiler made.
    pub(crate) other_classes: Vec<Vec<PathBuf>>,
}

/// Sources that one call of javac compiles.
#[derive(Debug, Clone)]
pub(crate) struct Unit {
    pub(crate) module: usize,
    pub(crate) is_test: bool,
    /// Relative to the root, sorted.
    pub(crate) sources: Vec<PathBuf>,
}

impl Build {
    pub(crate) fn plan(root: &Path, project: &Project, folder: &Path) -> Build {
        let mut units = Vec::new();
        for (index, module) in project.modules.iter().enumerate() {
            let main = [&module.sources[..], &module.generated_sources].concat();
            for (is_test, own, others) in
                [(false, &main, &module.tests), (true, &module.tests, &main)]
            {
                let mut sources = java_files(root, own, others);
                // A file under both kinds of root is a test.
                sources.retain(|file| {
                    is_test
                        || !others
                            .iter()
                            .any(|it| own.contains(it) && file.starts_with(it))
                });
                units.push(Unit {
                    module: index,
                    is_test,
                    sources,
                });
            }
        }
        let other_classes = project.modules.iter().map(|module| {
            let folders = module.resources.iter().map(|it| root.join(it));
            folders.filter(|it| !class_files(it).is_empty()).collect()
        });
        Build {
            other_classes: other_classes.collect(),
            root: root.to_owned(),
            project: project.clone(),
            folder: folder.to_owned(),
            units,
        }
    }

    pub(crate) fn compile(&self, compilers: &Compilers, cancel: &Cancel) -> Result<Compiled<()>> {
        // Tests may use a module that comes later.
        let (tests, sources): (Vec<_>, Vec<_>) = self.units.iter().partition(|it| it.is_test);
        for unit in sources.into_iter().chain(tests) {
            if let Err(message) = self.compile_into(unit, &unit.sources, compilers, cancel)? {
                return Ok(Err(message));
            }
        }
        Ok(Ok(()))
    }

    pub(crate) fn compile_into(
        &self,
        unit: &Unit,
        sources: &[PathBuf],
        compilers: &Compilers,
        cancel: &Cancel,
    ) -> Result<Compiled<()>> {
        let output = self.output(unit.module, unit.is_test);
        fs::create_dir_all(&output)?;
        if sources.is_empty() {
            return Ok(Ok(()));
        }
        let built = compilers.build(
            &self.settings(unit),
            &self.absolute(sources),
            &output,
            cancel,
        )?;
        Ok(built.map_err(|message| self.relative_message(&message)))
    }

    /// javac's words, with paths as the user knows them.
    pub(crate) fn relative_message(&self, message: &str) -> String {
        message.replace(&format!("{}/", self.root.display()), "")
    }

    pub(crate) fn output(&self, module: usize, is_test: bool) -> PathBuf {
        let kind = if is_test { "test-classes" } else { "classes" };
        self.folder.join(module.to_string()).join(kind)
    }

    pub(crate) fn settings(&self, unit: &Unit) -> Settings {
        let module = &self.project.modules[unit.module];
        let (options, libraries) = match unit.is_test {
            true => (&module.test_compiler_args, &module.test_classpath),
            false => (&module.compiler_args, &module.classpath),
        };
        let mut options = options.clone();
        options.retain(|option| option != "-g" && !option.starts_with("-g:"));
        // These warn of how graft calls javac, not of the code.
        options.extend(["-g", "-Xlint:-path,-options"].map(String::from));
        let mut classpath = Vec::new();
        for seen in self.visible(unit.module) {
            classpath.extend(unit.is_test.then(|| self.output(seen, true)));
            classpath.push(self.output(seen, false));
        }
        if unit.is_test {
            // They are no libraries, since they may use the classes that a patch replaces.
            classpath.extend_from_slice(&self.other_classes[unit.module]);
        }
        classpath.extend(self.absolute(libraries));
        if unit.is_test {
            classpath.extend(self.absolute(&module.test_compile_only));
        }
        Settings {
            encoding: module.encoding.clone(),
            options,
            classpath,
        }
    }

    /// The classes that a module's tests see, and the resources of the copy at `root`.
    pub(crate) fn own_classpath(&self, module: usize, root: &Path) -> Vec<PathBuf> {
        let mut classpath = Vec::new();
        for seen in self.visible(module) {
            classpath.extend([self.output(seen, true), self.output(seen, false)]);
            classpath.extend(
                self.project.modules[seen]
                    .resources
                    .iter()
                    .map(|it| root.join(it)),
            );
        }
        classpath
    }

    pub(crate) fn libraries(&self, module: usize) -> Vec<PathBuf> {
        self.absolute(&self.project.modules[module].test_classpath)
    }

    fn absolute(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        paths.iter().map(|path| self.root.join(path)).collect()
    }

    /// The module, then those that it uses, directly or not.
    pub(crate) fn visible(&self, module: usize) -> Vec<usize> {
        let mut visible = vec![module];
        let mut next = 0;
        while let Some(&user) = visible.get(next) {
            for used in &self.project.modules[user].uses {
                if !visible.contains(used) {
                    visible.push(*used);
                }
            }
            next += 1;
        }
        visible
    }

    /// The sources that a repair may change, sorted.
    pub(crate) fn repairable(&self) -> Vec<PathBuf> {
        let mut files = BTreeSet::new();
        for unit in self.units.iter().filter(|unit| !unit.is_test) {
            let generated = &self.project.modules[unit.module].generated_sources;
            let is_written = |file: &&PathBuf| !generated.iter().any(|it| file.starts_with(it));
            files.extend(unit.sources.iter().filter(is_written).cloned());
        }
        files.into_iter().collect()
    }

    /// The compiled classes that the project's filters let through, in the order they run.
    pub(crate) fn test_classes(&self) -> Vec<TestClass> {
        let mut classes = Vec::new();
        for (index, module) in self.project.modules.iter().enumerate() {
            for file in class_files(&self.output(index, true)) {
                let path = file.with_extension("").to_string_lossy().into_owned();
                if is_chosen(module, &path) {
                    classes.push(TestClass {
                        module: index,
                        name: path.replace('/', "."),
                    });
                }
            }
        }
        classes
    }
}

/// Whether a class is anonymous or declared in a method, or lies in such a one.
pub(crate) fn is_local(class: &str) -> bool {
    class
        .split('$')
        .skip(1)
        .any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_chosen(module: &Module, path: &str) -> bool {
    // Builds match files, so a nested class is meant only where a pattern spells it out.
    let includes =
        |it: &String| pattern::matches(it, path) && (it.contains('$') || !path.contains('$'));
    !is_local(path)
        && !path.ends_with("-info")
        && (module.test_includes.is_empty() || module.test_includes.iter().any(includes))
        && !module.test_excludes.iter().any(|it| {
            pattern::matches(it, path)
                || pattern::matches(it, path.split('$').next().unwrap_or(path))
        })
}

/// The Java files under `roots`, without those of the `others` that lie inside them.
fn java_files(root: &Path, roots: &[PathBuf], others: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = BTreeSet::new();
    for own in roots {
        let nested: Vec<_> = others
            .iter()
            .filter(|it| it.starts_with(own) && *it != own)
            .collect();
        for entry in WalkDir::new(root.join(own))
            .follow_links(true)
            .into_iter()
            .flatten()
        {
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
            // Tests run on the classpath, where a module declaration has no meaning.
            if entry.file_type().is_file()
                && path.extension().is_some_and(|it| it == "java")
                && !path.ends_with("module-info.java")
                && !nested.iter().any(|other| path.starts_with(other))
            {
                files.insert(path.to_owned());
            }
        }
    }
    files.into_iter().collect()
}

/// Every file under `folder`, relative to it and sorted.
pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()))
        .collect()
}

pub(crate) fn class_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_under(folder);
    files.retain(|file| file.extension().is_some_and(|it| it == "class"));
    files
}

/// Writes a file, with the folders that lead to it.
pub(crate) fn write(path: &Path, content: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(fs::write(path, content)?)
}
