package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spml.rdma.UcpStructs.EndpointAttributes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Asks UCX whether an endpoint has a lane on which a card performs puts and gets. */
final class UcpLanes {
  private static final int MAX_LANES = 64;
  private static final Pattern RELIABLE_TRANSPORT = Pattern.compile("[rd]c_\\w+");

  /** Such a lane as ucp_ep_print_info of UCX 1.13 prints it. */
  private static final Pattern PRINTED = Pattern.compile("lane\\[\\d+].*:[rd]c_\\w+/.* rma");

  private UcpLanes() {}

  static boolean hasCard(Ucp ucp, long endpoint) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment names = arena.allocate(JAVA_LONG, MAX_LANES);
      MemorySegment query = EndpointAttributes.askingForTransports(arena, names);
      ucp.check(
          ucp.epQuery(endpoint, query.address()), "describe a connection", "try another version");
      if (names.get(JAVA_LONG, 0) == 0) {
        // UCX 1.13 ignores the question, and has no other function that answers it.
        return PRINTED.matcher(UcxLibc.printed(out -> ucp.epPrintInfo(endpoint, out))).find();
      }
      return Arrays.stream(names.toArray(JAVA_LONG))
          .filter(name -> name != 0)
          .mapToObj(name -> CFunction.view(name, Integer.MAX_VALUE).getString(0))
          .anyMatch(RELIABLE_TRANSPORT.asMatchPredicate());
    }
  }
}
