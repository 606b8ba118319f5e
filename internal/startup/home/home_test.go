package home

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tosvm/tosvm/internal/loading/jdk"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
}

// install makes a folder that passes for a JDK, with some more files.
func install(t *testing.T, files ...string) jdk.JDK {
	t.Helper()
	folder := t.TempDir()
	for _, name := range append(files, "release", "lib/modules", "bin/java") {
		write(t, filepath.Join(folder, name), "the JDK's "+name)
	}
	return jdk.JDK{Home: folder, Feature: 17, Version: "17.0.2"}
}

func listing(t *testing.T, folder string) string {
	t.Helper()
	names, err := namesIn(folder)
	must(t, err)
	return strings.Join(names, " ")
}

func TestMakeFollowsTheJDK(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new/home")
	must(t, Make(folder, "/bin/tosvm", install(t, "jmods/a", "bin/jar", "bin/native-image")))
	for name, launcher := range map[string]bool{"bin/jar": true, "bin/native-image": false, "jmods/a": false} {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil || (string(content) != "the JDK's "+name) != launcher {
			t.Errorf("%s holds %q, error %v", name, content, err)
		}
	}
	write(t, folder+"/bin/mine", "a user's")
	must(t, Make(folder, "/bin/tosvm", install(t, "conf/a", "bin/javac")))
	if got := listing(t, folder); got != "conf lib release bin/java bin/javac bin/mine" {
		t.Errorf("over another JDK, the home has %s", got)
	}
}

func TestMakeWritesOverNothingElse(t *testing.T) {
	library := install(t, "bin/jar")
	for _, name := range []string{"release", "bin/jar", "lib/own", "bin"} {
		for _, wasHome := range []bool{false, true} {
			folder := t.TempDir()
			if wasHome {
				must(t, Make(folder, "/bin/tosvm", library))
				must(t, os.RemoveAll(filepath.Join(folder, strings.TrimSuffix(name, "/own"))))
			}
			write(t, filepath.Join(folder, name), "a user's")
			err := Make(folder, "/bin/tosvm", library)
			if content, _ := os.ReadFile(filepath.Join(folder, name)); err == nil || string(content) != "a user's" {
				t.Errorf("%s holds %q, error %v", name, content, err)
			}
		}
	}
}

func TestLauncherRunsAnyPath(t *testing.T) {
	echo, err := exec.LookPath("echo")
	must(t, err)
	for _, place := range []string{"plain", `it's a "$(name)"`, strings.Repeat("long", 60)} {
		top := t.TempDir()
		must(t, os.Mkdir(filepath.Join(top, place), 0o700))
		executable := filepath.Join(top, place, "echo")
		must(t, os.Symlink(echo, executable))
		must(t, Make(top+"/a home", executable, install(t)))
		got, err := exec.Command(top+"/a home/bin/java", "one  word", "*").Output()
		if want := "--launcher " + top + "/a home/bin/java one  word *\n"; string(got) != want {
			t.Errorf("in %s: got %q, error %v", place, got, err)
		}
	}
}

// TestToolsAreTheJDKs holds the table to what the JDKs' own launchers say of themselves.
func TestToolsAreTheJDKs(t *testing.T) {
	jars := t.TempDir()
	write(t, jars+"/a.jar", "")
	for _, library := range jdktest.Installed(t) {
		for _, tool := range tools {
			launcher := exec.Command(filepath.Join(library.Home, "bin", tool.name), "-J-XX:Stop", "-cp", jars+"/*")
			launcher.Env = []string{"_JAVA_LAUNCHER_DEBUG=1"}
			said, _ := launcher.Output()
			if launcher.ProcessState == nil {
				continue // this release lacks it
			}
			path := map[bool]string{false: "/*", true: "/a.jar"}[tool.wildcards]
			want := "-Dsun.java.command=" + tool.main + " -cp " + jars + path
			if !strings.Contains(string(said), want) {
				t.Errorf("%s of JDK %d does not say %s", tool.name, library.Feature, want)
			}
		}
	}
}

// user has a home folder and a temporary one.
type user map[string]string

func newUser(t *testing.T) user {
	t.Helper()
	u := user{"HOME": t.TempDir(), "TMPDIR": t.TempDir()}
	for _, folder := range u {
		must(t, os.Chmod(folder, 0o700))
		must(t, os.Chmod(filepath.Dir(folder), 0o700))
	}
	return u
}

