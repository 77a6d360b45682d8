package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Endpoint;

/**
 * The job continues without a failed PE, and the job's log decides who has failed. A PE can only
 * give up its own route to a peer. It reports that, and the log expels one of the two.
 */
public record ContinuePolicy(MembershipView members, MembershipUpdater updater)
    implements FailurePolicy {
  @Override
  public boolean isLost(int pe) {
    return members.hasFailed(pe);
  }

  @Override
  public boolean isOver() {
    return members.isExpelled();
  }

  @Override
  public String describeLoss() {
    return "has failed";
  }

  @Override
  public void giveUp(int pe, String cause) {
    updater.disconnect(pe, cause);
  }

  /** The failure detector handles silence. But a paused PE would not refuse connections so long. */
  @Override
  public void onBrokenRoute(int pe, Endpoint.Health health, boolean isOverdue) {
    if (health == Endpoint.Health.DEAD && isOverdue) {
      giveUp(pe, "has refused connections for route.timeout");
    }
  }

  @Override
  public void onThreadFailure(Throwable fault) {
    updater.expel("has lost its thread " + Thread.currentThread().getName() + " (" + fault + ")");
  }

  @Override
  public void tolerate(PeerFailedException failure) {}
}
