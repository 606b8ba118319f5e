package posix

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// RealPath is realpath(3).
func RealPath(path string) (string, error) {
	// The kernel's walk gives the right errno, which filepath's does not.
	if err := unix.Access(path, unix.F_OK); err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		folder, err := unix.Getwd()
		if err != nil {
			return "", err
		}
		path = folder + "/" + path // Join would drop "link/.."
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", unix.ENOENT // a link of /proc that names no file
	}
	return resolved, nil
}
