package graftworker;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells graft what the tests of one class do, each before it starts so a crash has a culprit. */
final class Recorder {
  static final int STARTED = 1;
  static final int FINISHED = 2;
  static final int SET_UP = 3;
  static final int INITIALIZED = 4;
  static final int UNLOADABLE = 5;
  static final int DONE = 6;
  static final int PROBED = 7;

  static final int PASSED = 0;
  static final int FAILED = 1;
  static final int SKIPPED = 2;
  static final int TIMED_OUT = 3;
  static final int EXITED = 4;

  private static final String BROKEN_CLASS = "Could not initialize class ";
  private static final int LONGEST_MESSAGE = 2000;
  private static final int MOST_CAUSES = 8;
  private static final int MOST_FRAMES = 200;

  final Selection selection;
  volatile boolean exhaustedMemory;
  /** A class that outlives candidates has a failed initializer, maybe an earlier one's doing. */
  volatile boolean metBrokenClass;

  private final Set<String> testClasses = ConcurrentHashMap.newKeySet();
  private final Channel channel;
  private final Supervisor supervisor;
  private boolean running;
  private boolean closed;
  private boolean anyFailed;
  private int status;
  private Throwable failure;

  Recorder(Channel channel, Selection selection, Supervisor supervisor) {
    this.channel = channel;
    this.selection = selection;
    this.supervisor = supervisor;
  }

  /** Tests may be inherited, so the code of the class's parents is test code too. */
  void noteTestClass(Class<?> type) {
    for (Class<?> next = type; next != Object.class; next = next.getSuperclass()) {
      if (!next.getName().startsWith("junit.")) {
        testClasses.add(next.getName());
      }
    }
  }

  /** A number that stands for the lines of test code on a stack. */
  int placeInTest(Iterable<StackTraceElement> stack) {
    int place = 0;
    for (StackTraceElement frame : stack) {
      String name = frame.getClassName();
      if (testClasses.contains(name) || name.startsWith(selection.className + "$")) {
        place = 31 * place + frame.getLineNumber();
      }
    }
    return place;
  }

  synchronized boolean shouldStop() {
    return closed || (anyFailed && selection.stopAtFailure);
  }

  synchronized void start(String key, String name) {
    finish();
    reportSetUp();
    send(new Reply().number(STARTED).text(key).text(name));
    running = true;
    status = PASSED;
    failure = null;
  }

  /** Outside a test, the failure is that of the class, whose key is empty. */
  void fail(Throwable thrown) {
    boolean ofTheClass;
    synchronized (this) {
      ofTheClass = !running;
      if (ofTheClass) {
        start("", selection.className);
      }
      if (status != FAILED) {
        status = FAILED;
        failure = thrown;
      }
      anyFailed = true;
    }
    if (ofTheClass) {
      finish();
    }
  }

  synchronized void skip() {
    if (running && status == PASSED) {
      status = SKIPPED;
    }
  }

  void skipped(String key, String name) {
    start(key, name);
    skip();
    finish();
  }

  void finish() {
    // A throwable's methods are the project's code and may hang, so they run outside the lock.
    Throwable thrown;
    synchronized (this) {
      thrown = running ? failure : null;
    }
    List<StackTraceElement> frames = new ArrayList<>();
    for (Throwable cause : rootCauseFirst(thrown)) {
      Collections.addAll(frames, cause.getStackTrace());
      exhaustedMemory |= cause instanceof OutOfMemoryError;
      metBrokenClass |= cause instanceof NoClassDefFoundError && isSharedAndBroken(message(cause));
    }
    String exception = thrown == null ? "" : thrown.getClass().getName();
    report(exception, thrown == null ? "" : message(thrown), frames);
  }

  /** Ends the record of a test that will not end by itself. */
  synchronized void interrupt(int reason, StackTraceElement[] stack) {
    if (!running) {
      send(new Reply().number(STARTED).text("").text(selection.className));
      running = true;
    }
    status = reason;
    report("", "", Arrays.asList(stack));
    closed = true;
  }

  synchronized void unloadable(String reason) {
    send(new Reply().number(UNLOADABLE).text(reason));
  }

  /** Reports what ran since the last test, on behalf of the whole class. */
  synchronized void reportSetUp() {
    BitSet hits = takeCoverage();
    Supervisor.Cost cost = supervisor.lap();
    send(new Reply().number(SET_UP).number(cost.wallMicros).number(cost.cpuMicros).bits(hits));
  }

  private synchronized void report(
      String exception, String message, List<StackTraceElement> stack) {
    if (!running) {
      return;
    }
    running = false;
    Supervisor.Cost cost = supervisor.lap();
    Reply reply = new Reply().number(FINISHED).number(status);
    reply.number(cost.wallMicros).number(cost.cpuMicros).bits(takeCoverage());
    Set<StackTraceElement> frames = new LinkedHashSet<>(stack);
    int count = Math.min(frames.size(), MOST_FRAMES);
    reply.text(exception).text(message).number(placeInTest(frames)).number(count);
    for (StackTraceElement frame : new ArrayList<>(frames).subList(0, count)) {
      reply.text(frame.getClassName()).number(Math.max(0, frame.getLineNumber()));
    }
    send(reply);
  }

  private BitSet takeCoverage() {
    BitSet hits = Probes.take();
    for (Probes.Initializer initializer : Probes.takeInitializers()) {
      send(new Reply().number(INITIALIZED).number(initializer.owner).bits(initializer.hits));
    }
    return hits;
  }

  private void send(Reply reply) {
    if (!closed) {
      channel.send(reply);
    }
  }

  private static List<Throwable> rootCauseFirst(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable t = thrown; t != null && chain.size() < MOST_CAUSES; t = t.getCause()) {
      chain.add(0, t);
    }
    return chain;
  }

  private static String message(Throwable thrown) {
    try {
      String message = thrown.getMessage();
      return message == null ? "" : message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
    } catch (RuntimeException | StackOverflowError | LinkageError faultyGetMessage) {
      return "";
    }
  }

  private static boolean isSharedAndBroken(String message) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return message.startsWith(BROKEN_CLASS)
        && loader instanceof CandidateLoader
        && !((CandidateLoader) loader).defined(message.substring(BROKEN_CLASS.length()));
  }
}
