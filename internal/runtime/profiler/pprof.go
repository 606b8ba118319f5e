package profiler

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"strings"
	"time"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
)

// message is a protocol buffer. The format is written here because pprof's own
// package compiles regular expressions when it loads, which every start of the VM would pay for.
type message []byte

func (m message) number(field int, value int64) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), uint64(value))
}

func (m message) bytes(field int, content []byte) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(content))), content...)
}

// The fields of Profile in profile.proto. Those of its parts are named where they are written.
const (
	sampleTypeField = 1
	sampleField     = 2
	mappingField    = 3
	locationField   = 4
	functionField   = 5
	stringField     = 6
	timeField       = 9
	durationField   = 10
	periodTypeField = 11
	periodField     = 12
)

// profile gathers samples. Strings, functions and locations are encoded when they are first met.
type profile struct {
	began     time.Time
	tables    message
	strings   map[string]int64
	functions map[*classes.Method]int64
	locations map[stacks.Site]int64
	samples   map[string]weight // by the encoded stack and labels
}

type weight struct {
	count int64
	cpu   time.Duration
}

func newProfile() *profile {
	p := &profile{
		began: time.Now(), strings: map[string]int64{}, functions: map[*classes.Method]int64{},
		locations: map[stacks.Site]int64{}, samples: map[string]weight{},
	}
	p.text("")
	return p
}

func (p *profile) text(s string) int64 {
	index, ok := p.strings[s]
	if !ok {
		index = int64(len(p.strings))
		p.strings[s] = index
		p.tables = p.tables.bytes(stringField, []byte(strings.ToValidUTF8(s, "?")))
	}
	return index
}

// pair encodes a ValueType or a Label.
func (p *profile) pair(first, second string) message {
	return message{}.number(1, p.text(first)).number(2, p.text(second))
}

func (p *profile) function(m *classes.Method) int64 {
	const id, name, systemName, fileName, startLine = 1, 2, 3, 4, 5
	if p.functions[m] == 0 {
		p.functions[m] = int64(len(p.functions) + 1)
		file := m.File().SourceFile()
		if file != "" {
			file = path.Join(path.Dir(m.Class.Name), file)
		}
		encoded := message{}.number(id, p.functions[m]).number(name, p.text(m.Class.JavaName()+"."+m.Name)).
			number(systemName, p.text(m.String())).number(fileName, p.text(file)).
			number(startLine, int64(max(m.Line(0), 0)))
		p.tables = p.tables.bytes(functionField, encoded)
	}
	return p.functions[m]
}

func (p *profile) location(m *classes.Method, pc int) int64 {
	const id, mapping, lines, function, line = 1, 2, 4, 1, 2
	site := stacks.Site{Method: m, PC: pc}
	if p.locations[site] == 0 {
		p.locations[site] = int64(len(p.locations) + 1)
		where := message{}.number(function, p.function(m)).number(line, int64(max(m.Line(pc), 0)))
		encoded := message{}.number(id, p.locations[site]).number(mapping, 1).bytes(lines, where)
		p.tables = p.tables.bytes(locationField, encoded)
	}
	return p.locations[site]
}

func (p *profile) add(stack []stacks.Site, thread string, running code, cpu time.Duration) {
	const location, label = 1, 3
	var key message
	for _, site := range stack {
		key = key.number(location, p.location(site.Method, site.PC))
	}
	key = key.bytes(label, p.pair("thread", thread))
	key = key.bytes(label, p.pair("tier", running.tier()))
	key = key.bytes(label, p.pair("code", string(running)))
	before := p.samples[string(key)]
	p.samples[string(key)] = weight{before.count + 1, before.cpu + cpu}
}

func (p *profile) write(w io.Writer) error {
	const value, id, fileName, hasFunctions, hasFileNames, hasLines = 2, 1, 5, 7, 8, 9
	cpu := p.pair("cpu", "nanoseconds")
	// A mapping that has its names keeps pprof from looking for a binary.
	mapping := message{}.number(id, 1).number(fileName, p.text("tosvm")).
		number(hasFunctions, 1).number(hasFileNames, 1).number(hasLines, 1)
	all := message{}.bytes(sampleTypeField, p.pair("samples", "count")).bytes(sampleTypeField, cpu).
		bytes(mappingField, mapping).bytes(periodTypeField, cpu).number(periodField, int64(period)).
		number(timeField, p.began.UnixNano()).number(durationField, int64(time.Since(p.began)))
	for key, sum := range p.samples {
		all = all.bytes(sampleField, message(key).number(value, sum.count).number(value, int64(sum.cpu)))
	}
	zipped := gzip.NewWriter(w)
	_, err := zipped.Write(append(all, p.tables...))
	return errors.Join(err, zipped.Close())
}
