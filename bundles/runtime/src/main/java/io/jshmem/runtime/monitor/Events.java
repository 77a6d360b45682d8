package io.jshmem.runtime.monitor;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The flight recorder's events. Their classes are loaded only in a JVM that has a recorder. */
public final class Events {
  @Name("io.jshmem.Swap")
  @Label("Swap")
  @Category("jshmem")
  @StackTrace(false)
  static final class Swap extends Event {
    @Label("PE")
    int pe;

    @Label("Cause")
    String cause = "";

    @Label("Transport")
    String transport = "";

    @Label("Routes Changed")
    int routes;

    @Label("Pause")
    @Timespan
    long pause;
  }

  @Name("io.jshmem.Failover")
  @Label("Failover")
  @Category("jshmem")
  @StackTrace(false)
  static final class Failover extends Event {
    @Label("PE")
    int pe;

    @Label("Peer")
    int peer;

    @Label("Broken Transport")
    String broken = "";

    @Label("Transport")
    String transport = "";
  }

  @Name("io.jshmem.LongWait")
  @Label("Long Wait")
  @Category("jshmem")
  static final class LongWait extends Event {
    @Label("Waited For")
    String subject = "";

    @Label("Length")
    @Timespan
    long length;
  }

  private Events() {}

  public static boolean areRecorded() {
    return FlightRecorder.isInitialized();
  }

  public static void swap(int pe, String cause, String transport, int routes, long pauseNanos) {
    if (areRecorded()) {
      Swap event = new Swap();
      event.pe = pe;
      event.cause = cause;
      event.transport = transport;
      event.routes = routes;
      event.pause = pauseNanos;
      event.commit();
    }
  }

  public static void failover(int pe, int peer, String broken, String transport) {
    if (areRecorded()) {
      Failover event = new Failover();
      event.pe = pe;
      event.peer = peer;
      event.broken = broken;
      event.transport = transport;
      event.commit();
    }
  }

  public static void longWait(String subject, long nanos) {
    LongWait event = new LongWait();
    event.subject = subject;
    event.length = nanos;
    event.commit();
  }
}
