package io.jshmem.launcher.hosts;

import io.jshmem.launcher.run.HostAssignment;
import io.jshmem.launcher.run.LaunchSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;

/**
 * What an agent is to start. It is sent as a message, so no shell interprets it and {@code ps} does
 * not show it. Java's serialization will do, since both ends are of one release.
 */
record LaunchRequest(LaunchSpec launch, int first, int count, Map<String, String> environment)
    implements Serializable {
  private static final String CLASSES = "io.jshmem.launcher.**;java.lang.*;java.util.*;!*";

  /** Only PE 0 has input. */
  HostAssignment assignment() {
    Redirect input = first == 0 ? Redirect.PIPE : Redirect.from(new File("/dev/null"));
    return new HostAssignment(first, count, count, environment, input);
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(this);
    } catch (IOException e) {
      throw new AssertionError("every part is serializable", e);
    }
    return bytes.toByteArray();
  }

  static LaunchRequest decode(byte[] payload) throws IOException {
    try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(payload))) {
      in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(CLASSES));
      return (LaunchRequest) in.readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException("the launcher is of another build of jshmem", e);
    }
  }

  /** Leaves out the environment, which may hold the secret. */
  @Override
  public String toString() {
    return assignment().toString();
  }
}
