package io.jshmem.itests;

/** Commands in namespaces of their own, where whatever listens is out of everybody's reach. */
final class Cluster {
  static final String JSHMEM = Command.CHECKOUT.resolve("bin/jshmem").toString();
  static final String TOUR = resource("Tour.java");

  private Cluster() {}

  /** Returns a command that runs beside hosts, which are named with spaces between. */
  static Command beside(String hosts, Command command) {
    Command.requireTool("user namespaces and iproute2", "bash", resource("cluster.sh"), "", "true");
    if (!hosts.isEmpty()) {
      Command.requireTool("ssh", "ssh", "-V");
      Command.requireTool("sshd", "test", "-x", "/usr/sbin/sshd");
    }
    return command.within("bash", resource("cluster.sh"), hosts);
  }

  /** Like {@link #beside}, for a command that starts PEs on the hosts and cuts their network. */
  static Command withFaults(String hosts, Command command) {
    Command.requireTool("nftables", "sh", "-c", "PATH=$PATH:/usr/sbin:/sbin nft --version");
    return beside(hosts, command).env("CLUSTER_KEEP_ROOT", "1").env("JSHMEM_JOB_SECRET", "s");
  }

  /** Returns {@code jshmem exec} of a test program. */
  static Command exec(Class<?> program, String... arguments) {
    return Command.of(arguments)
        .within(JSHMEM, "exec", "-J", Command.COMPILER, "-cp", Command.PROGRAMS, program.getName());
  }

  /** Returns what WordCount makes of the licence on one PE. */
  static String wordsOfTheLicence() {
    return Command.jshmem("run", "-n", "1", "examples/WordCount.java", "LICENSE").finish().good();
  }

  static String resource(String name) {
    return Command.CHECKOUT.resolve("itests/jobs/src/test/resources").resolve(name).toString();
  }
}
