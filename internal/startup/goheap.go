package startup

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"golang.org/x/sys/unix"
)

// Go's heap holds classes and code, which stay, and the compilers' garbage.
const (
	// bootRoom is about what booting the class library and a small program allocate.
	bootRoom = 24 << 20
	// Between two of Go's collections its heap grows by leastGrowth, or by leastPercent if that is more.
	leastGrowth  = 44 << 20
	leastPercent = 50
	// smallestGoal is the size below which Go does not collect at 100 percent. It scales with the percentage.
	smallestGoal = 4 << 20
)

// tuneGoHeap makes Go's heap quick to start, and keeps it close to what lives in it.
func tuneGoHeap() {
	debug.SetGCPercent(-1)
	prepareHugePages()
	paceGoCollector(struct{}{})
}

// prepareHugePages has Go map the start of its heap, asks for huge pages there, and gives the room back untouched.
// A few faults then do the work of two thousand, which were a fifth of hello world's time.
func prepareHugePages() {
	_ = unix.Madvise(make([]byte, bootRoom), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}

// paceGoCollector sets the growth that is allowed until the next collection, and runs again after that.
func paceGoCollector(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*leastGrowth/max(live[0].Value.Uint64(), smallestGoal)), leastPercent))
	runtime.AddCleanup(new(*int), paceGoCollector, struct{}{})
}
