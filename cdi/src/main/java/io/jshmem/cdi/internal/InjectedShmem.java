package io.jshmem.cdi.internal;

import io.jshmem.Components;
import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.Messages;
import io.jshmem.Replicated;
import io.jshmem.Shmem;
import io.jshmem.Team;
import java.util.SortedMap;

/** The application's {@link Shmem}. It exists before the job does, and its calls wait for that. */
final class InjectedShmem implements Shmem {
  private final ApplicationPe application;

  InjectedShmem(ApplicationPe application) {
    this.application = application;
  }

  @Override
  public int myPe() {
    return application.init().myPe();
  }

  @Override
  public int nPes() {
    return application.init().nPes();
  }

  @Override
  public boolean isAccessible(int pe) {
    return application.init().isAccessible(pe);
  }

  @Override
  public Heap heap() {
    return application.init().heap();
  }

  @Override
  public Replicated replicated() {
    return application.init().replicated();
  }

  @Override
  public Team world() {
    return application.init().world();
  }

  @Override
  public Team sameHost() {
    return application.init().sameHost();
  }

  @Override
  public Team team() {
    return application.init().team();
  }

  @Override
  public Messages messages() {
    return application.init().messages();
  }

  @Override
  public Components components() {
    return application.init().components();
  }

  @Override
  public Membership membership() {
    return application.init().membership();
  }

  @Override
  public SortedMap<String, Long> metrics() {
    return application.init().metrics();
  }

  @Override
  public void fence() {
    application.init().fence();
  }

  @Override
  public void quiet() {
    application.init().quiet();
  }

  @Override
  public void quiet(int... pes) {
    application.init().quiet(pes);
  }

  @Override
  public void batch(Runnable operations) {
    application.init().batch(operations);
  }

  @Override
  public void barrierAll() {
    application.init().barrierAll();
  }

  @Override
  public void globalExit(int status) {
    application.init().globalExit(status);
  }

  /** The PE leaves when the application is undeployed. */
  @Override
  public void close() {}

  @Override
  public String toString() {
    return application.isInitialized() ? application.init().toString() : "a PE that is in no job";
  }
}
