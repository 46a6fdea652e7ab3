//! Maven builds as people have them, and what is remembered of them.

use std::fs;
use std::process::Command;

use graft_testkit::{TempDir, folder, write};

use crate::harness::{
    NUMBERS, NUMBERS_TEST, Run, changed_lines, command, graft, outcomes, ranked_lines,
};

const SOURCE: &str = "src/main/java/Numbers.java";
const JUNIT4: &str = "junit:junit:4.13.2";
const JUPITER: &str = "org.junit.jupiter:junit-jupiter:5.10.2";

fn pom(libraries: &[&str], surefire: &str, build: &str) -> String {
    let dependency = |coordinate: &&str| {
        let parts: Vec<_> = coordinate.split(':').collect();
        format!(
            "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>",
            parts[0], parts[1], parts[2]
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version>
         <properties><maven.compiler.release>17</maven.compiler.release></properties>
         <dependencies>{}</dependencies><build>{build}<plugins>
         <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version>
           <configuration><compilerArgument>-proc:full</compilerArgument></configuration></plugin>
         <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.6</version><configuration>{surefire}</configuration></plugin>
         </plugins></build></project>",
        libraries.iter().map(dependency).collect::<String>()
    )
}

fn checked(project: &TempDir) -> Vec<String> {
    outcomes(&graft(project, "doctor --json").exits(0).json())
}

/// Each test that Surefire runs, as `Class#method`.
fn run_by_maven(project: &TempDir) -> Vec<String> {
    let mut maven = Command::new("mvn");
    maven
        .current_dir(project)
        .args(["--batch-mode", "test"])
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    let output = maven.output().unwrap();
    let mut names = Vec::new();
    for report in fs::read_dir(project.path().join("target/surefire-reports"))
        .unwrap_or_else(|_| panic!("{output:?}"))
    {
        for case in fs::read_to_string(report.unwrap().path())
            .unwrap()
            .split("<testcase ")
            .skip(1)
        {
            let quoted: Vec<_> = case.split('"').collect();
            names.push(format!("{}#{}", quoted[3], quoted[1]));
        }
    }
    names.sort();
    names
}

#[test]
fn three_junits_with_groups_and_exclusions_give_the_tests_that_maven_runs() {
    let nested = r#"import org.junit.jupiter.api.*; class FiveTest {
        @Nested class Inner { @Test void fails() { Assertions.assertEquals(1, Numbers.smallest(new int[] {2, 1})); } }
        @Test @Tag("Slow") void tagged() {} @Test void broken() {} @Test void plain() {} }"#;
    let four = "import org.junit.*; public class FourTest { @Test public void plain() {} @Test public void broken() {}
        @Test @org.junit.experimental.categories.Category(Slow.class) public void tagged() {} }";
    let settings = "<excludedGroups>Slow</excludedGroups><excludesFile>excluded.txt</excludesFile>";
    let vintage = "org.junit.vintage:junit-vintage-engine:5.10.2";
    let project = folder(&[
        (SOURCE, NUMBERS),
        ("excluded.txt", "*Test#broken"),
        ("src/test/java/FiveTest.java", nested),
        ("src/test/java/FourTest.java", four),
        ("src/test/java/Slow.java", "public interface Slow {}"),
        (
            "src/test/java/ThreeTest.java",
            "public class ThreeTest extends junit.framework.TestCase { public void testOld() {} }",
        ),
    ]);
    for (libraries, count) in [([JUNIT4, JUPITER], 2), ([vintage, JUPITER], 4)] {
        write(project.path(), "pom.xml", pom(&libraries, settings, ""));
        let found = checked(&project);
        assert!(found.contains(&"FiveTest$Inner#fails failed".to_owned()));
        let names: Vec<_> = found
            .iter()
            .map(|it| it.split(' ').next().unwrap())
            .collect();
        assert_eq!(
            (names.len(), run_by_maven(&project)),
            (count, names.into_iter().map(String::from).collect())
        );
    }
}

