<?xml version="1.0" encoding="UTF-8"?>
<!-- Packs the folder that archive.xml has laid out, and then deletes it. -->
<project default="pack">
  <property name="folder" value="${target}/${name}"/>

  <!-- A jar's classes are compressed one by one. Stored plainly, they take a third less in the archive. -->
  <macrodef name="repack">
    <attribute name="jar"/>
    <attribute name="compress" default="false"/>
    <attribute name="without" default="nothing"/>
    <sequential>
      <local name="file"/>
      <pathconvert property="file">
        <fileset dir="${folder}/lib" includes="@{jar}"/>
      </pathconvert>
      <zip destfile="${file}.new" compress="@{compress}">
        <zipfileset src="${file}" excludes="@{without}"/>
      </zip>
      <move file="${file}.new" tofile="${file}"/>
    </sequential>
  </macrodef>

  <target name="pack">
    <!-- The archive's README ends with the index of the manual, which the checkout's README has. -->
    <concat destfile="${folder}/README.md" append="true" encoding="UTF-8" outputencoding="UTF-8">
      <file file="${target}/../../README.md"/>
      <filterchain>
        <tokenfilter>
          <filetokenizer/>
          <replaceregex pattern="(?s).*(\n## Manual\n.*)\n## Licence.*" replace="\1"/>
        </tokenfilter>
      </filterchain>
    </concat>
    <repack jar="frocksdbjni-*.jar" without="*-linux32*,*-ppc64le*,*-aarch64-musl*,*-win64*"/>
    <!-- Embedded Flink has no high availability, but its tasks use the Guava that comes with Curator. -->
    <repack jar="flink-shaded-zookeeper-*.jar" without="org/apache/flink/shaded/zookeeper3/**,org/apache/flink/shaded/curator5/org/**,META-INF/native/**"/>
    <repack jar="flink-rpc-akka.jar"/>
    <repack jar="flink-runtime-2*.jar"/>
    <repack jar="flink-shaded-netty-*.jar"/>
    <repack jar="flink-shaded-guava-*.jar"/>
    <repack jar="flink-shaded-jackson-*.jar"/>
    <!-- A hard link takes no room, and either name can be moved away by itself. -->
    <exec executable="ln" dir="${folder}" failonerror="true">
      <arg line="-f penstock.jar penstock-sql.jar"/>
    </exec>
    <exec executable="ln" dir="${folder}" failonerror="true">
      <arg line="-sf bin/penstock penstock"/>
    </exec>
    <exec executable="tar" dir="${target}" failonerror="true">
      <arg line="--numeric-owner -czf ${name}.tar.gz ${name}"/>
    </exec>
    <exec executable="rm" dir="${target}" failonerror="true">
      <arg line="-rf ${name}"/>
    </exec>
  </target>
</project>
