package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectReply;
import io.jshmem.replicated.StoredObject;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Table;
import java.time.Duration;
import java.util.AbstractQueue;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue in the job's log. */
final class LogQueue<T> extends AbstractQueue<T> implements BlockingQueue<T> {
  private static final int POSITIONS_PER_STEP = 1024;
  private static final int BYTES_PER_STEP = 1 << 20;

  @SuppressWarnings("ArrayRecordComponent")
  private record Item(long position, byte[] bytes) {}

  private final ObjectHandle handle;
  private final QueueSignals signals;
  private final Codec<T> elements;
  private final int capacity;

  LogQueue(ObjectHandle handle, QueueSignals signals, Codec<T> elements, int capacity) {
    this.handle = handle;
    this.signals = signals;
    this.elements = elements;
    this.capacity = capacity;
  }

  @Override
  public boolean offer(T element) {
    return enqueue(encode(element));
  }

  @Override
  public boolean offer(T element, long timeout, TimeUnit unit) throws InterruptedException {
    return enqueue(encode(element), Deadline.after(Duration.ofNanos(unit.toNanos(timeout))));
  }

  @Override
  public void put(T element) throws InterruptedException {
    enqueue(encode(element), Deadline.ON_INTERRUPT);
  }

  @Override
  public @Nullable T poll() {
    return decode(dequeue(-1));
  }

  @Override
  public @Nullable T poll(long timeout, TimeUnit unit) throws InterruptedException {
    return dequeue(Deadline.after(Duration.ofNanos(unit.toNanos(timeout))));
  }

  @Override
  public T take() throws InterruptedException {
    return requireNonNull(dequeue(Deadline.ON_INTERRUPT));
  }

  @Override
  public @Nullable T peek() {
    return decode(handle.read(queue -> queue.element(queue.head())));
  }

  @Override
  public int size() {
    return handle.read(queue -> (int) queue.size());
  }

  @Override
  public int remainingCapacity() {
    return capacity - size();
  }

  @Override
  public boolean contains(@Nullable Object element) {
    return matches(element).findAny().isPresent();
  }

  @Override
  public boolean remove(@Nullable Object element) {
    return matches(element).anyMatch(item -> dequeue(item.position) != null);
  }

  @Override
  public void clear() {
    update(new ObjectCommand.Clear(handle.id()));
  }

  @Override
  public int drainTo(Collection<? super T> into) {
    return drainTo(into, Integer.MAX_VALUE);
  }

  /** It takes no more than were there at the start, so a busy producer cannot keep it going. */
  @Override
  public int drainTo(Collection<? super T> into, int most) {
    if (requireNonNull(into) instanceof LogQueue<?> other && other.handle.equals(handle)) {
      throw new IllegalArgumentException("a queue cannot be drained into itself");
    }
    int count = 0;
    T element;
    for (int limit = Math.min(most, size()); count < limit && (element = poll()) != null; count++) {
      into.add(element);
    }
    return count;
  }

  @Override
  public Iterator<T> iterator() {
    return new StepIterator<Item, T>(
        this::step, item -> elements.decode(item.bytes), item -> dequeue(item.position));
  }

  @Override
  public Spliterator<T> spliterator() {
    return StepIterator.spliterator(iterator(), Spliterator.ORDERED);
  }

  private boolean enqueue(byte[] element) {
    return update(new ObjectCommand.Enqueue(handle.id(), element, handle.access().limit)).isDone();
  }

  private boolean enqueue(byte[] element, Deadline deadline) throws InterruptedException {
    return await(
            size -> size < capacity, () -> enqueue(element) ? element : null, deadline, "room in ")
        != null;
  }

  private byte @Nullable [] dequeue(long position) {
    return update(new ObjectCommand.Dequeue(handle.id(), position)).value();
  }

  private @Nullable T dequeue(Deadline deadline) throws InterruptedException {
    return decode(await(size -> size > 0, () -> dequeue(-1), deadline, "an element of "));
  }

  /** Makes an attempt whenever the size allows it, and sleeps while it does not. */
  private byte @Nullable [] await(
      LongPredicate allows, Supplier<byte @Nullable []> attempt, Deadline deadline, String what)
      throws InterruptedException {
    while (!Thread.interrupted()) {
      long seen = signals.count(handle.id());
      boolean isWorthTrying =
          allows.test(handle.readHere(StoredObject::size)) || allows.test(size());
      byte[] result = isWorthTrying ? attempt.get() : null;
      if (result != null || deadline.nanosLeft() <= 0) {
        return result;
      } else if (!isWorthTrying) {
        signals.await(handle.id(), seen, deadline, what + handle.title());
      }
    }
    throw new InterruptedException("interrupted while waiting for " + what + handle.title());
  }

  private ObjectReply update(ObjectCommand command) {
    ObjectReply reply = handle.update(command);
    if (reply.isDone()) {
      signals.tellPeers(handle.id());
    }
    return reply;
  }

  @SuppressWarnings("unchecked") // Collection allows the codec's ClassCastException.
  private Stream<Item> matches(@Nullable Object element) {
    if (element == null) {
      return Stream.empty();
    }
    byte[] sought = elements.encode((T) element);
    return StepIterator.stream(this::step).filter(item -> Arrays.equals(item.bytes, sought));
  }

  private long step(long cursor, Consumer<Item> items) {
    return handle.read(
        queue -> {
          long position = Math.max(cursor, queue.head());
          long end = Math.min(queue.tail(), position + POSITIONS_PER_STEP);
          for (long bytes = 0; position < end && bytes < BYTES_PER_STEP; position++) {
            byte[] element = queue.element(position);
            if (element != null) {
              bytes += element.length;
              items.accept(new Item(position, element));
            }
          }
          return position < queue.tail() ? position : Table.END;
        });
  }

  private byte[] encode(T element) {
    return ObjectAccess.encode(elements, element, ObjectAccess.LONGEST_VALUE, "an element");
  }

  private @Nullable T decode(byte @Nullable [] bytes) {
    return bytes == null ? null : elements.decode(bytes);
  }
}
