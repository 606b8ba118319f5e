package diagnostics

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/serviceability/hprof"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// HeapDump is a request for a heap dump.
type HeapDump struct {
	Path      string
	OnlyLive  bool
	GzipLevel int // or 0 for none
}

func gzipLevel(given string) (int, error) {
	level, err := strconv.Atoi(cmp.Or(given, "0"))
	if err != nil || level < 0 || level > gzip.BestCompression {
		return 0, badArgument("'%s' is no level of compression: give one from 1 to 9", given)
	}
	return level, nil
}

// Write makes the dump, and returns the size of its file.
func (d HeapDump) Write(t *vm.Thread) (size int64, err error) {
	return d.toFile(func(out io.Writer) (err error) {
		gc.Inspect(t, d.OnlyLive, func(threads []*vm.Thread) { err = d.stream(t, threads, out) })
		return err
	})
}

// toFile fills a new file that only its owner can read, since a heap holds the program's secrets. It leaves no
// part of a dump that has failed.
func (d HeapDump) toFile(fill func(io.Writer) error) (size int64, err error) {
	file, err := os.OpenFile(d.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	err = fill(file)
	if err == nil {
		size, err = file.Seek(0, io.SeekCurrent)
	}
	err = cmp.Or(err, file.Close())
	if err != nil {
		_ = os.Remove(d.Path) // the first failure is the one to report
	}
	return size, err
}

// stream runs at a safepoint.
func (d HeapDump) stream(t *vm.Thread, threads []*vm.Thread, out io.Writer) (err error) {
	if d.GzipLevel != 0 {
		compressed, _ := gzip.NewWriterLevel(out, d.GzipLevel) // the level has been checked
		defer func() { err = cmp.Or(err, compressed.Close()) }()
		out = compressed
	}
	truncated, err := hprof.Write(t, threads, out)
	if truncated > 0 {
		fmt.Fprintf(t.VM.Stderr, "tosvm: warning: %d arrays are cut to 4 GiB in %s\n", truncated, d.Path)
	}
	return err
}

// report makes the dump for a tool. As on HotSpot, the tool succeeds whatever it has to say.
func (d HeapDump) report(t *vm.Thread, out io.Writer) {
	d.narrate(out, func() (int64, error) { return d.Write(t) })
}

func (d HeapDump) narrate(out io.Writer, write func() (int64, error)) {
	fmt.Fprintf(out, "Dumping heap to %s ...\n", d.Path)
	began := time.Now()
	size, err := write()
	if err == nil {
		fmt.Fprintf(out, "Heap dump file created [%d bytes in %.3f secs]\n", size, time.Since(began).Seconds())
		return
	}
	reason := err.Error()
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		reason = strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:]
	}
	fmt.Fprintf(out, "Unable to create %s: %s\n", d.Path, reason)
}

func (c call) heapDump() error {
	level, err := gzipLevel(c.args["-gz"])
	if err == nil {
		path := options.WithProcessID(c.args["filename"])
		HeapDump{Path: path, OnlyLive: !c.args.on("-all"), GzipLevel: level}.report(c.t, c.out)
	}
	return err
}

// DumpFullHeap is -XX:+HeapDumpOnOutOfMemoryError. The thread holds a safepoint.
func (s *Service) DumpFullHeap(t *vm.Thread, threads []*vm.Thread) {
	level, _ := gzipLevel(s.Flag("HeapDumpGzipLevel")) // it was checked when it was set
	d := HeapDump{Path: options.WithProcessID(s.Flag("HeapDumpPath")), GzipLevel: level}
	if info, err := os.Stat(d.Path); d.Path == "" || err == nil && info.IsDir() {
		d.Path = filepath.Join(d.Path, options.WithProcessID("java_pid%p.hprof"))
		if level != 0 {
			d.Path += ".gz"
		}
	}
	stream := func(out io.Writer) error { return d.stream(t, threads, out) }
	d.narrate(s.config.Console, func() (int64, error) { return d.toFile(stream) })
}
