package io.jshmem.spml.rdma;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.OutputStream;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Turns the bindings into static assertions in C, and has gcc check them against the headers. */
@Timeout(120)
final class UcpHeaderTest {
  private static final String INCLUDES =
      "#include <ucp/api/ucp.h>\n#include <poll.h>\n#include <stddef.h>\n#include <stdlib.h>\n#include <sys/resource.h>\n";

  /** What gcc's __builtin_classify_type gives for a pointer. */
  private static final int POINTER_CLASS = 5;

  private record Result(int status, String output) {}

  private final StringBuilder source = new StringBuilder();
  private String headers = "";

  @BeforeEach
  void readTheHeaders() throws Exception {
    Result result = gcc("-E -P", "");
    assertThat(result.status() == 0 || !"true".equals(System.getenv("CI")))
        .as("CI has gcc and libucx-dev: %s", result.output())
        .isTrue();
    assumeTrue(result.status() == 0, "needs gcc and libucx-dev");
    headers = result.output();
  }

  @Test
  void everyFieldOfAStructHasItsOffsetAndSize() throws Exception {
    Map<String, StructLayout> structs = constants(StructLayout.class);
    assertThat(structs).hasSize(9);
    structs.keySet().removeIf(this::isNewerThanTheHeader);
    for (StructLayout struct : structs.values()) {
      String type = struct.name().orElseThrow();
      require("sizeof(" + type + ") <= " + UcpStructs.ALLOCATED_BYTES);
      for (MemoryLayout member : struct.memberLayouts()) {
        member
            .name()
            .ifPresent(
                name -> {
                  require(
                      "offsetof("
                          + type
                          + ", "
                          + name
                          + ") == "
                          + struct.byteOffset(MemoryLayout.PathElement.groupElement(name)));
                  require("sizeof(((" + type + " *) 0)->" + name + ") == " + member.byteSize());
                });
      }
    }
    assertCompiles();
  }

  @Test
  void everyConstantHasItsValue() throws Exception {
    Map<String, Number> constants = constants(Number.class);
    constants.keySet().removeIf(name -> !name.matches(".*\\.(UC[PS]_.*|POLLIN|RLIMIT_MEMLOCK)"));
    constants.keySet().removeIf(this::isNewerThanTheHeader);
    assertThat(constants).hasSizeGreaterThan(20);
    constants.forEach(
        (name, value) -> require(name.substring(name.indexOf('.') + 1) + " == " + value));
    assertCompiles();
  }

  /** Each prototype's parameters are copied into a function, in which their types can be tested. */
  @Test
  void everyFunctionHasItsParametersAndResult() throws Exception {
    Map<String, CFunction> functions = constants(CFunction.class);
    assertThat(functions).hasSizeGreaterThan(30);
    for (CFunction function : functions.values()) {
      Matcher prototype =
          Pattern.compile("\\b" + function.name() + "\\s*\\(([^()]*)\\)").matcher(headers);
      assertThat(prototype.find()).as(function.name()).isTrue();
      List<String> names =
          Stream.of(prototype.group(1).split(",", -1))
              .map(parameter -> parameter.strip().replaceAll("(?s).*\\W", ""))
              .toList();
      assertThat(function.descriptor().argumentLayouts()).as(function.name()).hasSameSizeAs(names);
      source.append("void check_" + function.name() + "(" + prototype.group(1) + ") {\n");
      for (int i = 0; i < names.size(); i++) {
        requireType(names.get(i), function.descriptor().argumentLayouts().get(i));
      }
      String call = function.name() + "(" + String.join(", ", names) + ")";
      function
          .descriptor()
          .returnLayout()
          .ifPresentOrElse(
              result -> requireType(call, result),
              () -> require("__builtin_types_compatible_p(__typeof__(" + call + "), void)"));
      source.append("}\n");
    }
    assertCompiles();
  }

  /** Debian 12 has UCX 1.13. With CPATH set to a later one's headers, these are checked too. */
  private boolean isNewerThanTheHeader(String constant) {
    return constant.startsWith("EndpointAttributes.")
        && !headers.contains("UCP_EP_ATTR_FIELD_TRANSPORTS");
  }

  private void requireType(String expression, MemoryLayout layout) {
    require("sizeof(" + expression + ") == " + layout.byteSize());
    require(
        "__builtin_classify_type("
            + expression
            + ") "
            + (layout.equals(CFunction.POINTER) ? "== " : "!= ")
            + POINTER_CLASS);
  }

  private void require(String condition) {
    source.append("_Static_assert(" + condition + ", \"" + condition + "\");\n");
  }

  private void assertCompiles() throws Exception {
    Result result = gcc("-fsyntax-only", source.toString());
    assertThat(result.status()).as(result.output()).isZero();
  }

  /** Returns the bindings' static fields of a type, by class and name. */
  private static <T> Map<String, T> constants(Class<T> type) throws IllegalAccessException {
    List<Class<?>> owners = new ArrayList<>(List.of(UcpStructs.class.getDeclaredClasses()));
    owners.addAll(List.of(Ucp.class, UcxLibc.class));
    Map<String, T> found = new LinkedHashMap<>();
    for (Class<?> owner : owners) {
      for (Field field : owner.getDeclaredFields()) {
        field.setAccessible(true);
        if (Modifier.isStatic(field.getModifiers()) && type.isInstance(field.get(null))) {
          found.put(owner.getSimpleName() + "." + field.getName(), type.cast(field.get(null)));
        }
      }
    }
    return found;
  }

  /** Runs through a shell, which gives a status where gcc is missing. */
  private static Result gcc(String options, String code) throws Exception {
    Process gcc =
        new ProcessBuilder(
                "sh", "-c", "code=$(cat); printf '%s\\n' \"$code\" | gcc " + options + " -x c -")
            .redirectErrorStream(true)
            .start();
    try (OutputStream input = gcc.getOutputStream()) {
      input.write((INCLUDES + code).getBytes(UTF_8));
    }
    String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
    return new Result(gcc.waitFor(), output);
  }
}
