/** The checks of {@code jshmem doctor}. */
@NullMarked
package io.jshmem.launcher.doctor;

import org.jspecify.annotations.NullMarked;
