package io.jshmem.cdi.internal;

import io.jshmem.Shmem;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Optional;

/** An object of the job that an injection point asks for. */
sealed interface Injectable permits NamedObject, ReplicatedInjectable {
  Type type();

  Annotation qualifier();

  String name();

  /** Returns why there can be no such object, in words that follow an injection point's name. */
  Optional<String> fault();

  Object findIn(Shmem shmem);

  /** Returns what tells it from the job's other objects. Each qualifier has names of its own. */
  default String id() {
    return qualifier().annotationType().getName() + ":" + name();
  }
}
