/**
 * The messages between the launcher, its agents and the PEs' processes. All of them have one
 * format, on Unix sockets and over ssh alike.
 */
@NullMarked
package io.jshmem.launcher.protocol;

import org.jspecify.annotations.NullMarked;
