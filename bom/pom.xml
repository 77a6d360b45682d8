<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- With no parent, whose versions of other libraries would reach whoever imports this. -->
  <groupId>io.jshmem</groupId>
  <artifactId>jshmem-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of the artifacts that a project may depend on</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.jshmem</groupId>
        <artifactId>jshmem-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jshmem</groupId>
        <artifactId>jshmem-spi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jshmem</groupId>
        <artifactId>jshmem-launcher</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jshmem</groupId>
        <artifactId>jshmem-cdi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jshmem</groupId>
        <artifactId>jshmem-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
