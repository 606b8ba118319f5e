package machine

import (
	"testing"
	"testing/fstest"
)

func TestContainerMemory(t *testing.T) {
	const machine, self, groups = 1000, "proc/self/cgroup", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no groups":       {nil, machine},
		"no limit":        {map[string]string{self: "0::/\n", groups + "memory.max": "max\n"}, machine},
		"above the total": {map[string]string{self: "0::/\n", groups + "memory.max": "5000\n"}, machine},
		"own group":       {map[string]string{self: "0::/a:b\n", groups + "a:b/memory.max": "300\n"}, 300},
		"a parent's":      {map[string]string{self: "0::/a/b\n", groups + "a/b/memory.max": "300\n", groups + "a/memory.max": "200\n"}, 200},
		"version 1, mounted as the root": {map[string]string{
			self: "5:cpu,cpuacct:/x\n4:memory:/docker/1\n0::/\n", groups + "memory/memory.limit_in_bytes": "400\n", groups + "x/memory.max": "1\n",
		}, 400},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := containerMemory(root, machine); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
}
