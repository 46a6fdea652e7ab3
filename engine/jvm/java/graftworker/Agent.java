package graftworker;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.List;

/** Changes the code of classes that are already loaded. */
public final class Agent {
  private static Instrumentation instrumentation;

  private Agent() {}

  public static void premain(String options, Instrumentation granted) {
    instrumentation = granted;
  }

  /** Changes all or none. The JVM refuses a class that gains or loses a member. */
  static boolean redefine(List<ClassDefinition> definitions) {
    if (instrumentation == null) {
      return false;
    }
    try {
      instrumentation.redefineClasses(definitions.toArray(new ClassDefinition[0]));
      return true;
    } catch (ClassNotFoundException
        | UnmodifiableClassException
        | UnsupportedOperationException
        | LinkageError refused) {
      return false;
    }
  }
}
