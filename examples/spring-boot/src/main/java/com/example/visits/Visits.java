package com.example.visits;

import io.jshmem.Counter;
import io.jshmem.Shmem;
import io.jshmem.micrometer.ShmemMetrics;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Counts each line that is typed into any of the application's instances. */
@SpringBootApplication
public class Visits {
  public static void main(String[] args) {
    SpringApplication.run(Visits.class, args).close();
  }

  /** Spring closes it when the application stops. */
  @Bean
  Shmem shmem() {
    return Shmem.init();
  }

  @Bean
  Counter visitCount(Shmem shmem) {
    return shmem.replicated().counter("visits");
  }

  /** Spring Boot Actuator binds it to the application's registry. */
  @Bean
  ShmemMetrics shmemMetrics(Shmem shmem) {
    return new ShmemMetrics(shmem);
  }

  @Bean
  CommandLineRunner console(Counter visits) {
    return _ -> {
      while (IO.readln() != null) {
        IO.println("visit " + visits.addAndGet(1));
      }
    };
  }
}
