// Package objectgen writes random Java methods about objects that may or may not escape, to test the optimizer's
// inlining, escape analysis, box elimination and deoptimization against an interpreter.
//
// A [Program] is made from the grammar in grammar.go. World.java has the classes that its methods use, and the driver.
// That calls each method until its profile is settled, and then sends it down one rare path after another.
package objectgen

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// World is the source of the class World, which is to be compiled with a Program.
//
//go:embed World.java
var World string

// Program is the methods of a class Main, which prints a line for each: its number and a hash of all that it did.
type Program []string

// New returns the program of a seed.
func New(seed uint64, methods int) Program {
	g := generator{random: rand.New(rand.NewPCG(seed, 0))}
	program := make(Program, methods)
	for i := range program {
		program[i] = fmt.Sprintf("static int m%d(int p) {%s}\n", i, g.expand("method", 0))
	}
	return program
}

// Source returns the text of Main.java.
func (p Program) Source() string {
	var text strings.Builder
	text.WriteString("import java.util.*;\nimport java.util.function.*;\npublic class Main extends World {\n")
	text.WriteString(strings.Join(p, ""))
	text.WriteString("public static void main(String[] args) {\n")
	for i := range p {
		fmt.Fprintf(&text, "drive(%d, Main::m%d);\n", i, i)
	}
	return text.String() + "}}\n"
}

type generator struct {
	random *rand.Rand
	names  int
}

var symbol = regexp.MustCompile(`«(\w+)»`)

// expand returns a text that a symbol stands for. The deeper it lies, the likelier is its first rule.
func (g *generator) expand(name string, depth int) string {
	const maxDepth = 9
	rules := grammar[name]
	chosen := rules[0]
	if g.random.IntN(maxDepth*maxDepth) >= depth*depth {
		chosen = rules[g.random.IntN(len(rules))]
	}
	if alternatives := strings.Split(chosen, " ¦ "); len(alternatives) > 1 {
		chosen = alternatives[g.random.IntN(len(alternatives))]
	}
	g.names++
	chosen = strings.ReplaceAll(chosen, "#", strconv.Itoa(g.names))
	return symbol.ReplaceAllStringFunc(chosen, func(inner string) string {
		return g.expand(strings.Trim(inner, "«»"), depth+1)
	})
}
