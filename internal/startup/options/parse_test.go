package options

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type env = map[string]string

func parseIn(t *testing.T, line string, variables env) (Command, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"lib/a.jar": "", "lib/B.JAR": "", "lib/c.Jar": "", "lib/d.zip": "", "top.jar": "", "P.java": "",
		"options": "\uFEFF-Xint\r\n-cp\r\n", "whole": `Main "" @options`,
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Parse(strings.Fields(line), func(name string) string { return variables[name] })
}

// summary shows the fields of a command that are not zero.
func summary(c Command) string {
	var parts []string
	add := func(name string, value any) {
		if v := reflect.ValueOf(value); !v.IsZero() {
			parts = append(parts, fmt.Sprintf("%s=%v", name, value))
		}
	}
	add("action", c.Action)
	add("help", c.Help)
	add("version", c.Version)
	add("mode", c.Mode)
	add("main", c.Main)
	add("args", c.Args)
	add("path", c.ClassPath)
	add("engine", c.Engine)
	add("sizes", [...]int64{c.StackSize, c.InitialHeap, c.MaxHeap})
	add("preview", c.Preview)
	add("stress", c.GCStress)
	add("stats", c.Stats)
	add("properties", c.Properties)
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for _, test := range []struct {
		line string
		env  env
		want string
	}{
		{"Main -cp @x", nil, "mode=1 main=Main args=[-cp @x] path=."},
		{"Main", env{"CLASSPATH": "lib/*"}, "mode=1 main=Main path=lib/B.JAR:lib/a.jar"},
		{"-cp a -classpath b Main", env{"CLASSPATH": "c"}, "mode=1 main=Main path=b"},
		{"--class-path no/*::*:lib* Main", nil, "mode=1 main=Main path=no/*::top.jar:lib*"},
		{"--class-path=a=b Main", nil, "mode=1 main=Main path=a=b"},
		{"--class-path= Main", nil, "mode=1 main=Main"},
		{"-Djava.class.path=x Main", nil, "mode=1 main=Main path=x"},
		{"-cp x -jar -server app.jar a", nil, "mode=2 main=app.jar args=[a] path=app.jar"},
		{"No.java", nil, "mode=1 main=No.java path=."},
		{"P.java", nil, "mode=4 main=P.java path=. properties=[{jdk.module.addmods.0 ALL-DEFAULT}]"},
		{"--source 17 --enable-preview script", nil,
			"mode=4 main=script preview=true " +
				"properties=[{jdk.internal.javac.source 17} {jdk.module.addmods.0 ALL-DEFAULT}]"},
		{"-p mods --add-opens a/b=c --add-opens=d/e=f -m app/p.M -x", nil, "mode=3 main=app/p.M args=[-x] " +
			"properties=[{jdk.module.path mods} " +
			"{jdk.module.addopens.0 a/b=c} {jdk.module.addopens.1 d/e=f} {jdk.module.main app}]"},
		{"-Da=1 -Db -Da=x=y Main", nil, "mode=1 main=Main path=. properties=[{a x=y} {b }]"},
		{"-Djdk.module.addopens.0=x Main", nil, "mode=1 main=Main path=."},
		{"-Xss512K -Xms0x10m -Xmx1g -XX:MaxDirectMemorySize=1M Main", nil,
			"mode=1 main=Main path=. sizes=[524288 16777216 1073741824] " +
				"properties=[{sun.nio.MaxDirectMemorySize 1048576}]"},
		{
			"-Xss1m -XX:ThreadStackSize=200 -Xint -Xcomp Main", nil,
			"mode=1 main=Main path=. engine=jit,threshold=0 sizes=[204800 0 0]",
		},
		{
			"--engine switch -Xint --gc-stress=9 --stats Main", nil,
			"mode=1 main=Main path=. engine=switch stress=9 stats=true",
		},
		{"@options x @whole @whole", nil, "mode=1 main=Main args=[ @options @whole] path=x engine=threaded"},
		{"-mx64m -ms2m -ss1m Main", nil, "mode=1 main=Main path=. sizes=[1048576 2097152 67108864]"},
		{"-cp @@x Main", nil, "mode=1 main=Main path=@x"},
		{"--disable-@files -cp @x Main", nil, "mode=1 main=Main path=@x"},
		{"-version -bogus", nil, fmt.Sprintf("action=%d version=%d", PrintVersion, Stderr)},
		{"--version", nil, fmt.Sprintf("action=%d version=%d", PrintVersion, Stdout)},
		{"-showversion Main", nil, fmt.Sprintf("version=%d mode=1 main=Main path=.", Stderr)},
		{"-?", nil, fmt.Sprintf("action=%d help=%d", PrintHelp, Stderr)},
		{"--help", nil, fmt.Sprintf("action=%d help=%d", PrintHelp, Stdout)},
		{"-Xlog:help", nil, fmt.Sprintf("action=%d help=%d", PrintLogHelp, Stdout)},
		{"--list-modules", nil, fmt.Sprintf("action=%d", ListModules)},
		{"-d java.sql", nil, fmt.Sprintf("action=%d main=java.sql", DescribeModule)},
	} {
		t.Run(test.line, func(t *testing.T) {
			c, err := parseIn(t, test.line, test.env)
			if got := summary(c); err != nil || got != test.want {
				t.Errorf("error %v\n got %s\nwant %s", err, got, test.want)
			}
		})
	}
}

