<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jshmem</groupId>
    <artifactId>jshmem-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>jshmem-bundles</artifactId>
  <packaging>pom</packaging>

  <modules>
    <module>api</module>
    <module>spi</module>
    <module>control</module>
    <module>names</module>
    <module>runtime</module>
    <module>memheap/bestfit</module>
    <module>memheap/buddy</module>
    <module>spml/shm</module>
    <module>spml/rdma</module>
    <module>spml/tcp</module>
    <module>atomic/hardware</module>
    <module>atomic/basic</module>
    <module>lock/queue</module>
    <module>lock/ticket</module>
    <module>scoll/basic</module>
    <module>bootstrap/local</module>
    <module>bootstrap/hazelcast</module>
    <module>consensus/fixed</module>
    <module>consensus/host</module>
    <module>consensus/raft</module>
    <module>p2p/envelope</module>
    <module>third-party/karaf-java25</module>
    <module>third-party/chronicle</module>
    <module>directory/chronicle</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <groupId>biz.aQute.bnd</groupId>
        <artifactId>bnd-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
