package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.NoSuchElementException;
import java.util.Optional;

/** The functions of libucp, as ucp.h declares them. Immutable. */
final class Ucp {
  // Values of ucs_status_t, which is one byte wide. Errors are negative.
  static final int OK = 0;
  static final int IN_PROGRESS = 1;
  private static final int LAST_ERROR = -100;

  /** More than any struct that is passed needs. They grow between versions, so the rest is zero. */
  static final long STRUCT_BYTES = 512;

  private static final String SYSTEM_LIBRARY = "libucp.so.0";

  final MemorySegment configRead;
  final MemorySegment configModify;
  final MemorySegment configRelease;
  final MemorySegment initVersion;
  final MemorySegment contextPrintInfo;
  final MemorySegment cleanup;
  final MemorySegment memMap;
  final MemorySegment memUnmap;
  final MemorySegment rkeyPack;
  final MemorySegment rkeyBufferRelease;
  final MemorySegment rkeyDestroy;
  final MemorySegment workerCreate;
  final MemorySegment workerDestroy;
  final MemorySegment workerGetAddress;
  final MemorySegment workerReleaseAddress;
  final MemorySegment workerGetEfd;
  final MemorySegment workerProgress;
  final MemorySegment workerArm;
  final MemorySegment workerSignal;
  final MemorySegment epCreate;
  final MemorySegment epRkeyUnpack;
  final MemorySegment epPrintInfo;
  final MemorySegment epFlush;
  final MemorySegment put;
  final MemorySegment get;
  final MemorySegment tagSend;
  final MemorySegment tagRecv;
  final MemorySegment tagProbe;
  final MemorySegment tagMsgRecv;
  final MemorySegment requestCheckStatus;
  final MemorySegment requestFree;
  private final MemorySegment statusString;

  private Ucp(SymbolLookup library) {
    configRead = library.findOrThrow("ucp_config_read");
    configModify = library.findOrThrow("ucp_config_modify");
    configRelease = library.findOrThrow("ucp_config_release");
    initVersion = library.findOrThrow("ucp_init_version");
    contextPrintInfo = library.findOrThrow("ucp_context_print_info");
    cleanup = library.findOrThrow("ucp_cleanup");
    memMap = library.findOrThrow("ucp_mem_map");
    memUnmap = library.findOrThrow("ucp_mem_unmap");
    rkeyPack = library.findOrThrow("ucp_rkey_pack");
    rkeyBufferRelease = library.findOrThrow("ucp_rkey_buffer_release");
    rkeyDestroy = library.findOrThrow("ucp_rkey_destroy");
    workerCreate = library.findOrThrow("ucp_worker_create");
    workerDestroy = library.findOrThrow("ucp_worker_destroy");
    workerGetAddress = library.findOrThrow("ucp_worker_get_address");
    workerReleaseAddress = library.findOrThrow("ucp_worker_release_address");
    workerGetEfd = library.findOrThrow("ucp_worker_get_efd");
    workerProgress = library.findOrThrow("ucp_worker_progress");
    workerArm = library.findOrThrow("ucp_worker_arm");
    workerSignal = library.findOrThrow("ucp_worker_signal");
    epCreate = library.findOrThrow("ucp_ep_create");
    epRkeyUnpack = library.findOrThrow("ucp_ep_rkey_unpack");
    epPrintInfo = library.findOrThrow("ucp_ep_print_info");
    epFlush = library.findOrThrow("ucp_ep_flush_nbx");
    put = library.findOrThrow("ucp_put_nbx");
    get = library.findOrThrow("ucp_get_nbx");
    tagSend = library.findOrThrow("ucp_tag_send_nbx");
    tagRecv = library.findOrThrow("ucp_tag_recv_nbx");
    tagProbe = library.findOrThrow("ucp_tag_probe_nb");
    tagMsgRecv = library.findOrThrow("ucp_tag_msg_recv_nbx");
    requestCheckStatus = library.findOrThrow("ucp_request_check_status");
    requestFree = library.findOrThrow("ucp_request_free");
    statusString = library.findOrThrow("ucs_status_string");
  }

  /**
   * Loads the library for the life of the process, since UCX's modules and exit handlers do not
   * survive being unloaded. That holds on to nothing of this bundle.
   *
   * @throws ShmemException with the reason why it cannot be used
   */
  @SuppressWarnings("restricted")
  static synchronized Ucp load(Optional<Path> file) {
    String name = file.map(Path::toString).orElse(SYSTEM_LIBRARY);
    if (!"Linux".equals(System.getProperty("os.name")) || ValueLayout.ADDRESS.byteSize() != 8) {
      throw new ShmemException("UCX needs a 64-bit Linux");
    }
    try {
      prepareEnvironment();
      return new Ucp(SymbolLookup.libraryLookup(name, Arena.global()));
    } catch (IllegalArgumentException e) {
      throw new ShmemException(
          name + " cannot be loaded; install UCX (on Debian: libucx0) or set spml.rdma.library", e);
    } catch (NoSuchElementException e) {
      throw new ShmemException(
          name
              + " is not the libucp of a recent UCX ("
              + e.getMessage()
              + "); set spml.rdma.library to that of 1.13 or later",
          e);
    } catch (IllegalCallerException e) {
      throw new ShmemException(
          "this JVM denies native access; start it with --enable-native-access=ALL-UNNAMED", e);
    }
  }

  /** Returns whether a {@code ucs_status_ptr_t} is a request, and not a status. */
  static boolean isRequest(long result) {
    return result > 0 || result < LAST_ERROR;
  }

  /** Throws unless the result of a function that returns a {@code ucs_status_t} is good. */
  void check(long result, String attempt, String cure) {
    if ((byte) result != OK) {
      throw new ShmemException(
          "UCX could not "
              + attempt
              + ": "
              + describe((byte) result)
              + "; "
              + cure
              + " (UCX_LOG_LEVEL=warn shows more)");
    }
  }

  String describe(int status) {
    return Native.string(Native.call(statusString, status));
  }

  /** UCX reads these while it is being loaded, so no function of it could set them in time. */
  private static void prepareEnvironment() {
    // The JVM needs SIGSEGV for itself, and its allocator and mappings left unpatched.
    UcxLibc.setenv("UCX_ERROR_SIGNALS", "", true);
    UcxLibc.setenv("UCX_DEBUG_SIGNO", "0", true);
    UcxLibc.setenv("UCX_MEM_EVENTS", "no", true);
    UcxLibc.setenv("UCX_MEM_MALLOC_HOOKS", "no", true);
    // Without those events, versions before 1.15 may register all of the process under one key.
    UcxLibc.setenv("UCX_IB_REG_METHODS", "direct", true);
    // With relaxed ordering, a card may write a signal to memory before the data that it follows.
    UcxLibc.setenv("UCX_IB_PCI_RELAXED_ORDERING", "no", true);
    // Its file system for diagnostics has a thread that never ends.
    UcxLibc.setenv("UCX_VFS_ENABLE", "no", false);
    // It would log an error to the program's output whenever a peer has closed.
    UcxLibc.setenv("UCX_LOG_LEVEL", "fatal", false);
    UcxLibc.setenv("UCX_LOG_FILE", "stderr", false);
    // A connect that blocked would hold up the routes to all other peers.
    UcxLibc.setenv("UCX_TCP_CONN_NB", "yes", false);
  }
}
