package io.jshmem.cdi.internal;

import io.jshmem.cdi.ReplicatedObject;
import io.jshmem.cdi.Symmetric;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Provider;
import java.lang.annotation.Annotation;
import java.lang.reflect.Member;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The objects of an application's injection points. Thread-safe, as discovery is parallel. */
final class Declarations {
  private record Declaration(Injectable object, String place) {}

  private final Map<String, Declaration> byId = new HashMap<>();
  private final Set<String> faults = new TreeSet<>();

  synchronized void add(InjectionPoint point) {
    for (Annotation qualifier : point.getQualifiers()) {
      switch (qualifier) {
        case Symmetric named -> add(point, new NamedObject(wanted(point.getType()), named));
        case ReplicatedObject replicated ->
            add(point, new ReplicatedInjectable(wanted(point.getType()), replicated));
        default -> {}
      }
    }
  }

  private void add(InjectionPoint point, Injectable object) {
    Member member = point.getMember();
    String place = member.getDeclaringClass().getName() + "." + member.getName();
    object.fault().ifPresent(fault -> faults.add(place + " " + fault));
    Declaration earlier = byId.putIfAbsent(object.id(), new Declaration(object, place));
    if (earlier != null && !earlier.object.equals(object)) {
      faults.add(
          "%s asks for '%s' as %s but %s as %s; a name has one type and one length or capacity"
              .formatted(place, object.name(), object, earlier.place, earlier.object));
    }
  }

  /** Returns the objects, or throws with all faults if a declaration is invalid or two conflict. */
  synchronized List<Injectable> objects() {
    if (!faults.isEmpty()) {
      throw new DefinitionException(String.join("\n", faults));
    }
    return byId.values().stream().map(Declaration::object).toList();
  }

  private static Type wanted(Type type) {
    return type instanceof ParameterizedType lookup
            && List.<Type>of(Instance.class, Provider.class).contains(lookup.getRawType())
        ? lookup.getActualTypeArguments()[0]
        : type;
  }
}
