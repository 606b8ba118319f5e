package startup

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/raw"
)

// Go's heap holds classes and code, which stay, and the compilers' garbage.
const (
	// bootUse is most of what booting the class library allocates, and bootRoom leaves room for a small program too.
	bootUse  = 4 << 20
	bootRoom = 24 << 20
	// Between two of Go's collections its heap grows by leastGrowth, or by leastPercent if that is more.
	leastGrowth  = 32 << 20
	leastPercent = 50
	// smallestGoal is the size below which Go does not collect at 100 percent. It scales with the percentage.
	smallestGoal = 4 << 20
)

// tuneGoHeap makes Go's heap quick to start, and keeps it close to what lives in it.
func tuneGoHeap() {
	debug.SetGCPercent(100 * leastGrowth / smallestGoal)
	prepareHugePages()
	paceGoCollector(struct{}{})
}

// prepareHugePages has Go map the start of its heap, asks for huge pages there, and gives the room back untouched.
// A few faults then do the work of two thousand.
func prepareHugePages() {
	room := make([]byte, bootRoom)
	if unix.Madvise(room, unix.MADV_HUGEPAGE) != nil {
		return
	}
	start := raw.AddressOf(&room[0])
	runtime.GC()
	raw.Prefault(start, bootUse)
}

// paceGoCollector sets the growth that is allowed until the next collection, and runs again after that.
func paceGoCollector(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(100*leastGrowth/max(live[0].Value.Uint64(), smallestGoal)), leastPercent))
	runtime.AddCleanup(new(*int), paceGoCollector, struct{}{})
}
