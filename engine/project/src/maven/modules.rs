//! From Maven's report to the model.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::report::{Built, Compilation, Report};
use crate::{Jdk, Module, Problem, Project, charset, tree};

/// Describes the built copy at `root`, and leaves only resources in its output folders.
pub(super) fn project(report: &Report, root: &Path, users_sources: &[PathBuf]) -> Result<Project> {
    let built: Vec<_> = report
        .modules
        .iter()
        .filter_map(|it| Some((it, it.main.as_ref()?)))
        .collect();
    if built.is_empty() {
        let advice = "run graft on a project whose modules hold Java code, or describe this one in a graft.toml";
        return Err(Problem::new("the Maven build compiles no Java", advice).into());
    }
    let outputs = built
        .iter()
        .map(|(_, main)| main.output.as_path())
        .collect();
    let test_outputs = built
        .iter()
        .map(|(it, _)| {
            it.surefire
                .as_ref()
                .and(it.test.as_ref())
                .map(|test| test.output.as_path())
        })
        .collect();
    let build = Build {
        test_outputs,
        root,
        users_sources,
        outputs,
        jdk: jdk(report)?,
    };
    let modules = built
        .iter()
        .map(|(module, main)| build.module(module, main))
        .collect::<Result<_>>()?;
    for compilation in report
        .modules
        .iter()
        .flat_map(|it| it.main.iter().chain(&it.test))
    {
        build.tidy(compilation);
    }
    Ok(Project {
        jdk: build.jdk,
        modules,
    })
}

/// The JDK that the build names for its tests or its compiler, else the one that ran Maven.
fn jdk(report: &Report) -> Result<Jdk, Problem> {
    let mut tools = report.modules.iter().flat_map(|it| {
        let java = it
            .surefire
            .as_ref()
            .and_then(|surefire| surefire.java.as_ref());
        let javac = it.main.as_ref().and_then(|main| main.forked_javac.as_ref());
        java.into_iter().chain(&it.toolchain_javac).chain(javac)
    });
    let named = tools.find_map(|tool| Jdk::at(tool.canonicalize().ok()?.ancestors().nth(2)?).ok());
    named.map_or_else(|| Jdk::at(&report.java_home), Ok)
}

struct Build<'a> {
    root: &'a Path,
    /// The Java files that were there before the build.
    users_sources: &'a [PathBuf],
    /// Each module's folder of classes, by which the others' classpaths name it.
    outputs: Vec<&'a Path>,
    /// Likewise for its test jar, if graft compiles its tests.
    test_outputs: Vec<Option<&'a Path>>,
    jdk: Jdk,
}

