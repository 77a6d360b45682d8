package io.jshmem.control;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of the whole state: first the replicated objects, and once those are current, the rest
 * as it is at that moment. Each part has some bytes of the one and some of the other.
 */
final class JobSnapshot implements StateMachine.Snapshot {
  private static final int PART_BYTES = 128 << 10;

  /** Puts the parts together again. */
  static final class Builder implements StateMachine.Restore {
    private final JobState state;
    private final StateMachine.Restore objects;
    private final ByteArrayOutputStream rest = new ByteArrayOutputStream();

    Builder(JobState state) {
      this.state = state;
      this.objects = state.objects().restore();
    }

    @Override
    public void add(byte[] part) {
      Decoder in = LogEntry.versioned(part);
      objects.add(in.getBytes());
      rest.writeBytes(in.getBytes());
    }

    @Override
    public void finish() {
      objects.finish();
      state.restore(rest.toByteArray());
    }

    @Override
    public void close() {
      objects.close();
    }
  }

  private final JobState state;
  private final ObjectState.Copy objects;
  private byte[] rest = {};
  private int sent;
  private long index = -1;

  JobSnapshot(JobState state) {
    this.state = state;
    this.objects = state.objects().copy();
  }

  @Override
  public byte @Nullable [] nextPart() {
    byte[] contents = index < 0 ? objects.nextPart() : new byte[0];
    if (contents == null) {
      return null;
    }
    if (index < 0 && objects.isCurrent()) {
      objects.close();
      index = state.index();
      rest = state.snapshot();
    }
    int from = sent;
    sent = Math.min(rest.length, from + PART_BYTES);
    return new Encoder()
        .putInt(LogEntry.VERSION)
        .putBytes(contents)
        .putBytes(Arrays.copyOfRange(rest, from, sent))
        .toBytes();
  }

  @Override
  public long index() {
    return index;
  }

  @Override
  public boolean isComplete() {
    return index >= 0 && sent == rest.length;
  }

  @Override
  public void close() {
    objects.close();
  }
}
