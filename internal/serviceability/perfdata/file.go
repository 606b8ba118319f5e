package perfdata

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const folderPrefix = "hsperfdata_"

// file is a published memory's file. It stays open for its lock, which tells the VMs of other containers with the
// same /tmp that it is in use.
type file struct {
	*os.File
	folder *os.File
	name   string
}

// Publish returns an empty memory that is mapped from this process's file, under a temporary folder.
func Publish(tmp string) (*Memory, error) {
	path := filepath.Join(tmp, folderPrefix+userName())
	if err := os.Mkdir(path, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	folder, err := openFolder(path, os.Geteuid())
	if err != nil {
		return nil, err
	}
	f, err := create(folder)
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	bytes, err := f.mapZeros()
	if err != nil {
		return nil, errors.Join(err, f.remove())
	}
	m := format(bytes)
	m.file = f
	return m, nil
}

// userName falls back on the number, since tools look in every folder that has the prefix.
func userName() string {
	id := strconv.Itoa(os.Geteuid())
	if account, err := user.LookupId(id); err == nil {
		return account.Username
	}
	return id
}

// openFolder refuses a link, and a folder that anyone but the given owner can change. That may be anyOwner.
func openFolder(path string, owner int) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	folder := os.NewFile(uintptr(fd), path)
	var stat unix.Stat_t
	err = unix.Fstat(fd, &stat)
	if err == nil && (owner != anyOwner && int(stat.Uid) != owner || stat.Mode&0o022 != 0) {
		err = fmt.Errorf("other users can change %s", path)
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

const anyOwner = -1

// openIn follows no link, and waits for no FIFO.
func openIn(folder *os.File, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(int(folder.Fd()), name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func tryLock(f *os.File) error { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

func create(folder *os.File) (*file, error) {
	name := strconv.Itoa(os.Getpid())
	removeUnlocked(folder, name)
	opened, err := openIn(folder, name, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return nil, err
	}
	_ = tryLock(opened) // without the lock, only a VM of another container takes the file for stale
	return &file{opened, folder, name}, nil
}

// mapZeros writes the file out, since a store to a hole in a full file system would be a SIGBUS. Unlike fallocate,
// that takes no blocks yet, which a short run would have to wait to free.
func (f *file) mapZeros() ([]byte, error) {
	if _, err := f.Write(make([]byte, size)); err != nil {
		return nil, err
	}
	return unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func (f *file) remove() error {
	return errors.Join(unix.Unlinkat(int(f.folder.Fd()), f.name, 0), f.Close(), f.folder.Close())
}

// Withdraw removes the file, if there is one. The memory stays, since Java may still hold parts of it.
func (m *Memory) Withdraw() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.file != nil {
		_ = m.file.remove() // a program that tidies /tmp may have been first
		m.file = nil
	}
}

// RemoveStale removes the files beside this one that VMs have left when they were killed.
func (m *Memory) RemoveStale() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.file == nil {
		return
	}
	names, _ := m.file.folder.Readdirnames(-1) // those that could be read
	for _, name := range names {
		if pid, err := strconv.ParseInt(name, 10, 32); err == nil && pid > 0 && hasEnded(int(pid)) {
			removeUnlocked(m.file.folder, name)
		}
	}
}

func hasEnded(pid int) bool { return unix.Kill(pid, 0) == unix.ESRCH }

func removeUnlocked(folder *os.File, name string) {
	stale, err := openIn(folder, name, unix.O_RDONLY)
	if err != nil {
		return
	}
	defer stale.Close()
	if tryLock(stale) == nil {
		_ = unix.Unlinkat(int(folder.Fd()), name, 0) // another VM may have been first
	}
}

// ErrNotFound is why the file of a process cannot be read.
var ErrNotFound = errors.New("no such process has performance counters that this user may read")

// Open opens the file of a process, which may be in a container with its own temporary folder, and returns its size.
func Open(tmp string, pid int) (f *os.File, size int64, err error) {
	if pid <= 0 || hasEnded(pid) {
		return nil, 0, ErrNotFound
	}
	name := strconv.Itoa(pid)
	if inner := innermostID(name); inner != name {
		tmp = filepath.Join("/proc", name, "root", tmp)
		name = inner
	}
	// An earlier process with this id may have left a file too.
	var newest os.FileInfo
	paths, _ := filepath.Glob(filepath.Join(tmp, folderPrefix+"*", name)) // the pattern is well formed
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || newest != nil && info.ModTime().Before(newest.ModTime()) {
			continue
		}
		opened, err := openToRead(path)
		if err != nil {
			continue
		}
		if f != nil {
			_ = f.Close() // it was only read
		}
		f = opened
		newest = info
	}
	if f == nil {
		return nil, 0, ErrNotFound
	}
	return f, newest.Size(), nil
}

func openToRead(path string) (*os.File, error) {
	owner := os.Geteuid()
	if owner == 0 {
		owner = anyOwner
	}
	folder, err := openFolder(filepath.Dir(path), owner)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return openIn(folder, filepath.Base(path), unix.O_RDONLY)
}

// innermostID returns the id by which a process knows itself.
func innermostID(pid string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status") // without it, there is one id
	for line := range strings.Lines(string(status)) {
		if ids := strings.Fields(line); len(ids) > 1 && ids[0] == "NSpid:" {
			return ids[len(ids)-1]
		}
	}
	return pid
}
