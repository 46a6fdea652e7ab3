package graftworker;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Which tests of one class to run. A test is known by a key that is the same in every JVM. */
final class Selection {
  private static final Pattern IDENTITY_HASH = Pattern.compile("(@|/0x)[0-9a-f]{5,16}");

  final String className;
  /** Whether the keys are the tests to run; if not, they are those to leave out. */
  final boolean only;

  final Set<String> keys;
  final boolean stopAtFailure;
  private final Roster roster;
  private final Map<String, Integer> occurrences = new HashMap<>();

  Selection(Request request, Roster roster) {
    className = request.text();
    only = request.flag();
    keys = new LinkedHashSet<>(request.texts());
    stopAtFailure = request.flag();
    this.roster = roster;
  }

  boolean wants(String key) {
    return keys.contains(key) == only;
  }

  /** Whether a method must run, for its own sake or for one of its rows or repeats. */
  boolean wantsSomeRowOf(String key) {
    return wants(key)
        || only && keys.stream().anyMatch(it -> it.startsWith(key + "[") || it.startsWith(key + " ("));
  }

  /** Whether a test is here only because this class is a suite that lists the test's class. */
  boolean isBorrowed(String testClass) {
    return !testClass.equals(className) && roster.runsByItself(testClass);
  }

  /** The key of the next test of that name; call it once for each test, wanted or not. */
  String nextKey(String testClass, String method) {
    String stable = method.indexOf('@') < 0 ? method : IDENTITY_HASH.matcher(method).replaceAll("");
    String name = testClass.concat("#").concat(stable);
    Integer earlier = occurrences.get(name);
    int occurrence = earlier == null ? 1 : earlier + 1;
    occurrences.put(name, occurrence);
    return occurrence == 1 ? name : name + " (" + occurrence + ")";
  }
}
