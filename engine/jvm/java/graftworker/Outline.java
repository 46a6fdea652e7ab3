package graftworker;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the methods of an unpatched file lie. Those of local classes belong to their host. */
final class Outline {
  final String path;
  final String text;
  final List<Method> methods = new ArrayList<>();
  private final CompilationUnitTree unit;
  private final SourcePositions positions;

  Outline(Javac javac, String path, String text) throws IOException {
    this.path = path;
    this.text = text;
    JavacTask task =
        javac.task(Collections.singletonList(MemoryFiles.source(path, text)), new Compilation());
    unit = task.parse().iterator().next();
    positions = Trees.instance(task).getSourcePositions();
    unit.getTypeDecls().forEach(this::collect);
  }

  private void collect(Tree tree) {
    if (!(tree instanceof ClassTree)) {
      return;
    }
    for (Tree member : ((ClassTree) tree).getMembers()) {
      if (member instanceof MethodTree && ((MethodTree) member).getBody() != null) {
        methods.add(new Method((ClassTree) tree, (MethodTree) member));
      } else {
        collect(member);
      }
    }
  }

  private int start(Tree tree) {
    return (int) positions.getStartPosition(unit, tree);
  }

  private int end(Tree tree) {
    return (int) positions.getEndPosition(unit, tree);
  }

  int lineAt(int offset) {
    return (int) unit.getLineMap().getLineNumber(offset);
  }

  /** The method whose body holds every difference between the file and the candidate, or null. */
  Method edited(String candidate) {
    int shorter = Math.min(text.length(), candidate.length());
    int head = 0;
    while (head < shorter && text.charAt(head) == candidate.charAt(head)) {
      head++;
    }
    int growth = candidate.length() - text.length();
    for (int i = methods.size() - 1; i >= 0; i--) {
      Method method = methods.get(i);
      if (method.bodyStart < head) {
        int brace = method.bodyEnd - 1;
        boolean sameTail =
            brace + growth > method.bodyStart
                && text.regionMatches(brace, candidate, brace + growth, text.length() - brace);
        return sameTail ? method : null;
      }
    }
    return null;
  }

  /** A method or constructor with a body. */
  final class Method {
    final int start;
    final int bodyStart;
    final int bodyEnd;
    /** The closing brace of its class. */
    final int ownerEnd;

    private final MethodTree tree;

    Method(ClassTree owner, MethodTree tree) {
      this.tree = tree;
      start = start(tree);
      bodyStart = start(tree.getBody());
      bodyEnd = end(tree.getBody());
      ownerEnd = end(owner) - 1;
    }

    boolean isConstructor() {
      return tree.getName().contentEquals("<init>");
    }

    String bodyIn(String version) {
      return version.substring(bodyStart, bodyEnd + version.length() - text.length());
    }

    /**
     * The declaration of a copy that can stand beside the original. A method gets another name; a
     * constructor gets more parameters, whose types spell the number in binary.
     */
    String headerOfCopy(int number) {
      StringBuilder header = new StringBuilder(text.substring(start, bodyStart));
      int afterModifiers = Math.max(0, end(tree.getModifiers()) - start);
      if (isConstructor()) {
        addParameters(header, afterModifiers, number);
      } else {
        Pattern name = Pattern.compile(Pattern.quote(tree.getName().toString()) + "(?=\\s*\\()");
        Matcher found = name.matcher(header);
        if (found.find(afterModifiers)) {
          header.insert(found.end(), "$graft$" + number + "$");
        }
      }
      for (AnnotationTree annotation : tree.getModifiers().getAnnotations()) {
        if (annotation.getAnnotationType().toString().matches(".*(Override|SafeVarargs)")) {
          for (int i = start(annotation); i < end(annotation); i++) {
            header.setCharAt(i - start, ' ');
          }
        }
      }
      return header.toString();
    }

    private void addParameters(StringBuilder header, int afterModifiers, int number) {
      StringBuilder marks = new StringBuilder();
      for (int bit = 7; bit >= 0; bit--) {
        marks.append((number >> bit & 1) == 0 ? "boolean" : "char").append(" graft$" + bit + ", ");
      }
      marks.append("java.lang.Void graft$");
      List<? extends VariableTree> parameters = tree.getParameters();
      if (parameters.isEmpty()) {
        header.insert(header.indexOf("(", afterModifiers) + 1, marks);
        return;
      }
      VariableTree last = parameters.get(parameters.size() - 1);
      int from = start(last) - start;
      int to = end(last) - start;
      header.replace(from, to, header.substring(from, to).replace("...", "[]") + ", " + marks);
    }
  }
}
