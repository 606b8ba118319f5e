package options

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	blanks = " \t\f\r\n"
	// maxArgfile is far above the longest class path of a real build.
	maxArgfile = 64 << 20
)

type word struct {
	text     string
	preset   bool // from JDK_JAVA_OPTIONS, directly or through an argfile
	fromFile bool // argfiles do not nest
}

// wordQueue hands out the command line. It expands an argfile only on reaching
// it, since an @ among the program's own arguments means nothing.
type wordQueue struct {
	words   []word
	literal bool // after --disable-@files
}

func (q *wordQueue) add(texts []string, preset bool) {
	for _, text := range texts {
		q.words = append(q.words, word{text: text, preset: preset})
	}
}

func (q *wordQueue) next() (w word, found bool, err error) {
	for len(q.words) > 0 {
		w = q.words[0]
		q.words = q.words[1:]
		if q.splitShebang(w) {
			continue
		}
		if q.literal || w.fromFile || len(w.text) < 2 || w.text[0] != '@' {
			return w, true, nil
		}
		w.text = w.text[1:]
		if w.text[0] == '@' {
			return w, true, nil
		}
		content, err := readOptionsFile(w.text)
		if err != nil {
			return word{}, false, fmt.Errorf("cannot read the argument file: %w", err)
		}
		var inserted []word
		for _, text := range splitArgfile(content) {
			inserted = append(inserted, word{text: text, preset: w.preset, fromFile: true})
		}
		q.words = slices.Concat(inserted, q.words)
	}
	return word{}, false, nil
}

// splitShebang puts back the words of "--source 17 ...", which Linux passes as one from a script's first line.
func (q *wordQueue) splitShebang(w word) bool {
	if q.literal || w.fromFile || w.preset || !strings.HasPrefix(w.text, "--source") {
		return false
	}
	texts, balanced := splitVariable(w.text)
	if !balanced || len(texts) < 2 {
		return false
	}
	rest := q.words
	q.words = nil
	q.add(texts, false)
	q.words = append(q.words, rest...)
	return true
}

func (q *wordQueue) rest() []string {
	var texts []string
	for _, w := range q.words {
		texts = append(texts, w.text)
	}
	return texts
}

func readOptionsFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxArgfile+1))
	if len(content) > maxArgfile {
		return "", fmt.Errorf("%s is larger than %d MiB", name, maxArgfile>>20)
	}
	return strings.TrimPrefix(string(content), "\uFEFF"), err
}

// wordBuilder gathers words. A word can be empty, when it is a pair of quotes.
type wordBuilder struct {
	words   []string
	current []byte
	open    bool
	quote   byte
	quoted  int // the length of current at the last closing quote
}

// take handles a byte that has no meaning particular to argfiles.
func (b *wordBuilder) take(c byte) {
	switch {
	case b.quote != 0 && c == b.quote:
		b.quote = 0
		b.quoted = len(b.current)
	case b.quote == 0 && (c == '"' || c == '\''):
		b.quote = c
		b.open = true
	case b.quote == 0 && strings.IndexByte(blanks, c) >= 0:
		b.end()
	default:
		b.current = append(b.current, c)
		b.open = true
	}
}

func (b *wordBuilder) end() {
	if b.open {
		*b = wordBuilder{words: append(b.words, string(b.current)), current: b.current[:0]}
	}
}

// splitVariable splits at blanks outside quotes. Nothing is an escape.
func splitVariable(content string) (words []string, balanced bool) {
	var b wordBuilder
	for i := range len(content) {
		b.take(content[i])
	}
	balanced = b.quote == 0
	b.end()
	return b.words, balanced
}

// splitArgfile adds to that: # starts a comment outside quotes, a line's end
// closes a quote, and inside quotes a backslash escapes or continues the line.
//
// It has java's oddities too. A comment drops the word that it touches, back to the last quote in that word; what
// remains begins the next word. The file's end drops a word that is empty, or whose escape is unfinished.
func splitArgfile(rest string) []string {
	var b wordBuilder
	for rest != "" {
		c := rest[0]
		rest = rest[1:]
		switch {
		case c == '\n' || c == '\r':
			b.end()
		case c == '#' && b.quote == 0:
			b.current = b.current[:b.quoted]
			b.open = false
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case c != '\\' || b.quote == 0:
			b.take(c)
		case rest == "":
			return b.words
		case rest[0] == '\n' || rest[0] == '\r':
			rest = strings.TrimLeft(rest, blanks)
			if rest == "" {
				return b.words
			}
		default:
			b.current = append(b.current, unescape(rest[0]))
			rest = rest[1:]
		}
	}
	if len(b.current) > 0 {
		b.end()
	}
	return b.words
}

func unescape(c byte) byte {
	if i := strings.IndexByte("nrtf", c); i >= 0 {
		return "\n\r\t\f"[i]
	}
	return c
}

// splitFlagsFile splits at blanks outside quotes. A # at the start of a word begins a comment.
func splitFlagsFile(content string) []string {
	var b wordBuilder
	for line := range strings.Lines(content) {
		for _, c := range []byte(strings.TrimRight(line, "\r\n")) {
			if c == '#' && !b.open {
				break
			}
			b.take(c)
		}
		b.end()
	}
	return b.words
}
