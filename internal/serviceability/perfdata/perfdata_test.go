package perfdata

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ownFolder returns a temporary folder, and the user's folder in it, which does not exist yet.
func ownFolder(t *testing.T) (tmp, own string) {
	tmp = t.TempDir()
	return tmp, filepath.Join(tmp, folderPrefix+userName())
}

func TestPublishAndWithdraw(t *testing.T) {
	tmp, own := ownFolder(t)
	must(0, os.Mkdir(own, 0o755))
	self := strconv.Itoa(os.Getpid())
	const dead, elsewhere = "2000000000", "2000000001" // above any process's id
	for _, name := range []string{self, dead, elsewhere, "1", "notes"} {
		must(0, os.WriteFile(filepath.Join(own, name), []byte("old"), 0o644))
	}
	locked := must(os.Open(filepath.Join(own, elsewhere)))
	defer locked.Close()
	must(0, tryLock(locked))

	m := must(Publish(tmp))
	m.RemoveStale()
	must(m.AddText("greeting", []byte("hello\x00")))
	file, _, err := Open(tmp, os.Getpid())
	must(0, err)
	defer file.Close()
	if !bytes.Contains(must(io.ReadAll(file)), []byte("hello")) || must(file.Stat()).Mode() != 0o600 {
		t.Error("the file lacks the counter, or is not private")
	}
	m.Withdraw()
	var left []string
	for _, entry := range must(os.ReadDir(own)) {
		left = append(left, entry.Name())
	}
	if !slices.Equal(left, []string{"1", elsewhere, "notes"}) {
		t.Errorf("the folder has %v", left)
	}
}

func TestUnsafePlaces(t *testing.T) {
	self := strconv.Itoa(os.Getpid())
	for name, prepare := range map[string]func(own, other string) error{
		"folder is a link": func(own, other string) error { return os.Symlink(other, own) },
		"folder is open to all": func(own, _ string) error {
			return errors.Join(os.Mkdir(own, 0o755), os.Chmod(own, 0o777))
		},
		"folder is another user's": func(own, _ string) error {
			return errors.Join(os.Mkdir(own, 0o755), os.Chown(own, os.Geteuid()+1, -1))
		},
		"file is a link": func(own, other string) error {
			return errors.Join(os.Mkdir(own, 0o755), os.Symlink(filepath.Join(other, "new"), filepath.Join(own, self)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			tmp, own := ownFolder(t)
			other := t.TempDir()
			if err := prepare(own, other); err != nil {
				t.Skip(err) // only root can give a folder away
			}
			if _, err := Publish(tmp); err == nil || len(must(os.ReadDir(other))) > 0 {
				t.Errorf("a file was made, error %v", err)
			}
		})
	}
}

func TestFull(t *testing.T) {
	m := Private()
	if _, err := m.AddText("large", make([]byte, size)); !errors.Is(err, ErrFull) {
		t.Errorf("got error %v", err)
	}
	must(m.AddLong("small", NoUnits, 1))
}
