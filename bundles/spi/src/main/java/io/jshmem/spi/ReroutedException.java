package io.jshmem.spi;

/**
 * Thrown by an endpoint that has been handed over, so that the runtime repeats the call on the new
 * route. Programs never see it.
 */
public final class ReroutedException extends RuntimeException {
  public ReroutedException() {
    super("the route was handed over", null, false, false);
  }
}
