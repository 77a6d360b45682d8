package io.jshmem.simulator;

/** Ends a simulation in which a property does not hold. */
final class Violation extends AssertionError {
  private final Property property;

  Violation(Property property, String message) {
    super(property + ": " + message);
    this.property = property;
  }

  Property property() {
    return property;
  }
}
