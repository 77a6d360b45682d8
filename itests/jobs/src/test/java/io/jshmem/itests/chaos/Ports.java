package io.jshmem.itests.chaos;

/** The ranges on which one PE listens, so that a fault can deafen just that PE. */
record Ports(int pe) {
  String tcp() {
    return range(20, 39);
  }

  /**
   * UCX restarts on another port after each failure, and leaves the last one taken for a minute.
   * When all are taken, UCX tries them without end.
   */
  String ucx() {
    return range(40, 1999);
  }

  String transports() {
    return range(20, 1999);
  }

  String log() {
    return range(0, 19);
  }

  private String range(int first, int last) {
    int base = 7000 + 2000 * pe;
    return (base + first) + "-" + (base + last);
  }
}
