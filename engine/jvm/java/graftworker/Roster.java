package graftworker;

import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The classes that graft runs one by one, so that a suite need not run them again. */
final class Roster {
  private final Set<String> classes = new HashSet<>();

  void addAll(List<String> names) {
    classes.addAll(names);
  }

  boolean runsByItself(String className) {
    if (!classes.contains(className)) {
      return false;
    }
    try {
      Class<?> type =
          Class.forName(className, false, Thread.currentThread().getContextClassLoader());
      return Modifier.isPublic(type.getModifiers()) && Frameworks.isRunnable(type);
    } catch (ClassNotFoundException | LinkageError unloadable) {
      return false;
    }
  }
}
