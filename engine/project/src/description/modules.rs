//! From a build's report to the model.

use std::path::{Path, PathBuf};
use std::{fs, iter};

use anyhow::Result;

use super::report::{Built, Compilation, Report};
use super::{BY_HAND, BuildTool, Request, modular, testng};
use crate::{Jdk, Module, Problem, Project, charset, tree};

/// Describes the built copy at `root`, and leaves in its output folders only resources and the
/// classes of other compilers.
pub(super) fn project(
    report: &Report,
    request: &Request<'_>,
    users_sources: &[PathBuf],
) -> Result<Project> {
    let Request { tool, root, .. } = *request;
    let built: Vec<_> = report
        .modules
        .iter()
        .filter_map(|it| Some((it, it.main.as_ref()?)))
        .collect();
    if built.is_empty() {
        let cause = format!(
            "the {tool} build has no plain Java module; Android and Kotlin ones do not count"
        );
        return Err(Problem::new(cause, format!("name another folder, or {BY_HAND}")).into());
    }
    let outputs = built
        .iter()
        .map(|(_, main)| main.output.as_path())
        .collect();
    let test_outputs = built
        .iter()
        .map(|(it, _)| {
            it.testing
                .as_ref()
                .and(it.test.as_ref())
                .map(|test| test.output.as_path())
        })
        .collect();
    let build = Build {
        tool,
        test_outputs,
        root,
        users_sources,
        outputs,
        jdk: jdk(report)?,
    };
    let mut modules: Vec<_> = built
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
    for (module, (_, main)) in modules.iter_mut().zip(&built) {
        module.classpath.splice(..0, build.other_classes(main)?);
    }
    Ok(Project {
        jdk: build.jdk,
        modules,
    })
}

/// The JDK that the build names for its tests or its compiler, else the one that ran it.
fn jdk(report: &Report) -> Result<Jdk, Problem> {
    let mut tools = report.modules.iter().flat_map(|it| {
        let java = it
            .testing
            .as_ref()
            .and_then(|testing| testing.java.as_ref());
        let javac = it.main.as_ref().and_then(|main| main.forked_javac.as_ref());
        java.into_iter().chain(&it.toolchain_javac).chain(javac)
    });
    let named = tools.find_map(|tool| Jdk::at(tool.canonicalize().ok()?.ancestors().nth(2)?).ok());
    named.map_or_else(|| Jdk::at(&report.java_home), Ok)
}

struct Build<'a> {
    tool: BuildTool,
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
            compiler_args: self.compiler_args(main, main)?,
            ..Module::default()
        };
        let mut outputs = vec![&main.output];
        let (mut dependencies, mut compile_only) = (&main.classpath, &main.classpath);
        if let Some((test, testing)) = built.test.as_ref().zip(built.testing.as_ref()) {
            module.tests = self.roots(test)?;
            module.test_compiler_args = self.compiler_args(test, main)?;
            module.directory = self.inside(&testing.working_directory)?;
            fs::create_dir_all(self.root.join(&module.directory))?;
            module.jvm_args = modular::for_classpath(&testing.jvm_args);
            module.environment = testing.environment.clone();
            module.test_includes = testing.includes.clone();
            module.test_excludes = testing.excludes.clone();
            module.test_filter = testing.filter.clone();
            testng::apply(&testing.suite_files, &mut module)?;
            compile_only = &test.classpath;
            outputs.insert(0, &test.output);
            dependencies = &testing.classpath;
        }
        let mut libraries = Vec::new();
        let mut compile_only = compile_only.clone();
        compile_only.retain(|it| !dependencies.contains(it));
        // What Surefire is told to leave out must stay out; Gradle's `compileOnly` does no harm.
        if self.tool != BuildTool::Gradle {
            module.test_compile_only = self.libraries(&compile_only)?;
            compile_only.clear();
        }
        for dependency in dependencies.iter().chain(&compile_only) {
            if outputs.contains(&dependency) {
                continue;
            }
            let owner = self.owner(dependency);
            module.uses.extend(owner);
            if owner.is_some() || self.holds_only_resources(dependency) {
                outputs.push(dependency);
            } else {
                libraries.push(dependency.clone());
            }
        }
        module
            .uses
            .extend(main.classpath.iter().filter_map(|it| self.owner(it)));
        for root in &main.roots {
            modular::list_services(root, &main.output)?;
        }
        module.test_classpath = self.libraries(&libraries)?;
        module.uses.sort_unstable();
        module.uses.dedup();
        for output in outputs.into_iter().filter(|it| it.is_dir()) {
            module.resources.push(self.inside(output)?);
        }
        Ok(module)
    }

    /// The modules' output folders that `main` sees, and in which `tidy` has left classes.
    fn other_classes(&self, main: &Compilation) -> Result<Vec<PathBuf>, Problem> {
        let seen = iter::once(&main.output).chain(&main.classpath);
        seen.filter(|it| self.outputs.contains(&it.as_path()) && has_classes(it))
            .map(|it| self.inside(it))
            .collect()
    }

    /// The index of the module whose classes or test classes `dependency` holds.
    fn owner(&self, dependency: &Path) -> Option<usize> {
        let mut outputs = self.outputs.iter().zip(&self.test_outputs);
        outputs.position(|(main, test)| *main == dependency || *test == Some(dependency))
    }

    fn holds_only_resources(&self, dependency: &Path) -> bool {
        dependency.starts_with(self.root) && dependency.is_dir() && !has_classes(dependency)
    }

    fn inside(&self, path: &Path) -> Result<PathBuf, Problem> {
        let path = tree::model_path(self.root, path);
        if path.is_relative() {
            return Ok(path);
        }
        Err(Problem::new(
            format!(
                "the {} build uses {}, which lies outside the project's folder",
                self.tool,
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
    /// test jar if its tests are skipped, is used as the build compiled it.
    fn preserved(&self, library: &Path) -> Result<PathBuf> {
        let path = tree::model_path(self.root, library);
        if path.is_absolute() || !library.is_dir() || !has_classes(library) {
            return Ok(path);
        }
        let kept = path.with_added_extension("compiled");
        if !self.root.join(&kept).exists() {
            tree::copy(&library.canonicalize()?, &self.root.join(&kept), &|_| false)?;
        }
        Ok(kept)
    }

    fn compiler_args(&self, compilation: &Compilation, main: &Compilation) -> Result<Vec<String>> {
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
        // `-J` options are for the launcher of a forked compiler; Error Prone is a check, like Checkstyle.
        let is_ours = |it: &String| !it.starts_with("-J") && !it.starts_with("-Xplugin:ErrorProne");
        arguments.extend(
            modular::for_classpath(&compilation.options)
                .into_iter()
                .filter(is_ours),
        );
        // Outside its module, the code draws warnings that the build never sees.
        if main
            .roots
            .iter()
            .chain(&compilation.roots)
            .any(|it| it.join("module-info.java").is_file())
        {
            arguments.retain(|it| it != "-Werror");
        }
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
        .filter(|it| tree::is_java(it) && !self.users_sources.contains(it))
        // Elsewhere they do no harm, and a test may read them.
        .filter(|it| {
            let mut roots = compilation.roots.iter();
            roots.any(|root| {
                it.starts_with(root) && Some(root) != compilation.processor_output.as_ref()
            })
        });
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

fn has_classes(folder: &Path) -> bool {
    tree::files(folder).any(|it| it.extension().is_some_and(|it| it == "class"))
}
