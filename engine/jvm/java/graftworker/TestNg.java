package graftworker;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a class on TestNG 6 or 7, as a suite of its own. */
final class TestNg {
  private static final String TEST = "org.testng.annotations.Test";
  private static final int SUCCESS = 1;

  private final Recorder recorder;
  private final Selection selection;
  private final Map<String, Integer> rows = new HashMap<>();
  private boolean inTest;
  private boolean isWanted;
  private boolean setUpHasFailed;

  private TestNg(Recorder recorder) {
    this.recorder = recorder;
    this.selection = recorder.selection;
  }

  static boolean claims(Class<?> type) {
    for (Class<?> parent = type; parent != Object.class; parent = parent.getSuperclass()) {
      boolean marked = Reflect.has(parent.getDeclaredAnnotations(), TEST);
      for (Method method : parent.getDeclaredMethods()) {
        marked |= Reflect.has(method.getDeclaredAnnotations(), TEST);
      }
      if (marked) {
        return true;
      }
    }
    return false;
  }

  static void run(Class<?> type, Recorder recorder) throws Throwable {
    ClassLoader loader = type.getClassLoader();
    Class<?> engineType = loader.loadClass("org.testng.TestNG");
    Object engine = engineType.getConstructor(boolean.class).newInstance(false);
    Reflect.call(engine, "setTestClasses", (Object) new Class<?>[] {type});
    List<Class<?>> roles = new ArrayList<>();
    for (String role : Arrays.asList("ITestListener", "IConfigurationListener", "IMethodInterceptor")) {
      roles.add(loader.loadClass("org.testng." + role));
    }
    // Only TestNG 6 has the second, and only through it can a data provider be changed there.
    Class<?> transformer = Reflect.find(loader, "org.testng.IAnnotationTransformer2");
    roles.add(transformer != null ? transformer : loader.loadClass("org.testng.IAnnotationTransformer"));
    if (!recorder.selection.keys.isEmpty()) {
      roles.add(loader.loadClass("org.testng.IHookable"));
    }
    Object listener = Reflect.implement(loader, roles, new TestNg(recorder)::hear);
    Method add;
    try {
      add = engineType.getMethod("addListener", loader.loadClass("org.testng.ITestNGListener"));
    } catch (NoSuchMethodException beforeVersion6912) {
      add = engineType.getMethod("addListener", Object.class);
    }
    Reflect.invoke(add, engine, listener);
    Reflect.call(engine, "run");
  }

  private Object hear(String event, Object[] arguments) throws Throwable {
    switch (event) {
      case "isEnabled":
        return true;
      case "intercept":
        return choose((List<?>) arguments[0]);
      case "transform":
        takeTurns(arguments[0]);
        break;
      case "run":
        runUnlessUnwantedRow(arguments[0], arguments[1]);
        break;
      case "onTestStart":
        start(arguments[0]);
        break;
      case "onConfigurationFailure":
        // TestNG may tell of one failure twice, and the class has only one result.
        if (!setUpHasFailed) {
          recorder.fail(thrownBy(arguments[0]));
        }
        setUpHasFailed = true;
        break;
      default:
        if (event.startsWith("onTest")) {
          finish(event, arguments[0]);
        }
    }
    return null;
  }

  /** A test that depends on others needs them to run, wanted or not. */
  private List<?> choose(List<?> instances) throws Throwable {
    List<Object> allowed = new ArrayList<>();
    List<Object> wanted = new ArrayList<>();
    boolean depends = false;
    for (Object instance : instances) {
      Object method = Reflect.call(instance, "getMethod");
      String name = selection.className + "#" + Reflect.call(method, "getMethodName");
      if (Filter.allows(name, Arrays.asList(texts(method, "getGroups")))) {
        allowed.add(instance);
        if (selection.wantsSomeRowOf(name)) {
          wanted.add(instance);
          depends |= texts(method, "getMethodsDependedUpon").length > 0;
          depends |= texts(method, "getGroupsDependedUpon").length > 0;
        }
      }
    }
    return depends ? allowed : wanted;
  }

  /** Coverage and timeouts are per test, so no two run at once. */
  private static void takeTurns(Object annotation) throws Throwable {
    for (Method setter : annotation.getClass().getMethods()) {
      if (setter.getName().equals("setParallel")) {
        Reflect.invoke(setter, annotation, false);
      } else if (setter.getName().equals("setThreadPoolSize")) {
        Reflect.invoke(setter, annotation, 0);
      }
    }
  }

  private void runUnlessUnwantedRow(Object callback, Object result) throws Throwable {
    if (isWanted || !isRow(result)) {
      Reflect.call(callback, "runTestMethod", result);
    } else {
      Reflect.invoke(result.getClass().getMethod("setStatus", int.class), result, SUCCESS);
    }
  }

  private void start(Object result) throws Throwable {
    String method = (String) Reflect.call(Reflect.call(result, "getMethod"), "getMethodName");
    String row = isRow(result) ? "[" + rows.merge(method, 1, Integer::sum) + "]" : "";
    String key = selection.nextKey(selection.className, method + row);
    inTest = true;
    isWanted = selection.wants(key) && !recorder.shouldStop();
    if (isWanted) {
      recorder.start(key, key);
    }
  }

  private void finish(String event, Object result) throws Throwable {
    if (!inTest) {
      start(result);
    }
    inTest = false;
    if (isWanted && event.equals("onTestSkipped")) {
      recorder.skip();
    } else if (isWanted && (event.equals("onTestFailure") || event.endsWith("WithTimeout"))) {
      recorder.fail(thrownBy(result));
    }
    recorder.finish();
  }

  private static boolean isRow(Object result) throws Throwable {
    Object[] parameters = (Object[]) Reflect.call(result, "getParameters");
    return parameters != null && parameters.length > 0;
  }

  private static Throwable thrownBy(Object result) throws Throwable {
    Throwable thrown = (Throwable) Reflect.call(result, "getThrowable");
    return thrown == null ? new AssertionError() : thrown;
  }

  private static String[] texts(Object method, String getter) throws Throwable {
    String[] texts = (String[]) Reflect.call(method, getter);
    return texts == null ? new String[0] : texts;
  }
}
