package io.jshmem.spml.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** One PE's region in plain memory, with the test in the runtime's place. */
class TestRegion implements Region, Job {
  final Set<Integer> refused = ConcurrentHashMap.newKeySet();

  /** The bytes that tests may use. The session states lie beyond them. */
  static final long DATA = 1 << 20;

  volatile Runnable onWake = () -> {};
  volatile Runnable onLog = () -> {};
  volatile Runnable onTrouble = () -> {};
  final AtomicInteger troubles = new AtomicInteger();

  /** What was logged about an exception that no check had foreseen. */
  final List<String> crashes = new CopyOnWriteArrayList<>();

  private final MemorySegment memory;
  private final AtomicLong reserved;
  private final int pe;
  private final String secret;
  private final Map<String, String> parameters;

  TestRegion(int pe) {
    this(pe, "secret", Map.of());
  }

  TestRegion(int pe, String secret, Map<String, String> parameters) {
    this(pe, secret, parameters, DATA);
  }

  TestRegion(int pe, String secret, Map<String, String> parameters, long dataBytes) {
    this.memory = Arena.ofAuto().allocate(dataBytes + (1 << 20), 128);
    this.reserved = new AtomicLong(dataBytes);
    this.pe = pe;
    this.secret = secret;
    this.parameters = parameters;
  }

  long word(long offset) {
    return Words.load(memory, offset, Long.BYTES);
  }

  @Override
  public Job job() {
    return this;
  }

  @Override
  public MemorySegment memory() {
    return memory;
  }

  @Override
  public Optional<MemorySegment> mapping(int pe) {
    return Optional.empty();
  }

  @Override
  public void wake(boolean force) {
    onWake.run();
  }

  @Override
  public Runnable pinPages(AllocationListener listener) {
    return () -> {};
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return Optional.empty();
  }

  @Override
  public boolean maySpin() {
    return false;
  }

  @Override
  public void reportTrouble(int pe) {
    onTrouble.run();
    troubles.incrementAndGet();
  }

  @Override
  public long reserve(long bytes) {
    return reserved.getAndAdd((bytes + 127) & -128);
  }

  @Override
  public String name() {
    return "test";
  }

  @Override
  public int size() {
    return 2;
  }

  @Override
  public int pe() {
    return pe;
  }

  @Override
  public Duration joinTimeout() {
    return Duration.ofMinutes(1);
  }

  @Override
  public <T> T get(Parameter<T> parameter) {
    return parameter.parse(parameters.getOrDefault(parameter.name(), parameter.defaultText()));
  }

  @Override
  public boolean trustsNetwork() {
    return "trusted".equals(parameters.get("job.network"));
  }

  @Override
  public boolean hasSecret() {
    return true;
  }

  @Override
  public byte[] deriveKey(String purpose) {
    return (secret + purpose).getBytes(UTF_8);
  }

  @Override
  public boolean asksFor(String framework, String component) {
    return false;
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    onLog.run();
    if (message.contains("java.lang.")) {
      crashes.add(message);
    }
  }

  @Override
  public void temporary(Path file) {}

  @Override
  public int incarnation() {
    return 0;
  }

  @Override
  public boolean refuses(int pe, int incarnation) {
    return refused.contains(pe);
  }
}
