package graftworker;

import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.List;

/** Calls into whichever framework the project brings, since we are compiled against none. */
final class Reflect {
  /** Answers the calls made to a proxy or a {@link Subclass}. */
  interface Handler {
    Object handle(String method, Object[] arguments) throws Throwable;
  }

  private Reflect() {}

  /** Null if the loader has no such class. */
  static Class<?> find(ClassLoader loader, String name) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** Calls a public method of an object, or a static one of a class. */
  static Object call(Object target, String name, Object... arguments) throws Throwable {
    boolean isStatic = target instanceof Class;
    for (Method method : (isStatic ? (Class<?>) target : target.getClass()).getMethods()) {
      if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments)) {
        return invoke(method, isStatic ? null : target, arguments);
      }
    }
    throw new NoSuchMethodException(name + " of " + (isStatic ? target : target.getClass()));
  }

  static Object invoke(Method method, Object target, Object... arguments) throws Throwable {
    if (!Modifier.isPublic(method.getDeclaringClass().getModifiers())) {
      method.setAccessible(true);
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  private static boolean accepts(Class<?>[] types, Object[] arguments) {
    boolean accepts = types.length == arguments.length;
    for (int i = 0; accepts && i < types.length; i++) {
      accepts = types[i].isInstance(arguments[i]);
    }
    return accepts;
  }

  static Object implement(Class<?> type, Handler handler) {
    return implement(type.getClassLoader(), Collections.singletonList(type), handler);
  }

  static Object implement(ClassLoader loader, List<Class<?>> types, Handler handler) {
    return Proxy.newProxyInstance(
        loader,
        types.toArray(new Class<?>[0]),
        (proxy, method, arguments) -> {
          switch (method.getName()) {
            case "equals":
              return proxy == arguments[0];
            case "hashCode":
              return System.identityHashCode(proxy);
            case "toString":
              return types.toString();
            default:
              return handler.handle(method.getName(), arguments);
          }
        });
  }

  static boolean has(Annotation[] annotations, String name) {
    for (Annotation annotation : annotations) {
      if (annotation.annotationType().getName().equals(name)) {
        return true;
      }
    }
    return false;
  }
}
