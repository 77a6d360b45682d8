package io.jshmem.launcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Collects what one PE writes to one stream, and passes it on in whole lines. Thread-safe. */
public final class LineBuffer extends OutputStream {

  /** A longer line is passed on in pieces, between which another PE's line may come. */
  private static final int LONGEST_LINE = 64 << 20;

  private final OutputSink target;
  private final byte[] tag;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private boolean atLineStart = true;
  private byte[] omitted = {};

  /** Creates a buffer that puts the tag, which may be empty, before each line. */
  public LineBuffer(OutputSink target, String tag) {
    this.target = target;
    this.tag = tag.getBytes(UTF_8);
  }

  /** Makes it drop a line if that comes first, and returns it. */
  public synchronized LineBuffer omitting(String line) {
    omitted = line.isEmpty() ? new byte[0] : (new String(tag, UTF_8) + line).getBytes(UTF_8);
    return this;
  }

  /** Returns the tag of a PE's lines. */
  public static String tag(int pe) {
    return "[" + pe + "] ";
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int whole = end;
    while (whole > offset && bytes[whole - 1] != '\n') {
      whole--;
    }
    if (whole > offset) {
      append(bytes, offset, whole);
      passOn();
    }
    append(bytes, whole, end);
    if (pending.size() > LONGEST_LINE) {
      passOn();
    }
  }

  @Override
  public synchronized void close() {
    passOn();
  }

  private void append(byte[] bytes, int from, int to) {
    for (int start = from, next = from; start < to; start = next) {
      while (next < to && bytes[next] != '\n') {
        next++;
      }
      next = Math.min(next + 1, to);
      if (atLineStart) {
        pending.writeBytes(tag);
      }
      pending.write(bytes, start, next - start);
      atLineStart = bytes[next - 1] == '\n';
    }
  }

  private void passOn() {
    byte[] bytes = pending.toByteArray();
    if (omitted.length > 0
        && Arrays.equals(
            bytes, 0, Math.min(bytes.length, omitted.length), omitted, 0, omitted.length)) {
      bytes = Arrays.copyOfRange(bytes, omitted.length, bytes.length);
    }
    omitted = new byte[0];
    target.write(this, bytes, bytes.length);
    pending.reset();
  }
}
