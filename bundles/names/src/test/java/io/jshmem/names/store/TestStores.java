package io.jshmem.names.store;

import io.jshmem.names.RecoveredState;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** Opens the stores of a whole job on one thread, in the order in which its PEs would. */
final class TestStores {
  interface Run {
    void with(List<Store> stores, List<RecoveredState> recovered) throws IOException;
  }

  private record OnePe(int pe, int size) implements Job {
    @Override
    public String name() {
      return "job";
    }

    @Override
    public Duration joinTimeout() {
      return Duration.ZERO;
    }

    @Override
    public <T> T get(Parameter<T> parameter) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean hasSecret() {
      return false;
    }

    @Override
    public byte[] deriveKey(String purpose) {
      throw new UnsupportedOperationException();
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

  private TestStores() {}

  static Store open(Path folder, int pe, int pes, Optional<String> name) {
    return Store.open(new OnePe(pe, pes), folder, name, new FakeEnvironment());
  }

  static StoreFiles filesOf(Path folder, int pe) {
    return new StoreFiles(new OnePe(pe, 2), folder, new FakeEnvironment());
  }

  /** Opens and admits the stores of two PEs, runs the body, and closes them. */
  static void run(Path folder, Run run) throws IOException {
    run(folder, Optional.empty(), FakeEnvironment.NAMED_BYTES, run);
  }

  static void run(Path folder, Optional<String> name, long namedBytes, Run run) throws IOException {
    try (Store first = open(folder, 0, 2, name);
        Store second = open(folder, 1, 2, name)) {
      StoreComparison all = new StoreComparison(List.of(first.peerInfo(), second.peerInfo()), 2);
      long token = UUID.randomUUID().getMostSignificantBits();
      run.with(
          List.of(first, second),
          List.of(first.admit(all, token, namedBytes), second.admit(all, token, namedBytes)));
    }
  }

  static void start(List<Store> stores) throws IOException {
    for (Store store : stores) {
      store.start();
    }
  }

  /** Returns the contents of a folder's files, by their names. */
  static Map<String, ByteBuffer> read(Path folder) throws IOException {
    Map<String, ByteBuffer> files = new TreeMap<>();
    for (File file : folder.toFile().listFiles()) {
      files.put(file.getName(), ByteBuffer.wrap(Files.readAllBytes(file.toPath())));
    }
    return files;
  }

  static void restore(Path folder, Map<String, ByteBuffer> files) throws IOException {
    for (Map.Entry<String, ByteBuffer> file : files.entrySet()) {
      Files.write(folder.resolve(file.getKey()), file.getValue().array());
    }
  }
}
