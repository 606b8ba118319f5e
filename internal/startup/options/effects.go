package options

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file has the effects that are too long to stand in the table.

func (p *parser) define(u use) {
	key, value, _ := strings.Cut(u.value, "=")
	if p.reserved(key) {
		p.warn("-D"+key, "the module options set the jdk.module properties")
		return
	}
	p.setProperty(key, value)
}

// reserved reports whether a property is one through which the module system reads an option.
func (p *parser) reserved(key string) bool {
	if !strings.HasPrefix(key, "jdk.module.") {
		return false
	}
	return slices.ContainsFunc(p.table, func(o option) bool {
		return strings.HasPrefix(key+".", strings.TrimSuffix(o.property, ".")+".")
	})
}

func (v *VM) setProperty(key, value string) {
	if i := slices.IndexFunc(v.Properties, func(p Property) bool { return p.Key == key }); i >= 0 {
		v.Properties[i].Value = value
		return
	}
	v.Properties = append(v.Properties, Property{key, value})
}

// checkChoice is for an option whose operand lists the values that it takes.
func checkChoice(_ *parser, u use) error {
	choices := strings.Split(u.operand, "|")
	if !slices.Contains(choices, u.value) {
		return fmt.Errorf("invalid value in %q: give one of %s", u.word, strings.Join(choices, ", "))
	}
	return nil
}

func (p *parser) setGCStress(u use) error {
	interval, err := strconv.Atoi(u.value)
	if err != nil || interval < 1 {
		return fmt.Errorf("%q: --gc-stress requires a positive number", u.value)
	}
	p.GCStress = interval
	return nil
}

// chooseConsole lets the later of the two flags win.
func (p *parser) chooseConsole(u use) {
	if u.name == "DisplayVMOutputToStdout" && u.value == "true" {
		p.Flags.forget("DisplayVMOutputToStderr")
	}
}

func (p *parser) setVerbose(u use) error {
	switch u.value {
	case "", "class":
		return p.Log.Select("class+load,class+unload", "")
	case "gc":
		return p.Log.Select("gc", "")
	}
	p.warn(u.word, onlyTheseLogs)
	return nil
}

const onlyTheseLogs = "tosvm logs only what -Xlog:help lists"

func (p *parser) addLog(u use) error {
	switch {
	case u.value == "help":
		p.Action, p.Help = PrintLogHelp, Stdout
	case u.value == "disable":
		p.Log.Disable()
	case u.value == "async" || strings.HasPrefix(u.value, "async:"): // it changes only when the lines are written
	default:
		unmatched, err := p.Log.Add(u.value)
		if err != nil {
			return fmt.Errorf("%q: %w; see -Xlog:help", u.word, err)
		}
		if unmatched != nil {
			p.warn("-Xlog:"+strings.Join(unmatched, ","), onlyTheseLogs)
		}
	}
	return nil
}

// addOldGCLog serves -Xloggc, PrintGC and PrintGCDetails, which combine in any order.
func (p *parser) addOldGCLog() error {
	switch {
	case p.Flags.On("PrintGCDetails"):
		return p.Log.Select("gc*", p.gcLogFile)
	case p.Flags.On("PrintGC") || p.gcLogFile != "":
		return p.Log.Select("gc", p.gcLogFile)
	}
	return nil
}
