package io.jshmem.runtime.team;

import io.jshmem.Context;
import io.jshmem.Team;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.support.ProgressLock;
import java.lang.invoke.VarHandle;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A context. All contexts of a PE share its routes, so ordering and completing one may do the same
 * for operations of another that go to the same PEs, which the specification allows.
 */
public final class TeamContext implements Context {
  private final UntypedTeam team;
  private final TeamMembers members;
  private final LocalPe pe;
  private final Routes routes;
  private final Consumer<TeamContext> onClose;
  private final PeerWindow[] peers;
  private final ProgressLock lock = new ProgressLock(false);
  private final Set<Runnable> revocations = new HashSet<>();
  private volatile boolean closed;

  TeamContext(UntypedTeam team, LocalPe pe, Routes routes, Consumer<TeamContext> onClose) {
    this.team = team;
    this.members = team.state.members();
    this.pe = pe;
    this.routes = routes;
    this.onClose = onClose;
    this.peers =
        IntStream.range(0, members.size())
            .mapToObj(member -> pe.window(members.worldPe(member)))
            .toArray(PeerWindow[]::new);
  }

  public TeamMembers members() {
    return members;
  }

  public TeamState teamState() {
    return team.state;
  }

  public LocalPe pe() {
    return pe;
  }

  public void requireOpen() {
    pe.requireOpen();
    if (closed) {
      throw new IllegalStateException("the context is closed");
    }
  }

  /** Runs an action when this context closes. */
  public void whenClosed(Runnable revocation) {
    try (var _ = lock.acquire()) {
      requireOpen();
      revocations.add(revocation);
    }
  }

  /** Undoes {@link #whenClosed}. */
  public void forget(Runnable revocation) {
    try (var _ = lock.acquire()) {
      revocations.remove(revocation);
    }
  }

  @Override
  public Team team() {
    requireOpen();
    return team;
  }

  @Override
  public void fence() {
    requireOpen();
    routes.fence();
  }

  @Override
  public void quiet() {
    requireOpen();
    complete();
    routes.reportLostWrites(other -> members.memberOf(other).isPresent());
  }

  @Override
  public void quiet(int... pes) {
    requireOpen();
    for (int member : pes) {
      int other = members.worldPe(member);
      pe.window(other).quietUnlessFailed();
      routes.reportLostWrites(failed -> failed == other);
    }
  }

  @Override
  public void batch(Runnable operations) {
    requireOpen();
    // No transport needs the hint: those that gain from it hold small operations back anyway.
    operations.run();
  }

  @Override
  public void close() {
    List<Runnable> due;
    try (var _ = lock.acquire()) {
      if (closed) {
        return;
      }
      closed = true;
      due = List.copyOf(revocations);
    }
    due.forEach(Runnable::run);
    onClose.accept(this);
    complete();
  }

  private void complete() {
    for (PeerWindow peer : peers) {
      if (peer.mapped() == null) {
        peer.quietUnlessFailed();
      }
    }
    VarHandle.fullFence();
  }
}
