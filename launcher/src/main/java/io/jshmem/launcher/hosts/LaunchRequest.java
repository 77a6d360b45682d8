package io.jshmem.launcher.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.run.HostAssignment;
import io.jshmem.launcher.run.LaunchSpec;
import io.jshmem.launcher.run.LaunchSpec.JvmOptions;
import io.jshmem.launcher.run.PeJvmOption;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What an agent is to start. It is sent as a message, so no shell interprets it and {@code ps} does
 * not show it.
 */
record LaunchRequest(LaunchSpec launch, int first, int count, Map<String, String> environment) {
  /** Only PE 0 has input. */
  HostAssignment assignment() {
    Redirect input = first == 0 ? Redirect.PIPE : Redirect.from(new File("/dev/null"));
    return new HostAssignment(first, count, count, environment, input);
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(launch.pes());
      write(out, List.of(launch.program()));
      write(out, launch.arguments());
      write(out, Optional.ofNullable(launch.classPath()).stream().toList());
      write(out, launch.jvm().properties());
      write(out, launch.jvm().common());
      out.writeInt(launch.jvm().perPe().size());
      for (PeJvmOption option : launch.jvm().perPe()) {
        out.writeInt(option.pe());
        out.writeUTF(option.jvmOption());
      }
      out.writeBoolean(launch.tagOutput());
      out.writeInt(first);
      out.writeInt(count);
      write(out, environment);
    } catch (IOException e) {
      throw new AssertionError("writing to an array cannot fail", e);
    }
    return bytes.toByteArray();
  }

  static LaunchRequest decode(byte[] payload) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(payload));
    return new LaunchRequest(
        new LaunchSpec(
            in.readInt(),
            false,
            readList(in).getFirst(),
            readList(in),
            readList(in).stream().findFirst().orElse(null),
            new JvmOptions(readMap(in), readList(in), readPeJvmOptions(in)),
            in.readBoolean()),
        in.readInt(),
        in.readInt(),
        readMap(in));
  }

  /** Leaves out the environment, which may hold the secret. */
  @Override
  public String toString() {
    return assignment().toString();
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

  private static List<PeJvmOption> readPeJvmOptions(DataInputStream in) throws IOException {
    List<PeJvmOption> options = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      options.add(new PeJvmOption(in.readInt(), in.readUTF()));
    }
    return options;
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
      texts.add(new String(LauncherMessage.readBytes(in), UTF_8));
    }
    return texts;
  }
}
