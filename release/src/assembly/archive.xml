<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <files>
    <file>
      <source>src/bin/penstock</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${penstock.home}/config/java.sh</source>
      <outputDirectory>bin</outputDirectory>
    </file>
    <file>
      <source>${penstock.home}/config/classes.gz</source>
      <outputDirectory>bin</outputDirectory>
    </file>
    <file>
      <source>${penstock.home}/cli/target/lib/flink-rpc-akka.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/penstock.jar</source>
    </file>
    <file>
      <source>${penstock.home}/sources/flink-cdc/target/penstock-flink-cdc.jar</source>
    </file>
    <file>
      <source>src/archive/README.md</source>
    </file>
    <file>
      <source>${penstock.home}/CHANGELOG.md</source>
    </file>
    <file>
      <source>${penstock.home}/LICENSE</source>
    </file>
    <file>
      <source>${penstock.home}/NOTICE</source>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${penstock.home}/docs</directory>
      <outputDirectory>docs</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${penstock.home}/flink-conf</directory>
      <outputDirectory>flink-conf</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${penstock.home}/deploy</directory>
      <outputDirectory>deploy</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${penstock.home}/examples</directory>
      <outputDirectory>examples</outputDirectory>
      <excludes>
        <exclude>**/target/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>provided</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>org.apache.flink:flink-rpc-akka-loader</exclude>
        <exclude>org.checkerframework:checker-qual</exclude>
        <exclude>org.jspecify:jspecify</exclude>
        <!-- Embedded Flink has no high availability, and no web UI to start a profiler from. -->
        <exclude>org.apache.flink:flink-shaded-zookeeper-3</exclude>
        <exclude>tools.profiler:async-profiler</exclude>
        <!-- The demo's Postgres stays for Linux with glibc. -->
        <exclude>io.zonky.test.postgres:embedded-postgres-binaries-darwin-amd64</exclude>
        <exclude>io.zonky.test.postgres:embedded-postgres-binaries-linux-amd64-alpine</exclude>
        <exclude>io.zonky.test.postgres:embedded-postgres-binaries-windows-amd64</exclude>
      </excludes>
    </dependencySet>
    <!-- The demo's embedded Postgres needs the driver under its own name. -->
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.postgresql:postgresql</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
