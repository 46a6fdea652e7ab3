//! Maven projects, described by the real Maven.

use std::fs;
use std::path::{Path, PathBuf};

use graft_project::{Problem, Workspace};
use graft_testkit::{checkout, folder};

const JUNIT4: &str = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId>\
    <version>4.13.2</version><scope>test</scope></dependency>";

fn pom(name: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion>
         <groupId>g</groupId><artifactId>{name}</artifactId><version>1</version>
         <properties>
           <maven.compiler.source>1.8</maven.compiler.source>
           <maven.compiler.target>1.8</maven.compiler.target>
           <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
           <argLine>-Xss2m</argLine>
         </properties>{rest}</project>"
    )
}

fn names(paths: &[PathBuf]) -> Vec<&str> {
    paths
        .iter()
        .map(|it| it.file_name().unwrap().to_str().unwrap())
        .collect()
}

fn has(options: &[String], wanted: &[&str]) -> bool {
    options.windows(wanted.len()).any(|it| it == wanted)
}

fn problem(files: &[(&str, &str)]) -> String {
    let error = Workspace::open(folder(files).path()).unwrap_err();
    error.downcast::<Problem>().unwrap().to_string()
}

#[test]
fn a_plain_project_needs_no_configuration() {
    let example = checkout().join("examples/invoice");
    let workspace = Workspace::open(&example).unwrap();
    let module = &workspace.project().modules[0];
    assert_eq!(module.sources, [Path::new("src/main/java")]);
    assert_eq!(module.tests, [Path::new("src/test/java")]);
    assert!(module.classpath.is_empty());
    assert!(names(&module.test_classpath).contains(&"junit-jupiter-engine-5.10.2.jar"));
    assert!(has(
        &module.compiler_args,
        &["-source", "1.8", "-target", "1.8"]
    ));
    assert_eq!(
        module.test_includes,
        ["**/Test*", "**/*Test", "**/*TestCase", "**/*Tests"]
    );
    assert_eq!(module.test_excludes, ["**/*$*"]);
    assert!(
        !workspace
            .root()
            .join("target/classes/invoice/Invoice.class")
            .exists()
    );

    let copy = workspace.clean_copy(&[]).unwrap();
    let basedir = format!("-Dbasedir={}", copy.root().display());
    assert!(has(&copy.project().modules[0].jvm_args, &["-ea", &basedir]));
    let again = Workspace::open(&example).unwrap();
    assert_eq!(
        again.fingerprint().unwrap(),
        workspace.fingerprint().unwrap()
    );
}

#[test]
fn a_check_of_compatibility_does_not_stop_the_build() {
    let check = "<build><plugins><plugin>
        <groupId>org.codehaus.mojo</groupId><artifactId>clirr-maven-plugin</artifactId><version>2.5</version>
        <executions><execution><phase>compile</phase><goals><goal>check</goal></goals></execution></executions>
        <configuration><classesDirectory>src</classesDirectory><comparisonVersion>[2,1]</comparisonVersion></configuration>
      </plugin></plugins></build>";
    let project = folder(&[
        ("pom.xml", &pom("checked", check)),
        ("src/main/java/A.java", "class A {}"),
    ]);
    let workspace = Workspace::open(project.path()).unwrap();
    assert_eq!(workspace.project().modules.len(), 1);
}

