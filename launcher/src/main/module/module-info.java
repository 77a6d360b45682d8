/** Runs the programs that require io.jshmem, in an embedded Felix. */
module io.jshmem.launcher {
  requires io.jshmem;
  requires java.logging;
  requires org.apache.felix.framework;

  // For the bundles, which see only those modules of the JDK that something has required.
  requires java.management;
  requires java.naming;
  requires java.sql;
  requires java.xml;
  requires jdk.jfr;
  requires jdk.management;
  requires jdk.net;
  requires jdk.unsupported;

  provides io.jshmem.ShmemProvider with
      io.jshmem.launcher.embed.EmbeddedProvider;
}
