package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;

/** Loads libucp, with the settings that make it safe inside a JVM. */
final class UcpLibrary {
  private static final String SYSTEM_LIBRARY = "libucp.so.0";

  private UcpLibrary() {}

  /**
   * Loads the library for the life of the process, since UCX's modules and exit handlers do not
   * survive being unloaded. It keeps no class of this bundle alive.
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
      // Asks for native access here, since a refusal in a static initializer would come wrapped.
      var _ = MemorySegment.NULL.reinterpret(0);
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
    // UCX's file system for diagnostics has a thread that never ends.
    UcxLibc.setenv("UCX_VFS_ENABLE", "no", false);
    // UCX would log an error to the program's output whenever a peer has closed.
    UcxLibc.setenv("UCX_LOG_LEVEL", "fatal", false);
    UcxLibc.setenv("UCX_LOG_FILE", "stderr", false);
    // A connect that blocked would hold up the routes to all other peers.
    UcxLibc.setenv("UCX_TCP_CONN_NB", "yes", false);
    // By default UCX's tcp makes a system call for each 8 KiB of a message.
    UcxLibc.setenv("UCX_TCP_TX_SEG_SIZE", "64k", false);
    if (PinningLimit.ofThisProcess().isTight()) {
      // By default the queues of one card pin some 50 MiB.
      for (String setting :
          List.of("RX_QUEUE_LEN", "RX_BUFS_GROW", "TX_BUFS_GROW", "TX_MIN_BUFS")) {
        UcxLibc.setenv("UCX_IB_" + setting, "64", false);
      }
    }
  }
}
