package io.jshmem.itests.scenarios;

import java.lang.annotation.ElementType;
import java.lang.annotation.RetentionPolicy;

/** Marks a method that every PE of a job runs, between two barriers. */
@java.lang.annotation.Retention(RetentionPolicy.RUNTIME)
@java.lang.annotation.Target(ElementType.METHOD)
public @interface Scenario {
  /** The smallest job in which it means something. */
  int pes() default 1;
}
