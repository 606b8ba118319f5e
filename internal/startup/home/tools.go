package home

// tool is a program in a JDK's bin, other than java. The JDK's launchers have these facts compiled in, and
// show them when _JAVA_LAUNCHER_DEBUG is set.
type tool struct {
	name    string
	main    string // MODULE/CLASS
	options string // of the VM, with blanks between them
	// wildcards says that DIR/* is expanded in the class paths among the tool's arguments.
	wildcards bool
	// copiesJDK says that the tool copies files from java.home into a runtime, so it must see the real ones.
	copiesJDK bool
}

const allModules = "--add-modules=ALL-DEFAULT"

var tools = []tool{
	{name: "jar", main: "jdk.jartool/sun.tools.jar.Main"},
	{name: "jarsigner", main: "jdk.jartool/sun.security.tools.jarsigner.Main"},
	{name: "javac", main: "jdk.compiler/com.sun.tools.javac.Main", options: allModules, wildcards: true},
	{name: "javadoc", main: "jdk.javadoc/jdk.javadoc.internal.tool.Main", options: allModules, wildcards: true},
	{name: "javap", main: "jdk.jdeps/com.sun.tools.javap.Main", wildcards: true},
	{name: "jcmd", main: "jdk.jcmd/sun.tools.jcmd.JCmd"},
	{
		name: "jconsole", main: "jdk.jconsole/sun.tools.jconsole.JConsole",
		options: allModules + " --add-opens=java.base/java.io=jdk.jconsole -Djconsole.showOutputViewer" +
			" -Djdk.attach.allowAttachSelf=true",
	},
	{name: "jdb", main: "jdk.jdi/com.sun.tools.example.debug.tty.TTY"},
	{name: "jdeprscan", main: "jdk.jdeps/com.sun.tools.jdeprscan.Main", wildcards: true},
	{name: "jdeps", main: "jdk.jdeps/com.sun.tools.jdeps.Main", wildcards: true},
	{name: "jfr", main: "jdk.jfr/jdk.jfr.internal.tool.Main", wildcards: true},
	{name: "jhsdb", main: "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher"},
	{name: "jimage", main: "jdk.jlink/jdk.tools.jimage.Main"},
	{name: "jinfo", main: "jdk.jcmd/sun.tools.jinfo.JInfo"},
	{
		name: "jlink", main: "jdk.jlink/jdk.tools.jlink.internal.Main", options: allModules,
		wildcards: true, copiesJDK: true,
	},
	{name: "jmap", main: "jdk.jcmd/sun.tools.jmap.JMap"},
	{name: "jmod", main: "jdk.jlink/jdk.tools.jmod.Main", wildcards: true},
	{name: "jnativescan", main: "jdk.jdeps/com.sun.tools.jnativescan.Main", wildcards: true},
	{name: "jpackage", main: "jdk.jpackage/jdk.jpackage.main.Main", copiesJDK: true},
	{name: "jps", main: "jdk.jcmd/sun.tools.jps.Jps"},
	{name: "jrunscript", main: "java.scripting/com.sun.tools.script.shell.Main", options: allModules},
	{name: "jshell", main: "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", wildcards: true},
	{name: "jstack", main: "jdk.jcmd/sun.tools.jstack.JStack"},
	{name: "jstat", main: "jdk.jcmd/sun.tools.jstat.Jstat"},
	{name: "jstatd", main: "jdk.jstatd/sun.tools.jstatd.Jstatd"},
	{name: "jwebserver", main: "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"},
	{name: "keytool", main: "java.base/sun.security.tools.keytool.Main"},
	{name: "rmiregistry", main: "java.rmi/sun.rmi.registry.RegistryImpl"},
	{name: "serialver", main: "jdk.compiler/sun.tools.serialver.SerialVer", wildcards: true},
}

func findTool(name string) (tool, bool) {
	for _, t := range tools {
		if t.name == name {
			return t, true
		}
	}
	return tool{}, false
}
