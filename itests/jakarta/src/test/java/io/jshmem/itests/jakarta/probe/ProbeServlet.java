package io.jshmem.itests.jakarta.probe;

import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;

/** Does what the path says. It is injected during the deployment, which must not wait for that. */
@WebServlet(urlPatterns = "/*", loadOnStartup = 1)
public class ProbeServlet extends HttpServlet {
  @Inject Everything all;
  @Inject Farewell farewell;

  @Override
  public void init() {
    all.shmem.close();
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Object answer;
    try {
      answer = answer(request.getPathInfo());
    } catch (ShmemException e) {
      answer = e;
    }
    response.getWriter().print(answer);
  }

  private Object answer(String path) {
    return switch (path) {
      case "/count" -> all.count();
      case "/lengths" ->
          List.of(
              all.bytes.length(),
              all.shorts.length(),
              all.ints.length(),
              all.floats.length(),
              all.doubles.get().length());
      case "/components" ->
          List.of("lock", "memheap", "atomic").stream()
              .map(all.shmem.components()::selected)
              .toList();
      case "/init" -> {
        try (Shmem shmem = Shmem.init()) {
          yield shmem.heap().longs("zähler", 1).at(0).get(0);
        }
      }
      case "/farewell" -> {
        farewell.reportTo(count -> System.out.println("the last count was " + count));
        yield "";
      }
      case "/exit" -> {
        all.shmem.globalExit(3);
        yield "returned";
      }
      default -> throw new IllegalArgumentException(path);
    };
  }
}
