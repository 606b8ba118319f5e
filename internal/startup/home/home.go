// Package home makes folders that stand for a JDK, and whose java and other tools run on tosvm.
//
// A home holds nothing of its own but launchers. The link [jdk.Link] leads to the installed JDK, and lib, conf,
// release and the rest are links through that one. A launcher is a script that has this executable for its
// interpreter, with the option [LaunchOption].
//
//   - [Make] makes a home where the user asks for one.
//   - [Cached] gives the one that java.home names by default, and keeps the user's cache in order.
//   - [Launched] turns a launcher's arguments into java's.
package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/jdk"
)

// javaLauncher is written last, so a home that has it is whole.
const javaLauncher = "bin/java"

// Make makes a home in a folder that is absent or empty, or renews the home that is there.
func Make(folder, executable string, library jdk.JDK) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	present, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	if _, err := os.Readlink(filepath.Join(folder, jdk.Link)); err != nil && len(present) > 0 {
		return fmt.Errorf("%s is not empty, and is no home that tosvm made", folder)
	}
	return furnish(folder, launcherScript(executable), library)
}

// entry is a launcher or a link in a home.
type entry struct {
	name     string // from the home's top
	launcher bool
}

// target is where a link of this name leads.
func (e entry) target() string {
	return strings.Repeat("../", strings.Count(e.name, "/")) + jdk.Link + "/" + e.name
}

// namesIn lists what is at the top of a JDK or a home, and in its bin.
func namesIn(folder string) (names []string, err error) {
	for _, below := range []string{"", "bin/"} {
		found, err := os.ReadDir(filepath.Join(folder, below))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, f := range found {
			if name := below + f.Name(); name != "bin" && name != jdk.Link && !strings.HasPrefix(f.Name(), ".") {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// plan lists the entries of a home over a JDK. A vendor's own programs stay as they are.
func plan(library jdk.JDK) ([]entry, error) {
	names, err := namesIn(library.Home)
	var entries []entry
	for _, name := range names {
		toolName, inBin := strings.CutPrefix(name, "bin/")
		_, known := findTool(toolName)
		if name != javaLauncher {
			entries = append(entries, entry{name, inBin && known})
		}
	}
	return append(entries, entry{javaLauncher, true}), err
}

// furnish writes every entry anew. Each appears at once, so several processes may do so together
// while others run in the home.
func furnish(folder, script string, library jdk.JDK) error {
	entries, err := plan(library)
	if err != nil {
		return err
	}
	if bin, err := os.Lstat(filepath.Join(folder, "bin")); err == nil && !bin.IsDir() {
		return notOurs(folder, "bin")
	}
	for _, e := range entries {
		if _, err := os.Lstat(filepath.Join(folder, e.name)); err == nil && !isOurs(folder, e.name) {
			return notOurs(folder, e.name)
		}
	}
	if err := linkJDK(folder, library); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(folder, "bin"), 0o755); err != nil {
		return err
	}
	if err := removeOthers(folder, entries); err != nil {
		return err
	}
	for _, e := range entries {
		err := replace(filepath.Join(folder, e.name), func(path string) error {
			if e.launcher {
				return os.WriteFile(path, []byte(script), 0o755)
			}
			return os.Symlink(e.target(), path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func notOurs(folder, name string) error {
	return fmt.Errorf("%s is in the way, and tosvm did not make it", filepath.Join(folder, name))
}

// linkJDK leaves no other file in an empty folder, which another process would take for a stranger's.
func linkJDK(folder string, library jdk.JDK) error {
	link := func(path string) error { return os.Symlink(library.Home, path) }
	path := filepath.Join(folder, jdk.Link)
	if err := link(path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return replace(path, link)
}

// replace puts a file in place in one step.
func replace(path string, create func(path string) error) error {
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text())
	err := create(temporary)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// isOurs reports whether a file is a launcher, or a link as furnish makes them.
func isOurs(folder, name string) bool {
	path := filepath.Join(folder, name)
	if target, err := os.Readlink(path); err == nil {
		return target == entry{name: name}.target()
	}
	return isLauncher(path)
}

// removeOthers removes the entries that only an earlier JDK had.
func removeOthers(folder string, entries []entry) error {
	wanted := map[string]bool{}
	for _, e := range entries {
		wanted[e.name] = true
	}
	names, err := namesIn(folder)
	if err != nil {
		return err
	}
	for _, name := range names {
		if wanted[name] || !isOurs(folder, name) {
			continue
		}
		if err := os.Remove(filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
