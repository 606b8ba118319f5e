package home

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/loading/jdk"
)

const (
	// renewal is the age at which a home is written again. That repairs what a cleaner of old files has
	// taken, and marks the home as one that is still wanted.
	renewal = 24 * time.Hour
	// kept is how many homes a cache holds, besides those in use.
	kept = 32
	// namePrefix begins the name of each.
	namePrefix = "jdk-"
)

// Cached returns the home for an executable and a JDK, in the first of the user's caches that can hold it.
// The home is held as by [Hold].
func Cached(executable string, library jdk.JDK, getenv func(string) string) (string, error) {
	script := launcherScript(executable)
	var problems []string
	for _, c := range caches(getenv) {
		folder, err := c.provide(script, library)
		if err == nil {
			return folder, nil
		}
		problems = append(problems, err.Error())
	}
	return "", errors.New(strings.Join(slices.Compact(problems), "; "))
}

// cache is a folder of homes.
type cache struct {
	folder string
	// anchor is the outermost folder on the way there that must be the user's own.
	anchor string
}

func caches(getenv func(string) string) (all []cache) {
	// The dot lets a folder that the user names be a link. In a shared folder, a link may be anybody's.
	if own := getenv("XDG_CACHE_HOME"); filepath.IsAbs(own) {
		all = append(all, cache{filepath.Join(own, "tosvm/homes"), own + "/."})
	} else if own := getenv("HOME"); filepath.IsAbs(own) {
		all = append(all, cache{filepath.Join(own, ".cache/tosvm/homes"), own + "/."})
	}
	for _, shared := range []string{getenv("TMPDIR"), "/tmp"} {
		if filepath.IsAbs(shared) {
			own := filepath.Join(shared, "tosvm-homes-"+strconv.Itoa(os.Geteuid()))
			all = append(all, cache{own, own})
		}
	}
	return all
}

// provide costs two stats and a lock, when the home is there.
func (c cache) provide(script string, library jdk.JDK) (string, error) {
	if strings.ContainsFunc(c.folder, func(r rune) bool { return r < ' ' || r > '~' || r == ':' }) {
		return "", fmt.Errorf("%q has a character that some locale or class path cannot hold", c.folder)
	}
	key := fnv.New64a()
	fmt.Fprint(key, c.folder, "\x00", script, library.Home, "\x00", library.Version)
	folder := fmt.Sprintf("%s/%s%d-%016x", c.folder, namePrefix, library.Feature, key.Sum64())

	age, whole := c.open(folder, script)
	if whole && age.Abs() < renewal {
		return folder, nil
	}
	if err := c.build(folder, script, library); err == nil {
		c.prune()
	} else if !whole { // one in a read-only cache just stays old
		return "", err
	}
	return folder, nil
}

// open holds a home, if it is whole and the user's own.
func (c cache) open(folder, script string) (age time.Duration, whole bool) {
	var anchor, java unix.Stat_t
	if unix.Lstat(c.anchor, &anchor) != nil || !isPrivateFolder(&anchor) {
		return 0, false
	}
	held, err := lock(folder, unix.LOCK_SH)
	if err != nil {
		return 0, false
	}
	err = unix.Lstat(folder+"/"+javaLauncher, &java)
	if err != nil || int(java.Uid) != os.Geteuid() || java.Size != int64(len(script)) {
		_ = unix.Close(held)
		return 0, false
	}
	return time.Since(time.Unix(java.Mtim.Unix())), true
}

func isPrivateFolder(s *unix.Stat_t) bool {
	return s.Mode&unix.S_IFMT == unix.S_IFDIR && int(s.Uid) == os.Geteuid() && s.Mode&0o022 == 0
}

func (c cache) build(folder, script string, library jdk.JDK) error {
	if err := c.create(); err != nil {
		return err
	}
	held, err := createAndHold(folder)
	if err != nil {
		return err
	}
	// After a crash, a launcher may have lost its content.
	names, err := namesIn(folder)
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(folder, name)); err == nil && info.Size() == 0 {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
	if err == nil {
		err = furnish(folder, script, library)
	}
	if err != nil {
		_ = unix.Close(held)
	}
	return err
}

