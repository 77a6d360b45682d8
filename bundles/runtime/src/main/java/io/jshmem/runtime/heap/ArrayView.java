package io.jshmem.runtime.heap;

import static java.util.Objects.requireNonNull;

import io.jshmem.Context;
import io.jshmem.Shmem;
import io.jshmem.SymmetricArray;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.team.TeamContext;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A symmetric array as one context sees it, whatever its type.
 *
 * @param <P> the typed view of a part
 */
abstract class ArrayView<P extends PartView> implements SymmetricArray {
  final Allocation allocation;
  final TeamContext context;
  final Runnable revocation;

  /** Filled on first use. A race creates two equivalent views, which is harmless. */
  private final @Nullable PartView[] parts;

  ArrayView(Allocation allocation, TeamContext context) {
    this.allocation = allocation;
    this.context = context;
    this.revocation = () -> allocation.unbind(context);
    this.parts = new PartView[context.members().size()];
  }

  abstract P newPart(PeerWindow peer);

  @SuppressWarnings("unchecked")
  final P part(int pe) {
    @Nullable PartView[] known = parts;
    PartView part = pe >= 0 && pe < known.length ? known[pe] : null;
    return (P) (part != null ? part : firstUse(pe));
  }

  /** Returns this array as another context sees it. */
  final ArrayView<?> alias(Context other, Function<TeamContext, ArrayView<?>> maker) {
    Context resolved =
        requireNonNull(other) instanceof Shmem shmem
                && shmem.team().equals(allocation.heap.defaultContext.team())
            ? allocation.heap.defaultContext
            : other;
    if (!(resolved instanceof TeamContext chosen) || !chosen.pe().equals(context.pe())) {
      throw new IllegalArgumentException("the context is not one of this PE's");
    }
    return allocation.alias(chosen, () -> maker.apply(chosen));
  }

  @Override
  public final long length() {
    return allocation.length;
  }

  @Override
  public final void free() {
    allocation.heap.free(allocation);
  }

  @Override
  public final String toString() {
    return allocation.toString();
  }

  private PartView firstUse(int pe) {
    PartView part = newPart(context.pe().window(context.members().worldPe(pe)));
    parts[pe] = part;
    return part;
  }
}
