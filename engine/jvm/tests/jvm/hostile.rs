//! Candidates that misbehave are rejected, and leave nothing behind for the next.

use std::time::Instant;

use super::*;

const LOOP: &str = "while (state == 0) { } return 2;";

/// Under a search's limits, filling the heap can take long enough to be a timeout.
#[test]
fn a_filled_heap_is_a_crash_and_spares_the_next_candidate() {
    let it = junit4(&[ANSWER, ANSWER_TEST]);
    let fills = "java.util.List<long[]> all = new java.util.ArrayList<>(); while (true) all.add(new long[1 << 24]);";
    let mut queue = it.validator.patient_queue();
    for (code, verdict) in [(fills, Verdict::Crash), ("return 2;", Verdict::Plausible)] {
        queue.submit(it.edit(ANSWER.0, "return 1;", code));
        assert_eq!(queue.next(None).unwrap(), Some(verdict));
    }
}

#[test]
fn each_is_one_rejected_candidate() {
    let it = junit4(&[ANSWER, ANSWER_TEST]);
    let cases = [
        ("System.exit(0); return 2;", "crash"),
        ("Runtime.getRuntime().halt(0); return 2;", "crash"),
        (LOOP, "timeout"),
        (
            "while (true) try { while (state == 0) Thread.yield(); } catch (Throwable t) { }",
            "timeout",
        ),
        (
            "while (true) try { Thread.sleep(100000); } catch (InterruptedException e) { }",
            "timeout",
        ),
        ("return get() + 1;", "fails"),
        ("return new long[1 << 30].length;", "crash"),
        (
            "new Thread(() -> { while (true) state++; }).start(); return 3;",
            "fails",
        ),
        (
            "java.util.concurrent.Executors.newFixedThreadPool(2).submit(() -> 1); return 2;",
            "plausible",
        ),
        (
            "Thread.currentThread().interrupt(); System.out.close(); return 3;",
            "fails",
        ),
        ("return 2;", "plausible"),
    ];
    it.expect(ANSWER.0, "return 1;", &cases);
    assert_eq!(
        it.confirm(ANSWER.0, "return 1;", cases[0].0),
        Verdict::Crash
    );
    assert_eq!(
        it.confirm(ANSWER.0, "return 1;", cases[8].0),
        Verdict::Plausible
    );
}

#[test]
fn state_and_files_are_put_back() {
    let tests = r#"public class ATest { @Test public void two() throws Exception {
        assertEquals(0, A.state); assertNull(System.getProperty("soiled"));
        assertNotEquals("tr", java.util.Locale.getDefault().getLanguage());
        assertNotEquals("GMT+03:21", java.util.TimeZone.getDefault().getID());
        assertEquals(4, new java.io.File("data/in.txt").length());
        assertFalse(new java.io.File("litter").exists());
        assertEquals(2, A.get()); } }"#;
    let it = junit4(&[ANSWER, ("test/ATest.java", tests), ("data/in.txt", "text")]);
    let damage = [
        r#"state = 1; System.setProperty("soiled", "yes");"#,
        r#"java.util.Locale.setDefault(java.util.Locale.forLanguageTag("tr"));"#,
        r#"java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone("GMT+03:21"));"#,
        r#"new java.io.File("litter/more").mkdirs();"#,
        r#"try { new java.io.FileOutputStream("data/in.txt").close(); } catch (Exception e) { }"#,
        r#"new java.io.File("data/in.txt").delete(); new java.io.File("data").delete();"#,
    ];
    for damage in damage.map(|it| format!("{it} return 3;")) {
        // Enough of each that both jobs meet both.
        it.expect(
            ANSWER.0,
            "return 1;",
            &[[(&*damage, "fails"); 4], [("return 2;", "plausible"); 4]].concat(),
        );
    }
    assert!(it.folder.path().join("data/in.txt").is_file());
}

#[test]
fn a_lock_that_one_candidate_keeps_does_not_reject_the_next() {
    let tests = r#"public class ATest { @Test public void two() throws Exception {
        java.io.RandomAccessFile file = new java.io.RandomAccessFile("lock", "r");
        java.nio.channels.FileLock lock = file.getChannel().lock(0, 1, true);
        int answer = A.get();
        file.close();
        assertEquals(2, answer); } }"#;
    let it = junit4(&[ANSWER, ("test/ATest.java", tests), ("lock", "")]);
    let cases = [
        [("throw new Error();", "fails"); 4],
        [("return 2;", "plausible"); 4],
    ];
    it.expect(ANSWER.0, "return 1;", &cases.concat());
}

#[test]
fn output_cannot_disturb_the_protocol() {
    let tests = "public class ATest { @Test public void loud() throws Exception {
        for (int i = 0; i < 50; i++) { System.out.write(new byte[1 << 20]);
          new java.io.FileOutputStream(java.io.FileDescriptor.out).write(new byte[1 << 20]); }
        assertEquals(-1, System.in.read()); assertEquals(2, A.get()); } }";
    let it = junit4(&[ANSWER, ("test/ATest.java", tests)]);
    it.expect(ANSWER.0, "return 1;", &[("return 2;", "plausible")]);
}

#[test]
fn a_deadline_passes_and_a_dropped_queue_leaves_the_validator_whole() {
    let it = junit4(&[ANSWER, ANSWER_TEST]);
    let mut queue = it.validator.patient_queue();
    assert_eq!(queue.next(None).unwrap(), None);
    queue.submit(it.edit(ANSWER.0, "return 1;", LOOP));
    assert_eq!(
        queue
            .next(Some(Instant::now() + Duration::from_secs(2)))
            .unwrap(),
        None
    );
    assert_eq!(queue.pending(), 1);
    drop(queue);
    it.expect(ANSWER.0, "return 1;", &[("return 2;", "plausible")]);
}
