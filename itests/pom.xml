<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jshmem</groupId>
    <artifactId>jshmem-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>jshmem-itests</artifactId>
  <description>Tests of the packaged product, which run in the verify phase</description>
  <packaging>pom</packaging>

  <modules>
    <module>kit</module>
    <module>contracts</module>
    <module>delayed</module>
    <module>simulator</module>
    <module>jobs</module>
    <module>container</module>
    <module>stress</module>
  </modules>

  <properties>
    <!-- The tag system is on the tests that start Slurm or QEMU. -->
    <left.out>thorough,system</left.out>
    <test.timeout>5m</test.timeout>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <!-- The JDK's soft caches are no leak, but would hold a class loader until memory is short. -->
            <argLine>-XX:TieredStopAtLevel=1 -XX:SoftRefLRUPolicyMSPerMB=0 --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow</argLine>
            <excludedGroups>${left.out}</excludedGroups>
            <systemPropertyVariables>
              <checkout>${root}</checkout>
              <repository>${settings.localRepository}</repository>
              <junit.jupiter.execution.timeout.default>${test.timeout}</junit.jupiter.execution.timeout.default>
            </systemPropertyVariables>
            <environmentVariables>
              <!-- Keeps the developer's own jshmem.cfg out of the tests. -->
              <XDG_CONFIG_HOME>${project.build.directory}/no-config</XDG_CONFIG_HOME>
            </environmentVariables>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>ci</id>
      <modules>
        <module>karaf</module>
        <module>jakarta</module>
      </modules>
      <properties>
        <left.out>thorough</left.out>
      </properties>
    </profile>
    <profile>
      <id>thorough</id>
      <activation>
        <property>
          <name>thorough</name>
        </property>
      </activation>
      <modules>
        <module>karaf</module>
        <module>jakarta</module>
      </modules>
      <properties>
        <left.out>none-at-all</left.out>
        <test.timeout>15m</test.timeout>
      </properties>
    </profile>
  </profiles>
</project>
