package bootpath

import (
	"archive/zip"
	"errors"
	"io"
	"slices"
	"strings"
)

// maxManifest is the most that is read of a manifest. The main attributes come first.
const maxManifest = 16 << 20

// Manifest holds the main attributes of a jar.
type Manifest struct{ byLowerName map[string]string }

// ReadManifest reads the manifest of a jar.
func ReadManifest(name string) (Manifest, error) {
	jar, err := openJar(name)
	if err != nil {
		return Manifest{}, err
	}
	defer jar.Close()
	i := slices.IndexFunc(jar.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, "META-INF/MANIFEST.MF") })
	if i < 0 {
		return Manifest{}, errors.New("it has no manifest")
	}
	file, err := jar.File[i].Open()
	if err != nil {
		return Manifest{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxManifest))
	return parseManifest(string(text)), err
}

func parseManifest(text string) Manifest {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	main, _, _ := strings.Cut(text, "\n\n")
	m := Manifest{map[string]string{}}
	for line := range strings.Lines(strings.ReplaceAll(main, "\n ", "")) { // a blank continues the line before
		if name, value, ok := strings.Cut(line, ":"); ok {
			m.byLowerName[strings.ToLower(name)] = strings.TrimSpace(value)
		}
	}
	return m
}

// Text returns the value of an attribute, or "".
func (m Manifest) Text(name string) string { return m.byLowerName[strings.ToLower(name)] }

// True reports whether an attribute is "true", in any case.
func (m Manifest) True(name string) bool { return strings.EqualFold(m.Text(name), "true") }
