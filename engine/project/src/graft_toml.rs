//! Projects that describe themselves in `graft.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use crate::{Jdk, Module, Problem, Project, charset, tree};

pub(crate) const FILE: &str = "graft.toml";
pub(crate) const EXAMPLE: &str = r#"
    sources = ["src"]
    tests = ["test"]
    classpath = ["lib/*.jar"]
    encoding = "UTF-8""#;

type Value = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    sources: Spanned<Vec<Value>>,
    tests: Spanned<Vec<Value>>,
    #[serde(default)]
    classpath: Vec<Value>,
    #[serde(default)]
    compile_classpath: Vec<Value>,
    #[serde(default)]
    resources: Vec<Value>,
    encoding: Option<Value>,
    jdk: Option<Value>,
    #[serde(default)]
    compiler_args: Vec<String>,
    #[serde(default)]
    jvm_args: Vec<String>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
    #[serde(default)]
    test_includes: Vec<String>,
    #[serde(default)]
    test_excludes: Vec<String>,
}

/// Reads the `graft.toml` of the canonical folder `root`.
pub(crate) fn describe(root: &Path) -> Result<Project> {
    let bytes = fs::read(root.join(FILE)).map_err(|error| {
        Problem::new(
            format!("could not read {FILE}: {error}"),
            "check its permissions",
        )
    })?;
    let text = charset::decode(&bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let file = File {
        root,
        text: with_forward_slashes(&text),
    };
    let settings: Settings = toml::from_str(&file.text).map_err(|error| {
        let advice = format!("correct it; a whole {FILE} looks like this:\n{EXAMPLE}");
        match error
            .span()
            .filter(|_| !error.message().starts_with("missing field"))
        {
            Some(span) => file.problem(span, error.message(), &advice),
            None => Problem::new(format!("{FILE}: {}", error.message()), advice),
        }
    })?;

    let libraries = |written: &[Value]| -> Result<Vec<_>> {
        Ok(file
            .expand_all(written)?
            .into_iter()
            .flat_map(|it| with_its_jars(root, it))
            .collect())
    };
    let (classpath, compiling) = (
        libraries(&settings.classpath)?,
        libraries(&settings.compile_classpath)?,
    );
    let patterns = |patterns: &[String]| patterns.iter().map(|it| class_pattern(it)).collect();
    let module = Module {
        name: "main".to_owned(),
        sources: file.source_roots(&settings.sources)?,
        tests: file.source_roots(&settings.tests)?,
        resources: file.folders(&settings.resources)?,
        test_classpath: [&classpath[..], &compiling].concat(),
        classpath: [compiling, classpath].concat(),
        encoding: file.encoding(settings.encoding.as_ref())?,
        test_compiler_args: settings.compiler_args.clone(),
        compiler_args: settings.compiler_args,
        jvm_args: settings.jvm_args,
        environment: settings.environment,
        test_includes: patterns(&settings.test_includes),
        test_excludes: patterns(&settings.test_excludes),
        ..Module::default()
    };
    if let Some(shared) = module
        .tests
        .iter()
        .find(|root| module.sources.contains(root))
    {
        let cause = format!(
            "`{}` holds both sources and tests",
            Path::new(".").join(shared).display()
        );
        let advice = "move the tests to a folder of their own, so that no repair changes them";
        return Err(file.problem(settings.tests.span(), &cause, advice).into());
    }
    let jdk = match &settings.jdk {
        Some(home) => Jdk::at(&root.join(with_home(home.get_ref()))).map_err(|it| {
            file.problem(
                home.span(),
                &it.cause,
                "name the folder of a JDK, 8 or later, or remove the line",
            )
        })?,
        None => Jdk::find()?,
    };
    Ok(Project {
        jdk,
        modules: vec![module],
    })
}

/// The model's pattern for `**/FooTest.java`, `com.acme.*Test` or `FooTest`.
pub(crate) fn class_pattern(pattern: &str) -> String {
    let pattern = pattern.trim().replace('\\', "/");
    let extension = [".java", ".class", ".*"].iter().find_map(|it| {
        // In `com.acme.*` the star stands for the classes, not for an extension.
        pattern
            .strip_suffix(it)
            .filter(|_| *it != ".*" || pattern.contains('/'))
    });
    let path = extension.unwrap_or(&pattern).replace('.', "/");
    let path = if path.ends_with('/') {
        path + "**"
    } else {
        path
    };
    if path.starts_with("**/") {
        path
    } else {
        format!("**/{}", path.trim_start_matches('/'))
    }
}

/// Turns the backslashes of Windows paths into slashes, before TOML reads `src\test` as a tab.
fn with_forward_slashes(text: &str) -> String {
    const PATH_KEYS: [&str; 8] = [
        "compile_classpath",
        "sources",
        "tests",
        "classpath",
        "resources",
        "jdk",
        "test_includes",
        "test_excludes",
    ];
    let mut in_paths = false;
    let convert = |line: &str| {
        let key = line.split_once('=').map(|(key, _)| key.trim());
        if let Some(key) = key.filter(|key| !key.starts_with(['"', '\'', '#'])) {
            in_paths = PATH_KEYS.contains(&key);
        }
        if in_paths {
            line.replace("\\\\", "/").replace('\\', "/")
        } else {
            line.to_owned()
        }
    };
    text.split_inclusive('\n').map(convert).collect()
}

/// Java would not look into the jars of a folder, but that is what people mean.
fn with_its_jars(root: &Path, entry: PathBuf) -> Vec<PathBuf> {
    let names = fs::read_dir(root.join(&entry))
        .into_iter()
        .flatten()
        .flatten();
    let mut all: Vec<_> = names.map(|it| entry.join(it.file_name())).collect();
    all.retain(|it| it.extension().is_some_and(|it| it == "jar"));
    all.push(entry);
    all.sort();
    all
}

fn with_home(path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    }
}

