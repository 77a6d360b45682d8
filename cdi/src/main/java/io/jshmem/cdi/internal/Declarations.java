package io.jshmem.cdi.internal;

import io.jshmem.cdi.Symmetric;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Provider;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The named objects of an application's injection points. Thread-safe, as discovery is parallel. */
final class Declarations {
  private record Declaration(NamedObject object, String place) {}

  private final Map<String, Declaration> byName = new ConcurrentHashMap<>();

  /** Throws if the point asks for what cannot be, alone or beside an earlier one. */
  void add(InjectionPoint point, Symmetric qualifier) {
    String place = point.getMember().getDeclaringClass().getName() + "." + point.getMember().getName();
    NamedObject object = new NamedObject(wanted(point.getType()), qualifier);
    object.requireValid(place);
    Declaration earlier = byName.putIfAbsent(qualifier.value(), new Declaration(object, place));
    if (earlier != null && !earlier.object.equals(object)) {
      throw new DefinitionException(
          "%s asks for '%s' as %s but %s as %s; a name has one type and one length"
              .formatted(place, qualifier.value(), object, earlier.place, earlier.object));
    }
  }

  List<NamedObject> objects() {
    return byName.values().stream().map(Declaration::object).toList();
  }

  private static Type wanted(Type type) {
    return type instanceof ParameterizedType lookup
            && List.<Type>of(Instance.class, Provider.class).contains(lookup.getRawType())
        ? lookup.getActualTypeArguments()[0]
        : type;
  }
}
