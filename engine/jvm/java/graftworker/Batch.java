package graftworker;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/**
 * Compiles many edits of one file at once, each as a copy of its method beside the original.
 *
 * <p>An error inside a copy rejects that candidate. An unedited copy goes along as a control: after
 * an error in it, or outside every copy, the remaining candidates are left to be compiled alone.
 */
final class Batch {
  private static final int REJECTED = 0;
  private static final int COPIED = 1;
  private static final int ALONE = 2;
  private static final Pattern DELEGATION = Pattern.compile("\\bthis\\s*\\([^;]*");

  /** One version of one method's body. */
  private static final class Copy {
    Outline.Method method;
    String body;
    int number;
    boolean control;
    boolean needsOwnName;
    int state = ALONE;
    String error = "";
    int start;
    int bodyStart;
    int end;
  }

  private final Javac javac;
  private final Outline outline;
  private final List<Copy> candidates = new ArrayList<>();
  private final List<Copy> live = new ArrayList<>();

  Batch(Javac javac, Outline outline) {
    this.javac = javac;
    this.outline = outline;
  }

  void add(String version) {
    Copy copy = new Copy();
    copy.number = candidates.size();
    // A processor may derive anything from the methods it sees.
    copy.method = javac.processesAnnotations ? null : outline.edited(version);
    if (copy.method != null) {
      copy.body = copy.method.bodyIn(version);
      live.add(copy);
    }
    candidates.add(copy);
  }

  Reply compile() {
    Map<String, byte[]> classes = Collections.emptyMap();
    try {
      keepWellFormed();
      classes = compileCopies();
    } catch (IOException | RuntimeException | StackOverflowError javacFailed) {
      live.clear();
    }
    live.forEach(copy -> copy.state = COPIED);
    Reply reply = new Reply().classes(classes);
    for (Copy copy : candidates) {
      reply.number(copy.state).text(copy.error);
      reply.number(copy.method == null ? 0 : outline.lineAt(copy.method.start));
      reply.number(copy.method == null ? 0 : outline.lineAt(copy.method.bodyEnd - 1));
    }
    return reply;
  }

  /** A syntax error would spill into the next copy, so each body is first parsed by itself. */
  private void keepWellFormed() throws IOException {
    if (live.isEmpty()) {
      return;
    }
    List<JavaFileObject> sources = new ArrayList<>();
    for (Copy copy : live) {
      sources.add(MemoryFiles.source(copy.number + ".java", "class C { C() " + copy.body + "}"));
    }
    Compilation parsed = new Compilation();
    Iterable<? extends CompilationUnitTree> units = javac.task(sources, parsed).parse();
    Set<String> malformed = new HashSet<>();
    parsed.errors.forEach(error -> malformed.add(error.getSource().getName()));
    List<Copy> all = new ArrayList<>(live);
    int index = 0;
    for (CompilationUnitTree unit : units) {
      Copy copy = all.get(index++);
      if (malformed.contains(unit.getSourceFile().getName()) || unit.getTypeDecls().size() != 1) {
        live.remove(copy);
        continue;
      }
      List<? extends Tree> members = ((ClassTree) unit.getTypeDecls().get(0)).getMembers();
      if (members.size() != 1) {
        live.remove(copy);
        copy.method = null;
        continue;
      }
      new TreeScanner<Void, Void>() {
        @Override
        public Void visitClass(ClassTree tree, Void nothing) {
          copy.needsOwnName = true;
          return null;
        }
      }.scan(members, null);
      copy.needsOwnName |= !delegation(copy.body).equals(delegation(copy.method.bodyIn(outline.text)));
    }
  }

  /** A constructor's call of another, as far as its first semicolon; else empty. */
  private static String delegation(String body) {
    Matcher call = DELEGATION.matcher(body);
    return call.find() ? call.group() : "";
  }

  private Map<String, byte[]> compileCopies() {
    if (!live.isEmpty()) {
      List<Copy> checked = withControls();
      reject(javac.check(source(checked, true)), checked);
    }
    // A local class records its method's name, and a new this(...) may lead back to the original.
    live.removeIf(copy -> copy.needsOwnName);
    while (!live.isEmpty()) {
      List<Copy> compiled = withControls();
      Compilation result = javac.compile(source(compiled, false));
      if (result.succeeded) {
        return result.classes;
      }
      reject(result, compiled);
    }
    return Collections.emptyMap();
  }

  private List<Copy> withControls() {
    List<Copy> copies = new ArrayList<>(live);
    Set<Outline.Method> controlled = new HashSet<>();
    for (Copy copy : live) {
      if (controlled.add(copy.method)) {
        Copy control = new Copy();
        control.control = true;
        control.method = copy.method;
        control.body = copy.method.bodyIn(outline.text);
        control.number = candidates.size() + controlled.size();
        copies.add(control);
      }
    }
    return copies;
  }

  private void reject(Compilation result, List<Copy> copies) {
    Map<Copy, String> errors = new HashMap<>();
    for (Diagnostic<? extends JavaFileObject> error : result.errors) {
      long at = error.getPosition();
      Copy culprit =
          copies.stream().filter(copy -> copy.start <= at && at < copy.end).findAny().orElse(null);
      if (culprit == null || culprit.control) {
        live.clear();
        return;
      }
      errors.computeIfAbsent(culprit, copy -> Compilation.describe(error, lineOf(copy, at)));
    }
    if (errors.isEmpty() && !result.succeeded) {
      live.clear();
    }
    errors.forEach(
        (copy, message) -> {
          copy.state = REJECTED;
          copy.error = message;
          live.remove(copy);
        });
  }

  /** The line that a place in a copy has in the candidate's own file. */
  private long lineOf(Copy copy, long at) {
    long lineBreaks =
        copy.body.chars().limit(Math.max(0, at - copy.bodyStart)).filter(c -> c == '\n').count();
    return outline.lineAt(copy.method.bodyStart) + lineBreaks;
  }

  /** The file with the copies at the end of their classes; when hollow, without other bodies. */
  private List<JavaFileObject> source(List<Copy> copies, boolean hollow) {
    StringBuilder out = new StringBuilder();
    TreeMap<Integer, List<Copy>> byOwnerEnd = new TreeMap<>();
    for (Copy copy : copies) {
      byOwnerEnd.computeIfAbsent(copy.method.ownerEnd, end -> new ArrayList<>()).add(copy);
    }
    int done = 0;
    for (Map.Entry<Integer, List<Copy>> owner : byOwnerEnd.entrySet()) {
      appendOriginal(out, done, owner.getKey(), hollow);
      done = owner.getKey();
      for (Copy copy : owner.getValue()) {
        copy.start = out.length();
        copy.bodyStart = out.append(copy.method.headerOfCopy(copy.number)).length();
        copy.end = out.append(copy.body).append('\n').length();
      }
    }
    appendOriginal(out, done, outline.text.length(), hollow);
    return Collections.singletonList(MemoryFiles.source(outline.path, out.toString()));
  }

  private void appendOriginal(StringBuilder out, int from, int to, boolean hollow) {
    int done = from;
    for (Outline.Method method : outline.methods) {
      // Constructors stay: they must assign the final fields and call a superclass's.
      if (hollow && !method.isConstructor() && from <= method.bodyStart && method.bodyEnd <= to) {
        out.append(outline.text, done, method.bodyStart).append("{throw null;}");
        done = method.bodyEnd;
      }
    }
    out.append(outline.text, done, to);
  }
}
