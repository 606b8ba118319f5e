package instrument

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/bootpath"
)

// Start is the way in which an agent is started.
type Start struct{ attribute, method string }

// The ways.
var (
	CommandLine = Start{"Premain-Class", "loadClassAndCallPremain"}
	Attached    = Start{"Agent-Class", "loadClassAndCallAgentmain"}
	Launcher    = Start{"Launcher-Agent-Class", "loadClassAndCallAgentmain"}
)

// Jar is an agent's, with what its manifest says and what it was given.
type Jar struct {
	Path string
	// BootPath has the folders and jars that it adds to the boot loader's search.
	BootPath                               []string
	CanRedefine, CanRetransform, CanPrefix bool

	start      Start
	class      string
	options    string
	hasOptions bool
}

// ReadJar reads the jar in JAR or JAR=OPTIONS. A launcher's agent has no options, so its path is taken whole.
func ReadJar(argument string, start Start) (Jar, error) {
	jar := Jar{Path: argument, start: start, hasOptions: true}
	if start != Launcher {
		jar.Path, jar.options, jar.hasOptions = strings.Cut(argument, "=")
	}
	manifest, err := bootpath.ReadManifest(jar.Path)
	if err != nil {
		return jar, fmt.Errorf("cannot read the agent %s: %w", jar.Path, err)
	}
	jar.class = manifest.Text(start.attribute)
	if jar.class == "" {
		return jar, fmt.Errorf("the manifest of the agent %s has no %s", jar.Path, start.attribute)
	}
	jar.CanRedefine = manifest.True("Can-Redefine-Classes")
	jar.CanRetransform = manifest.True("Can-Retransform-Classes")
	jar.CanPrefix = manifest.True("Can-Set-Native-Method-Prefix")
	jar.BootPath, err = resolvePaths(jar.Path, manifest.Text("Boot-Class-Path"))
	return jar, err
}

// resolvePaths reads a list of paths as URIs have them, which count from a jar's real folder.
// One that is malformed is left out, as the specification has it.
func resolvePaths(jar, list string) (paths []string, err error) {
	jar, err = filepath.Abs(jar)
	if err == nil {
		jar, err = filepath.EvalSymlinks(jar)
	}
	for escaped := range strings.FieldsSeq(list) {
		escaped, _, _ = strings.Cut(escaped, "?")
		switch path, malformed := url.PathUnescape(escaped); {
		case malformed != nil:
		case filepath.IsAbs(path):
			paths = append(paths, path)
		default:
			paths = append(paths, filepath.Join(filepath.Dir(jar), path))
		}
	}
	return paths, err
}
