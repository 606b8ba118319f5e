package methodgen

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/guesttest"
	"github.com/tosvm/tosvm/internal/testkit/jasm"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

func TestMain(m *testing.M) { guesttest.Main(m) }

const (
	reference = "switch"
	hotspot   = "hotspot"
)

// bench runs generated classes on JVMs.
type bench struct{ java, driver, scratch string }

func newBench(t testing.TB) bench {
	t.Helper()
	driver, err := cases.Build("testdata/driver")
	if err != nil {
		t.Fatal(err)
	}
	return bench{filepath.Join(jdktest.JDK(t).Home, "bin", "java"), driver, t.TempDir()}
}

// load is some batches of families, in a file that the driver reads.
type load struct {
	batches [][]Family
	file    string
	methods int
}

// appendBatch writes a batch as the driver reads it.
func appendBatch(data []byte, families []Family, classes []jasm.Class) []byte {
	order := binary.BigEndian
	data = order.AppendUint32(data, uint32(len(families)))
	for _, f := range families {
		data = order.AppendUint64(data, f.Seed)
	}
	data = order.AppendUint32(data, uint32(len(classes)))
	for _, c := range classes {
		data = append(order.AppendUint16(data, uint16(len(c.Name))), c.Name...)
		data = append(order.AppendUint32(data, uint32(len(c.Bytes))), c.Bytes...)
	}
	return data
}

func (b bench) write(batches ...[]Family) (load, error) {
	l := load{batches: batches}
	data := binary.BigEndian.AppendUint32(nil, uint32(len(batches)))
	for _, families := range batches {
		text := Listing(families...)
		classes, err := jasm.Assemble(text.Listing)
		if err != nil {
			return l, fmt.Errorf("the families from seed %d on: %w", families[0].Seed, err)
		}
		l.methods += text.Methods
		data = appendBatch(data, families, classes)
	}
	file, err := os.CreateTemp(b.scratch, "")
	if err != nil {
		return l, err
	}
	l.file = file.Name()
	_ = file.Close() // it is empty
	return l, os.WriteFile(l.file, data, 0o600)
}

// outcome is what a JVM printed, and how it failed if it did.
type outcome struct {
	output  []byte
	failure string
}

func (b bench) run(ctx context.Context, engine string, l load, mode ...string) outcome {
	ctx, cancel := context.WithTimeout(ctx, *patience+time.Duration(l.methods)**patience/1000)
	defer cancel()
	child := guesttest.Command(ctx, "--engine="+engine, "-Xmx512m")
	if engine == hotspot {
		child = exec.CommandContext(ctx, b.java, "-Xint", "-XX:+UseSerialGC")
	} else if engine != reference {
		child.Args = append(child.Args, strings.Fields(*options)...)
	}
	child.Args = slices.Concat(child.Args, []string{"-cp", b.driver, "Driver", l.file, strconv.Itoa(*calls)}, mode)
	var stdout, stderr bytes.Buffer
	child.Stdout, child.Stderr = &stdout, &stderr
	if err := child.Run(); err != nil {
		return outcome{stdout.Bytes(), fmt.Sprintf("%v (time limit: %v)\n%.4000s", err, ctx.Err(), &stderr)}
	}
	return outcome{output: stdout.Bytes()}
}

// firstFault returns the position of the first family on which two runs differ or stop.
func (l load) firstFault(want, got outcome) (batch, family int, found bool) {
	const size, rounds = 8, 2
	at := 0
	for batch, families := range l.batches {
		for i := range rounds * len(families) {
			at += size
			missing := at > min(len(want.output), len(got.output))
			if missing || !bytes.Equal(want.output[at-size:at], got.output[at-size:at]) {
				return batch, i % len(families), true
			}
		}
	}
	return len(l.batches) - 1, 0, want.failure+got.failure != ""
}

// firstFailing returns the position of the first family that fails when it is alone in its classes, or -1.
func (b bench) firstFailing(ctx context.Context, engine string, families ...Family) int {
	l, err := b.write(slices.Collect(slices.Chunk(families, 1))...)
	if err != nil {
		return -1
	}
	defer os.Remove(l.file)
	if batch, _, found := l.firstFault(b.run(ctx, reference, l), b.run(ctx, engine, l)); found {
		return batch
	}
	return -1
}

// shrink leaves out parts for as long as the family still fails, and time remains.
func (b bench) shrink(ctx context.Context, engine string, f Family) Family {
	const atOnce = 64
	needed := map[Part]bool{}
	for end := time.Now().Add(*shrinkTime); time.Now().Before(end); {
		parts := slices.DeleteFunc(Listing(f).Parts, func(p Part) bool { return needed[p] })
		parts = parts[:min(len(parts), atOnce)]
		if len(parts) == 0 {
			break
		}
		var smaller []Family
		for _, p := range parts {
			smaller = append(smaller, Family{f.Seed, append(slices.Clone(f.Without), p)})
		}
		if i := b.firstFailing(ctx, engine, smaller...); i >= 0 {
			f = smaller[i]
			parts = parts[:i]
		}
		for _, p := range parts {
			needed[p] = true
		}
	}
	return f
}

// report shrinks a family that fails, and shows it with the first call that goes wrong.
func (b bench) report(ctx context.Context, engine string, f Family) string {
	f = b.shrink(ctx, engine, f)
	l, err := b.write([]Family{f})
	if err != nil {
		return err.Error()
	}
	want, got := b.run(ctx, reference, l, "explain"), b.run(ctx, engine, l, "explain")
	wanted, gotten := strings.Split(string(want.output), "\n"), strings.Split(string(got.output), "\n")
	line := 0
	for line < min(len(wanted), len(gotten))-1 && wanted[line] == gotten[line] {
		line++
	}
	kept := filepath.Join(os.TempDir(), fmt.Sprint("methodgen-", filepath.Base(l.file)))
	if err := os.Rename(l.file, kept); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s\nnumber %d: %s\n", Listing(f).Bodies(), line/2+1, wanted[line&^1]) +
		fmt.Sprintf("%s:%s %s\n", reference, wanted[line], want.failure) +
		fmt.Sprintf("%s:%s %s\n", engine, gotten[line], got.failure) +
		fmt.Sprintf("the shrunk family: tosvm --engine=%s %s -cp %s Driver %s %d explain",
			engine, *options, b.driver, kept, *calls)
}
