package engine_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/tosvm/tosvm/engine"
)

// TestAttachToEmbedded would end the test's own process if a VM sent it SIGQUIT.
func TestAttachToEmbedded(t *testing.T) {
	pid := strconv.Itoa(os.Getpid())
	files := func() int {
		counters, _ := filepath.Glob("/tmp/hsperfdata_*/" + pid)
		sockets, _ := filepath.Glob("/tmp/.java_pid" + pid)
		return len(counters) + len(sockets)
	}
	attach := func(vm *engine.VM) (*engine.Object, error) {
		return engine.Call[*engine.Object](t.Context(), vm, "com.sun.tools.attach.VirtualMachine.attach(String)", pid)
	}
	const allow, refusal = "-Djdk.attach.allowAttachSelf", "-XX:+StartAttachListener"
	before := files() // an earlier process with this id may have left some
	plain := start(t, engine.Config{Options: []string{allow}})
	wantError(t, errorOf(attach(plain)), refusal)
	if files() != before {
		t.Error("a VM has made a file unasked")
	}

	open := start(t, engine.Config{Options: []string{allow, "-XX:+StartAttachListener"}})
	if _, err := attach(open); err != nil {
		t.Error(err)
	}
	wantError(t, errorOf(attach(plain)), refusal)
	if err := open.Close(); err != nil || files() > before {
		t.Errorf("the socket stays, error %v", err)
	}
}
