package tiers

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/jit"
	"github.com/tosvm/tosvm/tos"
)

// key is a factor or a setting in a spec.
type key struct {
	name string
	// set's error goes on from "the key ... of the engine ...".
	set func(s *Spec, value string, of kind) error
	// show returns the value as set takes it, or nothing if a spec leaves it out.
	show func(s Spec) string
}

const maxReplicas = 255

var (
	tosKey = key{
		"tos",
		func(s *Spec, value string, of kind) error { return setNumber(&s.Registers, value, of.maxRegisters) },
		func(s Spec) string { return strconv.Itoa(s.Registers) },
	}
	cacheKey    = key{"cache", setPolicy, func(s Spec) string { return policies[s.Policy] }}
	operandsKey = key{
		"operands",
		func(s *Spec, value string, _ kind) error { return setEither(&s.Pushed, value, "pushed", "folded") },
		func(s Spec) string { return either(s.Pushed, "pushed", "folded") },
	}
	superKey  = key{"super", setSupers, showSupers}
	supersKey = key{"supers", setSupersFile, func(s Spec) string { return s.SupersFile }}
	jumpKey   = key{
		"jump",
		func(s *Spec, value string, _ kind) error { return setEither(&s.SharedJump, value, "shared", "own") },
		func(s Spec) string { return either(s.SharedJump, "shared", "own") },
	}
	replicasKey = key{
		"replicas",
		func(s *Spec, value string, _ kind) error { return setNumber(&s.Replicas, value, maxReplicas) },
		func(s Spec) string { return strconv.Itoa(s.Replicas) },
	}
	thresholdKey = key{
		"threshold",
		func(s *Spec, value string, _ kind) error { return setNumber(&s.Threshold, value, math.MaxInt32) },
		func(s Spec) string { return either(s.Threshold >= 0, strconv.Itoa(s.Threshold), "") },
	}
	strictKey = key{
		"strict",
		func(s *Spec, value string, _ kind) error { return setEither(&s.Strict, value, "on", "off") },
		func(s Spec) string { return either(s.Strict, "on", "") },
	}
	deoptStressKey = key{
		"deopt-stress",
		func(s *Spec, value string, _ kind) error {
			return setNumber(&s.Optimization.Stress, value, math.MaxInt32)
		},
		func(s Spec) string { return either(s.Optimization.Stress > 0, strconv.Itoa(s.Optimization.Stress), "") },
	}
)

// passKeys returns a key for each pass of the optimizing tier.
func passKeys() (keys []key) {
	for i, name := range jit.Passes() {
		bit := uint32(1) << i
		set := func(s *Spec, value string, _ kind) error {
			var on bool
			err := setEither(&on, value, "on", "off")
			s.Optimization.Off |= bit
			if on {
				s.Optimization.Off &^= bit
			}
			return err
		}
		show := func(s Spec) string { return either(s.Optimization.Off&bit != 0, "off", "") }
		keys = append(keys, key{name, set, show})
	}
	return keys
}

func setNumber(n *int, text string, most int) (err error) {
	*n, err = strconv.Atoi(text)
	if err != nil || *n < 0 || *n > most {
		return fmt.Errorf("takes a number from 0 to %d, not %q", most, text)
	}
	return nil
}

// setEither reads a key that has two values.
func setEither(is *bool, text, yes, no string) error {
	if text != yes && text != no {
		return fmt.Errorf("takes %s or %s, not %q", yes, no, text)
	}
	*is = text == yes
	return nil
}

func either(is bool, yes, no string) string {
	if is {
		return yes
	}
	return no
}

var policies = []string{tos.Static: "static", tos.Fixed: "fixed", tos.Dynamic: "dynamic"}

// setPolicy leaves dynamic caching to the engines that choose a handler as they run.
func setPolicy(s *Spec, value string, of kind) error {
	allowed := policies
	if of.defaults.Name == "subroutine" || of.defaults.Name == "copy" {
		allowed = policies[:tos.Dynamic]
	}
	i := slices.Index(allowed, value)
	if i < 0 {
		return fmt.Errorf("takes %s, not %q", strings.Join(allowed, " or "), value)
	}
	s.Policy = tos.Policy(i)
	return nil
}

func setSupers(s *Spec, value string, _ kind) error {
	switch {
	case value == "on":
		s.Supers = AllSupers
	case value == "off":
		s.Supers = 0
	case setNumber(&s.Supers, value, math.MaxInt32) != nil:
		return fmt.Errorf("takes on or off or a number, not %q", value)
	}
	return nil
}

func showSupers(s Spec) string {
	switch s.Supers {
	case AllSupers:
		return "on"
	case 0:
		return "off"
	}
	return strconv.Itoa(s.Supers)
}

// setSupersFile reads the list at once, so that a bad one is refused before anything runs.
func setSupersFile(s *Spec, value string, _ kind) error {
	if value == "" {
		return fmt.Errorf("takes a file's name")
	}
	s.SupersFile = value
	if _, err := s.Sequences(); err != nil {
		return fmt.Errorf("needs a list of superinstructions: %w", err)
	}
	return nil
}

// maxSupersFile bounds the bytes of a user's list.
const maxSupersFile = 4 << 20

// SupersText returns the text of the user's list, or else that of the interpreters in machine code.
func (s Spec) SupersText() (string, error) {
	if s.SupersFile == "" {
		return jit.BuiltInSupers(s.Pushed), nil
	}
	file, err := os.Open(s.SupersFile)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSupersFile+1))
	if err == nil && len(text) > maxSupersFile {
		err = fmt.Errorf("%s is larger than %d MiB", s.SupersFile, maxSupersFile>>20)
	}
	return string(text), err
}

// Sequences returns the best superinstructions of [Spec.SupersText], as many as the spec asks for.
func (s Spec) Sequences() ([]tos.Sequence, error) {
	text, err := s.SupersText()
	if err != nil {
		return nil, err
	}
	list, err := tos.ParseSequences(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.SupersFile, err)
	}
	if s.Supers != AllSupers {
		list = list[:min(s.Supers, len(list))]
	}
	return list, nil
}
