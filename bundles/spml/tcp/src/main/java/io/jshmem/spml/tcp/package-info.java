/** The transport over TCP, in pure Java. */
@NullMarked
package io.jshmem.spml.tcp;

import org.jspecify.annotations.NullMarked;
