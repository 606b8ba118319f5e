package osthread

import (
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/startup/container"
)

// MaxProcs returns the highest GOMAXPROCS that leaves most of the permitted threads to Java.
func MaxProcs() int { return max(4, limit()/8) }

// limit returns the lowest limit of threads that the process can read: its user's or its control groups'.
func limit() int {
	var ofUser unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NPROC, &ofUser); err != nil {
		return groupLimit()
	}
	return int(min(ofUser.Cur, uint64(groupLimit())))
}

var groupLimit = sync.OnceValue(func() int { return container.Own().MaxThreads() })
