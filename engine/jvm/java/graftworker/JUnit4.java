package graftworker;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a class with the JUnit 4 runner that it asks for. */
final class JUnit4 {
  private final Recorder recorder;
  private final Method children;
  /** The wanted tests that have yet to run; rows of one name share a description. */
  private final Map<Object, Deque<String>> waiting = new HashMap<>();

  private final Map<Object, Boolean> wanted = new HashMap<>();
  private Object notifier;
  private boolean inUnwantedTest;

  private JUnit4(ClassLoader loader, Recorder recorder) throws ReflectiveOperationException {
    this.recorder = recorder;
    children = loader.loadClass("org.junit.runner.Description").getMethod("getChildren");
  }

  static boolean isSuite(Class<?> type) {
    for (Annotation annotation : type.getDeclaredAnnotations()) {
      if (annotation.toString().matches("@org.junit.runner.RunWith.*\\.(Suite|Enclosed)\\b.*")) {
        return true;
      }
    }
    return false;
  }

  static boolean claims(Class<?> type) {
    if (Reflect.has(type.getAnnotations(), "org.junit.runner.RunWith")) {
      return true;
    }
    if (JUnit3.isTestCase(type)) {
      return Reflect.has(type.getAnnotations(), "org.junit.Ignore");
    }
    for (Class<?> parent = type; parent != Object.class; parent = parent.getSuperclass()) {
      for (Method method : parent.getDeclaredMethods()) {
        if (Reflect.has(method.getDeclaredAnnotations(), "org.junit.Test")) {
          return Modifier.isPublic(type.getModifiers()) || !type.isMemberClass();
        }
      }
    }
    return false;
  }

  /** Splits JUnit's {@code method(class)}. */
  static String[] classAndMethod(String displayName, String otherwise) {
    int open = displayName.lastIndexOf('(');
    if (open < 0 || !displayName.endsWith(")")) {
      return new String[] {otherwise, displayName};
    }
    return new String[] {
      displayName.substring(open + 1, displayName.length() - 1), displayName.substring(0, open)
    };
  }

  static void run(Class<?> type, Recorder recorder) throws Throwable {
    if (Reflect.has(type.getAnnotations(), "org.junit.Ignore")) {
      recorder.skipped("", type.getName());
    } else {
      new JUnit4(type.getClassLoader(), recorder).run(type);
    }
  }

  private void run(Class<?> type) throws Throwable {
    ClassLoader loader = type.getClassLoader();
    // A suite() beside @Test methods only adapts them to JUnit 3, and would defeat the filter.
    String factory = JUnit3.suiteMethod(type) == null ? "aClass" : "classWithoutSuiteMethod";
    Object request = Reflect.call(loader.loadClass("org.junit.runner.Request"), factory, type);
    Object runner = Reflect.call(request, "getRunner");
    Object root = Reflect.call(runner, "getDescription");
    boolean broken = runner.getClass().getSimpleName().equals("ErrorReportingRunner");
    if (!broken && !select(root)) {
      return;
    }
    if (wanted.containsValue(false)
        && loader.loadClass("org.junit.runner.manipulation.Filterable").isInstance(runner)) {
      Class<?> filter = loader.loadClass("org.junit.runner.manipulation.Filter");
      Reflect.Handler shouldRun = (method, test) -> wanted.getOrDefault(test[0], true);
      Reflect.call(runner, "filter", Subclass.of(filter, shouldRun, "shouldRun"));
    }
    notifier =
        loader.loadClass("org.junit.runner.notification.RunNotifier").getConstructor().newInstance();
    Object listener =
        Subclass.of(
            loader.loadClass("org.junit.runner.notification.RunListener"),
            this::hear,
            "testStarted",
            "testFinished",
            "testFailure",
            "testAssumptionFailure",
            "testIgnored");
    Reflect.call(notifier, "addListener", listener);
    try {
      Reflect.call(runner, "run", notifier);
    } catch (RuntimeException thrown) {
      if (!thrown.getClass().getSimpleName().equals("StoppedByUserException")) {
        throw thrown;
      }
    }
  }

  /** Gives each test its key, and tells whether any at or under this description is wanted. */
  private boolean select(Object description) throws Throwable {
    Selection selection = recorder.selection;
    List<?> parts = (List<?>) Reflect.invoke(children, description);
    boolean any = false;
    for (Object part : parts) {
      any |= select(part);
    }
    if (parts.isEmpty()) {
      String[] name = classAndMethod(description.toString(), selection.className);
      if (!selection.isBorrowed(name[0]) && !selection.isBorrowed(name[1]) && isAllowed(description)) {
        String key = selection.nextKey(name[0], name[1]);
        waiting.computeIfAbsent(description, same -> new ArrayDeque<>()).add(key);
        any = selection.wants(key);
      }
    }
    wanted.merge(description, any, Boolean::logicalOr);
    return any;
  }

  /** Null for a test that is not wanted, but that a runner runs all the same. */
  private String keyOf(Object description) throws Throwable {
    Selection selection = recorder.selection;
    Deque<String> keys = waiting.get(description);
    String key = keys == null ? null : keys.poll();
    if (key != null) {
      return selection.wants(key) ? key : null;
    }
    String[] name = classAndMethod(description.toString(), selection.className);
    if (name[1].equals("initializationError")) {
      return "";
    }
    key = selection.nextKey(name[0], name[1]);
    return selection.wants(key) && !selection.isBorrowed(name[0]) && isAllowed(description) ? key : null;
  }

  private boolean isAllowed(Object description) throws Throwable {
    List<Object> annotations = new ArrayList<>();
    if (Filter.asksForGroups()) {
      annotations.addAll((Collection<?>) Reflect.call(description, "getAnnotations"));
      Class<?> type = (Class<?>) Reflect.call(description, "getTestClass");
      Collections.addAll(annotations, type == null ? new Object[0] : type.getAnnotations());
    }
    List<String> groups = new ArrayList<>();
    for (Object annotation : annotations) {
      Class<?> kind = ((Annotation) annotation).annotationType();
      if (kind.getName().equals("org.junit.experimental.categories.Category")) {
        for (Class<?> category : (Class<?>[]) Reflect.invoke(kind.getMethod("value"), annotation)) {
          Filter.addCategory(category, groups);
        }
      }
    }
    String[] name = classAndMethod(description.toString(), recorder.selection.className);
    return Filter.allows(String.join("#", name), groups);
  }

  private Object hear(String event, Object[] arguments) throws Throwable {
    if (event.equals("testStarted") || event.equals("testIgnored")) {
      String key = keyOf(arguments[0]);
      inUnwantedTest = key == null && event.equals("testStarted");
      if (key != null && event.equals("testIgnored")) {
        recorder.skipped(key, key);
      } else if (key != null) {
        recorder.start(key, key.isEmpty() ? recorder.selection.className : key);
      }
    } else if (event.equals("testFinished")) {
      inUnwantedTest = false;
      recorder.finish();
      if (recorder.shouldStop()) {
        Reflect.call(notifier, "pleaseStop");
      }
    } else if (event.equals("testAssumptionFailure")) {
      recorder.skip();
    } else if (!inUnwantedTest) {
      recorder.fail((Throwable) Reflect.call(arguments[0], "getException"));
    }
    return null;
  }
}
