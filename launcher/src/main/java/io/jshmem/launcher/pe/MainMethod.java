package io.jshmem.launcher.pe;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A program's entry point, in any of the forms that Java 25 allows: static or not, with arguments
 * or without.
 */
record MainMethod(Class<?> type, Method method) {
  /** Returns that of the first class that has one. */
  static MainMethod find(List<String> classes, ClassLoader loader) {
    for (String name : classes) {
      Class<?> type = load(name, loader);
      Optional<Method> main =
          Stream.concat(
                  Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                      .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods())),
                  Arrays.stream(type.getMethods()))
              .filter(MainMethod::isMain)
              .max(Comparator.comparingInt(Method::getParameterCount));
      if (main.isPresent()) {
        return new MainMethod(type, main.get());
      }
    }
    throw new StartupException("there is no main method in " + String.join(" or ", classes));
  }

  void invoke(String[] args) throws Throwable {
    method.setAccessible(true);
    try {
      method.invoke(
          Modifier.isStatic(method.getModifiers()) ? null : instance(),
          method.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private Object instance() throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }

  private static boolean isMain(Method method) {
    return method.getName().equals("main")
        && method.getReturnType() == void.class
        && !Modifier.isPrivate(method.getModifiers())
        && (method.getParameterCount() == 0
            || Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class}));
  }

  private static Class<?> load(String name, ClassLoader loader) {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException e) {
      throw new StartupException(
          "the class "
              + name
              + " is not on the class path; give its folder or jar with -cp, or name a .java or .jar file",
          e);
    }
  }
}
