package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/jdk"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// LaunchOption is the first argument that a launcher gives to the executable. Its own path is the second.
const LaunchOption = "--launcher"

// signature ends every launcher.
const signature = "# A launcher of tosvm. The name of this file says which of the JDK's tools it runs.\n"

// launcherScript needs a shell only where Linux would misread the executable's path. A shell costs time,
// and some drop variables with names such as a.b.
func launcherScript(executable string) string {
	const longestFirstLine = 127 // before Linux 5.1
	direct := "#!" + executable + " " + LaunchOption + "\n"
	if len(direct) <= longestFirstLine && !strings.ContainsAny(executable, " \t\n") {
		return direct + signature
	}
	quoted := "'" + strings.ReplaceAll(executable, "'", `'\''`) + "'"
	return "#!/bin/sh\nexec " + quoted + " " + LaunchOption + ` "$0" "$@"` + "\n" + signature
}

func isLauncher(path string) bool {
	const longest = 1 << 15
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return false
	}
	content, _ := os.ReadFile(path) // what cannot be read has no signature
	return strings.HasSuffix(string(content), signature)
}

// Launch is what a launcher was asked to do.
type Launch struct {
	Home string
	// Args and Getenv are java's command line and environment.
	Args   []string
	Getenv func(string) string
}

// Launched reads the arguments that follow [LaunchOption].
func Launched(args []string, getenv func(string) string) (Launch, error) {
	if len(args) == 0 {
		return Launch{}, errors.New(LaunchOption + " is for the launchers of a home, which --make-home makes")
	}
	path, err := resolve(args[0])
	if err != nil {
		return Launch{}, err
	}
	folder := filepath.Dir(filepath.Dir(path))
	installed, err := jdk.Behind(folder)
	if err != nil {
		return Launch{}, err
	}
	if installed == folder {
		return Launch{}, fmt.Errorf("%s is a launcher outside its home: link to one instead of copying it", path)
	}
	name := filepath.Base(path)
	if name == "java" {
		return Launch{folder, args[1:], getenv}, nil
	}
	t, known := findTool(name)
	if !known {
		return Launch{}, fmt.Errorf("%s is a launcher, but the JDK has no tool of that name", path)
	}
	words, err := t.commandLine(folder, installed, args[1:], getenv("CLASSPATH"))
	return Launch{folder, words, func(variable string) string {
		if variable == "JDK_JAVA_OPTIONS" || variable == "CLASSPATH" { // they are java's alone
			return ""
		}
		return getenv(variable)
	}}, err
}

// resolve does not clean the path first, since a .. after a link leads elsewhere.
func resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = current + "/" + path
	}
	return filepath.EvalSymlinks(path)
}

// commandLine gives the VM each -J option, wherever it stands. A tool reads its @files itself.
func (t tool) commandLine(folder, installed string, args []string, classPath string) ([]string, error) {
	words := []string{"--disable-@files"}
	if classPath != "" {
		words = append(words, "-Denv.class.path="+options.ExpandWildcards(classPath))
	}
	words = append(words, "-Dapplication.home="+folder)
	words = append(words, strings.Fields(t.options)...)
	if t.copiesJDK {
		words = append(words, "-Djava.home="+installed)
	}
	var own []string
	for _, arg := range args {
		switch option, forVM := strings.CutPrefix(arg, "-J"); {
		case !forVM:
			own = append(own, arg)
		case option == "":
			return nil, errors.New("-J takes an option of the VM with no space between them, as in -J-Xmx1g")
		default:
			words = append(words, option)
		}
	}
	if t.wildcards {
		expandClassPaths(own)
	}
	return slices.Concat(words, []string{"-m", t.main}, own), nil
}

func expandClassPaths(args []string) {
	for i, arg := range args {
		if path, joined := strings.CutPrefix(arg, "--class-path="); joined {
			args[i] = "--class-path=" + options.ExpandWildcards(path)
		} else if i > 0 && slices.Contains([]string{"-cp", "-classpath", "--class-path"}, args[i-1]) {
			args[i] = options.ExpandWildcards(arg)
		}
	}
}
