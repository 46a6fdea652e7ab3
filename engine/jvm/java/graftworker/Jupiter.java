package graftworker;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a class on the Jupiter engine. A test's key is its unique id. */
final class Jupiter {
  private static final String TESTABLE = "org.junit.platform.commons.annotation.Testable";
  private static final Pattern ROW = Pattern.compile("/\\[([a-z-]+):#(\\d+)\\]");
  private static final Pattern SEGMENT = Pattern.compile("\\[([a-z-]+):([^\\](]*)");
  /** How far past the last row that ran a resumed parameterized test is followed. */
  private static final int MOST_LATER_ROWS = 1000;

  private final Recorder recorder;
  private final Selection selection;
  private final JupiterEngine engine;

  private Jupiter(Recorder recorder, JupiterEngine engine) {
    this.recorder = recorder;
    this.selection = recorder.selection;
    this.engine = engine;
  }

  static boolean claims(Class<?> type) {
    return Reflect.find(type.getClassLoader(), "org.junit.jupiter.api.Test") != null
        && holdsTests(type, new HashSet<>());
  }

  private static boolean holdsTests(Class<?> type, Set<Class<?>> seen) {
    if (type == null || type.getName().startsWith("java.") || !seen.add(type)) {
      return false;
    }
    for (Method method : type.getDeclaredMethods()) {
      if (marksTest(method.getDeclaredAnnotations(), seen)) {
        return true;
      }
    }
    for (Class<?> member : type.getDeclaredClasses()) {
      if (!Modifier.isStatic(member.getModifiers()) && holdsTests(member, seen)) {
        return true;
      }
    }
    for (Class<?> parent : type.getInterfaces()) {
      if (holdsTests(parent, seen)) {
        return true;
      }
    }
    return holdsTests(type.getSuperclass(), seen);
  }

  private static boolean marksTest(Annotation[] annotations, Set<Class<?>> seen) {
    for (Annotation annotation : annotations) {
      Class<?> type = annotation.annotationType();
      if (type.getName().equals(TESTABLE)
          || (seen.add(type) && marksTest(type.getDeclaredAnnotations(), seen))) {
        return true;
      }
    }
    return false;
  }

  static void run(Class<?> type, Recorder recorder) throws Throwable {
    if (Reflect.find(type.getClassLoader(), JupiterEngine.CLASS) == null) {
      recorder.unloadable("junit-jupiter-engine is not among the tests' libraries");
    } else {
      new Jupiter(recorder, new JupiterEngine(type.getClassLoader())).run(type);
    }
  }

  private void run(Class<?> type) throws Throwable {
    List<String> ids = new ArrayList<>();
    if (selection.only) {
      selection.keys.stream().filter(key -> key.startsWith("[engine:")).forEach(ids::add);
    } else if (selection.keys.isEmpty()) {
      engine.execute(filtered(engine.discover(type)), this::hear);
    } else {
      collectRemaining(filtered(engine.discover(type)), ids);
    }
    if (!ids.isEmpty()) {
      engine.execute(JupiterEngine.pruned(engine.discover(ids)), this::hear);
    }
  }

  private Object filtered(Object root) throws Throwable {
    if (Filter.isSet()) {
      removeFiltered(root);
    }
    return JupiterEngine.pruned(root);
  }

  private void removeFiltered(Object parent) throws Throwable {
    for (Object child : ((Collection<?>) Reflect.call(parent, "getChildren")).toArray()) {
      List<String> tags = new ArrayList<>();
      for (Object tag : (Collection<?>) Reflect.call(child, "getTags")) {
        tags.add((String) Reflect.call(tag, "getName"));
      }
      String name = name(id(child));
      if (!name.contains("#")) {
        removeFiltered(child);
      } else if (!Filter.allows(name, tags)) {
        Reflect.call(child, "removeFromHierarchy");
      }
    }
  }

  /** The engine cannot leave a test out, so all the others are named. */
  private void collectRemaining(Object descriptor, List<String> ids) throws Throwable {
    Collection<?> children = (Collection<?>) Reflect.call(descriptor, "getChildren");
    for (Object child : children) {
      collectRemaining(child, ids);
    }
    String id = id(descriptor);
    if (!children.isEmpty() || !id.contains("/") || !selection.wants(id)) {
      return;
    }
    Set<Integer> left = new HashSet<>();
    String kind = null;
    for (String key : selection.keys) {
      Matcher row = ROW.matcher(key);
      if (key.startsWith(id) && row.region(id.length(), key.length()).lookingAt()) {
        kind = row.group(1);
        left.add(Integer.valueOf(row.group(2)));
      }
    }
    if (kind == null) {
      ids.add(id);
      return;
    }
    for (int row = 1; row <= left.size() + MOST_LATER_ROWS; row++) {
      if (!left.contains(row)) {
        ids.add(id + "/[" + kind + ":#" + row + "]");
      }
    }
  }

  private Object hear(String event, Object[] arguments) throws Throwable {
    if (event.equals("executionSkipped")) {
      recorder.skipped(id(arguments[0]), name(id(arguments[0])));
    } else if (event.equals("executionStarted") && isTest(arguments[0])) {
      recorder.start(id(arguments[0]), name(id(arguments[0])));
    } else if (event.equals("executionFinished")) {
      finished(arguments[0], arguments[1]);
    }
    return null;
  }

  private void finished(Object descriptor, Object result) throws Throwable {
    String status = Reflect.call(result, "getStatus").toString();
    if (!status.equals("SUCCESSFUL") && !isTest(descriptor)) {
      recorder.start(id(descriptor), name(id(descriptor)));
    }
    if (status.equals("FAILED")) {
      Object thrown = ((Optional<?>) Reflect.call(result, "getThrowable")).orElse(null);
      recorder.fail(thrown == null ? new AssertionError() : (Throwable) thrown);
    } else if (status.equals("ABORTED")) {
      recorder.skip();
    }
    recorder.finish();
  }

  private static boolean isTest(Object descriptor) throws Throwable {
    return (Boolean) Reflect.call(descriptor, "isTest");
  }

  private static String id(Object descriptor) throws Throwable {
    return Reflect.call(descriptor, "getUniqueId").toString();
  }

  /** Such as {@code p.Outer$Inner#method[2]}. */
  private String name(String id) {
    StringBuilder name = new StringBuilder();
    StringBuilder rows = new StringBuilder();
    for (Matcher segment = SEGMENT.matcher(id); segment.find(); ) {
      String kind = segment.group(1);
      String value = segment.group(2);
      if (value.startsWith("#")) {
        rows.append('[').append(value.substring(1)).append(']');
      } else if (kind.contains("class")) {
        name.append(name.length() == 0 ? "" : "$").append(value);
      } else if (!kind.equals("engine")) {
        name.append('#').append(value);
      }
    }
    return name.length() == 0 ? selection.className : name.append(rows).toString();
  }
}
