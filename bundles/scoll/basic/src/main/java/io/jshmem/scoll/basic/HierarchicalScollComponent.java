package io.jshmem.scoll.basic;

import io.jshmem.spi.Collectives;
import io.jshmem.spi.Group;
import io.jshmem.spi.ScollComponent;
import org.osgi.service.component.annotations.Component;

/**
 * Offers collectives that cross the network once for each host. A team on one host, or with one
 * member on each, gets just what {@link BasicScollComponent} gives.
 */
@Component
public final class HierarchicalScollComponent implements ScollComponent {
  @Override
  public String name() {
    return "hierarchical";
  }

  @Override
  public int priority() {
    return 60;
  }

  @Override
  public long bytes(int members) {
    return CollectiveLayout.twoLevels(members, 0).bytes();
  }

  @Override
  public Collectives open(Group group) {
    HostGroups hosts = new HostGroups(group.size(), group::host);
    return new BasicCollectives(
        group,
        CollectiveLayout.twoLevels(group.size(), group.spareBytes()),
        hosts.hasTwoLevels() ? hosts : HostGroups.separate(group.size()));
  }
}
