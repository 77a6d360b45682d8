package io.jshmem.spml.rdma;

import static io.jshmem.spml.rdma.CFunction.INT;
import static io.jshmem.spml.rdma.CFunction.POINTER;
import static io.jshmem.spml.rdma.CFunction.SIZE;
import static io.jshmem.spml.rdma.CFunction.UINT64;
import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.structLayout;

import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.VarHandle;

/**
 * The structs of ucp.h that this transport uses, under their C names. Each layout goes as far as
 * the last field that is used. UcpHeaderTest checks the layouts and the constants against that
 * header.
 */
final class UcpStructs {
  /** What is allocated for any struct. They grow between versions, and the rest must be zero. */
  static final long ALLOCATED_BYTES = 512;

  private UcpStructs() {}

  static MemorySegment allocate(Arena arena) {
    return arena.allocate(ALLOCATED_BYTES, Long.BYTES);
  }

  private static VarHandle field(StructLayout struct, String name) {
    return struct.varHandle(groupElement(name));
  }

  /** The parameters of a context. */
  static final class ContextParams {
    static final StructLayout LAYOUT =
        structLayout(
                UINT64.withName("field_mask"),
                UINT64.withName("features"),
                SIZE.withName("request_size"),
                POINTER.withName("request_init"),
                POINTER.withName("request_cleanup"),
                UINT64.withName("tag_sender_mask"),
                INT.withName("mt_workers_shared"),
                paddingLayout(4),
                SIZE.withName("estimated_num_eps"))
            .withName("ucp_params_t");
    private static final VarHandle FIELD_MASK = field(LAYOUT, "field_mask");
    private static final VarHandle FEATURES = field(LAYOUT, "features");
    private static final VarHandle ENDPOINTS = field(LAYOUT, "estimated_num_eps");
    private static final long UCP_PARAM_FIELD_FEATURES = 1;
    private static final long UCP_PARAM_FIELD_ESTIMATED_NUM_EPS = 1 << 6;
    private static final long UCP_FEATURE_TAG = 1;
    private static final long UCP_FEATURE_RMA = 1 << 1;
    private static final long UCP_FEATURE_AMO32 = 1 << 2;
    private static final long UCP_FEATURE_AMO64 = 1 << 3;
    private static final long UCP_FEATURE_WAKEUP = 1 << 4;

    private ContextParams() {}

    /** Asks for tagged messages, puts and gets, and a way to sleep until an event. */
    static MemorySegment of(Arena arena, long peers, boolean withAtomics) {
      MemorySegment params = allocate(arena);
      FIELD_MASK.set(params, 0L, UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS);
      long atomics = withAtomics ? UCP_FEATURE_AMO32 | UCP_FEATURE_AMO64 : 0;
      FEATURES.set(params, 0L, UCP_FEATURE_TAG | UCP_FEATURE_RMA | UCP_FEATURE_WAKEUP | atomics);
      ENDPOINTS.set(params, 0L, peers);
      return params;
    }
  }

  /** The parameters of a registration of memory. */
  static final class MemMapParams {
    static final StructLayout LAYOUT =
        structLayout(
                UINT64.withName("field_mask"),
                POINTER.withName("address"),
                SIZE.withName("length"),
                INT.withName("flags"))
            .withName("ucp_mem_map_params_t");
    private static final VarHandle FIELD_MASK = field(LAYOUT, "field_mask");
    private static final VarHandle ADDRESS = field(LAYOUT, "address");
    private static final VarHandle LENGTH = field(LAYOUT, "length");
    private static final VarHandle FLAGS = field(LAYOUT, "flags");
    private static final long UCP_MEM_MAP_PARAM_FIELD_ADDRESS = 1;
    private static final long UCP_MEM_MAP_PARAM_FIELD_LENGTH = 1 << 1;
    private static final long UCP_MEM_MAP_PARAM_FIELD_FLAGS = 1 << 2;
    private static final int UCP_MEM_MAP_NONBLOCK = 1;

