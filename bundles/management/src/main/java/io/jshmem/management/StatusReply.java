package io.jshmem.management;

/** What {@code top} learns of one PE: its status, or why there is none. */
sealed interface StatusReply permits PeStatus, StatusReply.Silence {
  /** A PE that gives no status. */
  record Silence(int pe, String state) implements StatusReply {}

  int pe();

  /** Returns such as "running" or "does not answer". */
  String state();
}
