package io.jshmem.launcher.pe;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

@SuppressWarnings("DoNotCallSuggester") // The main methods throw, to show which one ran.
final class MainMethodTest {
  static class Both {
    void main() {
      throw new IllegalStateException("without arguments");
    }

    static void main(String[] args) {
      throw new IllegalStateException("with " + args[0]);
    }
  }

  static class Instance {
    void main() {
      throw new IllegalStateException("on " + getClass().getSimpleName());
    }
  }

  static final class Heir extends Instance {}

  @Test
  void theFormWithArgumentsWinsAndItsExceptionIsNotWrapped() {
    assertThatThrownBy(() -> find(Both.class.getName()).invoke(new String[] {"a"}))
        .hasMessage("with a");
  }

  @Test
  void theFirstClassThatHasOrInheritsAMainMethodRuns() {
    MainMethod main = find(String.class.getName(), Heir.class.getName(), Both.class.getName());
    assertThatThrownBy(() -> main.invoke(new String[0])).hasMessage("on Heir");
  }

  @Test
  void aMissingClassOrMethodIsNamed() {
    assertThatThrownBy(() -> find("no.Such"))
        .hasMessageContaining("no.Such is not on the class path");
    assertThatThrownBy(() -> find("java.lang.String"))
        .hasMessage("there is no main method in java.lang.String");
  }

  private static MainMethod find(String... classes) {
    return MainMethod.find(List.of(classes), MainMethodTest.class.getClassLoader());
  }
}
