<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.agentharness</groupId>
    <artifactId>harness-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>harness-benchmarks-wide</artifactId>
  <description>Features at two sizes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.agentharness</groupId>
      <artifactId>harness-testkit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.agentharness</groupId>
      <artifactId>harness-config</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.agentharness</groupId>
      <artifactId>harness-console</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.agentharness</groupId>
      <artifactId>harness-mcp</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.agentharness</groupId>
      <artifactId>harness-benchmarks-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.agentharness</groupId>
      <artifactId>harness-graph</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
