package io.jshmem.control;

import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Stand-ins for what surrounds the control plane in a real PE. */
public final class Fakes {
  private Fakes() {}

  /**
   * Returns an implementation of an interface that gives fixed answers, by the method's name. An
   * answer that is a {@link Function} is applied to the arguments.
   */
  @SuppressWarnings({"unchecked", "ReferenceEquality"})
  public static <T> T stub(Class<T> type, Map<String, ?> answers) {
    InvocationHandler handler =
        (self, method, arguments) ->
            switch (method.getName()) {
              case "hashCode" -> System.identityHashCode(self);
              case "equals" -> self == arguments[0];
              case "toString" -> type.getSimpleName();
              case String name when answers.get(name) instanceof Function<?, ?> answer ->
                  ((Function<Object[], ?>) answer).apply(arguments);
              case String name when answers.containsKey(name) || !method.isDefault() ->
                  answers.get(name);
              default -> InvocationHandler.invokeDefault(self, method, arguments);
            };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** Returns an answer for {@link #stub} that records one argument of each call. */
  public static Function<Object[], Boolean> recordInto(List<Object> calls, int argument) {
    return arguments -> calls.add(arguments[argument]);
  }

  /** Returns a job with these settings, whose log is dropped. */
  public static ConfiguredJob job(Map<String, String> settings) {
    return new ConfiguredJob(
        new Settings(Sources.ofConfiguration(settings)), stub(Host.class, Map.of("log", true)));
  }
}
