package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

// TestHome runs lines of the shell, in which $H is a new home and $JDK the installed JDK, and matches all they print.
func TestHome(t *testing.T) {
	t.Parallel()
	prelude := "export CLASSPATH='" + must(cases.Build("testdata/home")) + "' JDK='" + jdktest.JDK(t).Home + "'; " +
		`H="$PWD/a home"; java --make-home "$H" >/dev/null; exec 2>&1; `
	// A JDK that can be taken away.
	const loseJDK = `cp -rs "$JDK" jdk; JAVA_HOME=jdk java --make-home "$H" >/dev/null; rm -r jdk; `
	const script = `ln -s "$H" h; echo "#!$PWD/h/bin/java --source 17 -Dsay=done" >s; echo 'class S { ` +
		`public static void main(String[] a) { System.out.println(System.getProperty("say")); } }' >>s; `
	for _, c := range []struct{ line, want string }{
		{`java --engine=table Family keep clear`, `(tosvm table null\n){3}`},
		{`TOSVM_ENGINE=switch env a.b=c "$H/bin/java" Family keep`, `(tosvm switch c\n){2}`},
		{`TOSVM_ENGINE=switch java -Xint Family keep`, `(tosvm threaded null\n){2}`},
		{`TOSVM_ENGINE=fast java Family`, `tosvm: unknown engine .* \(in TOSVM_ENGINE\)\n`},
		{`JAVA_HOME="$H" java Family keep`, `(tosvm \w+ null\n){2}`},
		{`unset JAVA_HOME HOME; PATH="$H/bin:$PATH" java Family keep`, `(tosvm \w+ null\n){2}`},
		{`ln -s "$H/bin/java" other; JAVA_HOME=absent ./other Family`, `tosvm \w+ null\n`},
		{`"$H/bin/java" -XshowSettings:properties 2>&1 | grep a.home.=`, `    java.home = .*/a home\n`},
		{`echo --version >f; JDK_JAVA_OPTIONS=-x "$H/bin/jar" @f -J-showversion`, `(.*\n){2}tosvm .*\njar \d.*\n`},
		{`"$H/bin/javap" Family | grep class`, `public class Family {\n`},
		{script + `chmod +x s; ./s`, `done\n`},
		{`"$H/bin/jar" -J -Xmx1g`, `tosvm: -J takes an option .*\n`},
		{`java --make-home .`, `tosvm: --make-home: . is not empty.*\n`},
		{`java --make-home new Family`, `tosvm: --make-home takes a folder.*\n`},
		{loseJDK + `"$H/bin/java" Family`, `tosvm: .*/jdk, which has gone;.*\n`},
		{loseJDK + `JAVA_HOME="$H" java Family`, `tosvm: JAVA_HOME: .* has gone;.*\n.*\n`},
		{loseJDK + `java --make-home "$H" >/dev/null; "$H/bin/java" Family`, `tosvm \w+ null\n`},
	} {
		got := folder(t.TempDir()).run(t, tosvm, prelude+c.line)
		if !regexp.MustCompile("^" + c.want + "$").MatchString(got.stdout) {
			t.Errorf("%s\nprinted %q, and not %s", c.line, got.stdout, c.want)
		}
	}
}

// TestJShell runs a shell and its child. Any other child with the debugger's agent is refused.
func TestJShell(t *testing.T) {
	t.Parallel()
	f := folder(t.TempDir())
	got := f.run(t, tosvm, "java -cp '"+must(cases.Build("testdata/home"))+"' Snippets")
	if want := "\"tosvm\"\n2\n42\n"; got.status != 0 || got.stdout != want {
		t.Errorf("got %+v, want %q", got, want)
	}
	for _, line := range []string{
		"java -agentlib:jdwp=transport=dt_socket,address=127.0.0.1:1 Main",
		"java -Xrunjdwp:transport=dt_socket,server=y,address=127.0.0.1:0 jdk.jshell.execution.RemoteExecutionControl",
	} {
		if got := f.run(t, tosvm, line); got.status != 1 || !strings.Contains(got.stderr, "is refused") {
			t.Errorf("%s: %+v", line, got)
		}
	}
}
