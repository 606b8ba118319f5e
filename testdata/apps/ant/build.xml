<project default="all">
  <target name="all">
    <mkdir dir="src"/>
    <mkdir dir="classes"/>
    <echo file="src/Hello.java">public class Hello {
      public static void main(String[] a) {
        System.out.println(a[0] + " runs on " + System.getProperty("java.vm.name") + " " + System.getProperty("java.vm.info"));
      }
    }</echo>
    <javac srcdir="src" destdir="classes" includeantruntime="false" fork="true"/>
    <jar destfile="hello.jar" basedir="classes"/>
    <tar destfile="all.tar.gz" compression="gzip" basedir="." includes="hello.jar"/>
    <untar src="all.tar.gz" dest="again" compression="gzip"/>
    <java classname="Hello" classpath="again/hello.jar" output="report" failonerror="true"><arg value="Ant"/></java>
    <java classname="Hello" classpath="again/hello.jar" output="report" append="true" failonerror="true" fork="true">
      <arg value="its child"/>
    </java>

    <echo file="sum.xsl"><![CDATA[<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
      <output method="text"/><template match="/"><value-of select="sum(//n)"/></template></stylesheet>]]></echo>
    <echo file="numbers.xml"><![CDATA[<all><n>40</n><n>2</n></all>]]></echo>
    <xslt in="numbers.xml" out="sum" style="sum.xsl"/>
    <checksum file="sum" algorithm="SHA-256" property="digest"/>
    <setpermissions mode="640"><file file="sum"/></setpermissions>
    <exec executable="stat" outputproperty="mode"><arg line="-c %a sum"/></exec>
    <loadfile property="sum" srcfile="sum"/>
    <echo file="report" append="true" message="${sum} ${mode} ${digest}${line.separator}"/>
  </target>
</project>
