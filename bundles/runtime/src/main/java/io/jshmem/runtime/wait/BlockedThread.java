package io.jshmem.runtime.wait;

import io.jshmem.spi.Dependency;
import java.util.List;

/**
 * A thread in a wait that has no time limit, and that only some program can end.
 *
 * @param since tells the thread's waits apart
 * @param locks the labels of the locks that it holds
 */
public record BlockedThread(
    long thread,
    long since,
    String text,
    Dependency dependency,
    boolean isInterruptible,
    List<String> locks) {}
