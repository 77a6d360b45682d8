package io.jshmem.itests.jakarta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The lines that a process prints, and a way to wait for one. */
final class Output {
  private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(3);

  private final List<String> lines = new ArrayList<>();
  private boolean ended;

  Output(Process process) {
    Thread.ofPlatform().daemon().start(() -> read(process));
  }

  /** Returns the number of the next line. */
  synchronized int mark() {
    return lines.size();
  }

  /** Returns the first line from a mark on that has this text. */
  synchronized String await(int mark, String text) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_WAIT_NANOS;
    for (int next = mark; ; next++) {
      while (next == lines.size()) {
        long left = deadline - System.nanoTime();
        if (ended || left <= 0) {
          throw new AssertionError("no line has '" + text + "':\n" + since(mark));
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      if (lines.get(next).contains(text)) {
        return lines.get(next);
      }
    }
  }

  synchronized String since(int mark) {
    return String.join("\n", lines.subList(mark, lines.size()));
  }

  private void read(Process process) {
    try (BufferedReader reader = process.inputReader(UTF_8)) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        add(line);
      }
    } catch (IOException e) {
      add(e.toString());
    }
    synchronized (this) {
      ended = true;
      notifyAll();
    }
  }

  private synchronized void add(String line) {
    lines.add(line);
    notifyAll();
  }
}
