<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout belongs to the formatter. These rules cover what it cannot fix. -->
<module name="Checker">
  <module name="FileLength">
    <property name="max" value="500"/>
  </module>

  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>

    <module name="ConstantName"/>
    <module name="LambdaParameterName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="OuterTypeFilename"/>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="RecordComponentName"/>
    <module name="TypeName"/>

    <module name="ArrayTypeStyle"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="UpperEll"/>

    <module name="RegexpSinglelineJava">
      <property name="id" value="NoSleepInTests"/>
      <property name="format" value="\b(Thread|[A-Z]+SECONDS|SECONDS|MINUTES)\.sleep\("/>
      <property name="ignoreComments" value="true"/>
      <property name="message" value="Wait for a condition with Awaitility instead of sleeping."/>
    </module>
  </module>

  <module name="SuppressionSingleFilter">
    <property name="id" value="NoSleepInTests"/>
    <property name="files" value="[\\/]src[\\/]main[\\/]"/>
  </module>
</module>
