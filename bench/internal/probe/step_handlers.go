package probe

import (
	"fmt"
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// mostHandlers is how many entries of an exception table a Note has.
const mostHandlers = 12

// searchNotes goes through a method's exception table as the VM has, whose search resolves the catch types.
func searchNotes(m *classes.Method, pc int, thrown *classes.Class) func() []Note {
	return func() []Note {
		note := Note{Topic: "exception table"}
		table := m.Body().Handlers
		outcome := "No entry catches it, so the frame is popped."
		if len(table) == 0 {
			outcome = printable(m.Class.JavaName()+"."+m.Name) + " has none, so the frame is popped."
		}
		rest := "" // the verdict on the entries after the one that ends the search
		for i, h := range table {
			row, verdict := Row{Index: i}, rest
			switch caught := catchType(m, h); {
			case rest != "":
			case !h.Covers(pc):
				verdict = fmt.Sprint("does not cover pc ", pc)
			case h.CatchType != 0 && caught == nil:
				verdict = "the class cannot be resolved"
				rest = "tried for that error"
				outcome = "A catch type fails to resolve, and the search goes on with that error."
			case h.CatchType == 0 || thrown.Is(caught):
				row.Chosen = true
				verdict = "catches it"
				rest = "not reached"
				outcome = fmt.Sprintf("Entry %d is the first that fits. "+
					"The frame goes on at pc %d, with the exception as its only operand.", i, h.Target)
			default:
				verdict = "another class"
			}
			row.Text = fmt.Sprintf("pc %d to %d, %s → %d: %s", h.Start, h.End-1, catchName(m, h), h.Target, verdict)
			note.Rows = append(note.Rows, row)
		}
		note.Text = outcome
		if len(table) > mostHandlers {
			chosen := slices.IndexFunc(note.Rows, func(row Row) bool { return row.Chosen })
			from := max(chosen+1-mostHandlers, 0)
			note.Rows = slices.Clone(note.Rows[from : from+mostHandlers])
			note.Text += fmt.Sprintf(" These are %d of the %d entries.", mostHandlers, len(table))
		}
		return []Note{note}
	}
}

// catchType returns the class that an entry catches, if that has been resolved.
func catchType(m *classes.Method, h classfile.Handler) *classes.Class {
	if resolved := m.Version().Constant(h.CatchType).Load(); resolved != nil {
		return resolved.Class
	}
	return nil
}

func catchName(m *classes.Method, h classfile.Handler) string {
	if h.CatchType == 0 {
		return "any"
	}
	return printable(java.Dotted(m.Pool().ClassName(h.CatchType)))
}
