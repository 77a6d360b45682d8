package io.jshmem.simulator;

import io.jshmem.spi.StateMachine;
import java.util.List;

/** A state machine of which a subclass changes or watches a part. */
class ForwardingStateMachine implements StateMachine {
  private final StateMachine machine;

  ForwardingStateMachine(StateMachine machine) {
    this.machine = machine;
  }

  @Override
  public long index() {
    return machine.index();
  }

  @Override
  public void apply(long index, byte[] command) {
    machine.apply(index, command);
  }

  @Override
  public boolean isCollectingReports() {
    return machine.isCollectingReports();
  }

  @Override
  public Snapshot snapshot() {
    return machine.snapshot();
  }

  @Override
  public Restore restore() {
    return machine.restore();
  }

  @Override
  public long bytes() {
    return machine.bytes();
  }

  @Override
  public List<Member> members() {
    return machine.members();
  }

  @Override
  public List<String> expelled() {
    return machine.expelled();
  }

  @Override
  public byte[] removal(Member member) {
    return machine.removal(member);
  }
}
