package diagnostics

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Kind is the type of a parameter, as help and the management bean name it.
type Kind string

const (
	text    Kind = "STRING"
	boolean Kind = "BOOLEAN"
	integer Kind = "INT"
)

// Parameter is something that a command takes: an option, which is given by its name, or else a word in its place.
type Parameter struct {
	Name, Help string
	Kind       Kind
	Positional bool
	Mandatory  bool
}

// arguments are the values that a command was given, by the names of its parameters.
type arguments map[string]string

func (a arguments) on(name string) bool { return a[name] == "true" }

func badArgument(format string, args ...any) error {
	return java.Errorf("java/lang/IllegalArgumentException", format, args...)
}

// splitWords cuts a line at its blanks, except between single or double quotes, which it drops.
func splitWords(line string) (words []string, err error) {
	var word strings.Builder
	var quote byte
	for _, c := range []byte(line + " ") {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
		case c != ' ' && c != '\t':
			word.WriteByte(c)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, badArgument("The quote %c is not closed in the diagnostic command.", quote)
	}
	return words, nil
}

func (c *Command) parse(words []string) (arguments, error) {
	given := arguments{}
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		named := func(p Parameter) bool { return p.Name == name && (hasValue || !p.Positional) }
		i := slices.IndexFunc(c.Parameters, named)
		if i < 0 && !strings.HasPrefix(word, "-") {
			i = slices.IndexFunc(c.Parameters, func(p Parameter) bool { return p.Positional && given[p.Name] == "" })
			value = word
		}
		if i < 0 {
			return nil, badArgument("Unknown argument '%s' in diagnostic command.", name)
		}
		p := c.Parameters[i]
		value, err := p.check(value)
		if err != nil {
			return nil, err
		}
		given[p.Name] = value
	}
	for _, p := range c.Parameters {
		if p.Mandatory && given[p.Name] == "" {
			return nil, badArgument("The argument '%s' is mandatory.", p.Name)
		}
	}
	return given, nil
}

// check returns a value in its plain form.
func (p Parameter) check(value string) (string, error) {
	switch _, notNumber := strconv.Atoi(value); {
	case p.Kind == boolean && (value == "" || strings.EqualFold(value, "true")):
		return "true", nil
	case p.Kind == boolean && !strings.EqualFold(value, "false"):
		return "", badArgument("The option '%s' takes true or false, and not '%s'.", p.Name, value)
	case p.Kind == integer && notNumber != nil:
		return "", badArgument("The option '%s' takes a whole number, and not '%s'.", p.Name, value)
	}
	return value, nil
}

func (c *Command) printHelp(out io.Writer) {
	syntax := c.Name
	var positional, named strings.Builder
	for _, p := range c.Parameters {
		list, optional := &named, "[optional] "
		switch {
		case p.Mandatory:
			list, optional = &positional, ""
			syntax += " <" + p.Name + ">"
		case p.Positional:
			list = &positional
			syntax += " [<" + p.Name + ">]"
		case named.Len() == 0:
			syntax += " [options]"
		}
		fmt.Fprintf(list, "\t%s : %s%s (%s)\n", p.Name, optional, p.Help, p.Kind)
	}
	fmt.Fprintf(out, "%s\n%s\n\nImpact: %s\n\nSyntax : %s\n", c.Name, c.Help, c.Impact, syntax)
	if positional.Len() > 0 {
		fmt.Fprint(out, "\nArguments:\n", positional.String())
	}
	if named.Len() > 0 {
		fmt.Fprint(out, "\nOptions, each as <key> or <key>=<value>:\n", named.String())
	}
}
