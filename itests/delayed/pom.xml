<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jshmem</groupId>
    <artifactId>jshmem-bundles</artifactId>
    <version>0.1.0</version>
    <relativePath>../../bundles/pom.xml</relativePath>
  </parent>
  <artifactId>jshmem-spml-delayed</artifactId>
  <description>A transport for tests, on which operations are late and out of order</description>

  <properties>
    <!-- Its target folder serves as a component folder, where every jar must be a bundle. -->
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jshmem</groupId>
      <artifactId>jshmem-spi</artifactId>
    </dependency>
  </dependencies>
</project>
