package diagnostics

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/startup/options"
)

func TestArguments(t *testing.T) {
	command, err := FindCommand("GC.heap_dump", options.Attach)
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"a":                         "map[filename:a]",
		`  -all "it's  é" -gz=3 `:   "map[-all:true -gz:3 filename:it's  é]",
		"-all=false filename='a b'": "map[-all:false filename:a b]",
		"key=value/dump":            "map[filename:key=value/dump]",
		"filename":                  "map[filename:filename]",
		"-all":                      "'filename' is mandatory",
		"a b":                       "Unknown argument 'b'",
		"-overwrite a":              "Unknown argument '-overwrite'",
		"-all=yes a":                "takes true or false",
		"-gz a":                     "takes a whole number",
		"'a":                        "is not closed",
	} {
		words, err := splitWords(line)
		var given arguments
		if err == nil {
			given, err = command.parse(words)
		}
		if got := fmt.Sprint(given, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, and not %s", line, got, want)
		}
	}
}
