/**
 * The program that {@code jshmem bench} runs on each PE. It uses only the public API, and prints
 * one row for each kind of operation.
 */
@NullMarked
package io.jshmem.launcher.bench;

import org.jspecify.annotations.NullMarked;
