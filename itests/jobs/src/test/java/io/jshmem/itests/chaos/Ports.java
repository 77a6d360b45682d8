package io.jshmem.itests.chaos;

/** The ranges on which one PE listens, so that a fault can deafen just that PE. */
record Ports(int pe) {
  String tcp() {
    return range(0, 19);
  }

  String ucx() {
    return range(20, 59);
  }

  String transports() {
    return range(0, 59);
  }

  String log() {
    return range(60, 79);
  }

  private String range(int first, int last) {
    int base = 7000 + 100 * pe;
    return (base + first) + "-" + (base + last);
  }
}
