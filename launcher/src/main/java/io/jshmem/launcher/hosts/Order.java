package io.jshmem.launcher.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.launcher.run.Launch;
import io.jshmem.launcher.run.Probe;
import io.jshmem.launcher.run.Share;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What an agent is to start. It travels as data, so no shell reads it and no {@code ps} shows it.
 */
record Order(Launch launch, Share share) {
  /** Returns the order for one host. Only PE 0 has input. */
  static Order of(Launch launch, int first, int count, Map<String, String> environment) {
    return new Order(
        launch,
        new Share(
            first,
            count,
            count,
            environment,
            first == 0
                ? ProcessBuilder.Redirect.PIPE
                : ProcessBuilder.Redirect.from(new File("/dev/null"))));
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(launch.pes());
      write(out, List.of(launch.program()));
      write(out, launch.arguments());
      write(out, launch.classPath().stream().toList());
      write(out, launch.properties());
      write(out, launch.jvmOptions());
      out.writeInt(launch.probes().size());
      for (Probe probe : launch.probes()) {
        out.writeInt(probe.pe());
        out.writeUTF(probe.jvmOption());
      }
      out.writeBoolean(launch.tagOutput());
      out.writeInt(share.first());
      out.writeInt(share.count());
      write(out, share.environment());
    } catch (IOException e) {
      throw new AssertionError("an array takes all that is written", e);
    }
    return bytes.toByteArray();
  }

  static Order decode(DataInputStream in) throws IOException {
    return of(
        new Launch(
            in.readInt(),
            false,
            readList(in).getFirst(),
            readList(in),
            readList(in).stream().findFirst(),
            readMap(in),
            readList(in),
            readProbes(in),
            in.readBoolean()),
        in.readInt(),
        in.readInt(),
        readMap(in));
  }

  private static void write(DataOutputStream out, Map<String, String> map) throws IOException {
    write(out, List.copyOf(map.keySet()));
    write(out, List.copyOf(map.values()));
  }

  private static void write(DataOutputStream out, List<String> texts) throws IOException {
    out.writeInt(texts.size());
    for (String text : texts) {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }

  private static List<Probe> readProbes(DataInputStream in) throws IOException {
    List<Probe> probes = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      probes.add(new Probe(in.readInt(), in.readUTF()));
    }
    return probes;
  }

  private static Map<String, String> readMap(DataInputStream in) throws IOException {
    List<String> keys = readList(in);
    Iterator<String> values = readList(in).iterator();
    Map<String, String> map = new LinkedHashMap<>();
    keys.forEach(key -> map.put(key, values.next()));
    return map;
  }

  private static List<String> readList(DataInputStream in) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      texts.add(new String(in.readNBytes(in.readInt()), UTF_8));
    }
    return texts;
  }
}