// create makes the cache, if it would be out of other users' reach, and if programs can run from it.
func (c cache) create() error {
	anchor := filepath.Clean(c.anchor)
	missing := []string{c.folder}
	for missing[0] != anchor {
		missing = slices.Insert(missing, 0, filepath.Dir(missing[0]))
	}
	if err := checkAbove(anchor); err != nil {
		return err
	}
	for _, folder := range missing {
		if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		var s unix.Stat_t
		if anchor != c.anchor {
			folder += "/."
		}
		if err := unix.Lstat(folder, &s); err != nil || !isPrivateFolder(&s) {
			return fmt.Errorf("%s is not a folder that only this user can write", filepath.Clean(folder))
		}
	}
	if err := unix.Access(c.folder, unix.W_OK); err != nil {
		return &fs.PathError{Op: "write", Path: c.folder, Err: err}
	}
	var system unix.Statfs_t
	if unix.Statfs(c.folder, &system) == nil && system.Flags&unix.ST_NOEXEC != 0 {
		return fmt.Errorf("%s is mounted with noexec", c.folder)
	}
	resolved, err := filepath.EvalSymlinks(c.folder)
	if err != nil {
		return err
	}
	return checkAbove(resolved)
}

// checkAbove looks for a folder above a path in which another user could put something else in its place.
func checkAbove(path string) error {
	const unmapped = 65534 // how root appears in a sandbox with a user namespace
	for path != "/" {
		path = filepath.Dir(path)
		var s unix.Stat_t
		if err := unix.Stat(path, &s); err != nil {
			return &fs.PathError{Op: "stat", Path: path, Err: err}
		}
		shared := s.Mode&0o022 != 0 && s.Mode&unix.S_ISVTX == 0
		if shared || s.Uid != 0 && s.Uid != unmapped && int(s.Uid) != os.Geteuid() {
			return fmt.Errorf("other users can write %s", path)
		}
	}
	return nil
}

// createAndHold tries again if another process prunes the folder in between.
func createAndHold(folder string) (held int, err error) {
	for range 3 {
		if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return 0, err
		}
		held, err = lock(folder, unix.LOCK_SH)
		if err != nil {
			continue
		}
		var s unix.Stat_t
		if unix.Fstat(held, &s) == nil && s.Nlink > 0 {
			return held, nil
		}
		_ = unix.Close(held)
		err = fmt.Errorf("%s was removed", folder)
	}
	return 0, err
}

// Hold keeps a home from being pruned while this process lives, since the class library reads its files late.
// systemd's cleaner of /tmp respects the same lock.
func Hold(folder string) { _, _ = lock(folder, unix.LOCK_SH|unix.LOCK_NB) }

// lock returns a descriptor that lasts until it is closed. Where a file system has no locks, none is
// exclusive and all are shared.
func lock(folder string, how int) (int, error) {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, &fs.PathError{Op: "open", Path: folder, Err: err}
	}
	err = unix.Flock(fd, how)
	for errors.Is(err, unix.EINTR) {
		err = unix.Flock(fd, how)
	}
	if err != nil && how&unix.LOCK_EX != 0 {
		return 0, errors.Join(err, unix.Close(fd))
	}
	return fd, nil
}

// prune removes the homes that have gone longest without renewal. What it cannot remove does no harm.
func (c cache) prune() {
	var homes []fs.FileInfo
	found, _ := os.ReadDir(c.folder)
	for _, f := range found {
		if info, err := f.Info(); err == nil && strings.HasPrefix(f.Name(), namePrefix) {
			homes = append(homes, info)
		}
	}
	slices.SortFunc(homes, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range homes[min(kept, len(homes)):] {
		folder := filepath.Join(c.folder, old.Name())
		if held, err := lock(folder, unix.LOCK_EX|unix.LOCK_NB); err == nil {
			_ = os.Remove(filepath.Join(folder, javaLauncher)) // first, so that no part passes for a whole
			_ = os.RemoveAll(folder)
			_ = unix.Close(held)
		}
	}
}
