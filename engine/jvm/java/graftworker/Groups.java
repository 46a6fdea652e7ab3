package graftworker;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Evaluates Jupiter's tag expressions and Surefire's group expressions for one test. */
final class Groups {
  private static final Pattern TOKEN =
      Pattern.compile("(any|none)\\(\\)|&&|\\|\\||[&|!(),]|[^\\s&|!(),]+");

  private final Deque<String> tokens = new ArrayDeque<>();
  private final Collection<String> groups;

  private Groups(String expression, Collection<String> groups) {
    for (Matcher token = TOKEN.matcher(expression); token.find(); ) {
      tokens.add(token.group());
    }
    this.groups = groups;
  }

  static boolean match(String expression, Collection<String> groups) {
    return new Groups(expression, groups).either();
  }

  private boolean either() {
    boolean holds = both();
    while (takes("|", "||", ",", "OR")) {
      holds |= both();
    }
    return holds;
  }

  private boolean both() {
    boolean holds = one();
    while (takes("&", "&&", "AND")) {
      holds &= one();
    }
    return holds;
  }

  private boolean one() {
    if (takes("!", "NOT")) {
      return !one();
    }
    if (takes("(")) {
      boolean holds = either();
      takes(")");
      return holds;
    }
    String name = tokens.isEmpty() ? "" : tokens.remove();
    if (name.endsWith("()")) {
      return groups.isEmpty() == name.equals("none()");
    }
    // TestNG's groups may end in a wildcard.
    String start = name.endsWith(".*") ? name.substring(0, name.length() - 2) : null;
    return groups.stream().anyMatch(it -> start == null ? it.equals(name) : it.startsWith(start));
  }

  private boolean takes(String... choices) {
    boolean isNext = Arrays.asList(choices).contains(tokens.peek());
    if (isNext) {
      tokens.remove();
    }
    return isNext;
  }
}
