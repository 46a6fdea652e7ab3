package graftworker;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A message from graft, read field by field. */
final class Request {
  private final ByteBuffer fields;

  Request(byte[] frame) {
    fields = ByteBuffer.wrap(frame);
  }

  int number() {
    return fields.getInt();
  }

  long wide() {
    return fields.getLong();
  }

  boolean flag() {
    return number() != 0;
  }

  byte[] bytes() {
    byte[] bytes = new byte[number()];
    fields.get(bytes);
    return bytes;
  }

  String text() {
    return new String(bytes(), StandardCharsets.UTF_8);
  }

  List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (int left = number(); left > 0; left--) {
      texts.add(text());
    }
    return texts;
  }
}
