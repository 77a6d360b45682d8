package io.jshmem.bootstrap.local;

import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Rendezvous;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Lets the PEs of one host meet in a file. */
@Component
public final class LocalComponent implements BootstrapComponent {
  private static final Parameter<Optional<Path>> DIRECTORY =
      Parameter.path(
          "bootstrap.local.directory",
          "The folder where the PEs of one host meet. Unset, it is /dev/shm, or /tmp if that cannot be written.");

  @Override
  public String name() {
    return "local";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(DIRECTORY);
  }

  @Override
  public boolean isConfinedToOneHost() {
    return true;
  }

  @Override
  public Rendezvous join(Job job) {
    if (job.size() == 1) {
      return new SinglePe();
    }
    Optional<Path> folder = job.get(DIRECTORY);
    try {
      FileLocator locator =
          folder.isPresent()
              ? FileLocator.in(job, folder.get())
              : new FileLocator(job, FileLocator.HOST_FOLDERS, "");
      return job.isOpen()
          ? FileRendezvous.enterOpen(job, locator)
          : new FileRendezvous(job, locator);
    } catch (IOException e) {
      throw FileRendezvous.unusable(folder.orElse(FileLocator.HOST_FOLDERS.getFirst()), e);
    }
  }

  /** A job of one PE needs no file, so any number of them can have the same name. */
  private static final class SinglePe implements Rendezvous {
    @Override
    public List<Map<String, String>> exchange(Map<String, String> info) {
      return List.of(info);
    }

    @Override
    public Optional<String> awaited() {
      return Optional.empty();
    }

    @Override
    public boolean isAlive(int pe) {
      return true;
    }

    @Override
    public void announce(Map<String, String> notice) {}

    @Override
    public List<Map<String, String>> notices() {
      return List.of();
    }

    @Override
    public void close() {}
  }
}
