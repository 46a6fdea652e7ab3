package graftworker;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Map;

/** A message to graft, written field by field. */
final class Reply {
  private final ByteArrayOutputStream fields = new ByteArrayOutputStream();

  Reply number(int value) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      fields.write(value >>> shift);
    }
    return this;
  }

  Reply wide(long value) {
    return number((int) (value >>> 32)).number((int) value);
  }

  Reply flag(boolean value) {
    return number(value ? 1 : 0);
  }

  Reply bytes(byte[] value) {
    number(value.length);
    fields.write(value, 0, value.length);
    return this;
  }

  Reply text(String value) {
    return bytes(value.getBytes(StandardCharsets.UTF_8));
  }

  Reply bits(BitSet value) {
    return bytes(value.toByteArray());
  }

  Reply classes(Map<String, byte[]> classes) {
    number(classes.size());
    classes.forEach((name, content) -> text(name).bytes(content));
    return this;
  }

  byte[] frame() {
    int size = fields.size();
    return ByteBuffer.allocate(4 + size).putInt(size).put(fields.toByteArray()).array();
  }
}
