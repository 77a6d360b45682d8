package io.jshmem.replicated.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.replicated.Stamp;
import io.jshmem.replicated.store.ObjectFileFormat.Frame;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a PE finds in a store after kills, power cuts and mistakes. */
final class ObjectFolderTest {
  @TempDir Path folder;

  @Test
  void aFileThatIsCutAnywhereBeyondWhatWasForcedOpensAtItsLastWholeState() throws IOException {
    List<Long> ends = write(0, 7, 5, "shop");
    Path file = folder.resolve("member-0.objects");
    byte[] whole = Files.readAllBytes(file);
    for (int length = 0; length <= whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      long cut = length;
      long version = ends.stream().filter(end -> end <= cut).count();
      if (version == 0) {
        assertThatThrownBy(() -> FoundFile.check(file))
            .hasMessageContaining("damaged or cut short");
      } else {
        FoundFile found = FoundFile.check(file);
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        found.read(records::writeBytes);
        assertThat(found.stamp().version()).isEqualTo(version);
        assertThat(records.size()).isEqualTo(5 * version);
      }
    }
  }

  @Test
  void aChangedByteInWhatWasForcedIsDamage() throws IOException {
    long forced = write(0, 7, 2, "shop").getFirst();
    Path file = folder.resolve("member-0.objects");
    byte[] whole = Files.readAllBytes(file);
    // Another number in the format's place is another format.
    for (int at = 12; at < forced; at++) {
      byte[] changed = whole.clone();
      changed[at] ^= 0x10;
      Files.write(file, changed);
      assertThatThrownBy(() -> FoundFile.check(file)).hasMessageContaining("damaged");
    }
  }

  @Test
  void aNewerFormatIsNamed() throws IOException {
    write(0, 7, 1, "shop");
    byte[] bytes = Files.readAllBytes(folder.resolve("member-0.objects"));
    bytes[11]++;
    Files.write(folder.resolve("member-0.objects"), bytes);
    assertThatThrownBy(() -> latest("shop")).hasMessageContaining("newer format");
  }

  @Test
  void theFounderTakesTheLatestFileOfAnyMemberAndLaterRemovesThoseNotInUse() throws IOException {
    write(0, 7, 1, "shop");
    write(3, 7, 4, "shop");
    write(5, 7, 2, "shop");
    try (ObjectFolder own = new ObjectFolder(folder, 0, true, "shop");
        ObjectFolder _ = new ObjectFolder(folder, 5, true, "shop")) {
      assertThat(own.findLatest(false).orElseThrow().path()).hasFileName("member-3.objects");
      own.removeObsolete();
    }
    assertThat(folder.toFile().list())
        .filteredOn(name -> name.endsWith(".objects"))
        .containsOnly("member-0.objects", "member-5.objects");
  }

  @Test
  void filesOfAnotherJobOrOfTwoStoresAreRefused() throws IOException {
    write(1, 7, 1, "shop");
    assertThatThrownBy(() -> latest("bank")).hasMessageContaining("the store of the job 'shop'");
    write(2, 8, 1, "shop");
    assertThatThrownBy(() -> latest("shop")).hasMessageContaining("different stores");
  }

  @Test
  void anOpenJobRefusesTheStoreOfAJobOfAFixedSize() throws IOException {
    Files.createFile(folder.resolve("pe-0.names"));
    assertThatThrownBy(() -> latest("shop")).hasMessageContaining("set job.size");
  }

  private Optional<FoundFile> latest(String job) throws IOException {
    try (ObjectFolder own = new ObjectFolder(folder, 0, true, job)) {
      return own.findLatest(false);
    }
  }

  /** Writes versions of two frames each, forces the first, and returns where each ends. */
  private List<Long> write(int pe, long store, int versions, String job) throws IOException {
    List<Long> ends = new ArrayList<>();
    try (ObjectFolder own = new ObjectFolder(folder, pe, true, job);
        ObjectFile file = own.begin(new Stamp(store, 1, 1, 0, 0))) {
      for (int version = 1; version <= versions; version++) {
        file.append(new Frame(new byte[] {1, 2}, null));
        file.append(new Frame(new byte[] {3, 4, 5}, new Stamp(store, 1, version, 0, 0)));
        ends.add(file.length());
        if (version == 1) {
          file.force();
          file.publish();
        }
      }
    }
    return ends;
  }
}
