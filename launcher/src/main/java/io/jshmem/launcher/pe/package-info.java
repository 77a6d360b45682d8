/**
 * The launcher's code inside a PE's JVM. It connects to the launcher, calls the program's main
 * method, and reports how that ended. With {@code --threads}, one JVM runs every PE, each in its
 * own class loader.
 */
@NullMarked
package io.jshmem.launcher.pe;

import org.jspecify.annotations.NullMarked;