struct File<'a> {
    root: &'a Path,
    text: String,
}

impl File<'_> {
    fn problem(&self, span: Range<usize>, cause: &str, advice: &str) -> Problem {
        let index = self
            .text
            .bytes()
            .take(span.start)
            .filter(|&byte| byte == b'\n')
            .count();
        let line: String = self
            .text
            .lines()
            .nth(index)
            .unwrap_or_default()
            .chars()
            .take(200)
            .collect();
        Problem::new(
            format!("{FILE}, line {}: {cause}\n    {}", index + 1, line.trim()),
            advice,
        )
    }

    fn encoding(&self, label: Option<&Value>) -> Result<String, Problem> {
        let Some(label) = label else {
            return Ok("UTF-8".to_owned());
        };
        charset::java_name(label.get_ref()).ok_or_else(|| {
            let advice =
                "name the encoding of the Java files, such as UTF-8, ISO-8859-1 or windows-1252";
            self.problem(label.span(), &format!("unknown encoding `{label}`"), advice)
        })
    }

    fn source_roots(&self, values: &Spanned<Vec<Value>>) -> Result<Vec<PathBuf>, Problem> {
        let roots = self.folders(values.get_ref())?;
        if roots.is_empty() {
            return Err(self.problem(
                values.span(),
                "the list is empty",
                "name at least one folder of Java files",
            ));
        }
        if let Some(outside) = roots.iter().find(|root| root.is_absolute()) {
            let cause = format!("`{}` lies outside the project", outside.display());
            let advice = format!("move {FILE} to a folder that holds all the sources and tests");
            return Err(self.problem(values.span(), &cause, &advice));
        }
        Ok(roots)
    }

    fn folders(&self, values: &[Value]) -> Result<Vec<PathBuf>, Problem> {
        let is_folder = |path: &PathBuf| self.root.join(path).is_dir();
        for value in values {
            if !self.expand(value)?.iter().any(is_folder) {
                let cause = format!("`{value}` is not a folder");
                return Err(self.problem(
                    value.span(),
                    &cause,
                    "name the folder that holds the files",
                ));
            }
        }
        Ok(self
            .expand_all(values)?
            .into_iter()
            .filter(is_folder)
            .collect())
    }

    fn expand_all(&self, values: &[Value]) -> Result<Vec<PathBuf>, Problem> {
        let mut paths = Vec::new();
        for value in values {
            for path in self.expand(value)? {
                if !paths.contains(&path) {
                    paths.push(path);
                }
            }
        }
        Ok(paths)
    }

    /// What a path or a pattern names, in alphabetical order.
    fn expand(&self, value: &Value) -> Result<Vec<PathBuf>, Problem> {
        let written = with_home(value.get_ref());
        if self.root.join(&written).exists() {
            return Ok(vec![tree::model_path(self.root, &written)]);
        }
        let pattern =
            Path::new(&glob::Pattern::escape(&self.root.to_string_lossy())).join(&written);
        let matches = glob::glob(&pattern.to_string_lossy()).map_err(|error| {
            let cause = format!("`{value}` is not a valid pattern: {}", error.msg);
            self.problem(
                value.span(),
                &cause,
                "write a pattern such as `lib/*.jar` or `lib/**/*.jar`",
            )
        })?;
        let paths: Vec<_> = matches
            .flatten()
            .map(|path| tree::model_path(self.root, &path))
            .collect();
        if paths.is_empty() {
            let cause = format!("`{value}` matches nothing in {}", self.root.display());
            let advice = format!(
                "put the files there, or correct the path; it starts at the folder of {FILE}"
            );
            return Err(self.problem(value.span(), &cause, &advice));
        }
        Ok(paths)
    }
}
