package io.jshmem.names.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.runtime.heap.NamedHandle;
import io.jshmem.spi.Table;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class NameReplicaTest {
  private record Handle(Entry entry) implements NamedHandle {
    @Override
    public boolean tryBeginRemoval() {
      return true;
    }

    @Override
    public void endRemoval(boolean removed) {}
  }

  private final class MapDirectory implements Table {
    private final Map<byte[], byte[]> entries = new TreeMap<>(Arrays::compare);

    @Override
    public byte @Nullable [] get(byte[] name) {
      return entries.get(name);
    }

    @Override
    public byte @Nullable [] put(byte[] name, byte[] entry) {
      assertThat(entries.put(name, entry)).isNull();
      return null;
    }

    @Override
    public byte @Nullable [] remove(byte[] name) {
      return entries.remove(name);
    }

    @Override
    public long scan(long cursor, BiConsumer<byte[], byte[]> action) {
      entries.forEach(action);
      return END;
    }

    @Override
    public void close() {
      closes++;
    }
  }

  private static final Entry HITS = Entry.wanted("hits", EntryType.LONG, 4).placed(1, 64);

  private final NameReplica replica = new NameReplica(this::open);
  private boolean canOpen = true;
  private int opens;
  private int closes;

  @Test
  void opensTheDirectoryOnlyAtTheFirstLookUp() {
    replica.restore(List.of(HITS), 1);
    assertThat(replica.entries()).containsExactly(HITS);
    assertThat(opens).isZero();
    assertThat(find(HITS)).contains(new Handle(HITS));
    assertThat(find(Entry.named("other"))).isEmpty();
    assertThat(opens).isOne();
  }

  @Test
  void aDirectoryThatFailsToOpenLosesNoName() {
    replica.restore(List.of(HITS), 1);
    canOpen = false;
    assertThatThrownBy(() -> find(HITS)).hasMessage("not installed");
    canOpen = true;
    assertThat(find(HITS)).isPresent();
  }

  @Test
  void anObjectHasOneHandleAndALaterObjectOfTheSameNameAnother() {
    replica.restore(List.of(HITS), 1);
    assertThat(find(HITS)).containsSame(find(HITS).orElseThrow());
    Entry later = HITS.placed(3, 64);
    replica.apply(new Changes.Change(HITS, true, 2));
    replica.apply(new Changes.Change(later, false, 3));
    assertThat(find(HITS)).contains(new Handle(later));
    assertThat(replica.hide(HITS)).isEmpty();
  }

  @Test
  void anObjectThatIsBeingRemovedIsNotFoundUntilTheRemovalFails() {
    replica.restore(List.of(HITS), 1);
    NamedHandle handle = find(HITS).orElseThrow();
    assertThat(replica.hide(HITS)).containsSame(handle);
    assertThat(find(HITS)).isEmpty();
    replica.unhide(HITS);
    assertThat(find(HITS)).containsSame(handle);
  }

  @Test
  void anotherTypeOrLengthIsRefused() {
    replica.restore(List.of(HITS), 1);
    assertThatThrownBy(() -> find(Entry.wanted("hits", EntryType.LONG, 5)))
        .hasMessageContaining("the name 'hits' stands for 4 longs, not for 5 longs");
    assertThatThrownBy(() -> find(Entry.wanted("hits", EntryType.INT, 4)))
        .hasMessageContaining("not for 4 ints");
  }

  @Test
  void closesTheDirectoryOnceAndThenRefusesEveryUse() {
    var _ = find(HITS);
    replica.close();
    replica.close();
    assertThat(closes).isOne();
    assertThatIllegalStateException().isThrownBy(() -> find(HITS));
    assertThatIllegalStateException().isThrownBy(replica::entries);
  }

  @Test
  void followsRandomChangesLikeAMapBeforeAndAfterItOpens() {
    Random random = new Random(16);
    Map<String, Entry> model = new LinkedHashMap<>();
    for (long version = 1; version <= 400; version++) {
      Entry created = Entry.named("name " + random.nextInt(20)).placed(version, 0);
      Entry removed = model.remove(created.name());
      if (removed == null) {
        model.put(created.name(), created);
      }
      replica.apply(
          new Changes.Change(removed == null ? created : removed, removed != null, version));
      if (version > 200) {
        assertThat(find(created).isPresent()).isEqualTo(removed == null);
      }
      assertThat(replica.entries()).containsExactlyElementsOf(model.values());
      assertThat(replica.size()).isEqualTo(model.size());
      assertThat(replica.version()).isEqualTo(version);
    }
  }

  private Optional<NamedHandle> find(Entry wanted) {
    return replica.handle(wanted, Handle::new);
  }

  private Table open() {
    if (!canOpen) {
      throw new ShmemException("not installed");
    }
    opens++;
    return new MapDirectory();
  }
}
