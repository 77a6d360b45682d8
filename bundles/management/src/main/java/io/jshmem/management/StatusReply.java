package io.jshmem.management;

/** What {@code top} learns of one PE: its status, or why there is none. */
sealed interface StatusReply permits PeStatus, StatusReply.Unavailable {
  /** A PE that gives no status. */
  record Unavailable(int pe, String state) implements StatusReply {}

  int pe();

  /** Returns a state such as "running" or "does not answer". */
  String state();
}
