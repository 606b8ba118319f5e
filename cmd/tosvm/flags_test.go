package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
)

// flagsFolder has the program of testdata/flags as its Main, and some files of options.
func flagsFolder(t *testing.T) folder {
	t.Helper()
	dir := newFolder(t, map[string]string{
		"vm.options":  "-Xmx64m '-XX:MaxJavaStackTraceDepth=7'\n",
		"flags":       "# a comment\n+DisableExplicitGC MaxJavaStackTraceDepth=3\nAutoBoxCacheMax=2000",
		"Echo.JAVA":   script,
		"hash":        "Script.java a#b\nc \"d\"e#f\ng \"\"",
		"Script.java": script,
	})
	if err := os.CopyFS(string(dir), os.DirFS(must(cases.Build("testdata/flags")))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFlagsAsOnHotSpot(t *testing.T) {
	t.Parallel()
	java := must(cases.HotSpot())
	dir := flagsFolder(t)
	for line := range strings.Lines(`java Main boxes frames weak soft unloads signals finalizes MaxRAMPercentage
		java -XX:AutoBoxCacheMax=1000 -XX:MaxJavaStackTraceDepth=0 Main boxes frames
		java -XX:+DisableExplicitGC -Xrs Main weak signals
		java -XX:-StackTraceInThrowable -XX:SoftRefLRUPolicyMSPerMB=0 -Xnoclassgc Main frames soft unloads
		java -XX:VMOptionsFile=vm.options -XX:Flags=flags Main frames boxes MaxHeapSize DisableExplicitGC
		JAVA_TOOL_OPTIONS=-XX:MaxRAM=1g java -XX:MaxRAMPercentage=12.5 Main MaxHeapSize MaxRAM MaxRAMPercentage
		java -XX:+NoSuchFlag -Xnonsense -XX:+IgnoreUnrecognizedVMOptions -XX:NewRatio=1k Main NewRatio arguments
		java -Xmx16m '-XX:OnOutOfMemoryError=echo 100%%; echo once' Main full full
		java -XX:+ExitOnOutOfMemoryError Main huge boxes
		java -XshowSettings:vm -Xms32m -Xmx64m -Xss2m Main boxes 2>&1 | grep -v 'Using VM'
		java -fullversion; java --full-version
		ulimit -c 0; { java -Xrs Main quit; } 2>/dev/null; echo $?
		java Echo.JAVA a b
		java @hash`) {
		line = strings.TrimSpace(line)
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			if got, want := dir.run(t, tosvm, line), dir.run(t, []string{java}, line); got != want {
				t.Errorf("\n got %#v\nwant %#v", got, want)
			}
		})
	}
}

// TestOwnFlags covers the flags whose output no other JVM prints alike.
func TestOwnFlags(t *testing.T) {
	t.Parallel()
	dir := flagsFolder(t)
	for _, test := range []struct{ line, stdout, stderr string }{
		{"java --finalization=disabled Main finalizes", "^finalizes=false\n$", "^$"},
		{"java Main verbose", `\[gc\] GC\(\d+\) Pause Full.*\nverbose=true`, "^$"},
		{
			"java -Xlog:class+unload,class+init:'classes-%p.log':none -Xloggc:gc.log Main unloads; " +
				"cat classes-[0-9]*.log gc.log",
			`(?s)^unloads=true\n.*\d Initializing 'Main'.*\nunloading class Main\$Mortal ` +
				`.*\[gc\] GC\(\d+\) Pause Full`, "^$",
		},
		{
			"java -Xmx16m -XX:+CrashOnOutOfMemoryError -XX:ErrorFile=crash.log " +
				"'-XX:OnError=cat crash.log' Main full; echo $?",
			`(?s)^Aborting due to java.lang.OutOfMemoryError: Java heap space\n.*\tat Main.fact.*\n134\n$`,
			"^tosvm: fatal error: OutOfMemory encountered: Java heap space\n",
		},
		{
			"java '-XX:OnError=echo handled' -cp classes Show fault; echo $?", "\nhandled\n134\n$",
			"(?m)^tosvm: internal fault",
		},
		{"java -XX:+SuppressFatalErrorMessage -cp classes Show fault; echo $?", "^134\n$", "^(WARNING.*\n)*$"},
		{
			"java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dump Main full full; stat -c %a dump",
			`^java.lang.OutOfMemoryError: Java heap space\nDumping heap to dump \.\.\.\nHeap dump file created .*\n` +
				`(full=Java heap space\n){2}600\n$`, "^$",
		},
		{
			"java -XX:MaxRAM=1g -XX:+UseG1GC -XX:+PrintFlagsFinal --version",
			`(?s) MaxHeapSize += 268435456 +\{product\} \{ergonomic\}\n.* UseG1GC += false`, "^$",
		},
	} {
		t.Run(test.line, func(t *testing.T) {
			t.Parallel()
			got := dir.run(t, tosvm, test.line)
			matches := regexp.MustCompile(test.stdout).MatchString(got.stdout) &&
				regexp.MustCompile(test.stderr).MatchString(got.stderr)
			if got.status != 0 || !matches {
				t.Errorf("got %+v\nwant %s on standard output and %s on error", got, test.stdout, test.stderr)
			}
		})
	}
}
