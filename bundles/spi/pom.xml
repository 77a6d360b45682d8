<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.jshmem</groupId>
    <artifactId>jshmem-bundles</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>jshmem-spi</artifactId>
  <description>The frameworks that components implement</description>

  <properties>
    <maven.javadoc.skip>false</maven.javadoc.skip>
    <japicmp.skip>false</japicmp.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jshmem</groupId>
      <artifactId>jshmem-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- build/check-api holds the SPI to the types that the manual and examples/component show. -->
    <profile>
      <id>check-api</id>
      <activation>
        <property>
          <name>released</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <configuration>
              <parameter>
                <includes>
                  <include>io.jshmem.spi.Allocator</include>
                  <include>io.jshmem.spi.Component</include>
                  <include>io.jshmem.spi.Job</include>
                  <include>io.jshmem.spi.MemheapComponent</include>
                  <include>io.jshmem.spi.Parameter</include>
                </includes>
                <!-- Removed on purpose; CHANGELOG.md says what to use. -->
                <excludes combine.children="append">
                  <exclude>io.jshmem.spi.Job#outlivesFailures()</exclude>
                </excludes>
                <!-- Component was called Candidate and had the same methods. One that it gains is still reported, on Component. -->
                <breakBuildIfCausedByExclusion>false</breakBuildIfCausedByExclusion>
                <ignoreMissingClassesByRegularExpressions>
                  <ignoreMissingClassesByRegularExpression>io.jshmem.spi.Candidate</ignoreMissingClassesByRegularExpression>
                </ignoreMissingClassesByRegularExpressions>
                <overrideCompatibilityChangeParameters combine.children="append">
                  <overrideCompatibilityChangeParameter>
                    <compatibilityChange>METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE</compatibilityChange>
                    <binaryCompatible>true</binaryCompatible>
                    <sourceCompatible>true</sourceCompatible>
                    <semanticVersionLevel>MINOR</semanticVersionLevel>
                  </overrideCompatibilityChangeParameter>
                </overrideCompatibilityChangeParameters>
              </parameter>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
