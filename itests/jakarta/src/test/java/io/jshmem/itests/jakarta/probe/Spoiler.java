package io.jshmem.itests.jakarta.probe;

import io.jshmem.Shmem;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;

/** Fails the deployment of an application named "broken", once that has joined its job. */
@WebListener
public class Spoiler implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    if (event.getServletContext().getContextPath().equals("/broken")) {
      throw new IllegalStateException("broken as " + Shmem.init());
    }
  }
}
