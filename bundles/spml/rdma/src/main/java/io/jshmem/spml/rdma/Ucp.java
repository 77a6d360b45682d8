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

  private static final CFunction CONFIG_READ =
      CFunction.of("ucp_config_read", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction CONFIG_MODIFY =
      CFunction.of("ucp_config_modify", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction CONFIG_RELEASE = CFunction.of("ucp_config_release", null, POINTER);
  private static final CFunction INIT_VERSION =
      CFunction.of("ucp_init_version", STATUS, INT, INT, POINTER, POINTER, POINTER);
  private static final CFunction CONTEXT_PRINT_INFO =
      CFunction.of("ucp_context_print_info", null, POINTER, POINTER);
  private static final CFunction CLEANUP = CFunction.of("ucp_cleanup", null, POINTER);
  private static final CFunction MEM_MAP =
      CFunction.of("ucp_mem_map", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction MEM_UNMAP =
      CFunction.of("ucp_mem_unmap", STATUS, POINTER, POINTER);
  private static final CFunction RKEY_PACK =
      CFunction.of("ucp_rkey_pack", STATUS, POINTER, POINTER, POINTER, POINTER);
  private static final CFunction RKEY_BUFFER_RELEASE =
      CFunction.of("ucp_rkey_buffer_release", null, POINTER);
  private static final CFunction RKEY_DESTROY = CFunction.of("ucp_rkey_destroy", null, POINTER);
  private static final CFunction WORKER_CREATE =
      CFunction.of("ucp_worker_create", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction WORKER_DESTROY = CFunction.of("ucp_worker_destroy", null, POINTER);
  private static final CFunction WORKER_GET_ADDRESS =
      CFunction.of("ucp_worker_get_address", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction WORKER_RELEASE_ADDRESS =
      CFunction.of("ucp_worker_release_address", null, POINTER, POINTER);
  private static final CFunction WORKER_GET_EFD =
      CFunction.of("ucp_worker_get_efd", STATUS, POINTER, POINTER);
  private static final CFunction WORKER_PROGRESS =
      CFunction.of("ucp_worker_progress", INT, POINTER);
  private static final CFunction WORKER_ARM = CFunction.of("ucp_worker_arm", STATUS, POINTER);
  private static final CFunction WORKER_SIGNAL = CFunction.of("ucp_worker_signal", STATUS, POINTER);
  private static final CFunction EP_CREATE =
      CFunction.of("ucp_ep_create", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction EP_RKEY_UNPACK =
      CFunction.of("ucp_ep_rkey_unpack", STATUS, POINTER, POINTER, POINTER);
  private static final CFunction EP_PRINT_INFO =
      CFunction.of("ucp_ep_print_info", null, POINTER, POINTER);
  private static final CFunction EP_FLUSH =
      CFunction.of("ucp_ep_flush_nbx", POINTER, POINTER, POINTER);
  private static final CFunction PUT =
      CFunction.of("ucp_put_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, POINTER, POINTER);
  private static final CFunction GET =
      CFunction.of("ucp_get_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, POINTER, POINTER);
  private static final CFunction TAG_SEND =
      CFunction.of("ucp_tag_send_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, POINTER);
  private static final CFunction TAG_RECV =
      CFunction.of("ucp_tag_recv_nbx", POINTER, POINTER, POINTER, SIZE, UINT64, UINT64, POINTER);
  private static final CFunction TAG_PROBE =
      CFunction.of("ucp_tag_probe_nb", POINTER, POINTER, UINT64, UINT64, INT, POINTER);
  private static final CFunction TAG_MSG_RECV =
      CFunction.of("ucp_tag_msg_recv_nbx", POINTER, POINTER, POINTER, SIZE, POINTER, POINTER);
  private static final CFunction REQUEST_CHECK_STATUS =
      CFunction.of("ucp_request_check_status", STATUS, POINTER);
  private static final CFunction REQUEST_FREE = CFunction.of("ucp_request_free", null, POINTER);
  private static final CFunction STATUS_STRING = CFunction.of("ucs_status_string", POINTER, STATUS);

  private final MemorySegment configRead;
  private final MemorySegment configModify;
  private final MemorySegment configRelease;
  private final MemorySegment initVersion;
  private final MemorySegment contextPrintInfo;
  private final MemorySegment cleanup;
  private final MemorySegment memMap;
  private final MemorySegment memUnmap;
  private final MemorySegment rkeyPack;
  private final MemorySegment rkeyBufferRelease;
  private final MemorySegment rkeyDestroy;
  private final MemorySegment workerCreate;
  private final MemorySegment workerDestroy;
  private final MemorySegment workerGetAddress;
  private final MemorySegment workerReleaseAddress;
  private final MemorySegment workerGetEfd;
  private final MemorySegment workerProgress;
  private final MemorySegment workerArm;
  private final MemorySegment workerSignal;
  private final MemorySegment epCreate;
  private final MemorySegment epRkeyUnpack;
  private final MemorySegment epPrintInfo;
  private final MemorySegment epFlush;
  private final MemorySegment put;
  private final MemorySegment get;
  private final MemorySegment tagSend;
  private final MemorySegment tagRecv;
  private final MemorySegment tagProbe;
  private final MemorySegment tagMsgRecv;
  private final MemorySegment requestCheckStatus;
  private final MemorySegment requestFree;
  private final MemorySegment statusString;

  Ucp(SymbolLookup library) {
    configRead = library.findOrThrow(CONFIG_READ.name());
    configModify = library.findOrThrow(CONFIG_MODIFY.name());
    configRelease = library.findOrThrow(CONFIG_RELEASE.name());
    initVersion = library.findOrThrow(INIT_VERSION.name());
    contextPrintInfo = library.findOrThrow(CONTEXT_PRINT_INFO.name());
    cleanup = library.findOrThrow(CLEANUP.name());
    memMap = library.findOrThrow(MEM_MAP.name());
    memUnmap = library.findOrThrow(MEM_UNMAP.name());
    rkeyPack = library.findOrThrow(RKEY_PACK.name());
    rkeyBufferRelease = library.findOrThrow(RKEY_BUFFER_RELEASE.name());
    rkeyDestroy = library.findOrThrow(RKEY_DESTROY.name());
    workerCreate = library.findOrThrow(WORKER_CREATE.name());
    workerDestroy = library.findOrThrow(WORKER_DESTROY.name());
    workerGetAddress = library.findOrThrow(WORKER_GET_ADDRESS.name());
    workerReleaseAddress = library.findOrThrow(WORKER_RELEASE_ADDRESS.name());
    workerGetEfd = library.findOrThrow(WORKER_GET_EFD.name());
    workerProgress = library.findOrThrow(WORKER_PROGRESS.name());
    workerArm = library.findOrThrow(WORKER_ARM.name());
    workerSignal = library.findOrThrow(WORKER_SIGNAL.name());
    epCreate = library.findOrThrow(EP_CREATE.name());
    epRkeyUnpack = library.findOrThrow(EP_RKEY_UNPACK.name());
    epPrintInfo = library.findOrThrow(EP_PRINT_INFO.name());
    epFlush = library.findOrThrow(EP_FLUSH.name());
    put = library.findOrThrow(PUT.name());
    get = library.findOrThrow(GET.name());
    tagSend = library.findOrThrow(TAG_SEND.name());
    tagRecv = library.findOrThrow(TAG_RECV.name());
    tagProbe = library.findOrThrow(TAG_PROBE.name());
    tagMsgRecv = library.findOrThrow(TAG_MSG_RECV.name());
    requestCheckStatus = library.findOrThrow(REQUEST_CHECK_STATUS.name());
    requestFree = library.findOrThrow(REQUEST_FREE.name());
    statusString = library.findOrThrow(STATUS_STRING.name());
  }

  /** Returns whether a {@code ucs_status_ptr_t} is a request, and not a status. */
  static boolean isRequest(long result) {
    return result > 0 || result < UCS_ERR_LAST;
  }

  /** Throws unless a status is good, with a message that says what failed and how to cure it. */
  void check(byte status, String attempt, String cure) {
    if (status != UCS_OK) {
      throw new ShmemException(
          "UCX could not "
              + attempt
              + ": "
              + describe(status)
              + "; "
              + cure
              + " (UCX_LOG_LEVEL=warn shows more)");
    }
  }

  String describe(byte status) {
    return CFunction.view(statusString(status), Integer.MAX_VALUE).getString(0);
  }

  byte configRead(long prefix, long file, long configOut) {
    try {
      return (byte) CONFIG_READ.handle().invokeExact(configRead, prefix, file, configOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte configModify(long config, long name, long value) {
    try {
      return (byte) CONFIG_MODIFY.handle().invokeExact(configModify, config, name, value);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void configRelease(long config) {
    try {
      CONFIG_RELEASE.handle().invokeExact(configRelease, config);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte initVersion(int major, int minor, long params, long config, long contextOut) {
    try {
      return (byte)
          INIT_VERSION.handle().invokeExact(initVersion, major, minor, params, config, contextOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void contextPrintInfo(long context, long stream) {
    try {
      CONTEXT_PRINT_INFO.handle().invokeExact(contextPrintInfo, context, stream);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void cleanup(long context) {
    try {
      CLEANUP.handle().invokeExact(cleanup, context);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte memMap(long context, long params, long memoryOut) {
    try {
      return (byte) MEM_MAP.handle().invokeExact(memMap, context, params, memoryOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte memUnmap(long context, long memory) {
    try {
      return (byte) MEM_UNMAP.handle().invokeExact(memUnmap, context, memory);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte rkeyPack(long context, long memory, long bufferOut, long sizeOut) {
    try {
      return (byte) RKEY_PACK.handle().invokeExact(rkeyPack, context, memory, bufferOut, sizeOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void rkeyBufferRelease(long buffer) {
    try {
      RKEY_BUFFER_RELEASE.handle().invokeExact(rkeyBufferRelease, buffer);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void rkeyDestroy(long key) {
    try {
      RKEY_DESTROY.handle().invokeExact(rkeyDestroy, key);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerCreate(long context, long params, long workerOut) {
    try {
      return (byte) WORKER_CREATE.handle().invokeExact(workerCreate, context, params, workerOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void workerDestroy(long worker) {
    try {
      WORKER_DESTROY.handle().invokeExact(workerDestroy, worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerGetAddress(long worker, long addressOut, long sizeOut) {
    try {
      return (byte)
          WORKER_GET_ADDRESS.handle().invokeExact(workerGetAddress, worker, addressOut, sizeOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void workerReleaseAddress(long worker, long address) {
    try {
      WORKER_RELEASE_ADDRESS.handle().invokeExact(workerReleaseAddress, worker, address);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerGetEfd(long worker, long descriptorOut) {
    try {
      return (byte) WORKER_GET_EFD.handle().invokeExact(workerGetEfd, worker, descriptorOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  int workerProgress(long worker) {
    try {
      return (int) WORKER_PROGRESS.handle().invokeExact(workerProgress, worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerArm(long worker) {
    try {
      return (byte) WORKER_ARM.handle().invokeExact(workerArm, worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte workerSignal(long worker) {
    try {
      return (byte) WORKER_SIGNAL.handle().invokeExact(workerSignal, worker);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte epCreate(long worker, long params, long endpointOut) {
    try {
      return (byte) EP_CREATE.handle().invokeExact(epCreate, worker, params, endpointOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte epRkeyUnpack(long endpoint, long buffer, long keyOut) {
    try {
      return (byte) EP_RKEY_UNPACK.handle().invokeExact(epRkeyUnpack, endpoint, buffer, keyOut);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void epPrintInfo(long endpoint, long stream) {
    try {
      EP_PRINT_INFO.handle().invokeExact(epPrintInfo, endpoint, stream);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long epFlush(long endpoint, long params) {
    try {
      return (long) EP_FLUSH.handle().invokeExact(epFlush, endpoint, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long put(long endpoint, long buffer, long bytes, long remote, long key, long params) {
    try {
      return (long) PUT.handle().invokeExact(put, endpoint, buffer, bytes, remote, key, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long get(long endpoint, long buffer, long bytes, long remote, long key, long params) {
    try {
      return (long) GET.handle().invokeExact(get, endpoint, buffer, bytes, remote, key, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagSend(long endpoint, long buffer, long bytes, long tag, long params) {
    try {
      return (long) TAG_SEND.handle().invokeExact(tagSend, endpoint, buffer, bytes, tag, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagRecv(long worker, long buffer, long bytes, long tag, long mask, long params) {
    try {
      return (long)
          TAG_RECV.handle().invokeExact(tagRecv, worker, buffer, bytes, tag, mask, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagProbe(long worker, long tag, long mask, int remove, long info) {
    try {
      return (long) TAG_PROBE.handle().invokeExact(tagProbe, worker, tag, mask, remove, info);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  long tagMsgRecv(long worker, long buffer, long bytes, long message, long params) {
    try {
      return (long)
          TAG_MSG_RECV.handle().invokeExact(tagMsgRecv, worker, buffer, bytes, message, params);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  byte requestCheckStatus(long request) {
    try {
      return (byte) REQUEST_CHECK_STATUS.handle().invokeExact(requestCheckStatus, request);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  void requestFree(long request) {
    try {
      REQUEST_FREE.handle().invokeExact(requestFree, request);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  private long statusString(byte status) {
    try {
      return (long) STATUS_STRING.handle().invokeExact(statusString, status);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }
}
