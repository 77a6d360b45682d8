package io.jshmem.runtime.lock;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import java.util.function.BooleanSupplier;

/** The component's lock with no recovery, for a job that any death aborts. */
final class PlainLock implements PeLock, LockSite {
  private final LocalPe pe;
  private final LockLayout layout;
  private final int home;
  private final LockUsers users;
  private final FencingTokens tokens;
  private final LockAlgorithm line;

  PlainLock(
      LocalPe pe,
      Routes routes,
      MembershipView membership,
      LockComponent component,
      String title,
      LockLayout layout,
      int home,
      FencingTokens tokens) {
    this.pe = pe;
    this.layout = layout;
    this.home = home;
    this.users =
        new LockUsers(
            pe, routes, membership, title, other -> pe.window(other).load(layout.intent()));
    this.tokens = tokens;
    this.line = component.open(this);
  }

  @Override
  public boolean tryAcquire() {
    return line.tryAcquire();
  }

  @Override
  public boolean acquire(Deadline deadline) {
    return line.acquire(deadline);
  }

  @Override
  public void release() {
    line.release();
  }

  @Override
  public void releaseUnused() {
    line.release();
  }

  @Override
  public long drawToken() {
    return tokens.draw(pe.window(home));
  }

  @Override
  public boolean lastHolderDied() {
    return false;
  }

  @Override
  public String describe() {
    return users.describe();
  }

  @Override
  public int home() {
    return home;
  }

  @Override
  public Pe pe() {
    return pe;
  }

  @Override
  public long offset() {
    return layout.afterHeader();
  }

  @Override
  public Wait waitFor(BooleanSupplier condition) {
    return users.waitFor(condition, () -> {});
  }
}
