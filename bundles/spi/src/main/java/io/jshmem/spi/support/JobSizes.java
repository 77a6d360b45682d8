package io.jshmem.spi.support;

import io.jshmem.spi.Job;

/** A job's size as the PEs compare it at a rendezvous, where that of an open job is negative. */
public final class JobSizes {
  private JobSizes() {}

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
