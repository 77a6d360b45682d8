package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spml.rdma.UcpStructs.ContextParams;
import io.jshmem.spml.rdma.UcpStructs.MemMapParams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** A UCP context, and the memory that is registered with it. Not thread-safe. */
final class UcpContext implements AutoCloseable {
  private static final int API_MAJOR = 1;
  private static final int API_MINOR = 13;

  /** Matches a card's transport in the output of ucp_context_print_info, unless it is auxiliary. */
  private static final Pattern CARD =
      Pattern.compile("resource .* flags -. (?:(?:rc|dc|ud)_\\w+|srd)/(\\S+)");

  final Ucp ucp;
  final long handle;

  /** Whether UCX performs the atomics; see {@link CardAtomicComponent}. */
  final boolean hasAtomics;

  final PinningLimit limit = PinningLimit.ofThisProcess();
  private final Set<Long> registrations = new HashSet<>();

  /** Creates a context. The settings are named without "UCX_", and override the environment. */
  UcpContext(Ucp ucp, Map<String, String> settings, int peers, boolean hasAtomics) {
    this.ucp = ucp;
    this.hasAtomics = hasAtomics;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      ucp.check(
          ucp.configRead(0, 0, out.address()),
          "read its settings",
          "check the UCX_ variables of the environment");
      long config = out.get(JAVA_LONG, 0);
      try {
        settings.forEach(
            (name, value) ->
                ucp.check(
                    ucp.configModify(
                        config,
                        arena.allocateFrom(name).address(),
                        arena.allocateFrom(value).address()),
                    "set UCX_" + name + "=" + value,
                    "see ucx_info -f for what it takes"));
        MemorySegment params = ContextParams.of(arena, peers, hasAtomics);
        ucp.check(
            ucp.initVersion(API_MAJOR, API_MINOR, params.address(), config, out.address()),
            "start",
            "compare spml.rdma.transports and spml.rdma.devices, or UCX_TLS and UCX_NET_DEVICES,"
                + " with ucx_info -d");
        handle = out.get(JAVA_LONG, 0);
      } finally {
        ucp.configRelease(config);
      }
    }
  }

  /** Returns the RDMA ports that UCX has opened and may use. */
  List<String> cards() {
    return CARD.matcher(UcxLibc.printed(stream -> ucp.contextPrintInfo(handle, stream)))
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
      MemorySegment params = MemMapParams.of(arena, memory, onDemand);
      MemorySegment out = arena.allocate(JAVA_LONG);

      ucp.check(
          ucp.memMap(handle, params.address(), out.address()),
          "register " + memory.byteSize() + " bytes",
          limit.cure());
      registrations.add(out.get(JAVA_LONG, 0));
      return out.get(JAVA_LONG, 0);
    }
  }

  void unregister(long registration) {
    registrations.remove(registration);
    ucp.memUnmap(handle, registration);
  }

  /** Returns the key with which a peer reaches registered memory. */
  byte[] key(long registration) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(JAVA_LONG);
      MemorySegment size = arena.allocate(JAVA_LONG);
      ucp.check(
          ucp.rkeyPack(handle, registration, buffer.address(), size.address()),
          "pack the heap's key",
          "name fewer devices in spml.rdma.devices");
      long packed = buffer.get(JAVA_LONG, 0);
      byte[] key = CFunction.view(packed, size.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
      ucp.rkeyBufferRelease(packed);
      return key;
    }
  }

  @Override
  public void close() {
    registrations.forEach(registration -> ucp.memUnmap(handle, registration));
    ucp.cleanup(handle);
  }
}