func (u user) cached(t *testing.T, executable string, library jdk.JDK) string {
	t.Helper()
	folder, err := Cached(executable, library, func(name string) string { return u[name] })
	if got, _ := os.ReadFile(folder + "/bin/java"); string(got) != launcherScript(executable) {
		t.Errorf("%s/bin/java holds %q, error %v", folder, got, err)
	}
	return folder
}

func TestCachedAtOnce(t *testing.T) {
	u, library := newUser(t), install(t, "bin/javac", "conf/a")
	folders := make([]string, 8)
	var makers sync.WaitGroup
	for i := range folders {
		makers.Go(func() { folders[i] = u.cached(t, "/bin/tosvm", library) })
	}
	makers.Wait()
	if len(slices.Compact(folders)) != 1 || !strings.HasPrefix(folders[0], u["HOME"]+"/.cache/tosvm/homes/") {
		t.Errorf("the homes are %q", folders)
	}
	upgraded := library
	upgraded.Version = "17.0.3"
	if u.cached(t, "/moved/tosvm", library) == folders[0] || u.cached(t, "/bin/tosvm", upgraded) == folders[0] {
		t.Error("another executable or JDK has the same home")
	}
}

func TestCachedIsRepaired(t *testing.T) {
	u, library := newUser(t), install(t, "conf/a")
	folder := u.cached(t, "/bin/tosvm", library)
	for _, damage := range []func() error{
		func() error { return os.Truncate(folder+"/bin/java", 0) },
		func() error { return os.RemoveAll(folder + "/bin") },
		func() error {
			must(t, os.Remove(folder+"/conf"))
			return os.Chtimes(folder+"/bin/java", time.Time{}, time.Now().Add(-2*renewal))
		},
	} {
		must(t, damage())
		if u.cached(t, "/bin/tosvm", library) != folder || listing(t, folder) != "conf lib release bin/java" {
			t.Errorf("the home has %s", listing(t, folder))
		}
	}
}

func TestCachedAvoidsUnfitFolders(t *testing.T) {
	library := install(t)
	for name, spoil := range map[string]func(u user){
		"no HOME":     func(u user) { delete(u, "HOME") },
		"absent HOME": func(u user) { u["HOME"] = "/proc/absent" },
		"shared HOME": func(u user) { must(t, os.Chmod(u["HOME"], 0o777)) },
		"shared cache": func(u user) {
			must(t, os.Mkdir(u["HOME"]+"/.cache", 0o700))
			must(t, os.Chmod(u["HOME"]+"/.cache", 0o777))
		},
		"shared above": func(u user) {
			must(t, os.Chmod(u["HOME"], 0o777))
			u["XDG_CACHE_HOME"] = u["HOME"] + "/own"
		},
		"a file in the way": func(u user) { write(t, u["HOME"]+"/.cache", "") },
		"not ASCII":         func(u user) { u["XDG_CACHE_HOME"] = u["HOME"] + "/josé" },
	} {
		u := newUser(t)
		spoil(u)
		if folder := u.cached(t, "/bin/tosvm", library); !strings.HasPrefix(folder, u["TMPDIR"]+"/") {
			t.Errorf("%s: the home is %s", name, folder)
		}
	}
}

func TestSharedFolderTakesNoLink(t *testing.T) {
	u := newUser(t)
	delete(u, "HOME")
	c := caches(func(name string) string { return u[name] })[0]
	must(t, os.Symlink(newUser(t)["HOME"], c.folder))
	if folder, err := c.provide(launcherScript("/bin/tosvm"), install(t)); err == nil {
		t.Errorf("the home is %s", folder)
	}
}

func TestPruneSparesHomesInUse(t *testing.T) {
	u, library := newUser(t), install(t)
	inUse := u.cached(t, "/bin/tosvm", library)
	must(t, os.Chtimes(inUse, time.Time{}, time.Now().Add(-time.Hour)))
	for i := range 2 * kept {
		must(t, os.Mkdir(fmt.Sprintf("%s/%s%d", filepath.Dir(inUse), namePrefix, i), 0o700))
	}
	u.cached(t, "/moved/tosvm", library)
	left, err := os.ReadDir(filepath.Dir(inUse))
	if err != nil || len(left) > kept+2 || listing(t, inUse) != "lib release bin/java" {
		t.Errorf("%d homes are left, and the one in use has %s; error %v", len(left), listing(t, inUse), err)
	}
}
