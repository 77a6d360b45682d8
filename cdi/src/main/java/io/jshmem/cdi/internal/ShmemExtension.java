package io.jshmem.cdi.internal;

import io.jshmem.Replicated;
import io.jshmem.Shmem;
import io.jshmem.ShmemProvider;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.context.spi.AlterableContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;

/**
 * Ties a PE to the life of an application, and adds the beans. They are application-scoped, so the
 * container injects proxies and nothing waits for the job until it is called.
 *
 * <p>Not final, because the container makes a proxy of it for the health check.
 */
public class ShmemExtension implements Extension {
  private static final String HEALTH_API = "org.eclipse.microprofile.health.HealthCheck";

  private final Declarations declarations = new Declarations();
  private final ApplicationPe pe = new ApplicationPe();

  /** For the container. */
  public ShmemExtension() {}

  ApplicationPe pe() {
    return pe;
  }

  void addHealthCheck(@Observes BeforeBeanDiscovery event) {
    try {
      Class.forName(HEALTH_API, false, ShmemExtension.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      return; // This server has no health checks, and JobHealth cannot even be loaded.
    }
    event.addAnnotatedType(JobHealth.class, JobHealth.class.getName());
  }

  void declare(@Observes ProcessInjectionPoint<?, ?> event) {
    declarations.add(event.getInjectionPoint());
  }

  void addBeans(@Observes AfterBeanDiscovery event) {
    event
        .addBean()
        .types(Shmem.class, Object.class)
        .scope(ApplicationScoped.class)
        .createWith(_ -> new InjectedShmem(pe));
    event
        .addBean()
        .types(Replicated.class, Object.class)
        .scope(ApplicationScoped.class)
        .createWith(_ -> new InjectedReplicated(pe));
    for (Injectable object : declarations.objects()) {
      event
          .addBean()
          .id(object.id())
          .types(object.type(), Object.class)
          .qualifiers(object.qualifier(), Any.Literal.INSTANCE)
          .scope(ApplicationScoped.class)
          .createWith(_ -> object.findIn(pe.init()));
    }
  }

  /**
   * Makes {@code Shmem.init()} return the application's PE. Otherwise it would start a second PE,
   * which assumes that it owns the process.
   */
  void installProvider(@Observes AfterBeanDiscovery event) {
    ShmemProvider.install(pe);
  }

  /**
   * Destroys the injected objects' instances after a rejoin, so that the container looks each up
   * again at its next use.
   */
  void renewOnRejoin(@Observes AfterDeploymentValidation event, BeanManager beans) {
    pe.whenRejoined(
        () -> {
          AlterableContext instances = (AlterableContext) beans.getContext(ApplicationScoped.class);
          declarations
              .objects()
              .forEach(
                  object ->
                      beans
                          .getBeans(object.type(), object.qualifier())
                          .forEach(instances::destroy));
        });
  }

  /** Before the application's own observers, so that the job forms while they run. */
  void join(@Observes @Priority(0) @Initialized(ApplicationScoped.class) Object event) {
    pe.start();
  }

  /** After the application's beans are destroyed, so that they can use the job to the last. */
  void leave(@Observes BeforeShutdown event) {
    pe.stop();
  }
}