#[test]
fn a_module_with_records_services_and_mocks_is_repaired() {
    let source = r#"package shop;
public class Till {
    public record Item(int price) {}
    public interface Tax { int on(int price); }
    public static class None implements Tax { public int on(int price) { return 0; } }
    static final String NOTE = """
        thanks
        """;
    static int total(Object thing, Tax tax) {
        if (thing instanceof Item item) {
            return item.price() - tax.on(item.price());
        }
        return 0;
    }
}
"#;
    let tests = "package shop; import org.junit.*; import static org.mockito.Mockito.*;
        public class TillTest {
          @Test public void taxes() { Till.Tax tax = mock(Till.Tax.class); when(tax.on(10)).thenReturn(3);
            Assert.assertEquals(13, Till.total(new Till.Item(10), tax)); }
          @Test public void serves() { Assert.assertEquals(1, java.util.ServiceLoader.load(Till.Tax.class).stream().count()); } }";
    let project = folder(&[
        (
            "pom.xml",
            &pom(
                &[JUNIT4, "org.mockito:mockito-core:5.20.0"],
                "<argLine>--add-opens java.base/java.lang=shop</argLine>",
                "",
            ),
        ),
        (
            "src/main/java/module-info.java",
            "module shop { uses shop.Till.Tax; provides shop.Till.Tax with shop.Till.None; }",
        ),
        ("src/main/java/shop/Till.java", source),
        ("src/test/java/shop/TillTest.java", tests),
    ]);
    // As projects do that still support Java 8, it compiles the declaration by itself.
    let executions = "</configuration><executions>
        <execution><id>default-compile</id><configuration><includes><include>module-info.java</include></includes></configuration></execution>
        <execution><id>base</id><goals><goal>compile</goal></goals><configuration><excludes><exclude>module-info.java</exclude></excludes></configuration></execution>
        </executions>";
    let plain = fs::read_to_string(project.path().join("pom.xml")).unwrap();
    write(
        project.path(),
        "pom.xml",
        plain.replacen("</configuration>", executions, 1),
    );
    assert_eq!(
        checked(&project),
        ["shop.TillTest#serves passed", "shop.TillTest#taxes failed"]
    );
    assert_eq!(
        changed_lines(&graft(&project, "repair").exits(0).text())[1],
        "+return item.price() + tax.on(item.price());"
    );
}

#[test]
fn lombok_runs_and_only_the_handwritten_method_is_a_target() {
    let source = "@lombok.Data\npublic class Box {\n    private final int width, height;\n    int area() {\n        return getWidth() + getHeight();\n    }\n}\n";
    let tests = "import org.junit.*; public class BoxTest { @Test public void area() { Assert.assertEquals(15, new Box(3, 5).area()); } }";
    let project = folder(&[
        (
            "pom.xml",
            &pom(&[JUNIT4, "org.projectlombok:lombok:1.18.42"], "", ""),
        ),
        ("src/main/java/Box.java", source),
        ("src/test/java/BoxTest.java", tests),
    ]);
    assert_eq!(
        changed_lines(&graft(&project, "repair").exits(0).text())[1],
        "+return getWidth() * getHeight();"
    );
    let ranking = graft(&project, "localize --json").json();
    assert_eq!(ranked_lines(&ranking), [5]);
}

#[test]
fn another_compilers_classes_and_the_java_sources_use_each_other() {
    let source = "public class Box {\n    static int area(int width, int height) {\n        return Other.one() * (width + height);\n    }\n}\n";
    let other = "class Other { static int one() { return 1; } static int square(int side) { return Box.area(side, side); } }";
    let helper = "class Helper { static int area() { return Box.area(3, 5); } }";
    let tests = "import org.junit.*; public class BoxTest { @Test public void area() { Assert.assertEquals(15, Helper.area()); }
        @Test public void square() { Assert.assertEquals(9, Other.square(3)); } }";
    let compiled = folder(&[
        ("Box.java", source),
        ("Other.java", other),
        ("Helper.java", helper),
    ]);
    let javac = Command::new("javac")
        .args(["--release", "17", "Box.java", "Other.java", "Helper.java"])
        .current_dir(compiled.path())
        .status();
    assert!(javac.unwrap().success());

    let user = "<dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><version>1</version></dependency>";
    let project = folder(&[
        (
            "pom.xml",
            "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>all</artifactId><version>1</version>
             <packaging>pom</packaging><modules><module>a</module><module>b</module></modules></project>",
        ),
        ("a/pom.xml", &pom(&[JUNIT4], "", "")),
        ("a/src/main/java/Box.java", source),
        ("a/src/test/java/BoxTest.java", tests),
        (
            "b/pom.xml",
            &pom(&[], "", "").replace(">a<", ">b<").replace("<dependencies>", user),
        ),
        ("b/src/main/java/User.java", "class User { int one = Other.one(); }"),
    ]);
    // As resources they reach the output folders before javac runs, as Scala's classes do.
    for (kind, class) in [("main", "Other.class"), ("test", "Helper.class")] {
        let bytes = fs::read(compiled.path().join(class)).unwrap();
        write(
            project.path(),
            &format!("a/src/{kind}/resources/{class}"),
            bytes,
        );
    }
    assert_eq!(
        changed_lines(&graft(&project, "repair").exits(0).text())[1],
        "+return Other.one() * (width * height);"
    );
}

