package main

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
)

func TestBadInput(t *testing.T) {
	t.Parallel()
	dir := newFolder(t, map[string]string{
		"junk/Show.class": "not a class", "short/Show.class": class("Show")[:200], "empty/Show.class": "",
		"future/Show.class": class("Show")[:7] + "\x63" + class("Show")[8:],
		"text.jar":          "not a jar", "bare.jar": jar("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n"),
		"old/release": "JAVA_VERSION=\"11.0.2\"\n", "old/lib/modules": "",
		"torn/release": "JAVA_VERSION=\"17.0.2\"\n", "torn/lib/modules": "no image",
	})
	for line, want := range map[string]string{
		"java":                                   "no main class",
		"java --nonsense Show":                   `unrecognized option "--nonsense"`,
		"java -cp":                               "-cp requires PATH",
		"java -jar":                              "-jar requires a jar file",
		"java -Xmx1.5g Show":                     `invalid size in "-Xmx1.5g"`,
		"java -Xmx1k Show":                       "at least 2m",
		"java -Xmx9t Show":                       "heap",
		"java -Xss1k Show":                       "between 136k and 1g",
		"java -Xms2g -Xmx1g Show":                "larger than the maximum",
		"java --gc-stress=often Show":            "requires a positive number",
		"java --engine=turbo Show":               `unknown engine "turbo".*switch`,
		"java --engine=threaded,fast=on Show":    `unknown key "fast".*tos, .*super`,
		"java --engine=threaded,tos=9 Show":      `tos .* not "9"`,
		"java -javaagent:a.jar Show":             "cannot read the agent a.jar",
		"java -agentlib:jdwp=x Show":             `"-agentlib:jdwp=x" is refused`,
		"java -XX:+UseG2GC Show":                 `unrecognized option "-XX:\+UseG2GC"`,
		"java -Xlog:gc:absent/log Show":          "cannot open the log.*absent/log",
		"java @absent":                           "argument file.*absent",
		"JAVA_TOOL_OPTIONS=-bad java Show":       `"-bad" \(in JAVA_TOOL_OPTIONS\)`,
		"JAVA_HOME=absent java Show":             "JAVA_HOME: .*absent",
		"JAVA_HOME=old java Show":                "old is Java 11.0.2",
		"JAVA_HOME=torn java Show":               "torn/lib/modules",
		"java -cp classes Absent":                "Could not find or load main class Absent",
		"java -cp classes 'shop.Till$NoMain'":    "Main method not found",
		"java -cp junk Show":                     "ClassFormatError.*magic",
		"java -cp short Show":                    "ClassFormatError.*Truncated",
		"java -cp empty Show":                    "ClassFormatError",
		"java -cp future Show":                   "UnsupportedClassVersionError.*99",
		"java -jar absent.jar":                   "absent.jar",
		"java -jar text.jar":                     "text.jar",
		"java -jar bare.jar":                     "no main manifest attribute, in bare.jar",
		"java -cp classes Show unwritten":        `UnsatisfiedLinkError: .*Show.unwritten\(\)`,
		"java --add-modules absent -cp . Show":   "absent not found",
		"TOSVM_CPUPROFILE=absent/file java Show": "TOSVM_CPUPROFILE.*absent/file",
	} {
		t.Run(line, func(t *testing.T) {
			got := dir.run(t, tosvm, line)
			// The module system alone complains on standard output, as it does on HotSpot.
			if strings.Contains(line, "--add-modules") {
				got.stdout, got.stderr = got.stderr, got.stdout
			}
			if got.status != 1 || got.stdout != "" || strings.Count(got.stderr, "\n") > 4 ||
				!regexp.MustCompile(want).MatchString(got.stderr) {
				t.Errorf("got %+v, want status 1 and a few lines with %s", got, want)
			}
		})
	}
}

// TestFaultReport reads a wild address, which to the VM is much like a fault of its own.
func TestFaultReport(t *testing.T) {
	t.Parallel()
	dir := newFolder(t, nil)
	for _, engine := range cases.Engines() {
		got := dir.run(t, tosvm, "java --engine="+engine+" -cp classes Show a fault")
		name, _, _ := strings.Cut(engine, ",")
		want := `(?ms)^tosvm: internal fault: .*\tat Show.fact\(Show.java:\d+\)\n\tat Show.main\(.*\n` +
			`engine: ` + name + `.*\nJDK: `
		if got.status != 134 || got.stdout != "a=null\n" || !regexp.MustCompile(want).MatchString(got.stderr) ||
			strings.Contains(got.stderr, ".go:") {
			t.Errorf("%s: got %.600v", engine, fmt.Sprint(got))
		}
	}
}

func TestCrashInC(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("JNI needs amd64")
	}
	t.Parallel()
	classes := must(cases.Build("testdata/crash"))
	for how, want := range []string{
		`SIGSEGV at address 0x10 in a native library\n\tat Main.crash\(Native Method\)\n\tat Main.main`,
		`SIGABRT in a native library\n\tat Main.crash`,
		`SIGSEGV at address 0x10 in a native library\nengine`,
		`SIGSEGV at address 0x0 in a native library\n\tat Main.crash`,
	} {
		got := folder(classes).run(t, tosvm, fmt.Sprint("java -Djava.library.path=. Main ", how))
		if got.status != 134 || !regexp.MustCompile("(?m)^tosvm: crash: "+want).MatchString(got.stderr) ||
			strings.Contains(got.stderr, ".go:") {
			t.Errorf("crash %d: got %.600v", how, fmt.Sprint(got))
		}
	}
}

// TestOwnOutput covers what no other JVM prints alike.
func TestOwnOutput(t *testing.T) {
	t.Parallel()
	dir := newFolder(t, nil)
	for _, test := range []struct{ line, stdout, stderr string }{
		{"java --help", "^Usage: tosvm", "^$"},
		{"java -help", "^$", "^Usage: tosvm"},
		{"java --version", `^openjdk \d+.*\n.*\ntosvm`, "^$"},
		{"java -version", "^$", `^openjdk version "\d+.*\n.*\ntosvm`},
		{"java --show-version -cp classes Show gc", "(?s)^openjdk.*gc=collected\n$", "^$"},
		{
			"java -verbose:class -cp classes Show",
			`(?s)\[class,load\] java.lang.Object source: jrt:/java.base\n.*\] Show source: file:/.*/classes/\n`, "^$",
		},
		{"java -verbose:gc -cp classes Show gc", `\[gc\] GC\(\d+\) Pause Full \(System.gc\(\)\) \d+M->\d+M`, "^$"},
		{
			"java --stats --engine switch -cp classes Show exit || true", "^$",
			`^engine: switch\nclasses loaded: \d{3}\ncollections: .*\nmethods on switch: \d{3,}\n$`,
		},
		{"java --stats -Xint -cp classes Show", "^$", `methods on threaded: \d{3,}\n$`},
		{
			"java --stats --gc-stress=1 -cp classes Show assertions", "^assertions=false\n$",
			`collections: [1-9]\d* young .* [1-9]\d* full`,
		},
	} {
		t.Run(test.line, func(t *testing.T) {
			got := dir.run(t, tosvm, test.line)
			if got.status != 0 || !regexp.MustCompile(test.stdout).MatchString(got.stdout) ||
				!regexp.MustCompile(test.stderr).MatchString(got.stderr) {
				t.Errorf("got %+v\nwant %s on standard output and %s on error", got, test.stdout, test.stderr)
			}
		})
	}
}
