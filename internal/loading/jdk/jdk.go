// Package jdk finds the installed JDK whose class library the VM runs on.
//
// [Find] searches JAVA_HOME, PATH and the usual folders; [At] examines one folder.
// Both only read files, and return a [JDK], which names the module image that
// package jimage reads. A home that tosvm made leads them on to the JDK [Behind] it.
package jdk

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/internal/loading/jimage"
)

// JDK is an installed Java runtime.
type JDK struct {
	Home    string // absolute, without symbolic links
	Feature int    // such as 17
	Version string // such as "17.0.2"
	// Via is the home of tosvm's making through which it was found, or empty.
	Via string
}

// Link is the symbolic link from a home that tosvm made to its JDK.
const Link = "tosvm-jdk"

// Behind returns the JDK's folder if this one is a home that tosvm made, and else the folder itself.
func Behind(folder string) (string, error) {
	link := filepath.Join(folder, Link)
	target, err := os.Readlink(link)
	if err != nil {
		return folder, nil //nolint:nilerr // it is no such home
	}
	installed, err := filepath.EvalSymlinks(link)
	if err == nil {
		_, err = os.Stat(JDK{Home: installed}.Modules())
	}
	if err != nil {
		return "", goneError{folder, target}
	}
	return installed, nil
}

type goneError struct{ home, jdk string }

func (e goneError) Error() string {
	return fmt.Sprintf("%s was made for the JDK in %s, which has gone; "+
		"with JAVA_HOME set to another JDK, tosvm --make-home renews it", e.home, e.jdk)
}

// Modules is the path of the module image.
func (j JDK) Modules() string { return filepath.Join(j.Home, "lib", "modules") }

// At describes the JDK in a folder, if its module image can be read.
func At(home string) (JDK, error) { return usable(home, func(int) bool { return true }) }

func usable(home string, supported func(feature int) bool) (JDK, error) {
	j, err := describe(home)
	if err != nil {
		return JDK{}, err
	}
	if !supported(j.Feature) {
		return JDK{}, fmt.Errorf("%s is Java %s, which is not supported", home, j.Version)
	}
	image, err := jimage.Open(j.Modules())
	if err != nil {
		return JDK{}, err
	}
	return j, image.Close()
}

// describe reads a JDK's release file.
func describe(home string) (JDK, error) {
	resolved, err := filepath.Abs(home)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return JDK{}, fmt.Errorf("%s is not a JDK: %w", home, err)
	}
	var j JDK
	j.Home, err = Behind(resolved)
	if err != nil {
		return JDK{}, err
	}
	if j.Home != resolved {
		j.Via = resolved
	}
	release, err := os.ReadFile(filepath.Join(j.Home, "release"))
	if err != nil {
		return JDK{}, fmt.Errorf("%s is not a JDK: %w", home, err)
	}
	for line := range strings.Lines(string(release)) {
		if value, ok := strings.CutPrefix(line, "JAVA_VERSION="); ok {
			j.Version = strings.Trim(value, "\" \t\r\n")
			// Java 8 calls itself 1.8.0.
			if _, err := fmt.Sscanf(strings.TrimPrefix(j.Version, "1."), "%d", &j.Feature); err == nil {
				return j, nil
			}
		}
	}
	return JDK{}, fmt.Errorf("%s is not a JDK: its release file gives no JAVA_VERSION", home)
}

// Find returns the JDK that JAVA_HOME names. If it names none, it returns the first
// usable one of the java commands on PATH, or else the newest in the usual folders.
// Its error is two lines: what was found, and what to do.
func Find(supported func(feature int) bool, getenv func(string) string) (JDK, error) {
	return find(supported, getenv, usualFolders(getenv("HOME")))
}

// usualFolders lists the folders in which installers put one subfolder for each JDK.
func usualFolders(userHome string) []string {
	folders := []string{"/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java", "/opt/java", "/opt", "/usr/local"}
	if userHome != "" {
		folders = append(folders, filepath.Join(userHome, ".sdkman/candidates/java"), filepath.Join(userHome, ".jdks"))
	}
	return folders
}

func find(supported func(int) bool, getenv func(string) string, folders []string) (JDK, error) {
	if home := getenv("JAVA_HOME"); home != "" {
		j, err := usable(home, supported)
		if err != nil {
			return JDK{}, fmt.Errorf("JAVA_HOME: %w\nSet JAVA_HOME to a JDK %s, or unset it to search for one",
				err, releases(supported))
		}
		return j, nil
	}

	var tried, problems []string
	try := func(home string) (JDK, bool) {
		if slices.Contains(tried, home) {
			return JDK{}, false
		}
		tried = append(tried, home)
		j, err := usable(home, supported)
		if err != nil {
			problems = append(problems, err.Error())
		}
		return j, err == nil
	}
	for _, folder := range filepath.SplitList(getenv("PATH")) {
		link := filepath.Join(folder, "java")
		if _, err := os.Stat(link); err != nil { // one system call, where resolving takes one for each part
			continue
		}
		if java, err := filepath.EvalSymlinks(link); err == nil && filepath.IsAbs(folder) {
			if j, ok := try(filepath.Dir(filepath.Dir(java))); ok {
				return j, nil
			}
		}
	}
	for _, candidate := range installed(folders) {
		if j, ok := try(candidate.Home); ok {
			return j, nil
		}
	}

	found := "no JDK found on PATH or in the usual folders"
	if len(problems) > 0 {
		found = "no usable JDK found: " + strings.Join(problems, "; ")
	}
	return JDK{}, errors.New(found + "\nInstall OpenJDK " + releases(supported) + ", or set JAVA_HOME to one")
}

// installed lists the JDKs directly inside the folders, newest first.
func installed(folders []string) []JDK {
	var all []JDK
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // most do not exist
		for _, entry := range entries {
			if j, err := describe(filepath.Join(folder, entry.Name())); err == nil {
				all = append(all, j)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b JDK) int { return cmp.Compare(b.Feature, a.Feature) })
	return all
}

// releases words the supported releases: "17", "17 or 21", "17 to 25".
func releases(supported func(int) bool) string {
	const firstWithImage, farFuture = 9, 99
	var runs []string
	for first := firstWithImage; first <= farFuture; first++ {
		if !supported(first) {
			continue
		}
		last := first
		for last < farFuture && supported(last+1) {
			last++
		}
		run := strconv.Itoa(first)
		if last == farFuture {
			run += " or later"
		} else if last > first {
			run += " to " + strconv.Itoa(last)
		}
		runs = append(runs, run)
		first = last
	}
	return strings.Join(runs, " or ")
}
