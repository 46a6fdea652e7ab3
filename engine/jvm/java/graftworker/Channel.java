package graftworker;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The pipes to graft. They are not the standard streams, so nothing a test prints reaches them. */
final class Channel {
  private final BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
  private final OutputStream replies;

  Channel(String requestPipe, String replyPipe) throws IOException {
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(new FileInputStream(requestPipe)));
    replies = new FileOutputStream(replyPipe);
    Thread listener = new Thread(() -> listen(in), "graft-listener");
    listener.setDaemon(true);
    listener.start();
  }

  /** Reads even while a test runs: the pipe's end is how we learn that graft was killed. */
  private void listen(DataInputStream in) {
    try {
      while (true) {
        byte[] frame = new byte[in.readInt()];
        in.readFully(frame);
        requests.add(new Request(frame));
      }
    } catch (IOException closed) {
      requests.clear();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  Request take() {
    while (true) {
      try {
        return requests.take();
      } catch (InterruptedException byATest) {
        continue;
      }
    }
  }

  synchronized void send(Reply reply) {
    try {
      replies.write(reply.frame());
    } catch (IOException closed) {
      Runtime.getRuntime().halt(0);
    }
  }
}
