package graftworker;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What outlives a candidate: the shared libraries, and the bytes of all other classes. */
final class Libraries {
  private static final ClassLoader PLATFORM = ClassLoader.getSystemClassLoader().getParent();
  private static final Definition ELSEWHERE = new Definition(null, null, false);

  /** A class that each candidate defines anew. */
  static final class Definition {
    final byte[] bytes;
    final CodeSource source;
    final boolean ofLibrary;

    Definition(byte[] bytes, CodeSource source, boolean ofLibrary) {
      this.bytes = bytes;
      this.source = source;
      this.ofLibrary = ofLibrary;
    }
  }

  final URLClassLoader shared;
  /** The project's folders, then the libraries that are not shared. It defines no class. */
  final URLClassLoader own;

  private final URLClassLoader project;
  private final Map<String, Definition> definitions = new ConcurrentHashMap<>();
  private volatile boolean leaked;

  Libraries(List<String> projectPath, List<String> privatePath, List<String> sharedPath)
      throws IOException {
    List<String> ownPath = new ArrayList<>(projectPath);
    ownPath.addAll(privatePath);
    project = new URLClassLoader(urls(projectPath), null);
    own = new URLClassLoader(urls(ownPath), null);
    shared =
        new URLClassLoader(urls(sharedPath), PLATFORM) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            leaked |= definition(name) != null;
            return super.findClass(name);
          }
        };
  }

  static URL[] urls(List<String> paths) throws IOException {
    URL[] urls = new URL[paths.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(paths.get(i)).toURI().toURL();
    }
    return urls;
  }

  /** Whether a shared library has asked for a class that only a candidate's loader can see. */
  boolean takeLeak() {
    boolean result = leaked;
    leaked = false;
    return result;
  }

  /** Null for a class of the JDK or of a shared library. */
  Definition definition(String name) throws ClassNotFoundException {
    Definition known = definitions.get(name);
    if (known == null) {
      try {
        known = read(name.replace('.', '/').concat(".class"));
      } catch (IOException unreadable) {
        throw new ClassNotFoundException(name, unreadable);
      }
      definitions.put(name, known);
    }
    return known == ELSEWHERE ? null : known;
  }

  private Definition read(String file) throws IOException {
    URL url = own.findResource(file);
    if (url == null || PLATFORM.getResource(file) != null) {
      return ELSEWHERE;
    }
    boolean ofLibrary = project.findResource(file) == null;
    if (ofLibrary && shared.findResource(file) != null) {
      return ELSEWHERE;
    }
    CodeSource source = new CodeSource(entryOf(url), (CodeSigner[]) null);
    return new Definition(readAll(url.openStream()), source, ofLibrary);
  }

  static byte[] readAll(InputStream stream) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream in = stream) {
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        bytes.write(buffer, 0, count);
      }
    }
    return bytes.toByteArray();
  }

  private URL entryOf(URL resource) {
    for (URL entry : own.getURLs()) {
      if (resource.toString().contains(entry.toString())) {
        return entry;
      }
    }
    return null;
  }
}
