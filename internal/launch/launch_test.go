package launch

import (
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

func TestParse(t *testing.T) {
	words := strings.Fields
	// class completes the command of a plain run of Main.
	class := func(c Command) Command {
		c.Mode, c.Main = Class, "Main"
		if c.ClassPath == "" {
			c.ClassPath = "."
		}
		return c
	}
	for _, test := range []struct {
		line string
		env  env
		want Command
	}{
		{"Main -cp @x", nil, class(Command{Args: words("-cp @x")})},
		{"Main", env{"CLASSPATH": "lib/*"}, class(Command{ClassPath: "lib/B.JAR:lib/a.jar"})},
		{"-cp a -classpath b Main", env{"CLASSPATH": "c"}, class(Command{ClassPath: "b"})},
		{"--class-path no/*::*:lib* Main", nil, class(Command{ClassPath: "no/*::top.jar:lib*"})},
		{"--class-path=a=b Main", nil, class(Command{ClassPath: "a=b"})},
		{"--class-path= Main", nil, Command{Mode: Class, Main: "Main"}},
		{"-Djava.class.path=x Main", nil, class(Command{ClassPath: "x"})},
		{"-cp x -jar -server app.jar a", nil, Command{Mode: Jar, Main: "app.jar", ClassPath: "app.jar", Args: words("a")}},
		{"No.java", nil, Command{Mode: Class, Main: "No.java", ClassPath: "."}},
		{"P.java", nil, Command{Mode: Source, Main: "P.java", ClassPath: ".",
			JVMArgs: words("--add-modules=ALL-DEFAULT"), Properties: []Property{{"jdk.module.addmods.0", "ALL-DEFAULT"}}}},
		{"--source 17 --enable-preview script", nil, Command{Mode: Source, Main: "script", EnablePreview: true,
			JVMArgs:    words("-Djdk.internal.javac.source=17 --enable-preview --add-modules=ALL-DEFAULT"),
			Properties: []Property{{"jdk.internal.javac.source", "17"}, {"jdk.module.addmods.0", "ALL-DEFAULT"}}}},
		{"-p mods --add-opens a/b=c --add-opens=d/e=f -m app/p.M -x", nil, Command{Mode: Module, Main: "app/p.M", Args: words("-x"),
			JVMArgs: words("--module-path=mods --add-opens=a/b=c --add-opens=d/e=f -Djdk.module.main=app"),
			Properties: []Property{{"jdk.module.path", "mods"}, {"jdk.module.addopens.0", "a/b=c"},
				{"jdk.module.addopens.1", "d/e=f"}, {"jdk.module.main", "app"}}}},
		{"-Da=1 -Db -Da=x=y Main", nil, class(Command{JVMArgs: words("-Da=1 -Db -Da=x=y"), Properties: []Property{{"a", "x=y"}, {"b", ""}}})},
		{"-Djdk.module.addopens.0=x Main", nil, class(Command{JVMArgs: words("-Djdk.module.addopens.0=x"),
			Notes: []string{"warning: -Djdk.module.addopens.0 is ignored: the module options set the jdk.module properties"}})},
		{"-Xss512K -Xms0x10m -Xmx1g -XX:MaxDirectMemorySize=1M Main", nil, class(Command{StackSize: 512 << 10, InitialHeap: 16 << 20, MaxHeap: 1 << 30,
			JVMArgs:    words("-Xss512K -Xms0x10m -Xmx1g -XX:MaxDirectMemorySize=1M"),
			Properties: []Property{{"sun.nio.MaxDirectMemorySize", "1048576"}}})},
		{"-Xint -Xcomp -verbose:gc -verbose:class -XX:+UseG1GC -Xshare:off -XX:-ShowCodeDetailsInExceptionMessages Main", nil,
			class(Command{Execution: Compiled, VerboseGC: true, VerboseClass: true, TerseNullMessages: true,
				JVMArgs: words("-Xint -Xcomp -verbose:gc -verbose:class -XX:+UseG1GC -Xshare:off -XX:-ShowCodeDetailsInExceptionMessages")})},
		{"--engine jit,threshold=0 --gc-stress=9 --stats Main", nil, class(Command{Engine: "jit,threshold=0", GCStress: 9, Stats: true,
			JVMArgs: words("--engine=jit,threshold=0 --gc-stress=9 --stats")})},
		{"@options x @whole @whole", nil, class(Command{ClassPath: "x", Execution: Interpreted, JVMArgs: words("-Xint"), Args: []string{"", "@options", "@whole"}})},
		{"-cp @@x Main", nil, class(Command{ClassPath: "@x"})},
		{"--disable-@files -cp @x Main", nil, class(Command{ClassPath: "@x"})},
		{"-Da=3 Main", env{"JAVA_TOOL_OPTIONS": "-Da='1 1'", "JDK_JAVA_OPTIONS": `-cp "x y" -Da=2`, "_JAVA_OPTIONS": "-Da=4"},
			class(Command{ClassPath: "x y", JVMArgs: []string{"-Da=1 1", "-Da=2", "-Da=3", "-Da=4"}, Properties: []Property{{"a", "4"}},
				Notes: []string{`NOTE: Picked up JDK_JAVA_OPTIONS: -cp "x y" -Da=2`, "Picked up JAVA_TOOL_OPTIONS: -Da='1 1'", "Picked up _JAVA_OPTIONS: -Da=4"}})},
		{"-version -bogus", nil, Command{Action: PrintVersion, Version: Stderr}},
		{"--version", nil, Command{Action: PrintVersion, Version: Stdout}},
		{"-showversion Main", nil, class(Command{Version: Stderr})},
		{"-?", nil, Command{Action: PrintHelp, Help: Stderr}},
		{"--help", nil, Command{Action: PrintHelp, Help: Stdout}},
		{"--list-modules", nil, Command{Action: ListModules}},
		{"-d java.sql", nil, Command{Action: DescribeModule, Main: "java.sql"}},
	} {
		t.Run(test.line, func(t *testing.T) {
			got, err := parseIn(t, test.line, test.env)
			if err != nil || !reflect.DeepEqual(got, test.want) {
				t.Errorf("error %v\n got %+v\nwant %+v", err, got, test.want)
			}
		})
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
		{"-cp", nil, "-cp requires a path"},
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
		{"-javaagent:a.jar Main", nil, `"-javaagent:a.jar" is refused`},
		{"-Xbootclasspath/a:x Main", nil, "not supported"},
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
	text := "-Da=\"x\\ty\\\r\n   z\" # comment\n-Db='q\"r#' c:\\d \"open\n'' \"\\\\\" last"
	want := []string{"-Da=x\tyz", `-Db=q"r#`, `c:\d`, "open", "", `\`, "last"}
	if got := splitArgfile(text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAssertions(t *testing.T) {
	c, err := parseIn(t, "-ea -da:a... -ea:a.b... -da:a.b.Off -ea:a.On -da:... -da:x.Y -enableassertions:x.Y -ea:java.util... Main", nil)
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
		if got, want := c.JavaCommand(release), "jdk.compiler/com.sun.tools.javac.launcher."+class+" P.java a"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
