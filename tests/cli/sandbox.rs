//! What a candidate can reach. Where bubblewrap does not work, only the private copy is promised.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use graft_jvm::Isolation;
use graft_testkit::{TempDir, folder, write};

use crate::harness::{NUMBERS, NUMBERS_TEST, Run, command, graft, numbers, project, snapshot};

/// A patch that mends the bug, and also runs `code`.
fn patch(folder: &Path, name: &str, code: &str) -> String {
    let diff = format!(
        "--- a/src/Numbers.java\n+++ b/src/Numbers.java\n@@ -4,2 +4,3 @@\n         for (int value : values) {{\n\
         -            if (value > best) {{\n+ try {{ {code} }} catch (Exception e) {{ throw new Error(e); }}\n+ if (value < best) {{\n"
    );
    write(folder, name, diff);
    folder.join(name).display().to_string()
}

fn verdicts(project: &TempDir, options: &str, codes: &[&str]) -> Vec<String> {
    let patches = folder(&[]);
    let names = codes
        .iter()
        .enumerate()
        .map(|(index, code)| patch(patches.path(), &index.to_string(), code));
    let words = format!(
        "validate --json {options} . {}",
        names.collect::<Vec<_>>().join(" ")
    );
    let result = graft(project, &words).json();
    let patches = result["patches"].as_array().unwrap().iter();
    patches
        .map(|it| it["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_clean_up_of_the_wrong_folder_spares_the_checkout_and_its_neighbour() {
    let project = numbers();
    // Outside /tmp too, which a sandbox hides altogether.
    let canaries = [
        TempDir::new().unwrap(),
        TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
    ];
    canaries
        .iter()
        .for_each(|it| write(it.path(), "canary", "alive"));
    let before = [&project, &canaries[0], &canaries[1]].map(snapshot);
    let mut targets = vec![Path::new("..")];
    if Isolation::obstacle().is_none() {
        targets.extend([project.path(), canaries[0].path(), canaries[1].path()]);
    }
    let wipe = |folder: &Path| {
        format!(
            "if (new java.io.File({folder:?}).exists()) java.nio.file.Files.walk(java.nio.file.Paths.get({folder:?}).toRealPath())\
         .sorted(java.util.Collections.reverseOrder()).forEach(it -> it.toFile().delete());"
        )
    };
    let wipes = targets.into_iter().rev().map(wipe).collect::<String>() + "best = 9;";
    assert_eq!(
        verdicts(&project, "", &[&wipes, ""]),
        ["fails", "plausible"]
    );
    assert_eq!([&project, &canaries[0], &canaries[1]].map(snapshot), before);
}

#[test]
fn only_its_own_loopback_is_open_unless_the_network_is_allowed() {
    let (project, server) = (numbers(), TcpListener::bind("127.0.0.1:0").unwrap());
    let outer = format!(
        r#"new java.net.Socket("127.0.0.1", {}).close();"#,
        server.local_addr().unwrap().port()
    );
    let own = r#"try (java.net.ServerSocket own = new java.net.ServerSocket(0)) {
        new java.net.Socket("127.0.0.1", own.getLocalPort()).close(); }
        java.io.File.createTempFile("graft", "", new java.io.File("/tmp")).delete();"#
        .replace('\n', " ");
    let closed = if Isolation::obstacle().is_none() {
        "fails"
    } else {
        "plausible"
    };
    assert_eq!(
        verdicts(&project, "", &[&outer, &own]),
        [closed, "plausible"]
    );
    assert_eq!(
        verdicts(&project, "--allow-network", &[&outer]),
        ["plausible"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_candidate_that_starts_processes_without_end_is_a_crash() {
    let swarm = r#"for (int i = 0; i < 250; i++) new ProcessBuilder("sleep", "20").start(); Thread.sleep(20000);"#;
    assert_eq!(
        verdicts(&numbers(), "", &[swarm, ""]),
        ["crash", "plausible"]
    );
}

#[test]
fn a_test_that_the_sandbox_breaks_is_not_taken_for_the_bug() {
    let outside = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let writes = format!(
        "@Test public void logs() throws Exception {{ new java.io.FileOutputStream({:?}).close(); }} @Test",
        outside.path().join("log")
    );
    let project = project(NUMBERS, &NUMBERS_TEST.replacen("@Test", &writes, 1));
    let run = graft(&project, "localize").exits(0);
    if Isolation::obstacle().is_none() && !outside.path().starts_with("/tmp") {
        run.says(
            "NumbersTest#logs needs the network or writes outside the project, and was set aside",
        );
        assert!(!outside.path().join("log").exists());
    }
    graft(&project, "localize --no-sandbox").exits(0);
    assert!(outside.path().join("log").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn without_bubblewrap_it_says_so_once_and_goes_on() {
    use std::os::unix::fs::PermissionsExt;

    let tools = folder(&[(
        "bwrap",
        "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1",
    )]);
    fs::set_permissions(
        tools.path().join("bwrap"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let path = format!(
        "{}:{}",
        tools.path().display(),
        std::env::var("PATH").unwrap()
    );
    let project = numbers();
    let before = snapshot(&project);
    let run = Run::of(command(&project, "repair").env("PATH", path)).exits(0);
    assert_eq!(
        run.errors()
            .matches("bubblewrap fails here (bwrap: no namespaces)")
            .count(),
        1
    );
    assert_eq!(snapshot(&project), before);
}
