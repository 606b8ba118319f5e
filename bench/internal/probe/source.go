package probe

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
)

// sources finds the text of methods in a list of folders.
type sources struct {
	folders []string
	files   map[*classes.Class][]string
}

// newSources looks in a source path, then beside the classes, and last in the current folder.
func newSources(sourcePath string, subject Subject) *sources {
	folders := append(filepath.SplitList(sourcePath), filepath.SplitList(subject.Target.ClassPath)...)
	return &sources{append(folders, "."), map[*classes.Class][]string{}}
}

// line returns a line of a method's file, or nothing.
func (s *sources) line(m *classes.Method, number int) string {
	lines, known := s.files[m.Class]
	if !known {
		lines = s.read(path.Join(path.Dir(m.Class.Name), m.File().SourceFile()))
		s.files[m.Class] = lines
	}
	if number < 1 || number > len(lines) {
		return ""
	}
	return printable(strings.ReplaceAll(strings.TrimSpace(lines[number-1]), "\t", " "))
}

func (s *sources) read(name string) []string {
	if !filepath.IsLocal(name) { // the name comes from a class file
		return nil
	}
	for _, folder := range s.folders {
		if content, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
			text := strings.TrimPrefix(string(content), "\ufeff")
			return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
		}
	}
	return nil
}
