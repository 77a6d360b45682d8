package io.jshmem.management;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.runtime.wait.WaitEngine;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.felix.utils.json.JSONWriter;

/** The output of {@code top --json}. */
final class TopJson {
  private interface Content {
    void writeTo(JSONWriter json) throws IOException;
  }

  private TopJson() {}

  static String of(AdminMailbox.JobIdentity job, List<StatusReply> replies) {
    return text(
            json -> {
              json.object()
                  .key("id")
                  .value(job.id())
                  .key("name")
                  .value(job.name())
                  .key("pes")
                  .array();
              for (StatusReply reply : replies) {
                json.object().key("pe").value(reply.pe()).key("state").value(reply.state());
                if (reply instanceof PeStatus status) {
                  write(json, status);
                }
                json.endObject();
              }
              json.endArray().endObject();
            })
        + "\n";
  }

  /** Returns a text as a JSON string, in which no control character can reach a terminal. */
  static String quote(String value) {
    return text(json -> json.value(value));
  }

  private static void write(JSONWriter json, PeStatus status) throws IOException {
    json.key("pid").value(status.pid());
    json.key("spml").value(status.spml()).key("atomic").value(status.atomic());
    json.key("swaps").value(status.swaps()).key("failovers").value(status.failovers());
    json.key("routes").array();
    for (PeStatus.Link link : status.links()) {
      TrafficCounters.Counts counts = link.counts();
      json.object().key("pe").value(link.pe()).key("transport").value(link.transport());
      json.key("puts").value(counts.puts()).key("bytesPut").value(counts.bytesPut());
      json.key("gets").value(counts.gets()).key("bytesGot").value(counts.bytesGot());
      json.key("atomics").value(counts.atomics()).endObject();
    }
    json.endArray().key("waits").array();
    for (WaitEngine.WaitInfo wait : status.waits()) {
      json.object().key("thread").value(wait.thread());
      json.key("seconds").value(Math.round(wait.seconds() * 1000) / 1000.0);
      json.key("for").value(wait.subject()).endObject();
    }
    json.endArray();
  }

  private static String text(Content content) {
    StringWriter text = new StringWriter();
    try {
      content.writeTo(new JSONWriter(text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
