//! The parts of a project that graft cannot handle, so that none is passed over in silence.

use std::path::{Path, PathBuf};

use crate::{Problem, Project, tree};

const PROCESSORS: &str = "META-INF/services/javax.annotation.processing.Processor";
const LANGUAGES: [(&str, &str); 3] = [("kt", "Kotlin"), ("groovy", "Groovy"), ("scala", "Scala")];
/// How the jars of other test engines start, and their names.
const ENGINES: [(&str, &str); 5] = [
    ("archunit-junit5-engine-", "ArchUnit's engine"),
    ("cucumber-junit-platform-engine-", "Cucumber"),
    ("jqwik-engine-", "jqwik"),
    ("kotest-runner-", "Kotest"),
    ("spock-core-", "Spock"),
];

pub(crate) fn of(project: &Project, root: &Path) -> Vec<Problem> {
    let sources = project.modules.iter().flat_map(|module| {
        ["src/main", "src/test"].map(|it| tree::files(&root.join(&module.directory).join(it)))
    });
    let sources: Vec<_> = sources
        .flatten()
        .filter(|it| !it.iter().any(|part| part == "resources"))
        .collect();
    let languages = LANGUAGES.iter().filter_map(|(extension, language)| {
        let file = sources
            .iter()
            .find(|it| it.extension().is_some_and(|it| it == *extension))?;
        Some(Problem::new(
            format!(
                "graft neither repairs {language} nor runs tests written in it, such as {}",
                file.strip_prefix(root).unwrap_or(file).display()
            ),
            "show the bug with a test in Java, and check a patch with the build's own tests",
        ))
    });
    let has = |start: &str| {
        let mut libraries = project.modules.iter().flat_map(|it| &it.test_classpath);
        libraries.any(|it| {
            it.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(start))
        })
    };
    let engines = ENGINES.iter().filter(|it| has(it.0)).map(|(_, engine)| {
        Problem::new(
            format!("graft does not run the tests of {engine}"),
            "show the bug with a JUnit or TestNG test, and check a patch with the build's own tests",
        )
    });
    let processors = project.modules.iter().filter(|module| {
        let is_listed = |it: &PathBuf| root.join(it).join(PROCESSORS).is_file();
        module
            .resources
            .iter()
            .any(|it| it.starts_with(&module.directory) && is_listed(it))
    });
    let processors = processors.filter(|_| project.modules.len() > 1).map(|module| {
        Problem::new(
            format!("the other modules use the annotation processor in {} as it is, whatever a patch does to it", module.name),
            "show a bug in it with a test of that module itself",
        )
    });
    languages.chain(engines).chain(processors).collect()
}
