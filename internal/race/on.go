//go:build race

package race

import (
	"runtime"
	"unsafe"
)

// Enabled reports whether the program is built with -race.
const Enabled = true

// mapped stands for all mapped memory. Only its address is used.
var mapped byte

// Publish orders what the goroutine has done before every later Observe.
func Publish() { runtime.RaceReleaseMerge(unsafe.Pointer(&mapped)) }

// Observe orders what the goroutine does next after every earlier Publish.
func Observe() { runtime.RaceAcquire(unsafe.Pointer(&mapped)) }

// Slowdown is about how many times longer things take. Tests scale their limits for hangs by it.
const Slowdown = 10

// Bloat is the least factor by which the detector is said to multiply memory.
const Bloat = 5
