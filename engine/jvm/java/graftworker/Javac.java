package graftworker;

import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** javac for one set of sources, with its classpath kept open between compilations. */
final class Javac {
  private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

  /** How one set of sources is compiled. */
  static final class Settings {
    final String encoding;
    final List<String> options;
    final List<String> classpath;

    Settings(Request request) {
      encoding = request.text();
      options = request.texts();
      classpath = request.texts();
    }

    List<Object> key() {
      return Arrays.asList(encoding, options, classpath);
    }

    String decode(byte[] source) {
      return new String(source, Charset.forName(encoding));
    }

    StandardJavaFileManager open() throws IOException {
      StandardJavaFileManager files =
          COMPILER.getStandardFileManager(ignored -> {}, Locale.ROOT, Charset.forName(encoding));
      List<File> entries = new ArrayList<>();
      classpath.forEach(entry -> entries.add(new File(entry)));
      files.setLocation(StandardLocation.CLASS_PATH, entries);
      files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
      return files;
    }

    boolean mayProcessAnnotations() throws IOException {
      if (options.contains("-proc:none")) {
        return false;
      }
      if (options.stream().anyMatch(option -> option.matches("--?processor.*|-Xplugin.*"))) {
        return true;
      }
      try (URLClassLoader loader = new URLClassLoader(Libraries.urls(classpath), null)) {
        return loader.findResource("META-INF/services/javax.annotation.processing.Processor")
            != null;
      }
    }
  }

  final boolean processesAnnotations;
  private final MemoryFiles files;
  private final List<String> options;

  Javac(Settings settings) throws IOException {
    files = new MemoryFiles(settings.open());
    processesAnnotations = settings.mayProcessAnnotations();
    options = new ArrayList<>(settings.options);
    options.removeIf(option -> option.matches("-Werror.*|-Xlint.*|-Xdoclint.*"));
    Collections.addAll(options, "-nowarn", "-Xlint:none", "-Xmaxerrs", "100000");
    if (!processesAnnotations) {
      options.add("-proc:none");
    }
  }

  /** Compiles files on disk into a folder, as the project's own build would. */
  static Compilation build(Settings settings, String output, List<String> paths) {
    Compilation result = new Compilation();
    try (StandardJavaFileManager files = settings.open()) {
      files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(new File(output)));
      Iterable<? extends JavaFileObject> sources = files.getJavaFileObjectsFromStrings(paths);
      result.succeeded =
          COMPILER.getTask(new StringWriter(), files, result, settings.options, null, sources).call();
    } catch (IOException | RuntimeException | StackOverflowError failure) {
      result.abort(failure);
    }
    return result;
  }

  Compilation compile(List<JavaFileObject> sources) {
    Compilation result = new Compilation();
    try {
      result.succeeded = task(sources, result).call();
    } catch (RuntimeException | StackOverflowError failure) {
      result.abort(failure);
    }
    result.classes.putAll(files.takeClasses());
    return result;
  }

  /** Finds errors without generating code. */
  Compilation check(List<JavaFileObject> sources) {
    Compilation result = new Compilation();
    try {
      task(sources, result).analyze();
      result.succeeded = result.errors.isEmpty();
    } catch (IOException | RuntimeException | StackOverflowError failure) {
      result.abort(failure);
    }
    return result;
  }

  JavacTask task(List<JavaFileObject> sources, Compilation result) {
    return (JavacTask) COMPILER.getTask(new StringWriter(), files, result, options, null, sources);
  }
}
