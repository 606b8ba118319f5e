package raw

import "golang.org/x/sys/unix"

// Prefault has the system supply the pages of a range that is sure to be used, on another processor. It changes no
// byte, so the range may be in use or unmapped meanwhile. Its start is that of a page.
func Prefault(start, size uintptr) {
	const step = 256 << 10 // nobody can map memory during a call
	go func() {
		for at := start; at < start+size; at += step {
			// Before Linux 5.14 this fails, and the pages come as they are touched.
			_, _, failure := unix.Syscall(unix.SYS_MADVISE, at, min(step, start+size-at), unix.MADV_POPULATE_WRITE)
			if failure != 0 {
				return
			}
		}
	}()
}
