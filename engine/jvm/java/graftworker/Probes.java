package graftworker;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** What instrumented classes write to. */
public final class Probes {
  /** Final, so that the JIT turns a probe into one store. */
  public static final boolean[] HITS = new boolean[Integer.getInteger("graft.probes", 0)];

  /** Which candidate runs, in a class that holds many behind a switch. */
  public static int variant;

  private static final BitSet PENDING = new BitSet();
  private static final List<Initializer> OPEN = new ArrayList<>();
  private static final List<Initializer> CLOSED = new ArrayList<>();

  /** The lines that ran during one class's static initializer. */
  static final class Initializer {
    final int owner;
    final BitSet hits = new BitSet();

    Initializer(int owner) {
      this.owner = owner;
    }
  }

  private Probes() {}

  public static synchronized void enterInitializer(int owner) {
    collect();
    OPEN.add(new Initializer(owner));
  }

  public static synchronized void leaveInitializer(int owner) {
    collect();
    for (int i = OPEN.size() - 1; i >= 0; i--) {
      if (OPEN.get(i).owner == owner) {
        CLOSED.add(OPEN.remove(i));
      }
    }
  }

  /** Stands in for {@code Runtime.halt}, which would give no chance to report coverage. */
  public static void halt(Runtime runtime, int status) {
    runtime.exit(status);
  }

  static synchronized BitSet take() {
    collect();
    // An initializer that threw never said that it left.
    CLOSED.addAll(OPEN);
    OPEN.clear();
    BitSet hits = (BitSet) PENDING.clone();
    PENDING.clear();
    return hits;
  }

  static synchronized List<Initializer> takeInitializers() {
    List<Initializer> taken = new ArrayList<>(CLOSED);
    CLOSED.clear();
    return taken;
  }

  private static void collect() {
    BitSet hits = new BitSet();
    for (int probe = 0; probe < HITS.length; probe++) {
      if (HITS[probe]) {
        hits.set(probe);
      }
    }
    Arrays.fill(HITS, 0, hits.length(), false);
    PENDING.or(hits);
    for (Initializer initializer : OPEN) {
      initializer.hits.or(hits);
    }
  }
}