#[test]
fn plugin_settings_are_evaluated() {
    let settings = "<dependencies><dependency><groupId>org.junit.jupiter</groupId>
        <artifactId>junit-jupiter-api</artifactId><version>5.10.2</version><scope>test</scope></dependency></dependencies>
      <build>
        <resources><resource><directory>res</directory><filtering>true</filtering></resource></resources>
        <plugins>
          <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version><configuration>
            <parameters>true</parameters>
            <compilerArgs><arg>-Aname=${project.artifactId}</arg></compilerArgs>
            <excludes><exclude>**/Draft*</exclude></excludes>
            <annotationProcessorPaths><path>
              <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
            </path></annotationProcessorPaths>
          </configuration></plugin>
          <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version><configuration>
            <argLine>@{argLine} @{agent} -Dmode=\"x y\"</argLine>
            <systemPropertyVariables><name>${project.artifactId}</name></systemPropertyVariables>
            <environmentVariables><DATA>${basedir}/data</DATA></environmentVariables>
            <workingDirectory>${project.build.directory}/run</workingDirectory>
            <includes><include>**/*Check.java, !Slow*</include><include>%regex[.*Spec.*]</include></includes>
            <excludes><exclude>p/Old*.java</exclude></excludes>
          </configuration></plugin>
        </plugins>
      </build>";
    let project = folder(&[
        ("pom.xml", &pom("tuned", settings)),
        // Resolves in several threads from Maven 3.9 on, which the extension must not block.
        (".mvn/maven.config", "-Daether.dependencyCollector.impl=bf"),
        ("res/name.txt", "${project.artifactId}"),
        ("src/main/java/A.java", "class A {}"),
        ("src/main/java/Draft.java", "not Java yet"),
        ("src/test/java/ASpec.java", "class ASpec {}"),
        ("target/classes/Stale.class", ""),
    ]);
    let workspace = Workspace::open(project.path()).unwrap();
    let module = &workspace.project().modules[0];
    assert_eq!(module.encoding, "ISO-8859-1");
    assert!(
        has(&module.compiler_args, &["-parameters"])
            && has(&module.compiler_args, &["-Aname=tuned"])
    );
    assert!(
        module
            .compiler_args
            .iter()
            .any(|it| it.contains("junit-4.13.2.jar:") && it.contains("hamcrest"))
    );
    assert!(
        has(&module.jvm_args, &["-ea", "-Xss2m", "-Dmode=x y"]),
        "{:?}",
        module.jvm_args
    );
    assert!(has(&module.jvm_args, &["-Dname=tuned"]));
    assert_eq!(
        Path::new(&module.environment["DATA"]),
        workspace.root().join("data")
    );
    assert_eq!(module.directory, Path::new("target/run"));
    assert_eq!(module.test_includes[..2], ["**/*Check", "**/ASpec"]);
    assert_eq!(module.test_excludes, ["**/p/Old*", "**/Slow*"]);
    assert!(names(&module.test_classpath).contains(&"junit-jupiter-engine-5.10.2.jar"));
    assert_eq!(workspace.source_files().len(), 1);
    assert_eq!(
        workspace
            .read(module.resources[1].join("name.txt"))
            .unwrap(),
        b"tuned"
    );
    assert!(workspace.read("target/classes/Stale.class").is_err());
    assert_eq!(
        fs::read_dir(project.path().join("target/classes"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn modules_come_in_build_order_with_their_generated_sources() {
    let generate = "<build><plugins>
        <plugin><artifactId>maven-resources-plugin</artifactId><executions><execution>
          <phase>generate-sources</phase><goals><goal>copy-resources</goal></goals><configuration>
            <outputDirectory>gen</outputDirectory><resources><resource><directory>templates</directory></resource></resources>
          </configuration></execution></executions></plugin>
        <plugin><groupId>org.codehaus.mojo</groupId><artifactId>build-helper-maven-plugin</artifactId><version>3.5.0</version>
          <executions><execution><goals><goal>add-source</goal></goals>
            <configuration><sources><source>gen</source></sources></configuration></execution></executions></plugin>
      </plugins></build>";
    let uses_core = format!(
        "<dependencies>{JUNIT4}<dependency><groupId>g</groupId><artifactId>core</artifactId><version>1</version></dependency>
         <dependency><groupId>g</groupId><artifactId>core</artifactId><version>1</version>
         <type>test-jar</type><scope>test</scope></dependency></dependencies>"
    );
    let project = folder(&[
        (
            "pom.xml",
            &pom(
                "all",
                "<packaging>pom</packaging><modules><module>it</module><module>core</module></modules>",
            ),
        ),
        ("core/pom.xml", &pom("core", generate)),
        ("core/templates/Version.java", "class Version {}"),
        ("core/src/main/java/A.java", "class A extends Version {}"),
        ("core/src/test/java/Base.java", "class Base extends A {}"),
        ("it/pom.xml", &pom("it", &uses_core)),
        ("it/src/test/java/ATest.java", "class ATest extends Base {}"),
        // A wrapper that cannot start Maven is passed over.
        ("mvnw", "#!/bin/sh\nexit 1\n"),
        (".mvn/wrapper/maven-wrapper.properties", ""),
    ]);
    let workspace = Workspace::open(project.path()).unwrap();
    let [core, it] = &workspace.project().modules[..] else {
        panic!("{:?}", workspace.project());
    };
    assert_eq!(core.sources, [Path::new("core/src/main/java")]);
    assert_eq!(core.generated_sources, [Path::new("core/gen")]);
    assert_eq!(
        (it.directory.as_path(), &it.uses[..]),
        (Path::new("it"), &[0][..])
    );
    assert_eq!(
        names(&it.test_classpath),
        ["junit-4.13.2.jar", "hamcrest-core-1.3.jar"]
    );
    assert!(it.classpath.is_empty());
    assert!(
        workspace
            .clean_copy(&[])
            .unwrap()
            .root()
            .join("core/gen/Version.java")
            .exists()
    );
    assert!(!project.path().join("core/gen").exists());
}

#[test]
fn the_wrapper_is_used_and_sources_that_a_build_rewrites_are_restored() {
    let project = folder(&[
        ("pom.xml", &pom("wrapped", "")),
        ("src/main/java/A.java", "class A {}"),
        (
            "mvnw",
            "#!/bin/sh\necho >>src/main/java/A.java\nexec mvn -Dwrapped=yes \"$@\"\n",
        ),
        (".mvn/wrapper/maven-wrapper.properties", ""),
    ]);
    let workspace = Workspace::open(project.path()).unwrap();
    assert!(has(
        &workspace.project().modules[0].jvm_args,
        &["-Dwrapped=yes"]
    ));
    assert_eq!(
        workspace.read("src/main/java/A.java").unwrap(),
        b"class A {}"
    );
}

#[test]
fn a_failing_build_is_quoted() {
    let broken = problem(&[
        ("pom.xml", &pom("a", "")),
        ("src/main/java/A.java", "class A { Missing m; }"),
    ]);
    assert!(
        broken.starts_with("the project does not compile:\n    src/main/java/A.java:[1,"),
        "{broken}"
    );

    let malformed = problem(&[("pom.xml", "<project><oops></project>")]);
    assert!(
        malformed.starts_with("Maven could not read the pom.xml"),
        "{malformed}"
    );

    let absent = format!(
        "<dependencies>{}</dependencies>",
        JUNIT4.replace("4.13.2", "0.0.0")
    );
    let unresolved = problem(&[
        ("pom.xml", &pom("a", &absent)),
        (".mvn/maven.config", "--offline"),
    ]);
    assert!(
        unresolved.starts_with("Maven could not resolve"),
        "{unresolved}"
    );
}
