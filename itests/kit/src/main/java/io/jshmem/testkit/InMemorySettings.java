package io.jshmem.testkit;

import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A {@link Job} in which every parameter has its default, and whose log is a list. */
public record InMemorySettings(int pe, int size, List<String> lines) implements Job {
  @Override
  public String name() {
    return "in-memory";
  }

  @Override
  public Duration joinTimeout() {
    return Duration.ofSeconds(10);
  }

  @Override
  public <T> T get(Parameter<T> parameter) {
    return parameter.parse(parameter.defaultText());
  }

  @Override
  public boolean hasSecret() {
    return false;
  }

  @Override
  public byte[] deriveKey(String purpose) {
    return new byte[32];
  }

  @Override
  public boolean asksFor(String framework, String component) {
    return false;
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    lines.add(message);
  }

  @Override
  public void temporary(Path file) {}
}
