/**
 * The {@code jshmem} command, with one picocli class for each subcommand. These classes check
 * options and print results; the other packages do the work.
 */
@NullMarked
package io.jshmem.launcher.cli;

import org.jspecify.annotations.NullMarked;
