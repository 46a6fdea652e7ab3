//! QuixBugs, from a clone of `jkoppel/QuixBugs`. A bug's project has all the buggy programs, as the
//! clone does, and the tests of one.

use std::path::Path;

use anyhow::Result;
use graft_syntax::unified_diff;

use super::Bug;
use super::tools::{get, names_in, put};

const PROGRAMS: &str = "java_programs";
const TESTS: &str = "java_testcases/junit";

/// Maven is there only to fetch JUnit.
const POM: &str = "<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graft</groupId><artifactId>quixbugs</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
  </dependency></dependencies>
  <build><sourceDirectory>src</sourceDirectory><testSourceDirectory>test</testSourceDirectory><plugins><plugin>
    <artifactId>maven-surefire-plugin</artifactId>
    <configuration><argLine>-Xmx1g</argLine><includes><include>**/*_TEST.java</include></includes></configuration>
  </plugin></plugins></build>
</project>
";

pub(super) fn bugs(dataset: &Path) -> Vec<String> {
    names_in(&dataset.join(TESTS))
        .iter()
        .filter_map(|name| Some(name.strip_suffix("_TEST.java")?.to_owned()))
        .collect()
}

pub(super) fn check_out(dataset: &Path, bug: &str, project: &Path) -> Result<Bug> {
    let copy = |root: &str, folder: &str, wanted: &dyn Fn(&str) -> bool| {
        let mut names = names_in(&dataset.join(folder))
            .into_iter()
            .filter(|name| name.ends_with(".java") && wanted(name));
        names.try_for_each(|name| {
            put(
                &project.join(root).join(folder).join(&name),
                get(&dataset.join(folder).join(&name))?,
            )
        })
    };
    copy("src", PROGRAMS, &|_| true)?;
    copy("test", TESTS, &|name| {
        name.strip_suffix("_TEST.java")
            .is_none_or(|tested| tested == bug)
    })?;
    put(&project.join("pom.xml"), POM)?;

    let path = Path::new("src").join(PROGRAMS).join(format!("{bug}.java"));
    let correct = get(&dataset.join(format!("correct_{PROGRAMS}/{bug}.java")))?;
    let fixed = String::from_utf8_lossy(&correct).replace(&format!("correct_{PROGRAMS}"), PROGRAMS);
    Ok(Bug {
        fix: Some(unified_diff(
            &path,
            &get(&project.join(&path))?,
            fixed.as_bytes(),
        )),
        project: project.to_owned(),
        exposing: Vec::new(),
    })
}
