package engine_test

import (
	"path/filepath"
	"testing"

	"github.com/tosvm/tosvm/engine"
	"github.com/tosvm/tosvm/internal/startup/home"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

// TestJavaHome holds that java.home leads to tosvm only if the host asks for that, since the host is no java.
func TestJavaHome(t *testing.T) {
	t.Setenv("TOSVM_ENGINE", "table")
	library := jdktest.JDK(t)
	made, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = home.Make(made, "/usr/bin/tosvm", library)
	}
	if err != nil {
		t.Fatal(err)
	}
	for folder, childEngine := range map[string]string{library.Home: "table", made: "switch"} {
		vm := start(t, engine.Config{JavaHome: folder, Engine: "switch"})
		javaHome := call[string](t, vm, "java.lang.System.getProperty", "java.home")
		inherited := call[string](t, vm, "java.lang.System.getenv", "TOSVM_ENGINE")
		if javaHome != folder || inherited != childEngine {
			t.Errorf("in %s, java.home is %s and children run on %s", folder, javaHome, inherited)
		}
	}
}
