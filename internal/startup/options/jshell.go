package options

import (
	"slices"
	"strings"
)

// jshellAgent is the main class of the VM in which JShell runs snippets.
const jshellAgent = "jdk.jshell.execution.RemoteExecutionControl"

// takeJShellLink takes out the option with which JShell has its child call back. Any other use of the
// debugger's agent stays, and is refused.
func (p *parser) takeJShellLink() {
	if p.Main != jshellAgent {
		return
	}
	for i, w := range p.passed {
		if address := calledAddress(w.text); address != "" && w.origin == CommandLine {
			p.JShell = address
			p.passed = slices.Delete(p.passed, i, i+1)
			return
		}
	}
}

// calledAddress returns the HOST:PORT that an option tells the debugger's agent to call, or nothing.
func calledAddress(option string) (address string) {
	settings, found := strings.CutPrefix(option, "-agentlib:jdwp=")
	if !found {
		settings, found = strings.CutPrefix(option, "-Xrunjdwp:")
	}
	if !found {
		return ""
	}
	for setting := range strings.SplitSeq(settings, ",") {
		if value, ok := strings.CutPrefix(setting, "address="); ok {
			address = value
		} else if setting == "server=y" {
			return ""
		}
	}
	return address
}
