<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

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
      <source>${project.build.directory}/penstock.jar</source>
    </file>
    <file>
      <source>${project.build.directory}/penstock-sql.jar</source>
    </file>
    <file>
      <source>${penstock.home}/README.md</source>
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
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>provided</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>org.checkerframework:checker-qual</exclude>
        <exclude>org.jspecify:jspecify</exclude>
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
