// Package bootpath finds class files for the boot loader outside the JDK's image: in the folders and jars of
// -Xbootclasspath/a and of agents, and in those of --patch-module. It also reads a jar's [Manifest], which an
// agent's needs before any Java runs.
package bootpath

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"sync"
)

// Path holds lists of folders and jars. Its zero value is empty, and any goroutine may use it.
type Path struct {
	mu sync.Mutex
	// entries are by module. Those of the unnamed one have been appended, and the others are patches.
	entries map[string][]entry
	jars    []*zip.ReadCloser
}

type entry struct {
	name  string
	files fs.FS
}

// Add puts a folder or a jar at the end of a module's list. The unnamed module is "".
func (p *Path) Add(module, name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	files := os.DirFS(name)
	if !info.IsDir() {
		jar, err := openJar(name)
		if err != nil {
			return err
		}
		p.jars = append(p.jars, jar)
		files = jar
	}
	if p.entries == nil {
		p.entries = map[string][]entry{}
	}
	p.entries[module] = append(p.entries[module], entry{name, files})
	return nil
}

func openJar(name string) (*zip.ReadCloser, error) {
	jar, err := zip.OpenReader(name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is extracted
		return nil, err
	}
	return jar, nil
}

// Find returns the first file of a class in a module's list, and the folder or jar that has it.
func (p *Path) Find(module, class string) (data []byte, source string, found bool) {
	p.mu.Lock()
	entries := p.entries[module]
	p.mu.Unlock()
	for _, e := range entries {
		if data, err := fs.ReadFile(e.files, class+".class"); err == nil {
			return data, e.name, true
		}
	}
	return nil, "", false
}

// Close closes the jars.
func (p *Path) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, jar := range p.jars {
		err = errors.Join(err, jar.Close())
	}
	p.jars = nil
	return err
}
