package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tosvm/tosvm/internal/memory/raw"
	"github.com/tosvm/tosvm/internal/testkit/cases"
)

// hangLimit is when a command counts as hung.
const hangLimit = 5 * time.Minute * raw.RaceSlowdown

// outcome is what a command did.
type outcome struct {
	stdout, stderr string
	status         int
}

// folder is a working folder, as a user might have one.
type folder string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newFolder holds the classes of testdata/programs under classes/, and some other files.
func newFolder(t testing.TB, files map[string]string) folder {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(filepath.Join(dir, "classes"), os.DirFS(must(cases.Build("testdata/programs"))))
	for name, content := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder(dir)
}

// class returns a class file of testdata/programs.
func class(name string) string {
	return string(must(os.ReadFile(filepath.Join(must(cases.Build("testdata/programs")), name+".class"))))
}

// jar packs pairs of a name and a content.
func jar(pairs ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		must(must(w.Create(pair[0])).Write([]byte(pair[1])))
	}
	must(0, w.Close())
	return packed.String()
}

// run runs a line of the shell, in which java stands for a JVM's command.
func (f folder) run(t testing.TB, jvm []string, line string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	defer cancel()
	const prelude = `unset CLASSPATH JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS TOSVM_ENGINE; ` +
		`export LC_ALL=C.UTF-8; java() { $JVM "$@"; }; `
	var stdout, stderr strings.Builder
	shell := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", prelude+line)
	shell.Env = append(os.Environ(), "JVM="+strings.Join(jvm, " "))
	shell.Dir = string(f)
	shell.Stdout, shell.Stderr = &stdout, &stderr
	shell.WaitDelay = time.Second
	if err := shell.Run(); shell.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), shell.ProcessState.ExitCode()}
}
