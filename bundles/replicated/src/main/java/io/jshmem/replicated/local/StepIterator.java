package io.jshmem.replicated.local;

import io.jshmem.spi.Table;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over an object that may change meanwhile, by reading some of its items in each step.
 *
 * @param <I> an item as it is stored
 * @param <T> what the program gets of it
 */
final class StepIterator<I, T> implements Iterator<T> {
  /**
   * Reads the items at a cursor, which is 0 at first, and returns the next or {@link Table#END}.
   */
  interface Steps<I> {
    long read(long cursor, Consumer<I> items);
  }

  private final Steps<I> steps;
  private final Function<I, T> view;
  private final Consumer<I> removal;
  private final Queue<I> unread = new ArrayDeque<>();
  private long cursor;
  private @Nullable I last;

  StepIterator(Steps<I> steps, Function<I, T> view, Consumer<I> removal) {
    this.steps = steps;
    this.view = view;
    this.removal = removal;
  }

  static <I> Stream<I> stream(Steps<I> steps) {
    return StreamSupport.stream(
        spliterator(new StepIterator<I, I>(steps, item -> item, _ -> {}), 0), false);
  }

  /** A collection's own would promise a size, which may change. */
  static <T> Spliterator<T> spliterator(Iterator<T> iterator, int characteristics) {
    return Spliterators.spliteratorUnknownSize(
        iterator, characteristics | Spliterator.CONCURRENT | Spliterator.NONNULL);
  }

  @Override
  public boolean hasNext() {
    while (unread.isEmpty() && cursor != Table.END) {
      List<I> items = new ArrayList<>();
      cursor = steps.read(cursor, items::add);
      unread.addAll(items);
    }
    return !unread.isEmpty();
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    I item = unread.remove();
    last = item;
    return view.apply(item);
  }

  @Override
  public void remove() {
    if (last == null) {
      throw new IllegalStateException("there is no element to remove");
    }
    removal.accept(last);
    last = null;
  }
}
