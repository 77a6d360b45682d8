package io.jshmem.spi;

/**
 * An endpoint's way to say that it was handed over, and that the runtime should make the call again
 * on the new route. Programs never see it. As thread-safe as any exception; nothing here blocks or
 * is collective.
 */
public final class ReroutedException extends RuntimeException {
  /** Creates one. */
  public ReroutedException() {
    super("the route was handed over", null, false, false);
  }
}
