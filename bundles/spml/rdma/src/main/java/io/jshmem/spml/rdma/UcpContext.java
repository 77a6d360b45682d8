package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A UCP context, and the memory that is registered with it. Not thread-safe. */
final class UcpContext implements AutoCloseable {
  private static final int API_MAJOR = 1;
  private static final int API_MINOR = 13;

  // ucp_params_t
  private static final long FEATURES = 8;
  private static final long ESTIMATED_ENDPOINTS = 56;
  private static final long HAS_FEATURES_AND_ESTIMATE = 1 | 1 << 6;
  private static final long TAG_RMA_WAKEUP = 0b10011;

  // ucp_mem_map_params_t
  private static final long MAP_ADDRESS = 8;
  private static final long MAP_LENGTH = 16;
  private static final long MAP_FLAGS = 24;
  private static final long HAS_ADDRESS_LENGTH_AND_FLAGS = 0b111;
  private static final int MAP_NONBLOCK = 1;

  /** A transport on a card, as ucp_context_print_info shows it, unless it only sets others up. */
  private static final Pattern CARD =
      Pattern.compile("resource .* flags -. (?:(?:rc|dc|ud)_\\w+|srd)/(\\S+)");

  final Ucp ucp;
  final long handle;
  private final List<Long> registrations = new ArrayList<>();

  /** Creates one whose settings, named without "UCX_", override those of the environment. */
  UcpContext(Ucp ucp, Map<String, String> settings, int peers) {
    this.ucp = ucp;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      ucp.check(
          Native.call(ucp.configRead, 0, 0, out.address()),
          "read its settings",
          "check the UCX_ variables of the environment");
      long config = out.get(JAVA_LONG, 0);
      try {
        settings.forEach(
            (name, value) ->
                ucp.check(
                    Native.call(
                        ucp.configModify,
                        config,
                        arena.allocateFrom(name).address(),
                        arena.allocateFrom(value).address()),
                    "set UCX_" + name + "=" + value,
                    "see ucx_info -f for what it takes"));
        MemorySegment params = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
        params.set(JAVA_LONG, 0, HAS_FEATURES_AND_ESTIMATE);
        params.set(JAVA_LONG, FEATURES, TAG_RMA_WAKEUP);
        params.set(JAVA_LONG, ESTIMATED_ENDPOINTS, peers);
        ucp.check(
            Native.call(
                ucp.initVersion, API_MAJOR, API_MINOR, params.address(), config, out.address()),
            "start",
            "compare spml.rdma.transports and spml.rdma.devices, or UCX_TLS and UCX_NET_DEVICES,"
                + " with ucx_info -d");
        handle = out.get(JAVA_LONG, 0);
      } finally {
        Native.call(ucp.configRelease, config);
      }
    }
  }

  /** Returns the RDMA ports that UCX has opened and may use. */
  List<String> cards() {
    return CARD.matcher(
            UcxLibc.printed(stream -> Native.call(ucp.contextPrintInfo, handle, stream)))
        .results()
        .map(resource -> resource.group(1))
        .distinct()
        .toList();
  }

  /**
   * Registers memory until this closes, and returns its {@code ucp_mem_h}.
   *
   * @param onDemand lets a device that can do so pin each page only when it is used
   */
  long register(MemorySegment memory, boolean onDemand) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment params = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
      params.set(JAVA_LONG, 0, HAS_ADDRESS_LENGTH_AND_FLAGS);
      params.set(JAVA_LONG, MAP_ADDRESS, memory.address());
      params.set(JAVA_LONG, MAP_LENGTH, memory.byteSize());
      params.set(JAVA_INT, MAP_FLAGS, onDemand ? MAP_NONBLOCK : 0);
      MemorySegment out = arena.allocate(JAVA_LONG);
      long limit = UcxLibc.lockedMemoryLimit();
      ucp.check(
          Native.call(ucp.memMap, handle, params.address(), out.address()),
          "register " + memory.byteSize() + " bytes",
          (limit < 0
                  ? "ulimit -l is unlimited, so free some memory"
                  : "raise ulimit -l from " + limit / 1024 + " KiB")
              + ", or lower memheap.size");
      registrations.add(out.get(JAVA_LONG, 0));
      return registrations.getLast();
    }
  }

  /** Returns the key with which a peer reaches registered memory. */
  byte[] key(long registration) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG, 2);
      ucp.check(
          Native.call(ucp.rkeyPack, handle, registration, out.address(), out.address() + 8, 0),
          "pack the heap's key",
          "name fewer devices in spml.rdma.devices");
      long packed = out.get(JAVA_LONG, 0);
      byte[] key = Native.view(packed, out.get(JAVA_LONG, 8)).toArray(JAVA_BYTE);
      Native.call(ucp.rkeyBufferRelease, packed);
      return key;
    }
  }

  @Override
  public void close() {
    registrations.forEach(registration -> Native.call(ucp.memUnmap, handle, registration));
    Native.call(ucp.cleanup, handle);
  }
}
