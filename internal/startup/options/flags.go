package options

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// unlimited is the largest unsigned value.
const unlimited = "18446744073709551615"

// Origin is where a flag got its value, in the words of -XX:+PrintFlagsFinal.
type Origin string

// The origins.
const (
	Default     Origin = "default"
	Ergonomic   Origin = "ergonomic"
	CommandLine Origin = "command line"
	Environment Origin = "environment"
	ConfigFile  Origin = "config file"
	Attach      Origin = "attach"
	Management  Origin = "management"
)

// Flag is a -XX flag with its value.
type Flag struct {
	Name   string
	Value  string // true or false, a decimal number, or a text
	Origin Origin
	syntax syntax
}

// Type returns HotSpot's name for the flag's type.
func (f Flag) Type() string {
	names := [...]string{
		boolean: "bool", signed: "intx", unsigned: "size_t", fraction: "double", text: "ccstr", lines: "ccstrlist",
	}
	return names[f.syntax]
}

// Flags are the values of the -XX flags. To ask for one that the table lacks is a bug, and panics.
type Flags struct{ given map[string]Flag }

// Given reports whether an option has set a flag.
func (f Flags) Given(name string) bool {
	_, given := f.given[name]
	return given
}

// On returns a boolean flag.
func (f Flags) On(name string) bool { return f.Text(name) == "true" }

// Int returns a whole number, which is at most [math.MaxInt64].
func (f Flags) Int(name string) int64 { return wholeNumber(f.Text(name)) }

func wholeNumber(decimal string) int64 {
	n, _ := strconv.ParseInt(decimal, 10, 64) // out of range, it is the nearest
	return n
}

// Float returns a fraction.
func (f Flags) Float(name string) float64 {
	x, _ := strconv.ParseFloat(f.Text(name), 64) // the parser has checked it
	return x
}

// Text returns a flag of any type as a text.
func (f Flags) Text(name string) string {
	if flag, given := f.given[name]; given {
		return flag.Value
	}
	return findFlag(name).initial
}

func (f Flags) forget(name string) { delete(f.given, name) }

// flag takes -XX:+NAME, -XX:-NAME or -XX:NAME=VALUE, which is what a word means.
func (p *parser) flag(w vmWord, meaning string) error {
	setting := strings.TrimPrefix(meaning, flagPrefix)
	sign := ""
	if strings.HasPrefix(setting, "+") || strings.HasPrefix(setting, "-") {
		sign = setting[:1]
	}
	name, value, hasValue := strings.Cut(setting[len(sign):], "=")
	name, replaces := strings.CutSuffix(name, ":")
	o := findFlag(name)
	switch {
	case o == nil:
		p.noteUnrecognized(w)
		return nil
	case o.unlockedBy != "" && !p.Flags.On(o.unlockedBy):
		return fmt.Errorf("%q must come after %s+%s", w.text, flagPrefix, o.unlockedBy)
	case o.syntax == boolean && (sign == "" || hasValue):
		return fmt.Errorf("improperly specified option %q: write %s+%s or %[2]s-%[3]s", w.text, flagPrefix, name)
	case o.syntax == boolean:
		value = strconv.FormatBool(sign == "+")
	case sign != "" || !hasValue:
		return fmt.Errorf("improperly specified option %q: write %s%s=VALUE", w.text, flagPrefix, name)
	case o.syntax == lines && !replaces && p.Flags.Given(name):
		value = p.Flags.Text(name) + "\n" + value
	case o.syntax != text && o.syntax != lines:
		number, err := o.parseNumber(w.text, value)
		if err != nil {
			return err
		}
		value = number
	}
	if p.Flags.given == nil {
		p.Flags.given = map[string]Flag{}
	}
	p.Flags.given[name] = Flag{name, value, w.origin, o.syntax}
	return p.take(use{option: o, word: w.text, name: name, value: value, source: w.source})
}

