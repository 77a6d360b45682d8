package io.jshmem.cdi;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Injects a replicated counter, map or queue. Keys, values and elements are {@code String}, {@code
 * Long} or {@code byte[]}. For other types, inject {@link io.jshmem.Replicated} and give it a
 * codec.
 *
 * {@snippet :
 * @Inject @ReplicatedObject("visits") Counter visits;
 * @Inject @ReplicatedObject("carts") ReplicatedMap<String, byte[]> carts;
 * @Inject @ReplicatedObject(value = "orders", capacity = 1000) BlockingQueue<String> orders;
 * }
 *
 * <p>Injection does not block. The first call on the object blocks until the PE has joined its job.
 * A name that the application declares with two types or capacities fails the deployment.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD})
public @interface ReplicatedObject {
  /** The object's name in the job. */
  String value();

  /** The most elements of a queue. Leave it out for a counter or a map. */
  int capacity() default Integer.MAX_VALUE;
}
