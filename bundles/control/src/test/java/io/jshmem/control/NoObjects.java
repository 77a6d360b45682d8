package io.jshmem.control;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import org.jspecify.annotations.Nullable;

/** The replicated objects of a job that has none. A command is its own reply. */
final class NoObjects implements ObjectState {
  @Override
  public byte @Nullable [] apply(MemberId sender, byte[] command, MemberTable members) {
    return command;
  }

  @Override
  public void onMembersChanged(MemberTable members) {}

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public Copy copy() {
    throw new UnsupportedOperationException();
  }

  @Override
  public StateMachine.Restore restore() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void write(Encoder out) {}

  @Override
  public void read(Decoder in) {}
}
