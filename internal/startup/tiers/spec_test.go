package tiers

import (
	"strings"
	"testing"
)

func TestParseFillsInTheDefaults(t *testing.T) {
	for text, want := range map[string]string{
		"switch":                          "switch",
		"table":                           "table",
		"threaded":                        "threaded,tos=1,operands=folded,super=on",
		"closure,super=off":               "closure,tos=1,operands=folded,super=off",
		"closure,operands=pushed":         "closure,tos=1,operands=pushed,super=on",
		" threaded , tos = 2 ":            "threaded,tos=2,operands=folded,super=on",
		"threaded,tos=0,tos=2":            "threaded,tos=2,operands=folded,super=on",
		"jit,strict=on,threshold=0,tos=1": "jit,tos=1,threshold=0,strict=on",
		"jit,tos=0,strict=off":            "jit,tos=0",
		"opt,licm=off,gvn=off,licm=on":    "opt,gvn=off",
		"opt,threshold=2,deopt-stress=9":  "opt,deopt-stress=9,threshold=2",
	} {
		if s, err := Parse(text); err != nil || s.String() != want {
			t.Errorf("%q gives %s and error %v, want %s", text, s, err, want)
		}
	}
}

func TestParseNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		"Switch":                   `unknown engine "Switch": the engines are switch, table`,
		",tos=1":                   `unknown engine ""`,
		"switch,tos=1":             "takes none",
		"threaded,":                `unknown key ""`,
		"threaded,threshold=1":     `unknown key "threshold": the engine threaded takes tos, operands, super`,
		"threaded,tos=3":           `from 0 to 2, not "3"`,
		"threaded,tos":             `from 0 to 2, not ""`,
		"closure,super=yes":        `on or off or a number, not "yes"`,
		"closure,operands=on":      `pushed or folded, not "on"`,
		"jit,inline=off":           `unknown key "inline"`,
		"opt,tos=1":                ", deopt-stress, threshold, strict",
		"opt,inline=0":             `on or off, not "0"`,
		"jit,threshold=-1":         `not "-1"`,
		"jit,threshold=2147483648": "from 0 to 2147483647",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v, want %s", text, err, want)
		}
	}
}

func TestAllAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range All() {
		if seen[s.String()] {
			t.Errorf("%s is there twice", s)
		}
		seen[s.String()] = true
	}
	for _, text := range []string{
		"switch", "table", "closure,tos=0,operands=folded,super=off", "threaded,tos=2,operands=pushed,super=on",
	} {
		if !seen[text] {
			t.Errorf("%s is missing", text)
		}
	}
}

func FuzzSpec(f *testing.F) {
	for _, s := range All() {
		f.Add(s.String())
	}
	f.Add("")
	f.Add("opt,escape=off,deopt-stress=3")
	f.Add("jit, threshold=+7,strict=on")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("the error holds a control character: %q", err)
			}
			return
		}
		if again, err := Parse(s.String()); err != nil || again != s {
			t.Errorf("%+v is spelled %s, which gives %+v and error %v", s, s, again, err)
		}
	})
}
