/** OpenSHMEM for the JVM. To run, a program also needs io.jshmem.launcher on its module path. */
module io.jshmem {
  exports io.jshmem;
  // To all, because the runtime's bundles are in unnamed modules. It is not for programs.
  exports io.jshmem.internal;

  uses io.jshmem.ShmemProvider;
}
