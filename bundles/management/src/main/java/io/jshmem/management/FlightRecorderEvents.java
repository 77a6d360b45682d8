package io.jshmem.management;

import io.jshmem.runtime.util.EventRecorder;
import java.util.List;
import jdk.jfr.AnnotationElement;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;
import jdk.jfr.ValueDescriptor;

/**
 * The Flight Recorder events, which are defined only in a JVM that has a recorder. They are built
 * with EventFactory, because the recorder rewrites subclasses of Event to call its internals, which
 * a bundle cannot see.
 */
public final class FlightRecorderEvents implements EventRecorder {
  private static final class Types {
    static final EventFactory SWAP =
        define(
            "Swap",
            field(int.class, "pe"),
            field(String.class, "cause"),
            field(String.class, "transport"),
            field(int.class, "routes"),
            nanos("pause"));
    static final EventFactory FAILOVER =
        define(
            "Failover",
            field(int.class, "pe"),
            field(int.class, "peer"),
            field(String.class, "broken"),
            field(String.class, "transport"));
    static final EventFactory LONG_WAIT =
        define("LongWait", field(String.class, "subject"), nanos("length"));
  }

  @Override
  public boolean isRecording() {
    return FlightRecorder.isInitialized();
  }

  @Override
  public void swap(int pe, String cause, String transport, int routes, long pauseNanos) {
    if (isRecording()) {
      commit(Types.SWAP, pe, cause, transport, routes, pauseNanos);
    }
  }

  @Override
  public void failover(int pe, int peer, String broken, String transport) {
    if (isRecording()) {
      commit(Types.FAILOVER, pe, peer, broken, transport);
    }
  }

  @Override
  public void longWait(String subject, long nanos) {
    commit(Types.LONG_WAIT, subject, nanos);
  }

  private static void commit(EventFactory type, Object... values) {
    Event event = type.newEvent();
    for (int index = 0; index < values.length; index++) {
      event.set(index, values[index]);
    }
    event.commit();
  }

  private static EventFactory define(String name, ValueDescriptor... fields) {
    return EventFactory.create(
        List.of(
            new AnnotationElement(Name.class, "io.jshmem." + name),
            new AnnotationElement(Label.class, name),
            new AnnotationElement(Category.class, new String[] {"jshmem"})),
        List.of(fields));
  }

  private static ValueDescriptor field(Class<?> type, String name) {
    return new ValueDescriptor(type, name);
  }

  private static ValueDescriptor nanos(String name) {
    return new ValueDescriptor(
        long.class, name, List.of(new AnnotationElement(Timespan.class, Timespan.NANOSECONDS)));
  }
}
