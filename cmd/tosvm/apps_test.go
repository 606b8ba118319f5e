package main

import (
	"flag"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

var apps = flag.Bool("apps", false, "run the applications of testdata/apps, which need Debian's packages")

func appScripts(t *testing.T, name string) []string {
	t.Helper()
	if !*apps {
		t.Skip("only with -apps, as in make test-apps")
	}
	t.Parallel()
	return must(filepath.Glob(must(filepath.Abs("../../testdata/apps/*/" + name))))
}

func strictest() string {
	if runtime.GOARCH != "amd64" {
		return "switch"
	}
	return "opt,strict=on" // no method may be declined, and no pass may break a graph
}

// TestApps holds real applications to what they print on HotSpot, on the optimizing and the threaded engine.
func TestApps(t *testing.T) {
	for _, script := range appScripts(t, "run.sh") {
		t.Run(filepath.Base(filepath.Dir(script)), func(t *testing.T) {
			t.Parallel()
			run := func(jvm []string, options string) outcome {
				return folder(t.TempDir()).run(t, jvm, "TZ=UTC bash '"+script+"' $JVM "+options)
			}
			want := run([]string{must(cases.HotSpot())}, "")
			if want.status != 0 || want.stdout == "" {
				t.Fatalf("on HotSpot: %+v", want)
			}
			for _, options := range []string{"--engine=" + strictest(), "--engine=threaded"} {
				if got := run(tosvm, options); got.status != 0 || got.stdout != want.stdout {
					t.Errorf("tosvm %s ended with status %d and printed\n%s%s\nHotSpot printed\n%s",
						options, got.status, got.stdout, got.stderr, want.stdout)
				}
			}
		})
	}
}

// TestAppsAtHome does the same for those that start through their own scripts, and find a JDK in JAVA_HOME and
// on PATH. Each of their VMs prints a line with "runs on", its name and its engine.
func TestAppsAtHome(t *testing.T) {
	runsOn := regexp.MustCompile(`(?m) runs on .*$`)
	for _, script := range appScripts(t, "at-home.sh") {
		t.Run(filepath.Base(filepath.Dir(script)), func(t *testing.T) {
			t.Parallel()
			run := func(setUp string) outcome {
				line := setUp + ` && export JAVA_HOME PATH="$JAVA_HOME/bin:$PATH" TZ=UTC && bash '` + script + "'"
				return folder(t.TempDir()).run(t, tosvm, line)
			}
			peer := run("JAVA_HOME='" + jdktest.JDK(t).Home + "'")
			if peer.status != 0 || !runsOn.MatchString(peer.stdout) || strings.Contains(peer.stdout, "runs on tosvm") {
				t.Fatalf("on HotSpot: %+v", peer)
			}
			want := runsOn.ReplaceAllString(peer.stdout, " runs on tosvm "+strictest())
			got := run("export TOSVM_ENGINE=" + strictest() + "; java --make-home home >&2 && JAVA_HOME=$PWD/home")
			if got.status != 0 || got.stdout != want {
				t.Errorf("tosvm ended with status %d and printed\n%s%s\nand not\n%s",
					got.status, got.stdout, got.stderr, want)
			}
		})
	}
}
