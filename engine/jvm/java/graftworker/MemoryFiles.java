package graftworker;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;

/** Keeps javac's output in memory, and remembers what each package holds. */
final class MemoryFiles extends ForwardingJavaFileManager<StandardJavaFileManager> {
  private final Map<List<Object>, List<JavaFileObject>> listings = new HashMap<>();
  private final Map<String, Output> classes = new LinkedHashMap<>();

  MemoryFiles(StandardJavaFileManager files) {
    super(files);
  }

  static JavaFileObject source(String path, String text) {
    return new SimpleJavaFileObject(new File(path).toURI(), Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
      }
    };
  }

  Map<String, byte[]> takeClasses() {
    Map<String, byte[]> taken = new LinkedHashMap<>();
    classes.forEach((name, output) -> taken.put(name, output.content.toByteArray()));
    classes.clear();
    return taken;
  }

  @Override
  public Iterable<JavaFileObject> list(
      Location location, String packageName, Set<Kind> kinds, boolean recurse) throws IOException {
    List<Object> key = Arrays.asList(location.getName(), packageName, kinds.toString(), recurse);
    List<JavaFileObject> listing = listings.get(key);
    if (listing == null) {
      listing = new ArrayList<>();
      for (JavaFileObject file : super.list(location, packageName, kinds, recurse)) {
        listing.add(new Input(file, super.inferBinaryName(location, file)));
      }
      listings.put(key, listing);
    }
    return listing;
  }

  @Override
  public String inferBinaryName(Location location, JavaFileObject file) {
    return file instanceof Input ? ((Input) file).name : super.inferBinaryName(location, file);
  }

  @Override
  public boolean isSameFile(FileObject one, FileObject other) {
    return one.toUri().equals(other.toUri());
  }

  @Override
  public JavaFileObject getJavaFileForOutput(
      Location location, String className, Kind kind, FileObject sibling) {
    Output output = new Output(className.replace('.', '/') + kind.extension, kind);
    if (kind == Kind.CLASS) {
      classes.put(className, output);
    }
    return output;
  }

  @Override
  public FileObject getFileForOutput(
      Location location, String packageName, String relativeName, FileObject sibling) {
    return new Output(packageName.replace('.', '/') + "/" + relativeName, Kind.OTHER);
  }

  /** A file that is read once. JDK 8's own entries of a jar cannot even be read twice. */
  private static final class Input extends ForwardingJavaFileObject<JavaFileObject> {
    final String name;
    private byte[] content;

    Input(JavaFileObject file, String name) {
      super(file);
      this.name = name;
    }

    @Override
    public InputStream openInputStream() throws IOException {
      if (content == null) {
        content = Libraries.readAll(super.openInputStream());
      }
      return new ByteArrayInputStream(content);
    }
  }

  /** A class, or a file that an annotation processor writes and javac may read back. */
  private static final class Output extends SimpleJavaFileObject {
    final ByteArrayOutputStream content = new ByteArrayOutputStream();

    Output(String path, Kind kind) {
      super(new File("/graft-output/" + path).toURI(), kind);
    }

    @Override
    public OutputStream openOutputStream() {
      content.reset();
      return content;
    }

    @Override
    public Writer openWriter() {
      return new OutputStreamWriter(openOutputStream(), StandardCharsets.UTF_8);
    }

    @Override
    public InputStream openInputStream() {
      return new ByteArrayInputStream(content.toByteArray());
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return new String(content.toByteArray(), StandardCharsets.UTF_8);
    }
  }
}
