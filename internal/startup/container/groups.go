package container

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// group is the process's control group in one hierarchy. The zero group stands for none.
type group struct {
	mountPoint string
	below      string // the group's path from the mount point, which begins with a slash
	unified    bool   // version 2
	readOnly   bool
	// hiddenAncestors says that the mount may not begin at the top, as in a container.
	hiddenAncestors bool
}

func (g group) folder() string { return path.Join(g.mountPoint, g.below) }

// ancestry yields the group's folder, and then those above it up to the mount point.
func (g group) ancestry() iter.Seq[string] {
	return func(yield func(string) bool) {
		if g.mountPoint == "" {
			return
		}
		for yield(g.folder()) && g.below != "/" {
			g.below = path.Dir(g.below)
		}
	}
}

// mount is a line of /proc/self/mountinfo for a hierarchy of control groups.
type mount struct {
	root, point string // the group that is mounted, and where
	options     []string
	unified     bool
	readOnly    bool
}

// Groups are the control groups of a process.
type Groups struct {
	root   fs.FS
	paths  map[string]string // by controller; the unified hierarchy's is under ""
	mounts []mount
}

// Own returns those that this process was in when it was first asked.
func Own() Groups { return own() }

var own = sync.OnceValue(func() Groups { return findGroups(os.DirFS("/")) })

// findGroups reads a file system that has proc/self.
func findGroups(root fs.FS) Groups {
	g := Groups{root: root, paths: map[string]string{}}
	for line := range strings.SplitSeq(read(root, "proc/self/cgroup"), "\n") {
		fields := strings.SplitN(line, ":", 3) // ID:CONTROLLERS:PATH
		if len(fields) < 3 {
			continue
		}
		for controller := range strings.SplitSeq(fields[1], ",") {
			g.paths[controller] = fields[2]
		}
	}
	for line := range strings.SplitSeq(read(root, "proc/self/mountinfo"), "\n") {
		// ID PARENT DEVICE ROOT POINT OPTIONS [TAGS...] - TYPE SOURCE OPTIONS
		before, after, _ := strings.Cut(line, " - ")
		if !strings.HasPrefix(after, "cgroup") {
			continue
		}
		place, system := strings.Split(before, " "), strings.Split(after, " ")
		if len(place) < 6 || len(system) < 3 {
			continue
		}
		g.mounts = append(g.mounts, mount{
			root: unescape(place[3]), point: unescape(place[4]), options: strings.Split(system[2], ","),
			unified: system[0] == "cgroup2", readOnly: slices.Contains(strings.Split(place[5], ","), "ro"),
		})
	}
	return g
}

// unescape undoes the kernel's octal escapes.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(text)
}

// of returns the group that a controller puts the process in. Of several mounts it prefers one that shows
// that group, and then one in the usual place; the others may belong to other containers.
func (g Groups) of(controller string) (best group) {
	member, legacy := g.paths[controller]
	if !legacy {
		member = g.paths[""]
	}
	bestRank := 0
	for _, m := range g.mounts {
		if m.unified == legacy || legacy && !slices.Contains(m.options, controller) {
			continue
		}
		rank := 0
		below, shown := strings.CutPrefix(member+"/", strings.TrimSuffix(m.root, "/")+"/")
		if shown && !strings.HasPrefix(below, "../") {
			rank += 2
		} else {
			below = "" // a container may know its group by one path and have it mounted by another
		}
		if strings.HasPrefix(m.point, "/sys/fs/cgroup") {
			rank++
		}
		if rank > 0 && rank >= bestRank { // a later mount hides an earlier one
			bestRank = rank
			best = group{mountPoint: m.point, below: path.Clean("/" + below), unified: m.unified, readOnly: m.readOnly}
			best.hiddenAncestors = m.root != "/" || member == "/"
		}
	}
	return best
}