    private MemMapParams() {}

    static MemorySegment of(Arena arena, MemorySegment memory, boolean onDemand) {
      MemorySegment params = allocate(arena);
      FIELD_MASK.set(
          params,
          0L,
          UCP_MEM_MAP_PARAM_FIELD_ADDRESS
              | UCP_MEM_MAP_PARAM_FIELD_LENGTH
              | UCP_MEM_MAP_PARAM_FIELD_FLAGS);
      ADDRESS.set(params, 0L, memory.address());
      LENGTH.set(params, 0L, memory.byteSize());
      FLAGS.set(params, 0L, onDemand ? UCP_MEM_MAP_NONBLOCK : 0);
      return params;
    }
  }

  /** The parameters of a worker. */
  static final class WorkerParams {
    static final StructLayout LAYOUT =
        structLayout(UINT64.withName("field_mask"), INT.withName("thread_mode"))
            .withName("ucp_worker_params_t");
    private static final VarHandle FIELD_MASK = field(LAYOUT, "field_mask");
    private static final VarHandle THREAD_MODE = field(LAYOUT, "thread_mode");
    private static final long UCP_WORKER_PARAM_FIELD_THREAD_MODE = 1;
    private static final int UCS_THREAD_MODE_SERIALIZED = 1;

    private WorkerParams() {}

    /** Asks for a worker that any thread may use, one at a time. */
    static MemorySegment serialized(Arena arena) {
      MemorySegment params = allocate(arena);
      FIELD_MASK.set(params, 0L, UCP_WORKER_PARAM_FIELD_THREAD_MODE);
      THREAD_MODE.set(params, 0L, UCS_THREAD_MODE_SERIALIZED);
      return params;
    }
  }

  /** The parameters of an endpoint. */
  static final class EndpointParams {
    static final StructLayout LAYOUT =
        structLayout(
                UINT64.withName("field_mask"),
                POINTER.withName("address"),
                INT.withName("err_mode"),
                paddingLayout(4),
                POINTER.withName("err_handler.cb"),
                POINTER.withName("err_handler.arg"))
            .withName("ucp_ep_params_t");
    private static final VarHandle FIELD_MASK = field(LAYOUT, "field_mask");
    private static final VarHandle ADDRESS = field(LAYOUT, "address");
    private static final VarHandle ERROR_CALLBACK = field(LAYOUT, "err_handler.cb");
    private static final VarHandle ERROR_ARGUMENT = field(LAYOUT, "err_handler.arg");
    private static final long UCP_EP_PARAM_FIELD_REMOTE_ADDRESS = 1;
    private static final long UCP_EP_PARAM_FIELD_ERR_HANDLER = 1 << 2;

    private EndpointParams() {}

    static MemorySegment of(Arena arena, long address, long errorCallback, long errorArgument) {
      MemorySegment params = allocate(arena);
      FIELD_MASK.set(
          params, 0L, UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER);
      ADDRESS.set(params, 0L, address);
      ERROR_CALLBACK.set(params, 0L, errorCallback);
      ERROR_ARGUMENT.set(params, 0L, errorArgument);
      return params;
    }
  }

  /** The answer to a query of an endpoint. Its {@code transports} are new in UCX 1.14. */
  static final class EndpointAttributes {
    static final StructLayout LAYOUT =
        structLayout(
                UINT64.withName("field_mask"),
                paddingLayout(32 + 2 * 128),
                POINTER.withName("transports.entries"),
                INT.withName("transports.num_entries"),
                paddingLayout(4),
                SIZE.withName("transports.entry_size"))
            .withName("ucp_ep_attr_t");

    private static final VarHandle FIELD_MASK = field(LAYOUT, "field_mask");
    private static final VarHandle ENTRIES = field(LAYOUT, "transports.entries");
    private static final VarHandle COUNT = field(LAYOUT, "transports.num_entries");
    private static final VarHandle ENTRY_SIZE = field(LAYOUT, "transports.entry_size");
    private static final long UCP_EP_ATTR_FIELD_TRANSPORTS = 1 << 3;

