package io.jshmem.bootstrap.hazelcast;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Map;

/** A PE's settings, with no runtime behind them. */
record TestJob(
    int pe, int size, String secret, Duration joinTimeout, Map<String, String> parameters)
    implements Job {
  static TestJob of(int pe, int size) {
    return new TestJob(pe, size, "secret", Duration.ofMinutes(1), Map.of());
  }

  TestJob withSecret(String other) {
    return new TestJob(pe, size, other, joinTimeout, parameters);
  }

  TestJob impatient() {
    return new TestJob(pe, size, secret, Duration.ofSeconds(2), parameters);
  }

  TestJob at(String members, String cluster) {
    return new TestJob(
        pe,
        size,
        secret,
        joinTimeout,
        Map.of(
            HazelcastComponent.MEMBERS.name(),
            members,
            HazelcastComponent.CLUSTER.name(),
            cluster));
  }

  @Override
  public String name() {
    return "test";
  }

  @Override
  public <T> T get(Parameter<T> parameter) {
    return parameter.parse(parameters.getOrDefault(parameter.name(), parameter.defaultText()));
  }

  @Override
  public boolean hasSecret() {
    return !secret.isEmpty();
  }

  @Override
  public byte[] deriveKey(String purpose) {
    try {
      return MessageDigest.getInstance("SHA-256").digest((secret + purpose).getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public boolean asksFor(String framework, String component) {
    return false;
  }

  @Override
  public void log(System.Logger.Level level, String message) {}

  @Override
  public void temporary(Path file) {}
}