impl Build<'_> {
    fn module(&self, built: &Built, main: &Compilation) -> Result<Module> {
        let is_handwritten = |root: &PathBuf| {
            let root = self.root.join(root);
            !root.starts_with(&built.build_directory)
                && self.users_sources.iter().any(|it| it.starts_with(&root))
        };
        let (sources, generated_sources) = self.roots(main)?.into_iter().partition(is_handwritten);
        let encoding = main.encoding.as_deref().unwrap_or("UTF-8");
        let mut module = Module {
            name: built.name.clone(),
            directory: self.inside(&built.directory)?,
            sources,
            generated_sources,
            classpath: self.libraries(&main.classpath)?,
            encoding: charset::java_name(encoding).unwrap_or_else(|| encoding.to_owned()),
            compiler_args: self.compiler_args(main)?,
            ..Module::default()
        };
        let mut outputs = vec![&main.output];
        let mut dependencies = &main.classpath;
        if let Some((test, surefire)) = built.test.as_ref().zip(built.surefire.as_ref()) {
            module.tests = self.roots(test)?;
            module.test_compiler_args = self.compiler_args(test)?;
            module.directory = self.inside(&surefire.working_directory)?;
            fs::create_dir_all(self.root.join(&module.directory))?;
            module.jvm_args = surefire.jvm_args();
            module.environment = surefire.environment.clone();
            (module.test_includes, module.test_excludes) = surefire.patterns();
            outputs.insert(0, &test.output);
            dependencies = &surefire.classpath;
        }
        let mut libraries = Vec::new();
        for dependency in dependencies {
            match self.owner(dependency) {
                Some(index) => {
                    module.uses.push(index);
                    outputs.push(dependency);
                }
                None => libraries.push(dependency.clone()),
            }
        }
        module.test_classpath = self.libraries(&libraries)?;
        module.uses.sort_unstable();
        module.uses.dedup();
        for output in outputs.into_iter().filter(|it| it.is_dir()) {
            module.resources.push(self.inside(output)?);
        }
        Ok(module)
    }

    /// The index of the module whose classes or test classes `dependency` holds.
    fn owner(&self, dependency: &Path) -> Option<usize> {
        let mut outputs = self.outputs.iter().zip(&self.test_outputs);
        outputs.position(|(main, test)| *main == dependency || *test == Some(dependency))
    }

    fn inside(&self, path: &Path) -> Result<PathBuf, Problem> {
        let path = tree::model_path(self.root, path);
        if path.is_relative() {
            return Ok(path);
        }
        Err(Problem::new(
            format!(
                "the Maven build uses {}, which lies outside the project's folder",
                path.display()
            ),
            "run graft on a folder that holds the whole build, or describe the project in a graft.toml",
        ))
    }

    /// Without what annotation processors wrote: they run again whenever graft compiles.
    fn roots(&self, compilation: &Compilation) -> Result<Vec<PathBuf>> {
        let mut roots = Vec::new();
        for root in &compilation.roots {
            if root.is_dir() && Some(root) != compilation.processor_output.as_ref() {
                let root = self.inside(root)?;
                if !roots.contains(&root) {
                    roots.push(root);
                }
            }
        }
        Ok(roots)
    }

    fn libraries(&self, classpath: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let libraries = classpath
            .iter()
            .filter(|it| it.exists() && !self.outputs.contains(&it.as_path()));
        libraries.map(|library| self.preserved(library)).collect()
    }

    /// A library in a form that outlasts `tidy`. Another module's annotation processor, or its
    /// test jar if its tests are skipped, is used as Maven compiled it.
    fn preserved(&self, library: &Path) -> Result<PathBuf> {
        let path = tree::model_path(self.root, library);
        let has_classes =
            || tree::files(library).any(|it| it.extension().is_some_and(|it| it == "class"));
        if path.is_absolute() || !library.is_dir() || !has_classes() {
            return Ok(path);
        }
        let kept = path.with_added_extension("compiled");
        if !self.root.join(&kept).exists() {
            tree::copy(&library.canonicalize()?, &self.root.join(&kept), &|_| false)?;
        }
        Ok(kept)
    }

    fn compiler_args(&self, compilation: &Compilation) -> Result<Vec<String>> {
        let mut arguments = Vec::new();
        let levels = match &compilation.release {
            Some(_) if self.jdk.major > 8 => vec![("--release", &compilation.release)],
            _ => vec![
                ("-source", &compilation.source),
                ("-target", &compilation.target),
            ],
        };
        for (option, level) in levels {
            arguments.extend(
                level
                    .iter()
                    .flat_map(|level| [option.to_owned(), level.clone()]),
            );
        }
        if !compilation.processor_path.is_empty() {
            let entry =
                |path: &PathBuf| Ok(self.root.join(self.preserved(path)?).display().to_string());
            let entries: Vec<_> = compilation
                .processor_path
                .iter()
                .map(entry)
                .collect::<Result<_>>()?;
            arguments.extend(["-processorpath".to_owned(), entries.join(":")]);
        }
        // `-J` options are for the launcher of a forked compiler.
        arguments.extend(
            compilation
                .options
                .iter()
                .filter(|it| !it.starts_with("-J"))
                .cloned(),
        );
        Ok(arguments)
    }

    /// Removes the classes that graft compiles itself, lest a stale one hide a patch, and the
    /// sources that it must not compile.
    fn tidy(&self, compilation: &Compilation) {
        let classes = compilation
            .compiled_classes
            .iter()
            .map(|it| compilation.output.join(it));
        let processed = (compilation
            .processor_output
            .iter()
            .flat_map(|it| tree::files(it)))
        .filter(|it| tree::is_java(it) && !self.users_sources.contains(it));
        for file in classes
            .chain(processed)
            .chain(compilation.excluded_sources.iter().cloned())
        {
            if let Ok(relative) = self.inside(&file) {
                // Two modules may share a folder, so the file may be gone already.
                let _ = fs::remove_file(self.root.join(relative));
            }
        }
    }
}
