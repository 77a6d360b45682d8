package io.jshmem.runtime.select;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.spi.Component;
import io.jshmem.spi.Parameter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A snapshot of the installed components, and of the parameters that they declare. */
public final class Catalog {
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9-]*");

  private final List<Component> components;

  public Catalog(Collection<? extends Component> components) {
    this.components =
        components.stream()
            .distinct()
            .sorted(Comparator.comparing(Component::name))
            .collect(Collectors.toUnmodifiableList());
    Framework.ALL.forEach(this::requireProperNames);
  }

  /** Returns a framework's components, sorted by name. */
  public <C extends Component> List<C> of(Framework<C> framework) {
    return components.stream()
        .filter(framework.type()::isInstance)
        .map(framework.type()::cast)
        .toList();
  }

  public List<Component> all() {
    return components;
  }

  /** Returns every parameter, sorted by name. */
  public List<Parameter<?>> parameters() {
    List<Parameter<?>> parameters = new ArrayList<>(Parameters.ALL);
    for (Framework<?> framework : Framework.ALL) {
      parameters.add(filter(framework));
      for (Component component : of(framework)) {
        parameters.add(priority(framework, component));
        parameters.addAll(component.parameters());
      }
    }
    parameters.sort(Comparator.comparing(Parameter::name));
    return parameters;
  }

  Parameter<ComponentFilter> filter(Framework<?> framework) {
    List<String> names = of(framework).stream().map(Component::name).toList();
    String name = framework.name();
    String help =
        "Which "
            + name
            + " components may be selected: a,b for only these, ^a,b for all but these.";
    return Parameter.of(name, "components", "", help, text -> ComponentFilter.parse(text, names));
  }

  static Parameter<Integer> priority(Framework<?> framework, Component component) {
    String name = framework.name() + "." + component.name() + ".priority";
    String help =
        "The priority of " + framework.name() + "/" + component.name() + "; the highest wins.";
    return Parameter.number(name, component.priority(), -1_000_000, 1_000_000, help);
  }

  private void requireProperNames(Framework<?> framework) {
    Map<String, Component> seen = new HashMap<>();
    for (Component component : of(framework)) {
      String what = "the " + framework.name() + " component " + component.getClass().getName();
      if (!NAME.matcher(component.name()).matches()) {
        throw new StartupException(
            "%s is named %s; use lower-case letters, digits and hyphens"
                .formatted(what, Spelling.quote(component.name())));
      }
      Component other = seen.put(component.name(), component);
      if (other != null) {
        throw new StartupException(
            "%s has the name '%s', as has %s; remove one"
                .formatted(what, component.name(), other.getClass().getName()));
      }
    }
  }
}