func TestOrderOfSources(t *testing.T) {
	c, err := parseIn(t, "-Da=3 -p mods -server -m app", env{
		"JAVA_TOOL_OPTIONS": "-Da='1 1'", "JDK_JAVA_OPTIONS": `-cp "x y" -Da=2`, "_JAVA_OPTIONS": "-Da=4",
	})
	arguments := []string{"-Da=1 1", "-Da=2", "-Da=3", "--module-path=mods", "-Djdk.module.main=app", "-Da=4"}
	notes := []string{
		`NOTE: Picked up JDK_JAVA_OPTIONS: -cp "x y" -Da=2`,
		"Picked up JAVA_TOOL_OPTIONS: -Da='1 1'",
		"Picked up _JAVA_OPTIONS: -Da=4",
	}
	if err != nil || !slices.Equal(c.Arguments, arguments) || !slices.Equal(c.Notes, notes) ||
		c.ClassPath != "x y" || c.Properties[0] != (Property{"a", "4"}) {
		t.Errorf("error %v, got %+v", err, c)
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		line string
		env  env
		want string
	}{
		{"", nil, "no main class"},
		{"-foo -version", nil, `unrecognized option "-foo"`},
		{"-eagle Main", nil, "-eagle"},
		{"-cp", nil, "-cp requires PATH"},
		{"-jar", nil, "-jar requires"},
		{"--add-opens -x Main", nil, "--add-opens requires"},
		{"--engine= Main", nil, "--engine requires"},
		{"--gc-stress=0 Main", nil, "positive"},
		{"--source 17 -jar a.jar", nil, "--source cannot"},
		{"-Xmx Main", nil, "invalid size"},
		{"-Xmx1.5g Main", nil, "invalid size"},
		{"-Xmx-1 Main", nil, "invalid size"},
		{"-Xmx99999999t Main", nil, "invalid size"},
		{"-Xmx1k Main", nil, "at least 2m"},
		{"-Xss2g Main", nil, "between"},
		{"-Xms2g -Xmx1g Main", nil, "larger than the maximum"},
		{"-agentpath:a.so Main", nil, `"-agentpath:a.so" is refused`},
		{"-Xbootclasspath/p:x Main", nil, "is refused"},
		{"-XX:+UseG2GC Main", nil, `unrecognized option "-XX:+UseG2GC"`},
		{"-XX:+usezgc Main", nil, "unrecognized"},
		{"-XX: Main", nil, "unrecognized"},
		{"-XX:+IgnoreUnrecognizedVMOptions -XX:+Nope -XX:-IgnoreUnrecognizedVMOptions Main", nil, "unrecognized"},
		{"-XX:+IgnoreUnrecognizedVMOptions -XX:+MaxHeapSize Main", nil, "write -XX:MaxHeapSize=VALUE"},
		{"-XX:UseG1GC=true Main", nil, "write -XX:+UseG1GC or -XX:-UseG1GC"},
		{"-XX:MaxGCPauseMillis=-1 Main", nil, "invalid size"},
		{"-XX:MaxRAMPercentage=75% Main", nil, "invalid number"},
		{"-XX:MaxRAMPercentage=101 Main", nil, "outside the range from 0 to 100"},
		{"-XX:+DebugNonSafepoints -XX:+UnlockDiagnosticVMOptions Main", nil, "must come after"},
		{"-XX:+PrintCompilation Main", nil, `"-XX:+PrintCompilation" is refused`},
		{"-XX:StartFlightRecording:filename=x Main", nil, "no flight recorder"},
		{"-XX:VMOptionsFile=absent Main", nil, "absent"},
		{"-XX:VMOptionsFile=whole Main", nil, `"Main" (in whole)`},
		{"-XX:Flags=absent Main", nil, "absent"},
		{"-Xlog:cg Main", nil, `invalid tag "cg"`},
		{"-Xmn1x Main", nil, "invalid size"},
		{"-Xshare:x Main", nil, "unrecognized"},
		{"--finalization=off Main", nil, "enabled, disabled"},
		{"@absent", nil, "absent"},
		{"Main", env{"JAVA_TOOL_OPTIONS": "-agentlib:jdwp"}, "agents (in JAVA_TOOL_OPTIONS)"},
		{"Main", env{"JAVA_TOOL_OPTIONS": "-cp ."}, `unrecognized option "-cp"`},
		{"Main", env{"JDK_JAVA_OPTIONS": "'a"}, "unmatched quote in JDK_JAVA_OPTIONS"},
		{"Main", env{"JDK_JAVA_OPTIONS": "-jar"}, "not allowed in JDK_JAVA_OPTIONS"},
		{"Main", env{"JDK_JAVA_OPTIONS": "@whole"}, `"Main" is not allowed`},
	} {
		_, err := parseIn(t, test.line, test.env)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q %v: error %v, want one line with %q", test.line, test.env, err, test.want)
		}
	}
}

