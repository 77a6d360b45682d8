package io.jshmem.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.StartupException;
import io.jshmem.internal.Host;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A job as the settings describe it. */
public final class ConfiguredJob implements Job {
  private final Settings settings;
  private final Host host;
  private final int size;
  private final int pe;
  private final boolean debug;

  public ConfiguredJob(Settings settings, Host host) {
    this.settings = settings;
    this.host = host;
    this.size = settings.get(Parameters.JOB_SIZE);
    this.pe = settings.get(Parameters.JOB_PE);
    this.debug = settings.get(Parameters.DEBUG);
  }

  /** Throws unless the settings name one PE of one job. */
  public void requireIdentity() {
    String where = "job.size is " + size + " (" + settings.origin(Parameters.JOB_SIZE) + ")";
    if (pe >= size) {
      throw new StartupException(
          "%s: job.pe is %s but %s; PEs count from 0"
              .formatted(settings.origin(Parameters.JOB_PE), pe, where));
    }
    if (size > 1 && !settings.isSet(Parameters.JOB_PE)) {
      throw new StartupException(
          "%s but job.pe is not set; give each PE its number, or start them with `jshmem run -n %s`"
              .formatted(where, size));
    }
    if (size > 1 && !isDistinguishable()) {
      throw new StartupException(
          "%s but job.name is not set, so this PE could join any other program that has none; give all PEs of the job the same job.name, or start them with `jshmem run -n %s`"
              .formatted(where, size));
    }
  }

  /** A launcher that sets the job's size also keeps its PEs apart from those of other jobs. */
  private boolean isDistinguishable() {
    return givenName().filter(name -> !name.isBlank()).isPresent()
        || hasSecret()
        || host.generatedName().isPresent()
        || host.defaults().containsKey(Parameters.JOB_NAME.name())
        || host.identity().containsKey(Parameters.JOB_SIZE.name());
  }

  /** Returns whether the job continues after a PE dies, which a job of one PE cannot. */
  public boolean survivesFailures() {
    return size > 1 && settings.get(Parameters.ON_FAILURE).equals("continue");
  }

  public Settings settings() {
    return settings;
  }

  public Host host() {
    return host;
  }

  @Override
  public String name() {
    return settings.get(Parameters.JOB_NAME);
  }

  /** Returns the {@code job.name} that the user gave, even if a launcher runs it under another. */
  public Optional<String> givenName() {
    return settings.given(Parameters.JOB_NAME);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public int pe() {
    return pe;
  }

  @Override
  public Duration joinTimeout() {
    return settings.get(Parameters.JOIN_TIMEOUT);
  }

  @Override
  public boolean trustsNetwork() {
    return settings.get(Parameters.NETWORK).equals("trusted");
  }

  @Override
  public <T> T get(Parameter<T> parameter) {
    if (parameter.name().equals(Parameters.JOB_SECRET.name())) {
      throw new IllegalArgumentException("job.secret cannot be read; derive a key from it");
    }
    return settings.get(parameter);
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    boolean isDebug = level.getSeverity() < System.Logger.Level.INFO.getSeverity();
    if (debug || !isDebug) {
      // Logged as INFO, so that log.debug works without changing the container's log level too.
      host.log(isDebug ? System.Logger.Level.INFO : level, "PE " + pe + ": " + message);
    }
  }

  @Override
  public void temporary(Path file) {
    host.temporary(file);
  }

  @Override
  public boolean hasSecret() {
    return !settings.get(Parameters.JOB_SECRET).isEmpty();
  }

  @Override
  public byte[] deriveKey(String purpose) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      // The prefix is there because a key may not be empty.
      mac.init(
          new SecretKeySpec(
              ("jshmem\n" + settings.get(Parameters.JOB_SECRET)).getBytes(UTF_8),
              mac.getAlgorithm()));
      return mac.doFinal((name().length() + "\n" + name() + purpose).getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has HMAC with SHA-256", e);
    }
  }

  @Override
  public boolean asksFor(String framework, String component) {
    String list =
        get(Parameter.of(framework, "components", "", "", text -> text)).toLowerCase(Locale.ROOT);
    return !list.startsWith("^") && Arrays.asList(list.split("[\\h,]+", -1)).contains(component);
  }
}
