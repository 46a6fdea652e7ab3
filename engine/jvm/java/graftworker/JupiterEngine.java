package graftworker;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;

/** The part of a platform launcher that Jupiter 5 and 6 need, since projects often carry none. */
final class JupiterEngine {
  static final String CLASS = "org.junit.jupiter.engine.JupiterTestEngine";
  private static final String API = "org.junit.platform.engine.";

  private final ClassLoader loader;
  private final Object engine;
  private final Properties settings = new Properties();
  private final Object parameters;

  JupiterEngine(ClassLoader loader) throws ReflectiveOperationException, IOException {
    this.loader = loader;
    engine = loader.loadClass(CLASS).getConstructor().newInstance();
    try (InputStream file = loader.getResourceAsStream("junit-platform.properties")) {
      if (file != null) {
        settings.load(file);
      }
    }
    settings.putAll(System.getProperties());
    // Coverage and timeouts are per test, so tests take turns.
    settings.setProperty("junit.jupiter.execution.parallel.enabled", "false");
    parameters = Reflect.implement(api("ConfigurationParameters"), this::parameter);
  }

  private Class<?> api(String name) throws ClassNotFoundException {
    return loader.loadClass(API + name);
  }

  @SuppressWarnings("unchecked")
  private Object parameter(String method, Object[] arguments) {
    if (method.equals("size")) {
      return settings.size();
    }
    if (method.equals("keySet")) {
      return settings.stringPropertyNames();
    }
    Optional<String> value = Optional.ofNullable(settings.getProperty((String) arguments[0]));
    if (method.equals("getBoolean")) {
      return value.map(Boolean::valueOf);
    }
    return arguments.length == 2 ? value.map((Function<String, Object>) arguments[1]) : value;
  }

  Object discover(Class<?> type) throws Throwable {
    Object selector = Reflect.call(api("discovery.DiscoverySelectors"), "selectClass", type);
    return discoverSelected(Collections.singletonList(selector));
  }

  Object discover(List<String> ids) throws Throwable {
    Method select = api("discovery.DiscoverySelectors").getMethod("selectUniqueId", String.class);
    List<Object> selectors = new ArrayList<>();
    for (String id : ids) {
      selectors.add(Reflect.invoke(select, null, id));
    }
    return discoverSelected(selectors);
  }

  private Object discoverSelected(List<Object> selectors) throws Throwable {
    Class<?> requestType = api("EngineDiscoveryRequest");
    Reflect.Handler request =
        (method, arguments) -> {
          if (method.equals("getSelectorsByType")) {
            List<Object> matching = new ArrayList<>(selectors);
            matching.removeIf(selector -> !((Class<?>) arguments[0]).isInstance(selector));
            return matching;
          }
          if (method.endsWith("FiltersByType")) {
            return new ArrayList<>();
          }
          return supply(requestType.getMethod(method).getReturnType());
        };
    Object root = Reflect.call(api("UniqueId"), "forEngine", "junit-jupiter");
    return Reflect.call(engine, "discover", Reflect.implement(requestType, request), root);
  }

  /** A launcher does so to every descriptor, and only then is a parameterized class a template. */
  static Object pruned(Object descriptor) throws Throwable {
    Reflect.call(descriptor, "prune");
    for (Object child : ((Collection<?>) Reflect.call(descriptor, "getChildren")).toArray()) {
      pruned(child);
    }
    return descriptor;
  }

  void execute(Object tree, Reflect.Handler listener) throws Throwable {
    // Each release adds a longer factory, and its engine needs what that one takes.
    Method factory = null;
    for (Method method : api("ExecutionRequest").getMethods()) {
      if (method.getName().equals("create")
          && (factory == null || rank(method) > rank(factory))) {
        factory = method;
      }
    }
    Object heard = Reflect.implement(api("EngineExecutionListener"), listener);
    Object request;
    if (factory == null) {
      request = api("ExecutionRequest").getConstructors()[0].newInstance(tree, heard, parameters);
    } else {
      Class<?>[] types = factory.getParameterTypes();
      Object[] arguments = new Object[types.length];
      arguments[0] = tree;
      arguments[1] = heard;
      for (int i = 2; i < types.length; i++) {
        arguments[i] = supply(types[i]);
      }
      request = Reflect.invoke(factory, null, arguments);
    }
    Reflect.call(engine, "execute", request);
  }

  private static int rank(Method factory) {
    return 2 * factory.getParameterCount() + (factory.isAnnotationPresent(Deprecated.class) ? 0 : 1);
  }

  /** What a launcher would hand over for a value of this type. */
  private Object supply(Class<?> type) throws Throwable {
    switch (type.getSimpleName()) {
      case "ConfigurationParameters":
        return parameters;
      case "CancellationToken":
        return Reflect.call(type, "disabled");
      case "NamespacedHierarchicalStore":
        Object session = type.getConstructor(type).newInstance(new Object[] {null});
        return type.getConstructor(type).newInstance(session);
      case "OutputDirectoryProvider":
      case "OutputDirectoryCreator":
        Path folder = Paths.get("graft-test-output").toAbsolutePath();
        return Reflect.implement(type, (method, arguments) -> Files.createDirectories(folder));
      default:
        return Reflect.implement(type, (method, arguments) -> null);
    }
  }
}
