//go:build !race

package race

// Enabled reports whether the program is built with -race.
const Enabled = false

// Publish does nothing without the detector.
func Publish() {}

// Observe does nothing without the detector.
func Observe() {}

// Slowdown is 1 without the detector.
const Slowdown = 1

// Bloat is 1 without the detector.
const Bloat = 1
