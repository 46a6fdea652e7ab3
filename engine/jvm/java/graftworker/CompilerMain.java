package graftworker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.JavaFileObject;

/** A JVM that only compiles, so that no candidate can cost us a warm javac. */
public final class CompilerMain {
  private static final int BUILD = 1;
  private static final int COMPILE = 2;
  private static final int BATCH = 3;

  private final Map<List<Object>, Javac> compilers = new HashMap<>();
  private Outline outline;

  private CompilerMain() {}

  public static void main(String[] pipes) throws IOException {
    Channel channel = new Channel(pipes[0], pipes[1]);
    channel.send(new Reply());
    CompilerMain server = new CompilerMain();
    while (true) {
      channel.send(server.answer(channel.take()));
    }
  }

  private Reply answer(Request request) throws IOException {
    int kind = request.number();
    Javac.Settings settings = new Javac.Settings(request);
    switch (kind) {
      case BUILD:
        return Javac.build(settings, request.text(), request.texts()).write(new Reply());
      case COMPILE:
        return compile(settings, request);
      case BATCH:
        return batch(settings, request);
      default:
        throw new IOException("unknown request " + kind);
    }
  }

  private Javac warm(Javac.Settings settings) throws IOException {
    Javac javac = compilers.get(settings.key());
    if (javac == null) {
      javac = new Javac(settings);
      compilers.put(settings.key(), javac);
    }
    return javac;
  }

  private Reply compile(Javac.Settings settings, Request request) throws IOException {
    List<JavaFileObject> sources = new ArrayList<>();
    for (int left = request.number(); left > 0; left--) {
      sources.add(MemoryFiles.source(request.text(), settings.decode(request.bytes())));
    }
    return warm(settings).compile(sources).write(new Reply());
  }

  private Reply batch(Javac.Settings settings, Request request) throws IOException {
    Javac javac = warm(settings);
    String path = request.text();
    byte[] original = Files.readAllBytes(Paths.get(path));
    if (outline == null || !outline.path.equals(path)) {
      outline = new Outline(javac, path, settings.decode(original));
    }
    Batch batch = new Batch(javac, outline);
    for (int left = request.number(); left > 0; left--) {
      batch.add(settings.decode(splice(original, request)));
    }
    return batch.compile();
  }

  /** A candidate travels as the bytes between what it shares with the original at either end. */
  private static byte[] splice(byte[] original, Request request) {
    int head = request.number();
    int tail = request.number();
    byte[] middle = request.bytes();
    byte[] whole = new byte[head + middle.length + tail];
    System.arraycopy(original, 0, whole, 0, head);
    System.arraycopy(middle, 0, whole, head, middle.length);
    System.arraycopy(original, original.length - tail, whole, head + middle.length, tail);
    return whole;
  }
}
