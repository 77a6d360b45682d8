package io.jshmem.runtime.team;

import io.jshmem.Reduction;
import io.jshmem.runtime.type.Element;
import io.jshmem.spi.Allocator;

/**
 * The kinds of collective call, and how one is packed with its arguments into the word that members
 * compare: the kind, the element type, the reduction, and in the high half a number such as the
 * root.
 */
@SuppressWarnings("EnumOrdinal") // The word never leaves a job, whose PEs have the same protocol.
public enum CollectiveCall {
  BARRIER("barrier"),
  SYNC("sync"),
  BROADCAST("broadcast"),
  COLLECT("collect"),
  COLLECT_UNEVEN("collectUneven"),
  ALL_TO_ALL("allToAll"),
  REDUCE("reduce"),
  REDUCE_ONE("reduce"),
  BROADCAST_ONE("broadcast"),
  INCLUSIVE_SCAN("inclusiveScan"),
  EXCLUSIVE_SCAN("exclusiveScan"),
  SCATTER("scatter"),
  GATHER("gather"),
  REDUCE_TO("reduceTo"),
  REDUCE_SCATTER("reduceScatter"),
  REDUCE_WITH_LOCATION("reduceWithLocation"),
  ALL_TO_ALL_UNEVEN("allToAllUneven"),
  SCATTER_UNEVEN("scatterUneven"),
  GATHER_UNEVEN("gatherUneven"),
  BROADCAST_VALUE("broadcast"),
  COLLECT_VALUE("collect"),
  REDUCE_VALUE("reduce"),
  SPLIT("split"),
  SPLIT_STRIDED("splitStrided"),
  SPLIT_2D("split2d"),
  DESTROY("destroy"),
  ALLOCATE("an allocation"),
  ALLOCATE_LOCK("the allocation of a lock"),
  LOCK_AT("lockAt"),
  RESIZE("resize"),
  FREE("free"),
  /** A later stage of a call on which the members have agreed already. */
  CONFIRM("the end of an allocation or a split"),
  /** Sent in place of a call with bad arguments, so that the other members do not wait forever. */
  REFUSED("a collective with bad arguments");

  private static final CollectiveCall[] KINDS = values();

  private final String label;

  CollectiveCall(String label) {
    this.label = label;
  }

  public long plain() {
    return ordinal() + 1L;
  }

  public long on(Element element, int argument) {
    return with(argument) | (element.ordinal() + 1L) << 8;
  }

  long on(Element element, Reduction operation) {
    return on(element, operation, 0);
  }

  long on(Element element, Reduction operation, int root) {
    return on(element, root) | (operation.ordinal() + 1L) << 16;
  }

  public long with(int argument) {
    return plain() | (long) argument << 32;
  }

  /** Returns the name of a packed call. Zero is what a component may use for calls of its own. */
  static String label(long call) {
    return call == 0 ? "a collective" : kind(call).label;
  }

  /** Returns the text of the error for two PEs whose calls differ. */
  static String mismatch(
      int pe, long call, long count, int other, long otherCall, long otherCount, TeamMembers team) {
    if (kind(call) == ALLOCATE && kind(otherCall) == ALLOCATE) {
      String theirs =
          call == otherCall ? Long.toString(otherCount) : request(otherCall, otherCount);
      return "PE %s asked for %s but PE %s for %s; every PE must make the same allocations in the same order"
          .formatted(pe, request(call, count), other, theirs);
    }
    return "PE %s called %s but PE %s called %s on %s; every member must make the same collective calls in the same order"
        .formatted(pe, describe(call, count), other, describe(otherCall, otherCount), team);
  }

  private static String describe(long call, long count) {
    int argument = (int) (call >> 32);
    CollectiveCall kind = kind(call);
    return kind.label
        + switch (kind) {
          case BARRIER, SYNC, DESTROY, ALLOCATE_LOCK, SPLIT, REFUSED -> "";
          case BROADCAST, SCATTER -> " of " + elements(call, count) + " from root " + argument;
          case BROADCAST_ONE ->
              " of one scalar (" + element(call).plural() + ") from root " + argument;
          case COLLECT, ALL_TO_ALL -> " of " + elements(call, count);
          case GATHER -> " of " + elements(call, count) + " to root " + argument;
          case COLLECT_UNEVEN, ALL_TO_ALL_UNEVEN -> " of " + element(call).plural();
          case SCATTER_UNEVEN, GATHER_UNEVEN ->
              " of " + element(call).plural() + " with root " + argument;
          case BROADCAST_VALUE -> " of a value from root " + argument;
          case COLLECT_VALUE, REDUCE_VALUE -> " of a value";
          case REDUCE_TO ->
              " " + reduction(call) + " of " + elements(call, count) + " to root " + argument;
          case REDUCE_WITH_LOCATION ->
              " "
                  + reduction(call)
                  + " of "
                  + count / (2 * Long.BYTES)
                  + " "
                  + element(call).plural();
          case REDUCE, REDUCE_SCATTER, INCLUSIVE_SCAN, EXCLUSIVE_SCAN ->
              " " + reduction(call) + " of " + elements(call, count);
          case REDUCE_ONE ->
              " " + reduction(call) + " of one scalar (" + element(call).plural() + ")";
          case SPLIT_STRIDED ->
              "(" + argument + ", " + (int) (count >> 32) + ", " + (int) count + ")";
          case SPLIT_2D, LOCK_AT -> "(" + argument + ")";
          case ALLOCATE -> " of " + request(call, count);
          case RESIZE ->
              " to " + count + " " + element(call).plural() + " of allocation " + argument;
          case FREE -> " of allocation " + count;
          case CONFIRM -> " with the result " + count;
        };
  }

  private static String request(long call, long length) {
    long alignment = call >> 32;
    return length
        + " "
        + element(call).plural()
        + (alignment == Allocator.GRANULE ? "" : " aligned to " + alignment);
  }

  private static String elements(long call, long bytes) {
    return bytes / element(call).width() + " " + element(call).plural();
  }

  private static CollectiveCall kind(long call) {
    return KINDS[(int) (call & 0xff) - 1];
  }

  private static Element element(long call) {
    return Element.values()[(int) (call >> 8 & 0xff) - 1];
  }

  private static Reduction reduction(long call) {
    return Reduction.values()[(int) (call >> 16 & 0xff) - 1];
  }
}