func TestSplitArgfile(t *testing.T) {
	for content, want := range map[string][]string{
		"-Da=\"x\\ty\\\r\n   z\" # comment\n-Db='q\"r#' c:\\d \"open\n'' \"\\\\\" last": {
			"-Da=x\tyz", `-Db=q"r#`, `c:\d`, "open", "", `\`, "last",
		},
		"a#b\nc":        {"c"},
		"x\"y\"z#b\n c": {"xyc"},
		"a\"\"#c\n":     nil,
		`a ""`:          {"a"},
		"a \"\"\n":      {"a", ""},
		`a "q\`:         {"a"},
	} {
		if got := splitArgfile(content); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestAssertions(t *testing.T) {
	c, err := parseIn(t, "-ea -da:a... -ea:a.b... -da:a.b.Off -ea:a.On -da:... "+
		"-da:x.Y -enableassertions:x.Y -ea:java.util... Main", nil)
	if err != nil {
		t.Fatal(err)
	}
	for class, want := range map[string]bool{
		"z/Z": true, "a/A": false, "a/c/C": false, "ab/A": true, "a/b/c/C": true, "a.b.Off": false, "a/On": true,
		"Top": false, "x/Y": true, "java/util/List": true, "java/lang/String": false,
	} {
		if got := c.Assertions.Enabled(class, strings.HasPrefix(class, "java/")); got != want {
			t.Errorf("%s: enabled is %v", class, got)
		}
	}
}

func TestJavaCommand(t *testing.T) {
	c := Command{Mode: Source, Main: "P.java", Args: []string{"a"}}
	for release, class := range map[int]string{17: "Main", 25: "SourceLauncher"} {
		want := "jdk.compiler/com.sun.tools.javac.launcher." + class + " P.java a"
		if got := c.JavaCommand(release); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
