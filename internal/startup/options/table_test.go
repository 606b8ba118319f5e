package options

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

var update = flag.Bool("update", false, "rewrite the options in docs/command.md")

func TestManualIsCurrent(t *testing.T) {
	const path = "../../../docs/command.md"
	const begin, end = "<!-- Made from the table of options. -->\n", "<!-- End. -->\n"
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(content), begin)
	_, after, _ := strings.Cut(rest, end)
	current := before + begin + Manual() + end + after
	switch {
	case *update:
		if err := os.WriteFile(path, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	case current != string(content):
		t.Errorf("%s is out of date: run this test with -update", path)
	}
}

func TestRows(t *testing.T) {
	for i := range table {
		o := &table[i]
		if o.support == honoured && o.section != "" && o.help == "" || o.support > hint && o.help == "" {
			t.Errorf("%s has no help", o.names)
		}
		for name := range strings.FieldsSeq(o.names) {
			u, _ := findOption(name)
			if o.syntax.isFlag() {
				u.option = findFlag(name)
			}
			if u.option != o {
				t.Errorf("an earlier row hides %s", name)
			}
		}
	}
	for line := range strings.Lines(Help() + ExtraHelp()) {
		if len(line) > helpWidth+1 {
			t.Errorf("too long: %s", line)
		}
	}
}

// TestEveryFlagOfHotSpot gives each flag of each installed JDK its own default. None may be unknown or ill-typed.
func TestEveryFlagOfHotSpot(t *testing.T) {
	unlock := []string{flagPrefix + "+" + unlockDiagnostic, flagPrefix + "+" + unlockExperimental}
	row := regexp.MustCompile(`(?m)^ *(\w+) (\w+) += (\S*) +\{`)
	for _, library := range jdktest.Installed(t) {
		java := filepath.Join(library.Home, "bin", "java")
		args := append(unlock, "-XX:+PrintFlagsFinal", "-version")
		listing, err := exec.CommandContext(t.Context(), java, args...).Output()
		rows := row.FindAllStringSubmatch(string(listing), -1)
		if err != nil || len(rows) < 500 {
			t.Fatalf("JDK %d: %d flags, error %v", library.Feature, len(rows), err)
		}
		for _, r := range rows {
			f := Flag{Name: r[2], Value: r[3], syntax: text}
			if r[1] == "bool" {
				f.syntax = boolean
			}
			_, err := Parse(append(unlock, f.Option(), "Main"), func(string) string { return "" })
			if err != nil && !strings.Contains(err.Error(), "is refused") {
				t.Errorf("JDK %d: %v", library.Feature, err)
			}
		}
	}
}

// TestScripts has options as well-known programs are started with them.
func TestScripts(t *testing.T) {
	for line, warnings := range map[string]int{
		"-XX:MaxMetaspaceSize=384m -XX:+HeapDumpOnOutOfMemoryError -Xms256m -Xmx512m -XX:+UseParallelGC": 0,
		"-XX:+TieredCompilation -XX:TieredStopAtLevel=1 -Xshare:auto -XX:SharedArchiveFile=x":            0,
		"-XX:+IgnoreUnrecognizedVMOptions -XX:MaxPermSize=1g -XX:+UseConcMarkSweepGC":                    0,
		"-XX:+UseG1GC -XX:+AlwaysPreTouch -XX:-OmitStackTraceInFastThrow -XX:ErrorFile=logs/hs_err_pid%p.log " +
			"-Xlog:gc*,gc+age=trace,safepoint:file=logs/gc.log:utctime,level,pid,tags:filecount=32,filesize=64m": 1,
		"-server -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35 -XX:+ExplicitGCInvokesConcurrent " +
			"-XX:MaxInlineLevel=15 -Dcom.sun.management.jmxremote -Xlog:disable -Xlog:all=warning:stderr": 0,
		"-XX:+UnlockDiagnosticVMOptions -XX:CompileCommandFile=x -XX:+DebugNonSafepoints":   0,
		"-XX:+PrintCompilation -XX:-PrintCompilation -XX:+CheckJNICalls -XX:-CheckJNICalls": 0,
		"-noverify --illegal-access=permit -XX:+UseBiasedLocking -Xmn1g":                    2,
		"-noverify -XX:-PrintWarnings": 0,
	} {
		c, err := Parse(strings.Fields(line+" Main"), func(string) string { return "" })
		if err != nil || len(c.Notes) != warnings {
			t.Errorf("%s: error %v, notes %q", line, err, c.Notes)
		}
	}
}

func TestHeapSizes(t *testing.T) {
	const mib = 1 << 20
	for _, test := range []struct {
		options                  string
		memory, initial, largest int64 // in MiB
	}{
		{"", 4096, 0, 1024},
		{"", 400, 0, 126},
		{"", 200, 0, 100},
		{"", 1 << 20, 0, 31 << 10},
		{"-Xms2g", 4096, 2048, 2048},
		{"-Xmx64m -XX:MaxRAMPercentage=90 -XX:InitialRAMPercentage=50", 4096, 64, 64},
		{"-XX:MaxRAM=1g -XX:MaxRAMPercentage=75.0 -XX:InitialRAMPercentage=50", 4096, 512, 768},
		{"-XX:MinRAMPercentage=10 -XX:MaxRAMPercentage=90", 1000, 0, 100},
		{"-XX:MaxRAMFraction=2 -XX:InitialRAMFraction=8", 4096, 512, 2048},
		{"-XX:MaxRAMPercentage=10 -XX:MaxRAMFraction=2", 4000, 0, 400},
		{"-XX:ErgoHeapSizeLimit=200m", 4096, 0, 200},
	} {
		v, err := ParseEmbedded(strings.Fields(test.options))
		initial, largest := v.HeapSizes(test.memory * mib)
		if err != nil || initial != test.initial*mib || largest != test.largest*mib {
			t.Errorf("%+v: got %d and %d MiB, error %v", test, initial/mib, largest/mib, err)
		}
	}
}
