package graftworker;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;

/** Runs a {@code TestCase} or a {@code suite()}, decorators included, on JUnit 3.8 or 4. */
final class JUnit3 {
  private final Recorder recorder;
  private final Method getName;
  private final Method runBare;
  private boolean inUnwantedTest;

  private JUnit3(ClassLoader loader, Recorder recorder) throws ReflectiveOperationException {
    this.recorder = recorder;
    Class<?> testCase = loader.loadClass("junit.framework.TestCase");
    getName = testCase.getMethod("getName");
    runBare = testCase.getMethod("runBare");
  }

  static boolean isTestCase(Class<?> type) {
    Class<?> parent = type;
    while (parent != null && !parent.getName().equals("junit.framework.TestCase")) {
      parent = parent.getSuperclass();
    }
    if (parent != null && Modifier.isPublic(type.getModifiers())) {
      for (Method method : type.getMethods()) {
        if (method.getName().startsWith("test") && method.getParameterCount() == 0) {
          return true;
        }
      }
    }
    return false;
  }

  /** Null if the class has none. */
  static Method suiteMethod(Class<?> type) {
    try {
      Method suite = type.getMethod("suite");
      boolean ofJUnit = suite.getReturnType().getName().startsWith("junit.");
      return ofJUnit && Modifier.isStatic(suite.getModifiers()) ? suite : null;
    } catch (NoSuchMethodException none) {
      return null;
    }
  }

  static void run(Class<?> type, Method suiteMethod, Recorder recorder) throws Throwable {
    ClassLoader loader = type.getClassLoader();
    JUnit3 driver = new JUnit3(loader, recorder);
    Object suite =
        suiteMethod != null
            ? Reflect.invoke(suiteMethod, null)
            : loader.loadClass("junit.framework.TestSuite").getConstructor(Class.class).newInstance(type);
    // Every TestCase, however deep in suites and decorators, asks its TestResult to run it.
    Class<?> resultType = loader.loadClass("junit.framework.TestResult");
    Object result = Subclass.of(resultType, (method, test) -> driver.runCase(test[0]), "run");
    Class<?> listener = loader.loadClass("junit.framework.TestListener");
    Reflect.call(result, "addListener", Reflect.implement(listener, driver::hear));
    Reflect.invoke(loader.loadClass("junit.framework.Test").getMethod("run", resultType), suite, result);
  }

  private Object runCase(Object test) throws Throwable {
    if (start(test.getClass().getName(), String.valueOf(Reflect.invoke(getName, test)))) {
      try {
        Reflect.invoke(runBare, test);
      } catch (Throwable thrown) {
        recorder.fail(thrown);
      }
      recorder.finish();
    }
    return null;
  }

  private boolean start(String className, String method) {
    Selection selection = recorder.selection;
    if (recorder.shouldStop()
        || selection.isBorrowed(className)
        || !Filter.allows(className.concat("#").concat(method), Collections.emptyList())) {
      return false;
    }
    String key = selection.nextKey(className, method);
    if (selection.wants(key)) {
      recorder.start(key, key);
    }
    return selection.wants(key);
  }

  /** Hears the failures of decorators, and the tests that are no {@code TestCase}. */
  private Object hear(String event, Object[] arguments) {
    if (event.equals("startTest")) {
      String[] name = JUnit4.classAndMethod(arguments[0].toString(), arguments[0].getClass().getName());
      inUnwantedTest = !start(name[0], name[1]);
    } else if (event.equals("endTest")) {
      recorder.finish();
      inUnwantedTest = false;
    } else if (!inUnwantedTest) {
      recorder.fail((Throwable) arguments[1]);
    }
    return null;
  }
}
