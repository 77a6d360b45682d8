package io.jshmem.spi.support;

import io.jshmem.spi.Job;

/** What follows from a job's size. */
public final class JobSizes {
  private static final int LARGEST_SMALL = 8;

  private JobSizes() {}

  /**
   * Returns whether so few PEs may all talk to each other for the runtime's own purposes. In a
   * larger job that would open a connection for every pair.
   */
  public static boolean isSmall(int pes) {
    return pes <= LARGEST_SMALL;
  }

  /** Returns the size as the PEs compare it at a rendezvous. That of an open job is negative. */
  public static int of(Job job) {
    return job.isOpen() ? -job.size() : job.size();
  }

  /** Returns the error for another PE's size. */
  public static String mismatch(int other, long size, Job job) {
    return "%s has %s but %s has %s; every PE must have the same"
        .formatted(
            other < 0 ? "another PE" : "PE " + other,
            show(size),
            job.pe() < 0 ? "this one" : "PE " + job.pe(),
            show(of(job)));
  }

  private static String show(long size) {
    return size < 0 ? "no job.size and job.max-size=" + -size : "job.size=" + size;
  }
}
