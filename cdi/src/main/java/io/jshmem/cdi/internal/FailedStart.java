package io.jshmem.cdi.internal;

import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.Destroyed;
import jakarta.enterprise.event.Observes;

/**
 * Leaves the job early if the web module fails to start. Payara then closes the class loader before
 * it shuts CDI down, and with no class loader the PE could never leave. A bean, because extensions
 * do not get a web module's events.
 */
@Dependent
final class FailedStart {
  void leave(
      @Observes @Priority(Integer.MAX_VALUE) @Destroyed(ApplicationScoped.class) Object event,
      ShmemExtension extension) {
    // An undeployment fires this event too, and before the beans' @PreDestroy, which may need the
    // job. Only the stack tells the two apart.
    if (StackWalker.getInstance().walk(frames -> frames.anyMatch(FailedStart::startsWebModule))) {
      extension.pe().stop();
    }
  }

  private static boolean startsWebModule(StackWalker.StackFrame frame) {
    return frame.getClassName().equals("org.apache.catalina.core.StandardContext")
        && frame.getMethodName().equals("start");
  }
}
