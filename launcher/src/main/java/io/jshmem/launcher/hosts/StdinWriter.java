package io.jshmem.launcher.hosts;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The agent's half of remote input. Whenever a reader waits at PE 0's standard input, it asks the
 * launcher's {@link StdinReader} for a chunk and writes that to the pipe. It asks for one chunk at
 * a time, so that unread input cannot delay the news that the launcher has disconnected.
 */
final class StdinWriter {
  private static final int LARGEST_CHUNK = 64 * 1024;

  /** Each chunk costs a round trip, so after this many every chunk has the largest size. */
  private static final int EXACT_CHUNKS = 128;

  /** After this much input, the next chunk is requested without waiting for a reader. */
  private static final long BULK_BYTES = 1 << 20;

  private static final long LONGEST_PAUSE_MILLIS = 256;

  private final AgentConnection connection;
  private final BlockingQueue<Integer> reads = new LinkedBlockingQueue<>();
  private final BlockingQueue<byte[]> chunks = new LinkedBlockingQueue<>();

  StdinWriter(AgentConnection connection) {
    this.connection = connection;
  }

  void start(Process pe) {
    Thread.ofPlatform().name("jshmem-input").daemon().start(() -> feed(pe));
  }

  /** Called when {@code System.in} is about to wait for up to this many bytes. */
  void reading(int bytes) {
    // One is enough, and after the end of the input nobody empties the queue.
    if (reads.isEmpty()) {
      reads.add(bytes);
    }
  }

  /** Takes the launcher's answer, which is empty at the input's end. */
  void received(byte[] chunk) {
    chunks.add(chunk);
  }

  private void feed(Process pe) {
    try (OutputStream pipe = pe.getOutputStream()) {
      PipeReaders others = new PipeReaders(pe.toHandle());
      long bytes = 0;
      for (int count = 0; ; count = Math.min(count + 1, EXACT_CHUNKS)) {
        int wanted = bytes < BULK_BYTES ? awaitReader(others) : LARGEST_CHUNK;
        int size = count < EXACT_CHUNKS ? Math.min(wanted, LARGEST_CHUNK) : LARGEST_CHUNK;
        connection.send(new LauncherMessage(Kind.INPUT_REQUEST, size));
        byte[] chunk = chunks.take();
        if (chunk.length == 0) {
          return;
        }
        reads.clear(); // This chunk answers them too.
        pipe.write(chunk);
        pipe.flush();
        bytes += chunk.length;
      }
    } catch (IOException | InterruptedException e) {
      // PE 0 wants no more.
    }
  }

  private int awaitReader(PipeReaders others) throws InterruptedException {
    for (long pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      Integer announced = reads.poll(pause, TimeUnit.MILLISECONDS);
      OptionalInt wanted = announced != null ? OptionalInt.of(announced) : others.wanted();
      if (wanted.isPresent()) {
        return wanted.getAsInt();
      }
    }
  }
}
