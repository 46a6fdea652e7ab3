package graftworker;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Hands a class to the test frameworks that it is written for. */
final class Frameworks {
  private Frameworks() {}

  static boolean isRunnable(Class<?> type) {
    boolean inner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    if (inner || type.isInterface()) {
      return false;
    }
    // An abstract class can still be a suite of others.
    return !Modifier.isAbstract(type.getModifiers()) || JUnit4.isSuite(type);
  }

  static void run(ClassLoader loader, Recorder recorder) {
    Class<?> type;
    Method suite;
    boolean junit4;
    try {
      type = Class.forName(recorder.selection.className, false, loader);
      if (!isRunnable(type)) {
        return;
      }
      recorder.noteTestClass(type);
      suite = JUnit3.suiteMethod(type);
      junit4 = JUnit4.claims(type);
    } catch (ClassNotFoundException | LinkageError missing) {
      recorder.unloadable(missing.toString());
      return;
    }
    try {
      boolean hasJUnit = Filter.allowsFramework("JUnit");
      if (hasJUnit && junit4) {
        JUnit4.run(type, recorder);
      } else if (hasJUnit && (suite != null || JUnit3.isTestCase(type))) {
        JUnit3.run(type, suite, recorder);
      }
      if (!recorder.shouldStop() && Filter.allowsFramework("Jupiter") && Jupiter.claims(type)) {
        Jupiter.run(type, recorder);
      }
      if (!recorder.shouldStop() && Filter.allowsFramework("TestNg") && TestNg.claims(type)) {
        TestNg.run(type, recorder);
      }
    } catch (Throwable thrown) {
      recorder.fail(thrown);
    }
    recorder.finish();
    recorder.reportSetUp();
  }
}
