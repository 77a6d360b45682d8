/** The extension itself. Not for programs: it may change in any release. */
@NullMarked
package io.jshmem.cdi.internal;

import org.jspecify.annotations.NullMarked;
