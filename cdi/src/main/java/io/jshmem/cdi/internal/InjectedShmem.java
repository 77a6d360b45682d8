package io.jshmem.cdi.internal;

import io.jshmem.Components;
import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.Messages;
import io.jshmem.Shmem;
import io.jshmem.Team;

/** The application's {@link Shmem}. It exists before the job does, and its calls wait for that. */
final class InjectedShmem implements Shmem {
  private final ApplicationPe owner;

  InjectedShmem(ApplicationPe owner) {
    this.owner = owner;
  }

  @Override
  public int myPe() {
    return owner.init().myPe();
  }

  @Override
  public int nPes() {
    return owner.init().nPes();
  }

  @Override
  public boolean isAccessible(int pe) {
    return owner.init().isAccessible(pe);
  }

  @Override
  public Heap heap() {
    return owner.init().heap();
  }

  @Override
  public Team world() {
    return owner.init().world();
  }

  @Override
  public Team sameHost() {
    return owner.init().sameHost();
  }

  @Override
  public Team team() {
    return owner.init().team();
  }

  @Override
  public Messages messages() {
    return owner.init().messages();
  }

  @Override
  public Components components() {
    return owner.init().components();
  }

  @Override
  public Membership membership() {
    return owner.init().membership();
  }

  @Override
  public void fence() {
    owner.init().fence();
  }

  @Override
  public void quiet() {
    owner.init().quiet();
  }

  @Override
  public void quiet(int... pes) {
    owner.init().quiet(pes);
  }

  @Override
  public void batch(Runnable operations) {
    owner.init().batch(operations);
  }

  @Override
  public void barrierAll() {
    owner.init().barrierAll();
  }

  @Override
  public void globalExit(int status) {
    owner.init().globalExit(status);
  }

  /** The PE leaves when the application is undeployed. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    return owner.isInitialized() ? owner.init().toString() : "a PE that is in no job";
  }
}
