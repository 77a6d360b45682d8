package io.jshmem.scoll.basic;

import io.jshmem.spi.Collectives;
import io.jshmem.spi.Group;
import io.jshmem.spi.ScollComponent;
import org.osgi.service.component.annotations.Component;

/** Offers {@link BasicCollectives}. */
@Component
public final class BasicScollComponent implements ScollComponent {
  @Override
  public String name() {
    return "basic";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public long bytes(int members) {
    return CollectiveLayout.flat(members, 0).bytes();
  }

  @Override
  public Collectives open(Group group) {
    return new BasicCollectives(
        group,
        CollectiveLayout.flat(group.size(), group.spareBytes()),
        HostGroups.separate(group.size()));
  }
}
