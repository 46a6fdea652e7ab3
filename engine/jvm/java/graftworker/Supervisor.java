package graftworker;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;

/**
 * Runs tests on a thread of their own and ends those that overrun. It counts CPU time and time
 * spent waiting, never time spent ready to run, so a loaded machine causes no timeout.
 */
final class Supervisor {
  private static final long TICK_MILLIS = 25;
  private static final int MOST_IDLE_THREADS = 64;

  /** What one test may take, in milliseconds. */
  static final class Limits {
    /** CPU time without a step in the test's own code. */
    final int stall;

    final int cpu;
    final int waiting;

    Limits(Request request) {
      stall = request.number();
      cpu = request.number();
      waiting = request.number();
    }
  }

  /** What one test took. */
  static final class Cost {
    int wallMicros;
    int cpuMicros;
  }

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final ThreadGroup group = new ThreadGroup("main");
  private long lapWall;
  private long lapCpu;
  private long stepCpu;
  private long waitedMillis;
  private long lastStep;

  /** Returns false if the tests could not be ended, and the JVM must go. */
  boolean run(Runnable tests, ClassLoader loader, Limits limits, Recorder recorder) {
    Thread thread = new Thread(group, tests, "main");
    thread.setContextClassLoader(loader);
    lap();
    thread.start();
    while (!ends(thread, TICK_MILLIS)) {
      try {
        if (overran(thread, limits, recorder)) {
          recorder.interrupt(Recorder.TIMED_OUT, busiest(thread).getStackTrace());
          return loader instanceof CandidateLoader && stop(thread);
        }
      } catch (OutOfMemoryError theTestFilledTheHeap) {
        recorder.exhaustedMemory = true;
      }
    }
    return true;
  }

  /** Starts the clocks anew, and tells what they showed. */
  synchronized Cost lap() {
    long wall = System.nanoTime();
    long cpu = cpuNanos();
    Cost cost = new Cost();
    cost.wallMicros = (int) Math.min(Integer.MAX_VALUE, (wall - lapWall) / 1000);
    cost.cpuMicros = (int) Math.min(Integer.MAX_VALUE, Math.max(0, cpu - lapCpu) / 1000);
    lapWall = wall;
    lapCpu = cpu;
    stepCpu = cpu;
    waitedMillis = 0;
    return cost;
  }

  private synchronized boolean overran(Thread thread, Limits limits, Recorder recorder) {
    long cpu = cpuNanos();
    Thread busiest = busiest(thread);
    if (!isComputing(busiest)) {
      waitedMillis += TICK_MILLIS;
    }
    if (limits.stall < limits.cpu) {
      long step = step(busiest, recorder);
      if (step != lastStep) {
        lastStep = step;
        stepCpu = cpu;
      }
    }
    return (cpu - stepCpu) / 1_000_000 > limits.stall
        || (cpu - lapCpu) / 1_000_000 > limits.cpu
        || waitedMillis > limits.waiting;
  }

  /**
   * A number that changes when the test's own code moves on, or one more class loads. Those of
   * shared libraries count too, since a new JVM needs them all before its first test begins.
   */
  private static long step(Thread thread, Recorder recorder) {
    long classes = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
    return (classes << 32) + recorder.placeInTest(Arrays.asList(thread.getStackTrace()));
  }

  /** A thread blocked on a socket or a pipe counts as runnable, but stands in native code. */
  private static boolean isComputing(Thread thread) {
    if (thread.getState() != Thread.State.RUNNABLE) {
      return false;
    }
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length == 0
        || !stack[0].isNativeMethod()
        || !stack[0].getMethodName().matches("(?i).*(read|accept|poll|wait|connect|receive).*");
  }

  /** The thread that does a test's work: under a JUnit timeout it is not the one we started. */
  private Thread busiest(Thread main) {
    if (main.getState() != Thread.State.RUNNABLE) {
      for (Thread thread : members()) {
        if (isComputing(thread)) {
          return thread;
        }
      }
    }
    return main;
  }

  private long cpuNanos() {
    long sum = 0;
    for (long id : threads.getAllThreadIds()) {
      sum += Math.max(0, threads.getThreadCpuTime(id));
    }
    return sum;
  }

  private List<Thread> members() {
    Thread[] members = new Thread[group.activeCount() + 8];
    return Arrays.asList(members).subList(0, group.enumerate(members));
  }

  /** Returns false if threads that a candidate left could disturb the next. */
  boolean endStrayThreads() {
    List<Thread> strays = members();
    for (Thread stray : strays) {
      if (stray.getState() == Thread.State.RUNNABLE
          && !ends(stray, TICK_MILLIS)
          && stray.getState() == Thread.State.RUNNABLE
          && !stop(stray)) {
        return false;
      }
    }
    return strays.size() <= MOST_IDLE_THREADS;
  }

  /** {@code Thread.stop} saves a restart up to JDK 19; later ones refuse it. */
  private static boolean stop(Thread thread) {
    for (int attempt = 0; attempt < 8; attempt++) {
      thread.interrupt();
      try {
        Thread.class.getMethod("stop").invoke(thread);
      } catch (ReflectiveOperationException refused) {
        return ends(thread, TICK_MILLIS);
      }
      if (ends(thread, TICK_MILLIS)) {
        return true;
      }
    }
    return false;
  }

  private static boolean ends(Thread thread, long millis) {
    try {
      thread.join(millis);
    } catch (InterruptedException byATest) {
      return !thread.isAlive();
    }
    return !thread.isAlive();
  }

  static StackTraceElement[] exitingStack() {
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (StackTraceElement frame : stack) {
        if (frame.getClassName().equals("java.lang.Runtime")
            && frame.getMethodName().equals("exit")) {
          return stack;
        }
      }
    }
    return new StackTraceElement[0];
  }
}
