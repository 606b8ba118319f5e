package options

import (
	"math"
	"strings"
)

const (
	engines    section = "Engines"
	finding    section = "Finding classes"
	running    section = "Running"
	resources  section = "Memory and processors"
	failing    section = "Failures"
	looking    section = "Looking inside"
	asking     section = "Asking instead of running"
	optionRule section = "Options about options"

	unlockDiagnostic   = "UnlockDiagnosticVMOptions"
	unlockExperimental = "UnlockExperimentalVMOptions"
)

// table holds every option. The parser, the help, the manual and the list of flags are all made from it.
// It is static data, so it takes no time at start-up.
//
// In the help, `quotes` mark what the manual sets as code.
var table = []option{
	{
		section: engines, names: "--engine", syntax: separate, operand: "NAME[,KEY=VALUE...]",
		help: "how bytecode runs: the interpreters `switch` and `table`; `closure` and `threaded`, with `tos=0..2`, " +
			"`operands=pushed` and `super=off`; the compiler `jit`, with `tos=0..3`, `threshold=N` and `strict=on`; " +
			"or the optimizer `opt`, with the last two, `deopt-stress=N` and `PASS=off` (the default on linux/amd64)",
		set: func(p *parser, u use) { p.Engine = u.value },
	},
	{
		section: engines, names: "-Xint", help: "make no machine code, unless `--engine` is given",
		set: func(p *parser, _ use) { p.impliedEngine = interpreted },
	},
	{section: engines, names: "UseCompiler", syntax: boolean, initial: "true", help: "as `-Xint`"},
	{
		section: engines, names: "-Xcomp", help: "compile each method at its first call, unless `--engine` is given",
		set: func(p *parser, _ use) { p.impliedEngine = compiledAtOnce },
	},
	{
		section: engines, names: "-Xmixed", help: "undo `-Xint` and `-Xcomp`",
		set: func(p *parser, _ use) { p.impliedEngine = "" },
	},

	{
		section: finding, names: "-cp -classpath --class-path", syntax: separate, operand: "PATH", launcherOnly: true,
		help: "folders, jars and `DIR/*` for a folder's jars in order of name, with colons between them; " +
			"the default is `CLASSPATH`, else the current folder",
		set: func(p *parser, u use) { p.passClassPath(u.value) },
	},
	{
		section: finding, names: "-jar", launcherOnly: true, terminal: true, help: "run the main class of a jar",
		apply: func(p *parser, _ use) error { return p.setMode(Jar) },
	},
	{
		section: finding, names: "-m --module", syntax: separate, operand: "MODULE[/CLASS]",
		launcherOnly: true, terminal: true, help: "run the main class of a module", apply: (*parser).setMainModule,
	},
	{
		section: finding, names: "--source", syntax: separate, operand: "RELEASE", launcherOnly: true,
		help: "run a source file of any name, as that release", apply: (*parser).setSourceRelease,
	},
	{
		section: finding, names: "-p --module-path", syntax: separate, operand: "PATH",
		help: "folders of modules", property: "jdk.module.path",
	},
	{
		section: finding, names: "--upgrade-module-path", syntax: separate, operand: "PATH",
		help: "modules that replace the JDK's", property: "jdk.module.upgrade.path",
	},
	{
		section: finding, names: "--add-modules", syntax: separate, operand: "MODULES",
		help: "resolve these modules too", property: "jdk.module.addmods.",
	},
	{
		section: finding, names: "--limit-modules", syntax: separate, operand: "MODULES",
		help: "see only these and what they need", property: "jdk.module.limitmods",
	},
	{
		section: finding, names: "--add-reads", syntax: separate, operand: "MODULE=MODULES",
		help: "let a module read others", property: "jdk.module.addreads.",
	},
	{
		section: finding, names: "--add-exports", syntax: separate, operand: "MODULE/PACKAGE=MODULES",
		help: "export a package", property: "jdk.module.addexports.",
	},
	{
		section: finding, names: "--add-opens", syntax: separate, operand: "MODULE/PACKAGE=MODULES",
		help: "open a package to reflection", property: "jdk.module.addopens.",
	},
	{
		section: finding, names: "--patch-module", syntax: separate, operand: "MODULE=PATH",
		help: "add classes to a module", property: "jdk.module.patch.",
	},
	{
		section: finding, names: "-Xbootclasspath/a:", syntax: joined, operand: "PATH",
		help: "folders and jars in which the boot loader looks too", set: (*parser).appendToBootPath,
	},
	{
		section: finding, names: "-javaagent:", syntax: joined, operand: "JAR[=OPTIONS]",
		help: "start an agent of `java.lang.instrument` before the program", set: (*parser).addAgent,
	},

	{
		section: running, names: "-D", syntax: joined, operand: "KEY=VALUE", help: "set a system property",
		set: (*parser).define,
	},
	{
		section: running, names: "-ea -enableassertions -da -disableassertions", syntax: optional,
		operand: "CLASS|PACKAGE...", help: "turn assertions on or off",
		set: func(p *parser, u use) { p.Assertions.add(u.value, strings.HasPrefix(u.name, "-e")) },
	},
	{
		section: running, names: "-esa -enablesystemassertions -dsa -disablesystemassertions",
		help: "the same for the boot loader's classes",
		set:  func(p *parser, u use) { p.Assertions.System = strings.HasPrefix(u.name, "-e") },
	},
	{
		section: running, names: "--enable-preview", help: "allow classes that use preview features",
		set: func(p *parser, _ use) { p.Preview = true },
	},
	{
		section: running, names: "--enable-native-access", syntax: separate, operand: "MODULES",
		help: "let modules call restricted methods", property: "jdk.module.enable.native.access.",
	},
	{
		section: running, names: "--illegal-native-access=", syntax: joined, operand: "allow|warn|deny",
		help: "what happens when others do", property: "jdk.module.illegal.native.access", apply: checkChoice,
	},
	{
		section: running, names: "--sun-misc-unsafe-memory-access=", syntax: joined, operand: "allow|warn|debug|deny",
		help: "what `sun.misc.Unsafe` does", property: "sun.misc.unsafe.memory.access", apply: checkChoice,
	},
	{
		section: running, names: "--finalization=", syntax: joined, operand: "enabled|disabled",
		help: "whether `finalize` methods run", apply: checkChoice,
		set: func(p *parser, u use) { p.noFinalization = u.value == "disabled" },
	},
	{
		section: running, names: "-Xrs",
		help:      "leave `SIGHUP`, `SIGINT`, `SIGTERM` and `SIGQUIT` alone: no hooks, no dump",
		standsFor: "-XX:+ReduceSignalUsage",
	},
	{section: running, names: "ReduceSignalUsage", syntax: boolean, initial: "false", help: "as `-Xrs`"},
	{
		section: running, names: "AutoBoxCacheMax", syntax: signed, operand: "N", initial: "128", most: math.MaxInt32,
		help: "`Integer.valueOf` shares the values up to N", property: "java.lang.Integer.IntegerCache.high",
	},
	{
		section: running, names: "MaxJavaStackTraceDepth", syntax: signed, operand: "N", initial: "1024",
		most: math.MaxInt32 / 2, help: "the most frames in a throwable: 1024, or all for 0",
	},
	{
		section: running, names: "StackTraceInThrowable", syntax: boolean, initial: "true",
		help: "throwables record no frames",
	},
	{
		section: running, names: "ShowCodeDetailsInExceptionMessages", syntax: boolean, initial: "true",
		help: "a `NullPointerException` does not say what was null",
	},

	{
		section: resources, names: "-Xmx", syntax: joined, operand: "SIZE", standsFor: "-XX:MaxHeapSize=",
		help: "the largest heap, from `2m` to `31g`",
	},
	{
		section: resources, names: "-Xms", syntax: joined, operand: "SIZE", standsFor: "-XX:InitialHeapSize=",
		help: "below this size the heap is not fully collected for want of room; " +
			"memory is still taken only as it is used",
	},
	{
		section: resources, names: "-Xss", syntax: joined, operand: "SIZE", apply: (*parser).setStackSize,
		help: "a thread's stack, from `136k` to `1g`; the default is `1m`",
	},
	{names: "-mx", syntax: joined, standsFor: "-XX:MaxHeapSize="},
	{names: "-ms", syntax: joined, standsFor: "-XX:InitialHeapSize="},
	{names: "-ss", syntax: joined, standsFor: "-Xss"},
	{
		section: resources, names: "MaxHeapSize", syntax: unsigned, operand: "SIZE", initial: "0",
		help: "as `-Xmx`", apply: (*parser).setMaxHeap,
	},
	{
		section: resources, names: "InitialHeapSize MinHeapSize", syntax: unsigned, operand: "SIZE", initial: "0",
		help: "as `-Xms`",
	},
	{
		section: resources, names: "ThreadStackSize", syntax: signed, operand: "KIB", initial: "1024",
		most: maxStack >> 10,
		help: "as `-Xss`", apply: (*parser).setStackKiB,
	},
	{
		section: resources, names: "MaxRAM", syntax: unsigned, operand: "SIZE", initial: "0",
		help: "the memory that the next options divide; the default is the container's or the machine's",
	},
	{
		section: resources, names: "MaxRAMPercentage", syntax: fraction, operand: "P", initial: "25", most: 100,
		help: "without `-Xmx`, the heap's share of the memory: 25, but at least 125 MiB",
	},
	{
		section: resources, names: "MinRAMPercentage", syntax: fraction, operand: "P", initial: "50", most: 100,
		help: "the share instead, if it comes to less than 125 MiB: 50",
	},
	{
		section: resources, names: "InitialRAMPercentage", syntax: fraction, operand: "P", initial: "0", most: 100,
		help: "`-Xms` as a share",
	},
	{
		section: resources, names: "MaxRAMFraction DefaultMaxRAMFraction MinRAMFraction InitialRAMFraction",
		syntax: unsigned, operand: "N", initial: "0", help: "the same three, as one part in N",
	},
	{
		section: resources, names: "ErgoHeapSizeLimit", syntax: unsigned, operand: "SIZE", initial: "0",
		help: "the most that a share may come to",
	},
	{
		section: resources, names: "MaxMetaspaceSize", syntax: unsigned, operand: "SIZE", initial: unlimited,
		help: "the room for classes outside the boot loader; each counts as its file and 512 bytes",
	},
	{
		section: resources, names: "MaxDirectMemorySize", syntax: unsigned, operand: "SIZE", initial: "0",
		help: "the room for direct buffers", property: "sun.nio.MaxDirectMemorySize",
	},
	{
		section: resources, names: "ActiveProcessorCount", syntax: signed, operand: "N", initial: "-1",
		help: "the number of processors that the program sees",
	},
	{
		section: resources, names: "ParallelGCThreads", syntax: unsigned, operand: "N", initial: "0",
		help: "the threads of a young collection, 8 at most; by default one for each processor",
	},
	{
		section: resources, names: "UseContainerSupport", syntax: boolean, initial: "true",
		help: "disregard the limits of control groups",
	},
	{
		section: resources, names: "DisableExplicitGC", syntax: boolean, initial: "false",
		help: "`System.gc` does nothing",
	},
	{
		section: resources, names: "SoftRefLRUPolicyMSPerMB", syntax: signed, operand: "N", initial: "1000",
		most: math.MaxInt64, help: "milliseconds that an unused soft reference lasts for each free MiB: 1000",
	},
	{section: resources, names: "-Xnoclassgc -noclassgc", standsFor: "-XX:-ClassUnloading", help: "unload no class"},
	{section: resources, names: "ClassUnloading", syntax: boolean, initial: "true", help: "as `-Xnoclassgc`"},

	{
		section: failing, names: "ExitOnOutOfMemoryError", syntax: boolean, initial: "false",
		help: "a full heap or metaspace ends the VM with status 3, before any handler or hook",
	},
	{
		section: failing, names: "CrashOnOutOfMemoryError", syntax: boolean, initial: "false",
		help: "the same, but as a fault",
	},
	{
		section: failing, names: "OnOutOfMemoryError", syntax: lines, operand: "COMMANDS",
		help: "shell commands for the first such time, with `;` between them and `%p` for the process",
	},
	{
		section: failing, names: "HeapDumpOnOutOfMemoryError", syntax: boolean, initial: "false",
		help: "write a heap dump at the first such time",
	},
	{
		section: failing, names: "HeapDumpPath", syntax: text, operand: "PATH",
		help: "that dump's new file, or a folder for `java_pid%p.hprof`; `%p` is the process",
	},
	{
		section: failing, names: "HeapDumpGzipLevel", syntax: signed, operand: "N", initial: "0", most: 9,
		help: "compress that dump, at a level from 1 to 9",
	},
	{section: failing, names: "OnError", syntax: lines, operand: "COMMANDS", help: "shell commands for a fault"},
	{
		section: failing, names: "ErrorFile", syntax: text, operand: "FILE",
		help: "write the report of a fault there too; `%p` is the process",
	},
	{
		section: failing, names: "SuppressFatalErrorMessage", syntax: boolean, initial: "false",
		help: "after a fault, report nothing and run nothing",
	},

	{
		section: looking, names: "-verbose", syntax: optional, operand: "class|gc", apply: (*parser).setVerbose,
		help: "report each class that is loaded or unloaded, or each collection",
	},
	{names: "-verbosegc", standsFor: "-verbose:gc"},
	{
		section: looking, names: "-Xlog", syntax: optional, operand: "WHAT:OUTPUT:DECORATORS:OPTIONS",
		help: "log collections and classes; `-Xlog:help` tells how", apply: (*parser).addLog,
	},
	{
		section: looking, names: "-Xloggc:", syntax: joined, operand: "FILE", help: "as `-Xlog:gc:FILE`",
		set: func(p *parser, u use) { p.gcLogFile = u.value },
	},
	{
		section: looking, names: "PrintGC PrintGCDetails", syntax: boolean, initial: "false",
		help: "as `-Xlog:gc` and `-Xlog:gc*`, to the file of `-Xloggc` if there is one",
	},
	{
		section: looking, names: "-XshowSettings", syntax: optional, operand: "all|vm|properties|locale|system",
		launcherOnly: true, help: "first describe the VM on standard error",
		set: func(p *parser, u use) { p.ShowSettings = u.word },
	},
	{
		section: looking, names: "-showversion --show-version", launcherOnly: true, help: "first print the version",
		set: func(p *parser, u use) { p.Version = streamFor(u.name) },
	},
	{
		section: looking, names: "--show-module-resolution", launcherOnly: true,
		help: "report how modules are resolved",
		set:  func(p *parser, _ use) { p.setProperty("jdk.module.showModuleResolution", "true") },
	},
	{
		section: looking, names: "-Xdiag", launcherOnly: true, help: "say more when the main class cannot be run",
		set: func(p *parser, _ use) { p.pass("-Dsun.java.launcher.diag=true") },
	},
	{
		section: looking, names: "PrintFlagsFinal PrintCommandLineFlags PrintVMOptions", syntax: boolean,
		initial: "false", help: "first list the flags that say something of this VM, or those that were given",
	},
	{
		section: looking, names: "DisplayVMOutputToStderr DisplayVMOutputToStdout", syntax: boolean, initial: "false",
		help: "where such lists and the VM's last words go; the default is standard output",
		set:  (*parser).chooseConsole,
	},
	{
		section: looking, names: "PrintConcurrentLocks PrintClassHistogram", syntax: boolean, initial: "false",
		help: "`SIGQUIT` also prints who holds the locks of `java.util.concurrent`, or the objects of each class",
	},
	{
		section: looking, names: "EnableDynamicAgentLoading", syntax: boolean, initial: "true",
		help: "let a tool load a Java agent into the running VM; if this is given, without a warning",
	},
	{
		section: looking, names: "DisableAttachMechanism", syntax: boolean, initial: "false",
		help: "`jcmd`, `jstack`, `jmap` and `jinfo` cannot attach",
	},
	{
		section: looking, names: "StartAttachListener", syntax: boolean, initial: "false",
		help: "make their socket at the start, and not when one asks for it",
	},
	{
		section: looking, names: "UsePerfData", syntax: boolean, initial: "true",
		help: "make no file in `/tmp/hsperfdata_USER`, so that `jps` does not list the VM",
	},
	{
		section: looking, names: "PerfDisableSharedMem", syntax: boolean, initial: "false",
		help: "as `-XX:-UsePerfData`",
	},
	{
		section: looking, names: "--stats", set: func(p *parser, _ use) { p.Stats = true },
		help: "at exit, on standard error: classes loaded, collections, methods on each tier, " +
			"and each method that a tier declined, with the reason",
	},
	{
		section: looking, names: "--cpuprofile", syntax: separate, operand: "FILE",
		help: "write a pprof profile of Java methods and lines", set: func(p *parser, u use) { p.CPUProfile = u.value },
	},
	{
		section: looking, names: "--perf-map", help: "name compiled code for Linux perf, in `/tmp/perf-PID.map`",
		set: func(p *parser, _ use) { p.PerfMap = true },
	},
	{
		section: looking, names: "DumpPerfMapAtExit", syntax: boolean, initial: "false", unlockedBy: unlockDiagnostic,
		help: "as `--perf-map`", set: func(p *parser, u use) { p.PerfMap = u.value == "true" },
	},
	{
		section: looking, names: "--gc-stress", syntax: separate, operand: "N", apply: (*parser).setGCStress,
		help: "a checked, moving collection at every Nth allocation from `main` on",
	},

	{
		section: asking, names: "-version --version", launcherOnly: true, terminal: true,
		help: "print the version; one dash means standard error, and two standard output",
		set:  func(p *parser, u use) { p.ask(PrintVersion, u) },
	},
	{
		section: asking, names: "-fullversion --full-version", launcherOnly: true, terminal: true,
		help: "the same in one line", set: func(p *parser, u use) { p.ask(PrintFullVersion, u) },
	},
	{names: "-Xinternalversion", set: func(p *parser, _ use) { p.Action, p.Version = PrintVersion, Stdout }},
	{
		section: asking, names: "-? -h -help --help", launcherOnly: true, terminal: true, help: "print the help",
		set: func(p *parser, u use) { p.ask(PrintHelp, u) },
	},
	{
		section: asking, names: "-X --help-extra", launcherOnly: true, terminal: true,
		help: "list the options that are not honoured", set: func(p *parser, u use) { p.ask(PrintExtraHelp, u) },
	},
	{
		section: asking, names: "--dry-run", launcherOnly: true, terminal: true,
		help: "load the main class, and stop before `main`", set: func(p *parser, _ use) { p.Action = DryRun },
	},
	{
		section: asking, names: "--list-modules", launcherOnly: true, help: "list the modules that can be seen",
		set: func(p *parser, _ use) { p.Action = ListModules },
	},
	{
		section: asking, names: "-d --describe-module", syntax: separate, operand: "MODULE", launcherOnly: true,
		help: "describe a module", set: func(p *parser, u use) { p.Action, p.Main = DescribeModule, u.value },
	},
	{
		section: asking, names: "--make-home", syntax: separate, operand: "DIR", launcherOnly: true, terminal: true,
		help:  "make a folder that works as `JAVA_HOME`, whose `java` and other tools run on tosvm",
		apply: (*parser).makeHome,
	},
	{
		section: asking, names: "--validate-modules", launcherOnly: true, help: "check the module path",
		set: func(p *parser, _ use) {
			p.Action = ValidateModules
			p.setProperty("jdk.module.validation", "true")
		},
	},

	{
		section: optionRule, names: "--disable-@files", launcherOnly: true,
		help: "from here on, `@FILE` is a word and not a file of more arguments",
		set:  func(p *parser, _ use) { p.words.literal = true },
	},
	{
		section: optionRule, names: optionsFile, syntax: joined, operand: "FILE",
		help: "read options of the VM from a file, in this place",
	},
	{
		section: optionRule, names: flagsFile, syntax: joined, operand: "FILE",
		help: "read flags, without their `-XX:`, from a file, before all other options",
	},
	{
		section: optionRule, names: "IgnoreUnrecognizedVMOptions", syntax: boolean, initial: "false",
		help: "an option that HotSpot does not know is no error",
	},
	{
		section: optionRule, names: unlockDiagnostic, syntax: boolean, initial: "false",
		help: "allow HotSpot's diagnostic flags after this one",
	},
	{
		section: optionRule, names: unlockExperimental, syntax: boolean, initial: "false",
		help: "allow its experimental flags",
	},
	{
		section: optionRule, names: "PrintWarnings", syntax: boolean, initial: "true",
		help: "give no warning about options",
	},

	{names: "-noverify -Xverify:none", support: warned, help: alwaysVerified},
	{names: "BytecodeVerificationRemote", syntax: boolean, initial: "true", support: warned, help: alwaysVerified},
	{names: "-Xcheck:jni", support: warned, help: noJNIChecks},
	{names: "CheckJNICalls", syntax: boolean, initial: "false", support: warned, help: noJNIChecks},
	{names: "ArchiveClassesAtExit", syntax: text, support: warned, help: noArchives},
	{names: "-splash:", syntax: joined, launcherOnly: true, support: warned, help: "tosvm shows no splash screen"},
	{names: "--illegal-access= -Xoss -oss", syntax: joined, support: warned, help: obsolete},
	{names: "-Xprof -checksource -cs -noasyncgc", support: warned, help: obsolete},
	{
		names:  "AssertOnSuspendWaitFailure TraceSuspendWaitFailures EnableWaitForParallelLoad",
		syntax: boolean, support: warned, help: obsolete,
	},
	{names: "SuspendRetryCount SuspendRetryDelay", syntax: signed, support: warned, help: obsolete},

	{names: "-agentlib: -agentpath: -Xrun", syntax: joined, support: refused, help: "tosvm cannot load JVMTI agents"},
	{
		names: "-Xbootclasspath: -Xbootclasspath/p:", syntax: joined, support: refused,
		help: "Java 9 removed it; use -Xbootclasspath/a or --patch-module",
	},
	{names: "-XX:StartFlightRecording", syntax: joined, support: refused, help: "tosvm has no flight recorder"},
	{names: "-Xshare:dump", support: refused, help: noArchives},
	{names: "DumpSharedSpaces", syntax: boolean, initial: "false", support: refused, help: noArchives},
	{names: "AOTCacheOutput AOTConfiguration DumpLoadedClassList", syntax: text, support: refused, help: noArchives},
	{
		names: "HeapDumpBeforeFullGC HeapDumpAfterFullGC", syntax: boolean, initial: "false", support: refused,
		help: "tosvm dumps the heap only when a tool asks or memory runs out",
	},
	{
		names: `AbortVMOnAOTCodeFailure AbortVMOnCompilationFailure AbortVMOnSafepointTimeout
			AbortVMOnVMOperationTimeout AggressiveHeap AllowParallelDefineClass AlwaysLockClassLoader BootstrapJVMCI
			CriticalJNINatives EnableJVMCI EnableJVMCIProduct ErrorFileToStdout ManagementServer PauseAtExit
			PauseAtStartup PerfDataSaveToFile PreserveAllAnnotations RelaxAccessControlCheck ReplayCompiles
			ShowCarrierFrames ShowHiddenFrames ShowMessageBoxOnError UseContainerCpuShares UseEpsilonGC UseGraalJIT
			UseJVMCICompiler WhiteBoxAPI`,
		syntax: boolean, initial: "false", support: refused, help: notImplemented,
	},
	{
		names:  "DisplayVMOutput JavaMonitorsInStackTrace MaxFDLimit RegisterFinalizersAtInit VMContinuations",
		syntax: boolean, initial: "true", support: refused, help: notImplemented,
	},
	{
		names:  "DiagnoseSyncOnValueBasedClasses SelfDestructTimer",
		syntax: fraction, initial: "0", support: refused, help: notImplemented,
	},
	{names: "hashCode", syntax: signed, initial: "5", support: refused, help: notImplemented},
	{names: "MaxJNILocalCapacity", syntax: signed, initial: "65536", support: refused, help: notImplemented},
	{
		names:  "AbortVMOnException LogClassLoadingCauseFor PerfDataSaveFile TraceJVMTI",
		syntax: text, support: refused, help: notImplemented,
	},
	{names: reportFlags, syntax: boolean, initial: "false", support: refused, help: "it reports on HotSpot's insides"},

	{names: "-server -client", launcherOnly: true, support: hint},
	{
		names: `-Xbatch -Xdebug -debug -Xnoagent -Xfuture -Xshare:auto -Xshare:on -Xshare:off
			-Xverify -Xverify:all -Xverify:remote -verify -verifyremote`,
		support: hint,
	},
	{names: "-Xmn -Xmaxjitcodesize", syntax: joined, support: hint, apply: checkSize},
	{names: "-Xmaxf -Xminf -XX:FlightRecorderOptions", syntax: joined, support: hint},
	// Libraries ask for the hints that have an initial value. It says what tosvm does, whatever was given.
	{
		names: "UseCompressedOops UseCompressedClassPointers CompactStrings", syntax: boolean, initial: "true",
		support: hint,
	},
	{
		names:  "UseG1GC UseParallelGC UseSerialGC UseShenandoahGC UseZGC UseCompactObjectHeaders",
		syntax: boolean, initial: "false", support: hint,
	},
	{names: "ObjectAlignmentInBytes", syntax: signed, initial: "8", support: hint},
	{names: booleanHints, syntax: boolean, support: hint},
	{names: signedHints, syntax: signed, support: hint},
	{names: unsignedHints, syntax: unsigned, support: hint},
	{names: fractionHints, syntax: fraction, support: hint},
	{names: textHints, syntax: text, support: hint},
	{names: diagnosticBooleanHints, syntax: boolean, unlockedBy: unlockDiagnostic, support: hint},
	{names: diagnosticSignedHints, syntax: signed, unlockedBy: unlockDiagnostic, support: hint},
	{names: diagnosticUnsignedHints, syntax: unsigned, unlockedBy: unlockDiagnostic, support: hint},
	{names: diagnosticFractionHints, syntax: fraction, unlockedBy: unlockDiagnostic, support: hint},
	{names: diagnosticTextHints, syntax: text, unlockedBy: unlockDiagnostic, support: hint},
	{names: experimentalBooleanHints, syntax: boolean, unlockedBy: unlockExperimental, support: hint},
	{names: experimentalSignedHints, syntax: signed, unlockedBy: unlockExperimental, support: hint},
	{names: experimentalUnsignedHints, syntax: unsigned, unlockedBy: unlockExperimental, support: hint},
	{names: experimentalFractionHints, syntax: fraction, unlockedBy: unlockExperimental, support: hint},
	{names: experimentalTextHints, syntax: text, unlockedBy: unlockExperimental, support: hint},
}

// The reasons that several rows give.
const (
	alwaysVerified = "classes from outside the JDK are always verified"
	noJNIChecks    = "tosvm makes no further checks of JNI calls"
	noArchives     = "tosvm writes no archive or list of classes"
	obsolete       = "it is obsolete in HotSpot too"
	notImplemented = "it would change what a program does, and tosvm does not implement it"
)
