package graftworker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a probed expression calls. It records the state and the value each time that the expression
 * runs, and forces another value where a plan says so. {@code probing.rs} is the other end.
 */
public final class Oracle {
  private static final int SET = 1;
  private static final int ADD = 2;
  private static final int SCALE = 3;
  private static final int INVERT = 4;
  private static final int GENERATE = 5;
  private static final int ROWS_AT_EACH_END = 100;
  private static final int MOST_FORCED_ROWS = 300;
  private static final int MOST_RECORDED = 20_000;
  /** Enum constants are numbered from here, and other objects from 1 within their row. */
  private static final long FIRST_ENUM = 1000;

  private static volatile Oracle current;

  /** One run of the expression. */
  public static final class Row {
    /** Whether the cells are wanted. */
    public boolean records;

    private final Object[] cells;
    /** Null if this run does not count. */
    private Oracle oracle;

    private boolean isForced;

    Row(int width) {
      cells = new Object[width + 1];
    }

    public void put(int cell, Object number) {
      cells[cell] = number;
    }

    public void putObject(int cell, Object object) {
      cells[cell] = new Object[] {object};
    }

    /** Ends the cells that are computed beforehand. */
    public void close() {
      oracle.busy = null;
    }

    public <T> T keep(int cell, T number) {
      put(cell, number);
      return number;
    }

    public <T> T keepObject(int cell, T object) {
      putObject(cell, object);
      return object;
    }

    /** Whether the expression is to be evaluated. */
    public boolean enter() {
      return oracle == null || oracle.enter(this);
    }

    /** Whether the alternative of that number is to be evaluated in its place. */
    public boolean takes(int alternative) {
      return oracle.action == GENERATE && oracle.whole == alternative;
    }

    public boolean give(boolean value) {
      return give(value ? 1L : 0L) != 0;
    }

    public long give(long value) {
      long given = isForced ? oracle.force(value) : value;
      finish(given);
      return given;
    }

    public double give(double value) {
      double given = isForced ? oracle.force(value) : value;
      finish(given);
      return given;
    }

    public <T> T giveObject(T value) {
      finish(new Object[] {value});
      return value;
    }

    private void finish(Object value) {
      cells[cells.length - 1] = value;
    }
  }

  private final int action;
  private final long whole;
  private final double real;
  private final boolean skips;
  private final boolean records;
  private final int budget;
  private final Set<Integer> occurrences = new HashSet<>();
  private final List<Row> kept = new ArrayList<>();
  private final Deque<Row> latest = new ArrayDeque<>();
  /** A cell may call the probed method, which must then run as if it were not. */
  private volatile Thread busy;

  private int count;

  private Oracle(Request plan) {
    action = plan.number();
    whole = plan.wide();
    real = Double.longBitsToDouble(plan.wide());
    skips = plan.flag();
    records = plan.flag();
    budget = plan.number();
    for (int left = plan.number(); left > 0; left--) {
      occurrences.add(plan.number());
    }
  }

  static void begin(Request plan) {
    current = new Oracle(plan);
  }

  public static Row open(int width) {
    Row row = new Row(width);
    Oracle oracle = current;
    row.oracle = oracle != null && oracle.busy != Thread.currentThread() ? oracle : null;
    row.records = row.oracle != null && oracle.records && oracle.count < MOST_RECORDED;
    if (row.records) {
      oracle.busy = Thread.currentThread();
    }
    return row;
  }

  private synchronized boolean enter(Row row) {
    if (count >= budget) {
      throw new Error("the probed expression ran too often");
    }
    row.isForced = action != 0 && (occurrences.isEmpty() || occurrences.contains(count));
    count++;
    if (row.records && kept.size() < (row.isForced ? MOST_FORCED_ROWS : ROWS_AT_EACH_END)) {
      kept.add(row);
    } else if (row.records && latest.add(row) && latest.size() > ROWS_AT_EACH_END) {
      latest.remove();
    }
    return !row.isForced || action != GENERATE && !skips;
  }

  private long force(long value) {
    switch (action) {
      case SET:
        return whole;
      case ADD:
        return value + whole;
      case SCALE:
        return Math.round(value * real);
      case INVERT:
        return 1 - value;
      default:
        return value;
    }
  }

  private double force(double value) {
    return action == SET ? real : action == ADD ? value + real : action == SCALE ? value * real : value;
  }

  /** Ends the plan, if there is one, and tells what it saw. */
  static void report(Channel channel) {
    Oracle oracle = current;
    if (oracle != null) {
      channel.send(oracle.rows());
      current = null;
    }
  }

  private synchronized Reply rows() {
    kept.addAll(latest);
    Reply reply = new Reply().number(Recorder.PROBED).number(count).number(kept.size());
    for (Row row : kept) {
      Map<Object, Long> objects = new IdentityHashMap<>();
      reply.flag(row.isForced).number(row.cells.length);
      Arrays.stream(row.cells).forEach(cell -> write(cell, objects, reply));
    }
    return reply;
  }

  private static void write(Object cell, Map<Object, Long> objects, Reply reply) {
    if (cell == null) {
      reply.number(0);
    } else if (cell instanceof Double || cell instanceof Float) {
      reply.number(2).wide(Double.doubleToLongBits(((Number) cell).doubleValue()));
    } else if (cell instanceof Number) {
      reply.number(1).wide(((Number) cell).longValue());
    } else if (cell instanceof Object[]) {
      reply.number(1).wide(numberOf(((Object[]) cell)[0], objects));
    } else {
      reply.number(1).wide(cell instanceof Character ? (Character) cell : cell.equals(true) ? 1 : 0);
    }
  }

  private static long numberOf(Object object, Map<Object, Long> objects) {
    if (object instanceof Enum) {
      return FIRST_ENUM + ((Enum<?>) object).ordinal();
    }
    return object == null ? 0 : objects.computeIfAbsent(object, unseen -> objects.size() + 1L);
  }
}
