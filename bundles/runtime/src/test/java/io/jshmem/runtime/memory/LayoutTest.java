package io.jshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The layouts of a region and of its private part, for seeded sizes. */
final class LayoutTest {
  private final Random random = new Random(3);

  @Test
  void eachPartStartsOnAPageAndWastesLessThanOne() {
    for (int round = 0; round < 500; round++) {
      long[] sizes = random.longs(3, 0, 1L << random.nextInt(41)).toArray();
      RegionLayout layout = new RegionLayout(sizes[0], sizes[1], sizes[2]);
      long[] starts = {
        layout.privateStart(), layout.collectiveStart(), layout.namedStart(), layout.bytes()
      };
      for (int part = 0; part < sizes.length; part++) {
        assertThat(starts[part] % RegionLayout.PAGE).isZero();
        assertThat(starts[part + 1] - starts[part] - sizes[part])
            .isBetween(0L, RegionLayout.PAGE - 1);
      }
    }
  }

  @Test
  void thePrivateAreasAreAlignedAndDoNotOverlap() {
    for (int round = 0; round < 500; round++) {
      int pes = 1 + random.nextInt(1 << random.nextInt(15));
      long team = random.nextInt(1 << 18);
      PrivateLayout layout = new PrivateLayout(RegionLayout.PAGE, pes, team, 0);
      long[][] areas = {
        {layout.departureFlags(), 8L * pes},
        {layout.fencingTable(), 8L * pes},
        {layout.heartbeats(), 8L * pes},
        {layout.storeClocks(), 8},
        {layout.controlFlag(), 8},
        {layout.controlSlot(0), layout.controlSlotBytes() * (pes - 1)},
        {layout.controlSlot(pes - 1), layout.controlSlotBytes()},
        {layout.worldTeam(), team},
        {layout.sameHostTeam(), team},
        {layout.end(), 0}
      };
      long end = layout.start();
      for (long[] area : areas) {
        assertThat(area[0]).isGreaterThanOrEqualTo(end);
        assertThat(area[0] % PrivateLayout.ALIGNMENT).isZero();
        end = area[0] + area[1];
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 4096", "64, 4096", "65, 2048", "1024, 256", "16384, 256"})
  void controlSlotsShrinkAsTheJobGrows(int pes, long bytes) {
    assertThat(new PrivateLayout(0, pes, 0, 0).controlSlotBytes()).isEqualTo(bytes);
  }
}
