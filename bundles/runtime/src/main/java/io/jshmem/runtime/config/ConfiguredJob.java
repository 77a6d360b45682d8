package io.jshmem.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.StartupException;
import io.jshmem.internal.Host;
import io.jshmem.runtime.util.Sections;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A job as the settings describe it. */
public final class ConfiguredJob implements Job {
  private final Settings settings;
  private final Host host;
  private final int size;
  private final int pe;
  private final boolean isOpen;
  private final Map<String, String> imposed;
  private final boolean debug;

  public ConfiguredJob(Settings settings, Host host) {
    this(
        settings,
        host,
        isOpen(settings) ? -1 : settings.get(Parameters.JOB_PE),
        isOpen(settings) ? Map.of(Parameters.ON_FAILURE.name(), "continue") : Map.of());
  }

  private ConfiguredJob(Settings settings, Host host, int pe, Map<String, String> imposed) {
    this.settings = settings;
    this.host = host;
    this.isOpen = isOpen(settings);
    this.size = settings.get(isOpen ? Parameters.MAX_SIZE : Parameters.JOB_SIZE);
    this.pe = pe;
    this.imposed = imposed;
    this.debug = settings.get(Parameters.DEBUG);
  }

  /** Returns whether the settings describe an open job. */
  public static boolean isOpen(Settings settings) {
    return !settings.isSet(Parameters.JOB_SIZE)
        && settings.given(Parameters.JOB_NAME).filter(name -> !name.isBlank()).isPresent();
  }

  /** Returns the same PE's job with other settings. */
  public ConfiguredJob with(Settings next) {
    return new ConfiguredJob(next, host, pe, imposed);
  }

  /** Returns an open job in which this PE has a number. */
  public ConfiguredJob asPe(int number) {
    return new ConfiguredJob(settings, host, number, imposed);
  }

  /** Returns the job with a value that the running job imposes, whatever the settings say. */
  public ConfiguredJob imposing(Parameter<?> parameter, String text) {
    return new ConfiguredJob(
        settings, host, pe, Sections.join(imposed, Map.of(parameter.name(), text)));
  }

  /** Throws unless the settings name one PE of one job. */
  public void requireIdentity() {
    if (isOpen) {
      requireOpenSettings();
      return;
    }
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

  private void requireOpenSettings() {
    String open = "job.name is set and job.size is not, so the job is open";
    if (settings.isSet(Parameters.JOB_PE)) {
      throw new StartupException(
          settings.origin(Parameters.JOB_PE)
              + ": "
              + open
              + " and gives out the PEs' numbers; remove job.pe, or set job.size");
    } else if (settings.given(Parameters.ON_FAILURE).equals(Optional.of("abort"))) {
      throw new StartupException(
          settings.origin(Parameters.ON_FAILURE)
              + ": "
              + open
              + " and goes on after a death; remove job.on-failure=abort, or set job.size");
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
  @Override
  public boolean survivesFailures() {
    return size > 1 && get(Parameters.ON_FAILURE).equals("continue");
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
  public boolean isOpen() {
    return isOpen;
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
    String text = imposed.get(parameter.name());
    return text == null ? settings.get(parameter) : parameter.parse(text);
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    boolean isDebug = level.getSeverity() < System.Logger.Level.INFO.getSeverity();
    if (debug || !isDebug) {
      // Logged as INFO, so that log.debug works without changing the container's log level too.
      host.log(
          isDebug ? System.Logger.Level.INFO : level,
          pe < 0 ? message : "PE " + pe + ": " + message);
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
