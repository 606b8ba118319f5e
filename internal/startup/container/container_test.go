package container

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestWithin(t *testing.T) {
	const (
		self, mounts, top = "proc/self/cgroup", "proc/self/mountinfo", "sys/fs/cgroup/"
		unified           = "1 0 8:1 / / rw - ext4 /dev/a rw\n" +
			"2 1 0:9 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
		legacy = "2 1 0:7 /docker/1 /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
			"3 1 0:8 /docker/1 /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n" +
			"4 1 0:6 /docker/1 /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n" +
			"5 1 0:9 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
	)
	inLegacy := func(path string) string {
		return "5:cpu,cpuacct:" + path + "\n4:memory:" + path + "\n3:cpuset:" + path + "\n0::/\n"
	}
	type files = map[string]string
	host := Resources{Processors: 16, Memory: 1000}
	for _, c := range []struct {
		name  string
		files files
		want  Resources
	}{
		{"no groups", nil, host},
		{
			"no limits", files{self: "0::/\n", mounts: unified, top + "memory.max": "max\n",
				top + "cpu.max": "max 100000\n"}, host,
		},
		{
			"above the machine",
			files{self: "0::/", mounts: unified, top + "memory.max": "5000", top + "cpu.max": "99 1"}, host,
		},
		{
			"garbage", files{self: "0::/\nx", mounts: unified + "1 - cgroup", top + "memory.max": "?",
				top + "cpu.max": "5 0"}, host,
		},
		{
			"rounded up", files{self: "0::/a:b\n", mounts: unified, top + "a:b/cpu.max": "150000 100000\n"},
			Resources{2, 1000, true},
		},
		{
			"less than one", files{self: "0::/", mounts: unified, top + "cpu.max": "1000 100000"},
			Resources{1, 1000, true},
		},
		{"ancestors", files{
			self: "0::/a/b/c", mounts: unified, top + "a/b/c/memory.max": "300", top + "a/memory.max": "200",
			top + "a/b/c/cpu.max": "max 100", top + "a/b/cpu.max": "300 100", top + "other/cpu.max": "1 100",
		}, Resources{3, 200, true}},
		{"nearest cpuset", files{
			self: "0::/a/b", mounts: unified, top + "a/cpuset.cpus.effective": "0-2,8,10-11\n",
			top + "cpuset.cpus.effective": "15",
		}, Resources{6, 1000, true}},
		{
			"read only", files{self: "0::/", mounts: "2 1 0:9 / /sys/fs/cgroup ro,nosuid - cgroup2 cgroup2 rw"},
			Resources{16, 1000, true},
		},
		{"mounted elsewhere", files{
			self: "0::/a", mounts: `2 1 0:9 / /my\040groups rw - cgroup2 none rw`, "my groups/a/memory.max": "70",
		}, Resources{16, 70, true}},
		{"another container's mount", files{
			self: "0::/ab", mounts: unified + "3 1 0:9 /a /mnt rw - cgroup2 none rw", "mnt/memory.max": "1",
			top + "ab/memory.max": "9",
		}, Resources{16, 9, true}},
		{"version 1, mounted as the root", files{
			self: inLegacy("/docker/1"), mounts: legacy, top + "memory/memory.limit_in_bytes": "400\n",
			top + "unified/memory.max":           "1",
			top + "cpu,cpuacct/cpu.cfs_quota_us": "400000\n", top + "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, Resources{4, 400, true}},
		{"version 1, below the mount's root", files{
			self: inLegacy("/docker/1/job"), mounts: legacy, top + "memory/job/memory.limit_in_bytes": "50",
			top + "cpu,cpuacct/job/cpu.cfs_quota_us": "-1", top + "cpuset/job/cpuset.cpus": "3-4",
		}, Resources{2, 50, true}},
		{"version 1, limited above the mount", files{
			self: inLegacy("/"), mounts: legacy, top + "memory/memory.limit_in_bytes": "9223372036854771712",
			top + "memory/memory.stat": "cache 1\nhierarchical_memory_limit 600\nrss 2\n",
		}, Resources{16, 600, true}},
	} {
		if got := host.Within(groupsIn(c.files)); got != c.want {
			t.Errorf("%s: %+v, want %+v", c.name, got, c.want)
		}
	}
}

func groupsIn(files map[string]string) Groups {
	root := fstest.MapFS{}
	for name, content := range files {
		root[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return findGroups(root)
}

func TestMaxThreads(t *testing.T) {
	files := map[string]string{
		"proc/self/mountinfo": "2 1 0:9 / /groups rw - cgroup2 none rw\n" +
			"3 1 0:8 /docker/1f /old rw - cgroup cgroup rw,pids\n",
		"groups/pod/pids.max": "70\n", "groups/pod/app/pids.max": "max\n", "groups/pod/app/job/pids.max": "90\n",
		"old/pids.max": "40\n",
	}
	for membership, want := range map[string]int{
		"0::/pod/app/job\n":            70,
		"8:pids:/docker/1f\n0::/\n":    40, // the container sees its own group at the top
		"4:memory:/pod\n0::/another\n": math.MaxInt32,
		"":                             math.MaxInt32,
	} {
		files["proc/self/cgroup"] = membership
		if got := groupsIn(files).MaxThreads(); got != want {
			t.Errorf("%q: got %d, want %d", membership, got, want)
		}
	}
}
