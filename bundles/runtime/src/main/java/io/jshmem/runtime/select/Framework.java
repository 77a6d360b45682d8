package io.jshmem.runtime.select;

import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Component;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.ScollComponent;
import io.jshmem.spi.SpmlComponent;
import java.util.List;

/**
 * A framework: its name for users, and the interface that its components offer.
 *
 * @param <C> that interface
 */
public record Framework<C extends Component>(String name, Class<C> type) {
  public static final Framework<BootstrapComponent> BOOTSTRAP =
      new Framework<>("bootstrap", BootstrapComponent.class);
  public static final Framework<ConsensusComponent> CONSENSUS =
      new Framework<>("consensus", ConsensusComponent.class);
  public static final Framework<MemheapComponent> MEMHEAP =
      new Framework<>("memheap", MemheapComponent.class);
  public static final Framework<SpmlComponent> SPML = new Framework<>("spml", SpmlComponent.class);
  public static final Framework<AtomicComponent> ATOMIC =
      new Framework<>("atomic", AtomicComponent.class);
  public static final Framework<LockComponent> LOCK = new Framework<>("lock", LockComponent.class);
  public static final Framework<ScollComponent> SCOLL =
      new Framework<>("scoll", ScollComponent.class);

  public static final Framework<P2pComponent> P2P = new Framework<>("p2p", P2pComponent.class);

  public static final Framework<DirectoryComponent> DIRECTORY =
      new Framework<>("directory", DirectoryComponent.class);

  public static final List<Framework<?>> ALL =
      List.of(BOOTSTRAP, CONSENSUS, MEMHEAP, SPML, ATOMIC, LOCK, SCOLL, P2P, DIRECTORY);
}
