package io.jshmem.spml.rdma;

import static io.jshmem.spml.rdma.CFunction.INT;
import static io.jshmem.spml.rdma.CFunction.POINTER;
import static io.jshmem.spml.rdma.CFunction.SIZE;
import static io.jshmem.spml.rdma.CFunction.UINT64;
import static io.jshmem.spml.rdma.CFunction.unchecked;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.ShmemException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;

/**
 * The functions of a loaded libucp, each with the parameters that ucp.h gives it. UcpHeaderTest
 * checks the signatures and the constants against that header. Immutable.
 */
final class Ucp {
  /** A {@code ucs_status_t}. Errors are negative. */
  static final ValueLayout STATUS = JAVA_BYTE;

  static final int UCS_OK = 0;
  static final int UCS_INPROGRESS = 1;
  private static final int UCS_ERR_LAST = -100;

  static final int UCP_ATOMIC_OP_ADD = 0;
  static final int UCP_ATOMIC_OP_SWAP = 1;
  static final int UCP_ATOMIC_OP_CSWAP = 2;
  static final int UCP_ATOMIC_OP_AND = 3;
  static final int UCP_ATOMIC_OP_OR = 4;
  static final int UCP_ATOMIC_OP_XOR = 5;

  private static final CFunction.Table UCP = new CFunction.Table();
  private static final CFunction CONFIG_READ =
      UCP.add("ucp_config_read", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction CONFIG_MODIFY =
      UCP.add("ucp_config_modify", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction CONFIG_RELEASE = UCP.add("ucp_config_release", null, POINTER);
  private static final CFunction INIT_VERSION =
      UCP.add("ucp_init_version", STATUS, INT, INT, POINTER, POINTER, POINTER);
  private static final CFunction CONTEXT_PRINT_INFO =
      UCP.add("ucp_context_print_info", null, POINTER, POINTER);
  private static final CFunction CLEANUP = UCP.add("ucp_cleanup", null, POINTER);
  private static final CFunction MEM_MAP =
      UCP.add("ucp_mem_map", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction MEM_UNMAP = UCP.add("ucp_mem_unmap", STATUS, POINTER, POINTER);
  private static final CFunction RKEY_PACK =
      UCP.add("ucp_rkey_pack", STATUS, POINTER, POINTER, POINTER, POINTER);
  private static final CFunction RKEY_BUFFER_RELEASE =
      UCP.add("ucp_rkey_buffer_release", null, POINTER);
  private static final CFunction RKEY_DESTROY = UCP.add("ucp_rkey_destroy", null, POINTER);
  private static final CFunction WORKER_CREATE =
      UCP.add("ucp_worker_create", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction WORKER_DESTROY = UCP.add("ucp_worker_destroy", null, POINTER);
  private static final CFunction WORKER_GET_ADDRESS =
      UCP.add("ucp_worker_get_address", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction WORKER_RELEASE_ADDRESS =
      UCP.add("ucp_worker_release_address", null, POINTER, POINTER);
  private static final CFunction WORKER_GET_EFD =
      UCP.add("ucp_worker_get_efd", STATUS, POINTER, POINTER);
  private static final CFunction WORKER_PROGRESS = UCP.add("ucp_worker_progress", INT, POINTER);
  private static final CFunction WORKER_ARM = UCP.add("ucp_worker_arm", STATUS, POINTER);
  private static final CFunction WORKER_SIGNAL = UCP.add("ucp_worker_signal", STATUS, POINTER);
  private static final CFunction EP_CREATE =
      UCP.add("ucp_ep_create", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction EP_RKEY_UNPACK =
      UCP.add("ucp_ep_rkey_unpack", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction EP_QUERY = UCP.add("ucp_ep_query", STATUS, POINTER, POINTER);
  private static final CFunction EP_PRINT_INFO =
      UCP.add("ucp_ep_print_info", null, POINTER, POINTER);
  private static final CFunction EP_FLUSH = UCP.add("ucp_ep_flush_nbx", POINTER, POINTER, POINTER);
  private static final CFunction PUT =
      UCP.add("ucp_put_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, POINTER, POINTER);
  private static final CFunction GET =
      UCP.add("ucp_get_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, POINTER, POINTER);
  private static final CFunction ATOMIC =
      UCP.add("ucp_atomic_op_nbx", POINTER, POINTER, INT, POINTER, SIZE, UINT64, POINTER, POINTER);
  private static final CFunction TAG_SEND =
      UCP.add("ucp_tag_send_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, POINTER);
  private static final CFunction TAG_RECV =
      UCP.add("ucp_tag_recv_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, UINT64, POINTER);
  private static final CFunction TAG_PROBE =
      UCP.add("ucp_tag_probe_nb", POINTER, POINTER, UINT64, UINT64, INT, POINTER);
  private static final CFunction TAG_MSG_RECV =
      UCP.add("ucp_tag_msg_recv_nbx", POINTER, POINTER, POINTER, SIZE, POINTER, POINTER);
  private static final CFunction REQUEST_CHECK_STATUS =
      UCP.add("ucp_request_check_status", STATUS, POINTER);
  private static final CFunction REQUEST_FREE = UCP.add("ucp_request_free", null, POINTER);
  private static final CFunction STATUS_STRING = UCP.add("ucs_status_string", POINTER, STATUS);

  private final MemorySegment[] addresses;

  Ucp(SymbolLookup library) {
    addresses = UCP.findIn(library);
  }

  /** Returns whether a {@code ucs_status_ptr_t} is a request, and not a status. */
  static boolean isRequest(long result) {
    return result > 0 || result < UCS_ERR_LAST;
  }

  /** Throws unless a status is good, with a message that says what failed and how to cure it. */
  void check(byte status, String attempt, String cure) {
    if (status != UCS_OK) {
      throw new ShmemException(
          "UCX could not %s: %s; %s (UCX_LOG_LEVEL=warn shows more)"
              .formatted(attempt, describe(status), cure));
    }
  }

  String describe(byte status) {
    return CFunction.view(statusString(status), Integer.MAX_VALUE).getString(0);
  }

  byte configRead(long prefix, long file, long configOut) {
    try {
      return (byte) CONFIG_READ.handle().invokeExact(at(CONFIG_READ), prefix, file, configOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte configModify(long config, long name, long value) {
    try {
      return (byte) CONFIG_MODIFY.handle().invokeExact(at(CONFIG_MODIFY), config, name, value);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void configRelease(long config) {
    try {
      CONFIG_RELEASE.handle().invokeExact(at(CONFIG_RELEASE), config);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte initVersion(int major, int minor, long params, long config, long contextOut) {
    try {
      return (byte)
          INIT_VERSION
              .handle()
              .invokeExact(at(INIT_VERSION), major, minor, params, config, contextOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void contextPrintInfo(long context, long stream) {
    try {
      CONTEXT_PRINT_INFO.handle().invokeExact(at(CONTEXT_PRINT_INFO), context, stream);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void cleanup(long context) {
    try {
      CLEANUP.handle().invokeExact(at(CLEANUP), context);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte memMap(long context, long params, long memoryOut) {
    try {
      return (byte) MEM_MAP.handle().invokeExact(at(MEM_MAP), context, params, memoryOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte memUnmap(long context, long memory) {
    try {
      return (byte) MEM_UNMAP.handle().invokeExact(at(MEM_UNMAP), context, memory);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte rkeyPack(long context, long memory, long bufferOut, long sizeOut) {
    try {
      return (byte)
          RKEY_PACK.handle().invokeExact(at(RKEY_PACK), context, memory, bufferOut, sizeOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void rkeyBufferRelease(long buffer) {
    try {
      RKEY_BUFFER_RELEASE.handle().invokeExact(at(RKEY_BUFFER_RELEASE), buffer);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void rkeyDestroy(long key) {
    try {
      RKEY_DESTROY.handle().invokeExact(at(RKEY_DESTROY), key);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerCreate(long context, long params, long workerOut) {
    try {
      return (byte)
          WORKER_CREATE.handle().invokeExact(at(WORKER_CREATE), context, params, workerOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void workerDestroy(long worker) {
    try {
      WORKER_DESTROY.handle().invokeExact(at(WORKER_DESTROY), worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerGetAddress(long worker, long addressOut, long sizeOut) {
    try {
      return (byte)
          WORKER_GET_ADDRESS
              .handle()
              .invokeExact(at(WORKER_GET_ADDRESS), worker, addressOut, sizeOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void workerReleaseAddress(long worker, long address) {
    try {
      WORKER_RELEASE_ADDRESS.handle().invokeExact(at(WORKER_RELEASE_ADDRESS), worker, address);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerGetEfd(long worker, long descriptorOut) {
    try {
      return (byte) WORKER_GET_EFD.handle().invokeExact(at(WORKER_GET_EFD), worker, descriptorOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  int workerProgress(long worker) {
    try {
      return (int) WORKER_PROGRESS.handle().invokeExact(at(WORKER_PROGRESS), worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerArm(long worker) {
    try {
      return (byte) WORKER_ARM.handle().invokeExact(at(WORKER_ARM), worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerSignal(long worker) {
    try {
      return (byte) WORKER_SIGNAL.handle().invokeExact(at(WORKER_SIGNAL), worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte epCreate(long worker, long params, long endpointOut) {
    try {
      return (byte) EP_CREATE.handle().invokeExact(at(EP_CREATE), worker, params, endpointOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte epRkeyUnpack(long endpoint, long buffer, long keyOut) {
    try {
      return (byte)
          EP_RKEY_UNPACK.handle().invokeExact(at(EP_RKEY_UNPACK), endpoint, buffer, keyOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte epQuery(long endpoint, long attributes) {
    try {
      return (byte) EP_QUERY.handle().invokeExact(at(EP_QUERY), endpoint, attributes);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void epPrintInfo(long endpoint, long stream) {
    try {
      EP_PRINT_INFO.handle().invokeExact(at(EP_PRINT_INFO), endpoint, stream);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long epFlush(long endpoint, long params) {
    try {
      return (long) EP_FLUSH.handle().invokeExact(at(EP_FLUSH), endpoint, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long put(long endpoint, long buffer, long bytes, long remote, long key, long params) {
    try {
      return (long) PUT.handle().invokeExact(at(PUT), endpoint, buffer, bytes, remote, key, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long get(long endpoint, long buffer, long bytes, long remote, long key, long params) {
    try {
      return (long) GET.handle().invokeExact(at(GET), endpoint, buffer, bytes, remote, key, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long atomic(long endpoint, int opcode, long operand, long remote, long key, long params) {
    try {
      return (long)
          ATOMIC
              .handle()
              .invokeExact(at(ATOMIC), endpoint, opcode, operand, 1L, remote, key, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagSend(long endpoint, long buffer, long bytes, long tag, long params) {
    try {
      return (long)
          TAG_SEND.handle().invokeExact(at(TAG_SEND), endpoint, buffer, bytes, tag, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagRecv(long worker, long buffer, long bytes, long tag, long mask, long params) {
    try {
      return (long)
          TAG_RECV.handle().invokeExact(at(TAG_RECV), worker, buffer, bytes, tag, mask, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagProbe(long worker, long tag, long mask, int remove, long info) {
    try {
      return (long) TAG_PROBE.handle().invokeExact(at(TAG_PROBE), worker, tag, mask, remove, info);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagMsgRecv(long worker, long buffer, long bytes, long message, long params) {
    try {
      return (long)
          TAG_MSG_RECV
              .handle()
              .invokeExact(at(TAG_MSG_RECV), worker, buffer, bytes, message, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte requestCheckStatus(long request) {
    try {
      return (byte) REQUEST_CHECK_STATUS.handle().invokeExact(at(REQUEST_CHECK_STATUS), request);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void requestFree(long request) {
    try {
      REQUEST_FREE.handle().invokeExact(at(REQUEST_FREE), request);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  private long statusString(byte status) {
    try {
      return (long) STATUS_STRING.handle().invokeExact(at(STATUS_STRING), status);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  private MemorySegment at(CFunction function) {
    return addresses[function.index()];
  }
}
