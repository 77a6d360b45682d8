package io.jshmem.job.osgi;

import io.jshmem.internal.Host;
import io.jshmem.runtime.config.Parameters;
import java.util.Map;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.log.Logger;
import org.osgi.service.log.LoggerFactory;

/** The host of a {@link ContainerPe}. It logs to the container's Log Service, if there is one. */
final class ContainerHost implements Host {
  private final BundleContext context;
  private final boolean seesLogService = canLoad("org.osgi.service.log.LoggerFactory");

  private final Runnable onExpulsion;

  ContainerHost(BundleContext context, Runnable onExpulsion) {
    this.context = context;
    this.onExpulsion = onExpulsion;
  }

  @Override
  public void expelled() {
    onExpulsion.run();
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of(Parameters.ON_FAILURE.name(), "continue");
  }

  @Override
  public void log(System.Logger.Level level, String message) {
    if (!seesLogService || !LogService.log(context, level, message)) {
      Host.super.log(level, message);
    }
  }

  private static boolean canLoad(String name) {
    try {
      Class.forName(name);
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** A class of its own, because the import of that package is optional. */
  private static final class LogService {
    static boolean log(BundleContext context, System.Logger.Level level, String message) {
      try {
        ServiceReference<LoggerFactory> reference =
            context.getServiceReference(LoggerFactory.class);
        LoggerFactory loggers = reference == null ? null : context.getService(reference);
        if (loggers == null) {
          return false;
        }
        write(loggers.getLogger("io.jshmem"), level, message);
        context.ungetService(reference);
        return true;
      } catch (IllegalStateException bundleHasStopped) {
        return false;
      }
    }

    private static void write(Logger logger, System.Logger.Level level, String message) {
      switch (level) {
        case ERROR -> logger.error(message);
        case WARNING -> logger.warn(message);
        case INFO -> logger.info(message);
        default -> logger.debug(message);
      }
    }
  }
}
