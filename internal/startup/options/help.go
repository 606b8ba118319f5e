package options

import (
	"fmt"
	"strings"
)

// The layout of the help.
const (
	helpWidth  = 80
	helpColumn = 27
)

// Help is the answer to --help.
func Help() string {
	var out strings.Builder
	out.WriteString(`Usage: tosvm [options] CLASS [args...]
       tosvm [options] -jar FILE.jar [args...]
       tosvm [options] -m MODULE[/CLASS] [args...]
       tosvm [options] FILE.java [args...]

Runs a Java program on the class library of an installed JDK: that of JAVA_HOME,
else that of the java on PATH, else one in the usual folders.
`)
	var current section
	for _, o := range table {
		if o.section == "" {
			continue
		}
		if o.section != current {
			current = o.section
			fmt.Fprintf(&out, "\n%s:\n", current)
		}
		names := wrap(strings.Join(o.spellings(), ", "), 2)
		help := wrap(strings.ReplaceAll(o.help, "`", ""), helpColumn)
		if len(names) < helpColumn {
			help = help[len(names)-1:]
			names = strings.TrimSuffix(names, "\n")
		}
		out.WriteString(names + help)
	}
	out.WriteString(`
Options are also read from @FILE, JDK_JAVA_OPTIONS, JAVA_TOOL_OPTIONS and
_JAVA_OPTIONS. TOSVM_ENGINE chooses the engine where no option does.
--help-extra tells what becomes of HotSpot's other options.
`)
	return out.String()
}

// ExtraHelp is the answer to --help-extra.
func ExtraHelp() string {
	var out strings.Builder
	for _, kind := range unhonouredKinds() {
		fmt.Fprintf(&out, "%s:\n", kind.heading)
		for _, g := range groupByReason(kind.support) {
			out.WriteString(wrap(strings.Join(g.spellings, ", "), 2) + wrap(g.reason, 6))
		}
		out.WriteString("\n")
	}
	out.WriteString("Hints, which have no effect that a program can observe:\n")
	out.WriteString(wrap(strings.Join(hintSpellings(), ", ")+", "+otherHints, 2))
	return out.String()
}

const otherHints = "and every other flag of HotSpot 17, 21 and 25"

// Manual returns the part of docs/command.md that lists the options.
func Manual() string {
	var out strings.Builder
	code := func(spellings []string) string {
		return "`" + strings.ReplaceAll(strings.Join(spellings, "`, `"), "|", `\|`) + "`"
	}
	var current section
	for _, o := range table {
		if o.section == "" {
			continue
		}
		if o.section != current {
			current = o.section
			fmt.Fprintf(&out, "\n### %s\n\n| option | effect |\n| --- | --- |\n", current)
		}
		fmt.Fprintf(&out, "| %s | %s |\n", code(o.spellings()), o.help)
	}
	for _, kind := range unhonouredKinds() {
		fmt.Fprintf(&out, "\n### %s\n\n| option | why |\n| --- | --- |\n", kind.heading)
		for _, g := range groupByReason(kind.support) {
			fmt.Fprintf(&out, "| %s | %s |\n", code(g.spellings), g.reason)
		}
	}
	fmt.Fprintf(&out, "\n### Hints\n\n%s, %s.\n\n", code(hintSpellings()), otherHints)
	return out.String()
}

type unhonouredKind struct {
	support support
	heading string
}

func unhonouredKinds() []unhonouredKind {
	return []unhonouredKind{{warned, "Passed over with a warning"}, {refused, "Refused"}}
}

type reasonGroup struct {
	reason    string
	spellings []string
}

func groupByReason(s support) (groups []reasonGroup) {
	index := map[string]int{}
	for _, o := range table {
		if o.support != s {
			continue
		}
		if _, seen := index[o.help]; !seen {
			index[o.help] = len(groups)
			groups = append(groups, reasonGroup{reason: o.help})
		}
		g := &groups[index[o.help]]
		g.spellings = append(g.spellings, o.spellings()...)
	}
	return groups
}

// hintSpellings leaves out the flags, of which there are some nine hundred.
func hintSpellings() (spellings []string) {
	for _, o := range table {
		if o.support == hint && !o.syntax.isFlag() {
			spellings = append(spellings, o.spellings()...)
		}
	}
	return spellings
}

// spellings writes each name as it is used, with its operand. A boolean flag has the sign that changes it.
func (o *option) spellings() []string {
	names := strings.Fields(o.names)
	for i, name := range names {
		switch {
		case o.syntax == boolean && o.initial == "true":
			names[i] = flagPrefix + "-" + name
		case o.syntax == boolean:
			names[i] = flagPrefix + "+" + name
		case o.syntax.isFlag() && o.operand != "" && i < len(names)-1:
			names[i] = flagPrefix + name + "=" + o.operand
		case o.syntax.isFlag():
			names[i] = flagPrefix + name
		}
	}
	last := &names[len(names)-1]
	switch {
	case o.operand == "":
	case o.syntax == joined:
		*last += o.operand
	case o.syntax == optional:
		*last += "[:" + o.operand + "]"
	case o.syntax == separate && len(names) > 1:
		*last += " " + o.operand
	default:
		*last += "=" + o.operand
	}
	return names
}

// wrap breaks a paragraph into indented lines.
func wrap(paragraph string, indent int) string {
	var out strings.Builder
	margin := strings.Repeat(" ", indent-1)
	line := margin
	for word := range strings.FieldsSeq(paragraph) {
		if line != margin && len(line)+1+len(word) > helpWidth {
			out.WriteString(line + "\n")
			line = margin
		}
		line += " " + word
	}
	return out.String() + line + "\n"
}
