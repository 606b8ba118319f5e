// Package container finds the processors and the memory that Linux allows this process.
//
// [Host] describes the machine, and [Resources.Within] lowers that to the limits of the process's control groups.
// [Own] finds those groups, once, and [Groups.MaxThreads] reads one more limit. It knows both versions of them, in any
// mixture. A limit counts whether it is the group's own or an ancestor's.
package container

import (
	"io/fs"
	"math"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Resources are what a process may use.
type Resources struct {
	Processors int
	Memory     int64 // in bytes
	// Contained says that a control group sets a limit, or that the groups cannot be written, as in a container.
	Contained bool
}

// Host returns the machine's memory, and the processors that the process may be scheduled on.
func Host() Resources {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad address
	return Resources{Processors: runtime.NumCPU(), Memory: int64(info.Totalram) * int64(info.Unit)}
}

// Within applies the limits of control groups. What cannot be read sets no limit.
func (r Resources) Within(groups Groups) Resources {
	root := groups.root
	memory, cpu, cpuset := groups.of("memory"), groups.of("cpu"), groups.of("cpuset")
	limited := r
	if memory.hiddenAncestors && !memory.unified {
		limited.Memory = lower(limited.Memory, inheritedMemoryLimit(root, memory.folder()))
	}
	for folder := range memory.ancestry() {
		limited.Memory = lower(limited.Memory, memoryLimit(root, folder, memory.unified))
	}
	for folder := range cpu.ancestry() {
		limited.Processors = lower(limited.Processors, cpuQuota(root, folder, cpu.unified))
	}
	for folder := range cpuset.ancestry() {
		// The nearest set is the one that counts: a partition's processors are taken out of its parent's set.
		if size := cpusetSize(root, folder, cpuset.unified); size > 0 {
			limited.Processors = min(limited.Processors, size)
			break
		}
	}
	limited.Contained = limited != r || memory.readOnly && cpu.readOnly
	return limited
}

// MaxThreads returns the lowest pids.max, or else a number that no system reaches.
func (g Groups) MaxThreads() int {
	most := int64(math.MaxInt32)
	for folder := range g.of("pids").ancestry() {
		most = lower(most, number(read(g.root, folder+"/pids.max")))
	}
	return int(most)
}

// lower applies a limit, of which zero or less is none.
func lower[T int | int64](amount, limit T) T {
	if limit <= 0 {
		return amount
	}
	return min(amount, limit)
}

func read(root fs.FS, path string) string {
	content, _ := fs.ReadFile(root, strings.TrimPrefix(path, "/"))
	return strings.TrimSpace(string(content))
}

// number returns zero for "max", and for whatever else is not a number.
func number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

func memoryLimit(root fs.FS, folder string, unified bool) int64 {
	if unified {
		return number(read(root, folder+"/memory.max"))
	}
	return number(read(root, folder+"/memory.limit_in_bytes"))
}

// inheritedMemoryLimit is how version 1 tells of the ancestors that are above the mount.
// The kernel takes a while to write this file.
func inheritedMemoryLimit(root fs.FS, folder string) int64 {
	_, limit, _ := strings.Cut(read(root, folder+"/memory.stat"), "hierarchical_memory_limit ")
	limit, _, _ = strings.Cut(limit, "\n")
	return number(limit)
}

// cpuQuota returns the processors that a group's share of time can keep busy, rounded up.
func cpuQuota(root fs.FS, folder string, unified bool) int {
	var quota, period string
	if unified {
		quota, period, _ = strings.Cut(read(root, folder+"/cpu.max"), " ")
	} else {
		quota = read(root, folder+"/cpu.cfs_quota_us")
	}
	if number(quota) <= 0 {
		return 0
	}
	if !unified {
		period = read(root, folder+"/cpu.cfs_period_us")
	}
	if number(period) <= 0 {
		return 0
	}
	return int((number(quota)-1)/number(period) + 1)
}

// cpusetSize counts a list such as 0-3,8.
func cpusetSize(root fs.FS, folder string, unified bool) (count int) {
	file := "/cpuset.cpus"
	if unified {
		file = "/cpuset.cpus.effective"
	}
	list := read(root, folder+file)
	if list == "" {
		return 0
	}
	for span := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(span, "-")
		if !isRange {
			last = first
		}
		count += int(number(last)-number(first)) + 1
	}
	return count
}
