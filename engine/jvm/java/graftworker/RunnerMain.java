package graftworker;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** A JVM that runs tests: those on its own classpath, or each candidate's in a new loader. */
public final class RunnerMain {
  private static final int ISOLATE = 1;
  private static final int LOAD = 2;
  private static final int RUN = 3;
  private static final int DESCRIBE = 4;
  private static final int ROSTER = 5;
  private static final int SWAP = 6;
  private static final int SELECT = 7;
  private static final int PLAN = 8;
  private static final int MOST_LOADED_CLASSES = 60_000;

  private final Channel channel;
  private final Supervisor supervisor = new Supervisor();
  private final GlobalState pristine = new GlobalState();
  private final Roster roster = new Roster();
  private Libraries libraries;
  private ClassLoader loader = ClassLoader.getSystemClassLoader();
  private volatile Recorder recorder;

  private RunnerMain(Channel channel) {
    this.channel = channel;
  }

  public static void main(String[] pipes) throws IOException, ClassNotFoundException {
    Channel channel = new Channel(pipes[0], pipes[1]);
    silence();
    RunnerMain server = new RunnerMain(channel);
    Runtime.getRuntime().addShutdownHook(new Thread(server::reportExit));
    channel.send(new Reply());
    try {
      while (true) {
        server.answer(channel.take());
      }
    } finally {
      // Threads that tests left behind must not keep a broken JVM alive.
      Runtime.getRuntime().halt(1);
    }
  }

  private static void silence() {
    OutputStream nowhere =
        new OutputStream() {
          @Override
          public void write(int ignored) {}

          @Override
          public void write(byte[] ignored, int from, int length) {}
        };
    System.setOut(new PrintStream(nowhere));
    System.setErr(new PrintStream(nowhere));
  }

  private void answer(Request request) throws IOException, ClassNotFoundException {
    int kind = request.number();
    switch (kind) {
      case ISOLATE:
        libraries = new Libraries(request.texts(), request.texts(), request.texts());
        break;
      case LOAD:
        loader = new CandidateLoader(libraries, nextCandidate(request));
        break;
      case SWAP:
        channel.send(new Reply().flag(((CandidateLoader) loader).swap(nextCandidate(request))));
        break;
      case SELECT:
        Probes.variant = request.number();
        restore();
        break;
      case PLAN:
        Oracle.begin(request);
        break;
      case RUN:
        run(request);
        break;
      case DESCRIBE:
        channel.send(
            new Reply()
                .text(TimeZone.getDefault().getID())
                .text(Locale.getDefault().toLanguageTag()));
        break;
      case ROSTER:
        roster.addAll(request.texts());
        break;
      default:
        throw new IOException("unknown request " + kind);
    }
  }

  /** Reads its classes, and undoes what the last one did to the JVM. */
  private Map<String, byte[]> nextCandidate(Request request) {
    Map<String, byte[]> patched = new HashMap<>();
    for (int left = request.number(); left > 0; left--) {
      patched.put(request.text(), request.bytes());
    }
    restore();
    return patched;
  }

  private void restore() {
    pristine.restore();
    silence();
  }

  private void run(Request request) {
    Selection selection = new Selection(request, roster);
    Supervisor.Limits limits = new Supervisor.Limits(request);
    Recorder current = new Recorder(channel, selection, supervisor);
    ClassLoader tests = loader;
    recorder = current;
    boolean healthy = supervisor.run(() -> Frameworks.run(tests, current), tests, limits, current);
    recorder = null;
    Oracle.report(channel);
    boolean isolated = libraries != null;
    if (isolated) {
      healthy = healthy && supervisor.endStrayThreads() && !current.exhaustedMemory && hasRoom();
    }
    channel.send(
        new Reply()
            .number(Recorder.DONE)
            .flag(healthy && !current.metBrokenClass)
            .flag(current.metBrokenClass)
            .flag(isolated && libraries.takeLeak())
            .number(isolated ? ((CandidateLoader) tests).libraryClasses() : 0)
            .number(isolated ? 0 : retainedMegabytes()));
  }

  /** Whether what earlier candidates leaked still leaves room for the next. */
  private static boolean hasRoom() {
    Runtime runtime = Runtime.getRuntime();
    if (runtime.totalMemory() - runtime.freeMemory() > runtime.maxMemory() / 2) {
      System.gc();
      return runtime.totalMemory() - runtime.freeMemory() < runtime.maxMemory() / 4;
    }
    return ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() < MOST_LOADED_CLASSES;
  }

  private static int retainedMegabytes() {
    long bytes = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      MemoryUsage afterCollection = pool.getCollectionUsage();
      if (pool.getType() == MemoryType.HEAP && afterCollection != null) {
        bytes += afterCollection.getUsed();
      }
    }
    return (int) (bytes >> 20);
  }

  private void reportExit() {
    Recorder current = recorder;
    if (current != null) {
      current.interrupt(Recorder.EXITED, Supervisor.exitingStack());
    }
    Runtime.getRuntime().halt(1);
  }
}
