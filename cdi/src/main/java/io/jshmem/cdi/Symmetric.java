package io.jshmem.cdi;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Injects a named array of any element type, or a named lock.
 *
 * {@snippet :
 * @Inject @Symmetric(value = "hits", length = 64) SymmetricLongs hits;
 * @Inject @Symmetric("leader") SymmetricLock leader;
 * }
 *
 * <p>Injection does not block. The first call on the object blocks until the job has formed and the
 * object is found or created. A name that the application declares with two types or lengths fails
 * the deployment.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD})
public @interface Symmetric {
  /** The object's name in the job. */
  String value();

  /** The number of an array's elements on each PE. Leave it out for a lock. */
  long length() default 1;
}