#[test]
fn a_library_that_surefire_leaves_out_is_there_only_for_compiling() {
    let tests = "import org.junit.*; public class OptionalTest {
        @Test(expected = NoClassDefFoundError.class) public void without() { org.apache.commons.lang3.SystemUtils.getJavaHome(); } }";
    let settings = "<classpathDependencyExcludes><it>org.apache.commons:commons-lang3</it></classpathDependencyExcludes>";
    let project = folder(&[
        (
            "pom.xml",
            &pom(
                &[JUNIT4, "org.apache.commons:commons-lang3:3.14.0"],
                settings,
                "",
            ),
        ),
        (SOURCE, NUMBERS),
        ("src/test/java/OptionalTest.java", tests),
    ]);
    assert_eq!(checked(&project), ["OptionalTest#without passed"]);
}

#[test]
fn a_testng_suite_file_chooses_classes_groups_and_parameters() {
    let suite = r#"<!DOCTYPE suite SYSTEM "testng-1.0.dtd"><suite name="all"><parameter name="mode" value="x"/>
        <test name="one"><groups><run><exclude name="slow"/></run></groups><classes><class name="Checks"/></classes></test></suite>"#;
    let tests = r#"import org.testng.annotations.*; public class Checks {
        @Test @Parameters("mode") public void moded(String mode) { org.testng.Assert.assertEquals(mode, "x"); }
        @Test(groups = "slow") public void slow() {} }"#;
    let settings = "<suiteXmlFiles><suiteXmlFile>suite.xml</suiteXmlFile></suiteXmlFiles>";
    let project = folder(&[
        ("pom.xml", &pom(&["org.testng:testng:7.10.2"], settings, "")),
        ("suite.xml", suite),
        ("src/test/java/Checks.java", tests),
        (
            "src/test/java/OtherTest.java",
            "public class OtherTest { @org.testng.annotations.Test public void no() {} }",
        ),
    ]);
    assert_eq!(checked(&project), ["Checks#moded[1] passed"]);
}

#[test]
fn maven_runs_again_only_when_what_it_reads_has_changed() {
    let counter = folder(&[]);
    let runs = counter.path().join("runs");
    let filtered = "<resources><resource><directory>res</directory><filtering>true</filtering></resource></resources>";
    let knows_its_place = r#"@Test public void place() { assertEquals(new java.io.File("").getAbsolutePath() + "!",
        new java.util.Scanner(getClass().getResourceAsStream("/place.txt")).nextLine()); } @Test"#;
    let project = folder(&[
        ("pom.xml", &pom(&[JUNIT4], "", filtered)),
        (
            "mvnw",
            &format!(
                "#!/bin/sh\ncase $* in *process-test*) echo >>{runs:?};; esac\nexec mvn \"$@\""
            ),
        ),
        (".mvn/wrapper/maven-wrapper.properties", ""),
        ("res/place.txt", "${basedir}!"),
        (SOURCE, NUMBERS),
        (
            "src/test/java/NumbersTest.java",
            &NUMBERS_TEST.replacen("@Test", knows_its_place, 1),
        ),
    ]);
    let failing_and_runs = |words: &str| {
        let found =
            outcomes(&Run::of(&mut command(&project, &format!("doctor --json {words}"))).json());
        let failing = found
            .iter()
            .filter_map(|it| it.strip_suffix(" failed")?.split('#').nth(1));
        (
            failing.collect::<Vec<_>>().join(" "),
            fs::read(&runs).unwrap().len(),
        )
    };
    assert_eq!(failing_and_runs(""), ("ofSeveral".to_owned(), 1));
    assert_eq!(failing_and_runs(""), ("ofSeveral".to_owned(), 1));
    write(
        project.path(),
        SOURCE,
        NUMBERS.replace("value > best", "value < best"),
    );
    assert_eq!(failing_and_runs(""), (String::new(), 1));
    write(project.path(), "res/place.txt", "${basedir}?");
    assert_eq!(failing_and_runs(""), ("place".to_owned(), 2));
    assert_eq!(
        failing_and_runs("--build-arg -Dtest=*#ofOne"),
        (String::new(), 3)
    );

    write(
        counter.path(),
        "fix.diff",
        "--- a/res/place.txt\n+++ b/res/place.txt\n@@ -1 +1 @@\n-${basedir}?\n+${basedir}!\n",
    );
    graft(
        &project,
        &format!("validate . {}/fix.diff", counter.path().display()),
    )
    .exits(0);
}
