package graftworker;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaFileObject;

/** What one call of javac gave. */
final class Compilation implements DiagnosticListener<JavaFileObject> {
  private static final int QUOTED_ERRORS = 5;

  final List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
  final Map<String, byte[]> classes = new LinkedHashMap<>();
  boolean succeeded;
  private String abortion = "";

  @Override
  public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
    if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
      errors.add(diagnostic);
    }
  }

  void abort(Throwable failure) {
    succeeded = false;
    abortion = "javac: " + failure;
  }

  static String describe(Diagnostic<? extends JavaFileObject> error, long line) {
    String place = error.getSource() == null ? "" : error.getSource().getName() + ":" + line + ": ";
    return place + "error: " + error.getMessage(Locale.ROOT);
  }

  Reply write(Reply reply) {
    if (succeeded) {
      return reply.flag(true).classes(classes);
    }
    StringBuilder message = new StringBuilder();
    errors.stream()
        .limit(QUOTED_ERRORS)
        .forEach(error -> message.append(describe(error, error.getLineNumber())).append('\n'));
    return reply.flag(false).text(message.append(abortion).toString().trim());
  }
}