// parseNumber checks the value of a numeric flag, and returns it in plain decimal.
func (o *option) parseNumber(word, value string) (string, error) {
	magnitude, negative := strings.CutPrefix(value, "-")
	whole, isWhole := parseSize(magnitude)
	number, decimal := float64(whole), strconv.FormatUint(whole, 10)
	switch {
	case o.syntax == fraction && !isWhole:
		x, err := strconv.ParseFloat(magnitude, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) || x < 0 {
			return "", fmt.Errorf("invalid number in %q", word)
		}
		number, decimal = x, strconv.FormatFloat(x, 'f', -1, 64)
	case !isWhole, o.syntax == unsigned && negative, o.syntax == signed && whole > math.MaxInt64:
		return "", invalidSize(word)
	}
	if negative {
		number, decimal = -number, "-"+decimal
	}
	if o.most != 0 && (number < 0 || number > o.most) {
		return "", fmt.Errorf("%q is outside the range from 0 to %.0f", word, o.most)
	}
	return decimal, nil
}

// FinalFlags lists, by name, the flags that are honoured, that say something true of this VM, or that were given.
// The VM's sizes must have been settled.
func (v *VM) FinalFlags() []Flag {
	final := map[string]Flag{}
	for _, o := range table {
		if !o.syntax.isFlag() || o.support != honoured && o.initial == "" {
			continue
		}
		for name := range strings.FieldsSeq(o.names) {
			final[name] = Flag{name, o.initial, Default, o.syntax}
		}
	}
	for name, flag := range v.Flags.given {
		// One that has no effect must not hide the truth.
		if o := findFlag(name); o.support == honoured || o.initial == "" {
			final[name] = flag
		}
	}
	sizes := map[string]int64{
		"MaxHeapSize": v.MaxHeap, "InitialHeapSize": v.InitialHeap, "ThreadStackSize": v.StackSize >> 10,
	}
	for name, size := range sizes {
		flag := final[name]
		if value := strconv.FormatInt(size, 10); value != flag.Value {
			flag.Value, flag.Origin = value, Ergonomic
		}
		final[name] = flag
	}
	return slices.SortedFunc(maps.Values(final), func(a, b Flag) int { return cmp.Compare(a.Name, b.Name) })
}

// FlagReports returns what PrintVMOptions, PrintCommandLineFlags and PrintFlagsFinal ask for, in HotSpot's forms.
func (v *VM) FlagReports() string {
	var out strings.Builder
	if v.Flags.On("PrintVMOptions") {
		for _, argument := range v.Arguments {
			if flag, isFlag := strings.CutPrefix(argument, flagPrefix); isFlag {
				fmt.Fprintf(&out, "VM option '%s'\n", flag)
			}
		}
	}
	if v.Flags.On("PrintCommandLineFlags") {
		out.WriteString(ListChangedFlags(v.FinalFlags()))
	}
	if v.Flags.On("PrintFlagsFinal") {
		out.WriteString(ListFlags(v.FinalFlags()))
	}
	return out.String()
}

// ListChangedFlags returns a line of the options that set some flags, but for those that have their defaults.
func ListChangedFlags(flags []Flag) string {
	var line strings.Builder
	for _, f := range flags {
		if f.Origin != Default {
			line.WriteString(f.Option() + " ")
		}
	}
	return line.String() + "\n"
}

// ListFlags returns a table of some flags.
func ListFlags(flags []Flag) string {
	var out strings.Builder
	out.WriteString("[Global flags]\n")
	for _, f := range flags {
		fmt.Fprintf(&out, "%9s %-40s = %-30s %20s {%s}\n", f.Type(), f.Name, f.printed(), "{product}", f.Origin)
	}
	return out.String()
}

// WithProcessID expands %p and %% in the value of a flag.
func WithProcessID(pattern string) string {
	return strings.NewReplacer("%p", strconv.Itoa(os.Getpid()), "%%", "%").Replace(pattern)
}

func (f Flag) printed() string {
	if x, err := strconv.ParseFloat(f.Value, 64); err == nil && f.syntax == fraction {
		return fmt.Sprintf("%f", x)
	}
	return f.Value
}

// Option returns the word that sets a flag to its value.
func (f Flag) Option() string {
	switch {
	case f.syntax != boolean:
		return flagPrefix + f.Name + "=" + f.printed()
	case f.Value == "true":
		return flagPrefix + "+" + f.Name
	}
	return flagPrefix + "-" + f.Name
}
