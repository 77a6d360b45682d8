package io.jshmem.cdi.internal;

import io.jshmem.cdi.Symmetric;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Provider;
import java.lang.reflect.Member;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The named objects of an application's injection points. Thread-safe, as discovery is parallel.
 */
final class Declarations {
  private record Declaration(NamedObject object, String place) {}

  private final Map<String, Declaration> byName = new HashMap<>();
  private final Set<String> faults = new TreeSet<>();

  synchronized void add(InjectionPoint point, Symmetric qualifier) {
    Member member = point.getMember();
    String place = member.getDeclaringClass().getName() + "." + member.getName();
    NamedObject object = new NamedObject(wanted(point.getType()), qualifier);
    object.fault().ifPresent(fault -> faults.add(place + " " + fault));
    Declaration earlier = byName.putIfAbsent(qualifier.value(), new Declaration(object, place));
    if (earlier != null && !earlier.object.equals(object)) {
      faults.add(
          "%s asks for '%s' as %s but %s as %s; a name has one type and one length"
              .formatted(place, qualifier.value(), object, earlier.place, earlier.object));
    }
  }

  /** Returns the objects, or throws with all faults if a declaration is invalid or two conflict. */
  synchronized List<NamedObject> objects() {
    if (!faults.isEmpty()) {
      throw new DefinitionException(String.join("\n", faults));
    }
    return byName.values().stream().map(Declaration::object).toList();
  }

  private static Type wanted(Type type) {
    return type instanceof ParameterizedType lookup
            && List.<Type>of(Instance.class, Provider.class).contains(lookup.getRawType())
        ? lookup.getActualTypeArguments()[0]
        : type;
  }
}
