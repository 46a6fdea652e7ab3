package graftworker;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The project as one candidate leaves it, with static state of its own. */
final class CandidateLoader extends URLClassLoader {
  private final Libraries libraries;
  private final Set<String> packages = new HashSet<>();
  private Map<String, byte[]> patched;
  private volatile int libraryClasses;

  CandidateLoader(Libraries libraries, Map<String, byte[]> patched) {
    super(new URL[0], libraries.shared);
    this.libraries = libraries;
    this.patched = patched;
  }

  int libraryClasses() {
    return libraryClasses;
  }

  boolean defined(String name) {
    Class<?> type = findLoadedClass(name);
    return type != null && type.getClassLoader() == this;
  }

  /** Becomes another candidate's project, but keeps its static state. False if it cannot. */
  synchronized boolean swap(Map<String, byte[]> next) throws ClassNotFoundException {
    Set<String> names = new HashSet<>(patched.keySet());
    names.addAll(next.keySet());
    List<ClassDefinition> changed = new ArrayList<>();
    for (String name : names) {
      byte[] bytes = code(name, next);
      if (defined(name) && !Arrays.equals(bytes, code(name, patched))) {
        if (bytes == null) {
          return false;
        }
        changed.add(new ClassDefinition(findLoadedClass(name), bytes));
      }
    }
    if (!changed.isEmpty() && !Agent.redefine(changed)) {
      return false;
    }
    patched = next;
    return true;
  }

  private byte[] code(String name, Map<String, byte[]> candidate) throws ClassNotFoundException {
    Libraries.Definition original = libraries.definition(name);
    return candidate.getOrDefault(name, original == null ? null : original.bytes);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    if (name.startsWith("graftworker.")) {
      return Probes.class.getClassLoader().loadClass(name);
    }
    Libraries.Definition original = libraries.definition(name);
    byte[] bytes = patched.get(name);
    if (bytes == null && original == null) {
      return libraries.shared.loadClass(name);
    }
    bytes = bytes == null ? original.bytes : bytes;
    int dot = name.lastIndexOf('.');
    if (dot > 0 && packages.add(name.substring(0, dot))) {
      declarePackage(name.substring(0, dot));
    }
    libraryClasses += original != null && original.ofLibrary ? 1 : 0;
    return defineClass(name, bytes, 0, bytes.length, original == null ? null : original.source);
  }

  private void declarePackage(String name) {
    try {
      definePackage(name, null, null, null, null, null, null, null);
    } catch (IllegalArgumentException aLibraryHasItToo) {
      return;
    }
  }

  @Override
  public URL[] getURLs() {
    return libraries.own.getURLs();
  }

  @Override
  public URL getResource(String name) {
    URL own = libraries.own.findResource(name);
    return own != null ? own : libraries.shared.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> found = Collections.list(libraries.own.findResources(name));
    found.addAll(Collections.list(libraries.shared.getResources(name)));
    return Collections.enumeration(found);
  }
}
