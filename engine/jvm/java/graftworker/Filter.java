package graftworker;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/** The tests that the build leaves out by framework, name or group. graft sets the properties. */
final class Filter {
  private static final String FRAMEWORKS = System.getProperty("graft.frameworks");
  private static final String GROUPS = System.getProperty("graft.groups");
  private static final String EXCLUDED_GROUPS = System.getProperty("graft.excludedGroups");
  private static final Pattern NAMES = pattern("graft.names");
  private static final Pattern EXCLUDED_NAMES = pattern("graft.excludedNames");

  private Filter() {}

  private static Pattern pattern(String property) {
    String regex = System.getProperty(property);
    return regex == null ? null : Pattern.compile(regex);
  }

  static boolean allowsFramework(String name) {
    return FRAMEWORKS == null || Arrays.asList(FRAMEWORKS.split(",")).contains(name);
  }

  static boolean isSet() {
    return asksForGroups() || NAMES != null || EXCLUDED_NAMES != null;
  }

  static boolean asksForGroups() {
    return GROUPS != null || EXCLUDED_GROUPS != null;
  }

  /** {@code test} reads {@code p.Class#method}, perhaps with a row after it. */
  static boolean allows(String test, Collection<String> groups) {
    if (!isSet()) {
      return true;
    }
    String name = test.split("[\\[(]")[0].trim().replace('#', '.');
    return (NAMES == null || NAMES.matcher(name).matches())
        && (EXCLUDED_NAMES == null || !EXCLUDED_NAMES.matcher(name).matches())
        && (GROUPS == null || Groups.match(GROUPS, groups))
        && (EXCLUDED_GROUPS == null || !Groups.match(EXCLUDED_GROUPS, groups));
  }

  /** A JUnit 4 category goes by its names and by those of its supertypes. */
  static void addCategory(Class<?> category, List<String> groups) {
    if (category != null) {
      groups.add(category.getName());
      groups.add(category.getSimpleName());
      addCategory(category.getSuperclass(), groups);
      for (Class<?> parent : category.getInterfaces()) {
        addCategory(parent, groups);
      }
    }
  }
}