    private EndpointAttributes() {}

    /** Asks for the first field of each lane's entry, which points to its transport's name. */
    static MemorySegment askingForTransports(Arena arena, MemorySegment names) {
      MemorySegment attributes = allocate(arena);
      FIELD_MASK.set(attributes, 0L, UCP_EP_ATTR_FIELD_TRANSPORTS);
      ENTRIES.set(attributes, 0L, names.address());
      COUNT.set(attributes, 0L, (int) (names.byteSize() / Long.BYTES));
      ENTRY_SIZE.set(attributes, 0L, (long) Long.BYTES);
      return attributes;
    }
  }

  /** The parameters of one put, get, send or receive. */
  static final class RequestParams {
    static final StructLayout LAYOUT =
        structLayout(
                INT.withName("op_attr_mask"),
                INT.withName("flags"),
                POINTER.withName("request"),
                POINTER.withName("cb.send"),
                UINT64.withName("datatype"),
                POINTER.withName("user_data"),
                POINTER.withName("reply_buffer"),
                INT.withName("memory_type"),
                paddingLayout(4),
                POINTER.withName("recv_info.length"),
                POINTER.withName("memh"))
            .withName("ucp_request_param_t");
    private static final VarHandle ATTRIBUTES = field(LAYOUT, "op_attr_mask");
    private static final VarHandle MEMORY_TYPE = field(LAYOUT, "memory_type");
    private static final VarHandle REGISTRATION = field(LAYOUT, "memh");
    private static final VarHandle DATATYPE = field(LAYOUT, "datatype");
    private static final VarHandle REPLY_BUFFER = field(LAYOUT, "reply_buffer");
    private static final int UCP_OP_ATTR_FIELD_DATATYPE = 1 << 3;
    private static final int UCP_OP_ATTR_FIELD_REPLY_BUFFER = 1 << 5;
    private static final int UCP_DATATYPE_SHIFT = 3;
    private static final int UCP_OP_ATTR_FIELD_MEMORY_TYPE = 1 << 6;
    private static final int UCP_OP_ATTR_FIELD_MEMH = 1 << 8;
    private static final int UCS_MEMORY_TYPE_HOST = 0;

    private RequestParams() {}

    /** Returns those for a registered buffer, which need {@link #setRegistration} before a call. */
    static MemorySegment forRegisteredMemory(Arena arena) {
      MemorySegment params = allocate(arena);
      ATTRIBUTES.set(params, 0L, UCP_OP_ATTR_FIELD_MEMORY_TYPE | UCP_OP_ATTR_FIELD_MEMH);
      MEMORY_TYPE.set(params, 0L, UCS_MEMORY_TYPE_HOST);
      return params;
    }

    /**
     * Makes them those of an atomic on a word of this width, whose old value goes to an address.
     */
    static void setAtomic(MemorySegment params, int width, long reply) {
      ATTRIBUTES.set(
          Words.exact(params), 0L, UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER);
      DATATYPE.set(Words.exact(params), 0L, (long) width << UCP_DATATYPE_SHIFT);
      REPLY_BUFFER.set(Words.exact(params), 0L, reply);
    }

    static void setRegistration(MemorySegment params, long registration) {
      REGISTRATION.set(Words.exact(params), 0L, registration);
    }
  }

  /** What a probe says about a message. */
  static final class TagInfo {
    static final StructLayout LAYOUT =
        structLayout(UINT64.withName("sender_tag"), SIZE.withName("length"))
            .withName("ucp_tag_recv_info_t");
    private static final VarHandle TAG = field(LAYOUT, "sender_tag");
    private static final VarHandle LENGTH = field(LAYOUT, "length");

    private TagInfo() {}

    static long tag(MemorySegment info) {
      return (long) TAG.get(Words.exact(info), 0L);
    }

    static long length(MemorySegment info) {
      return (long) LENGTH.get(Words.exact(info), 0L);
    }
  }
}
