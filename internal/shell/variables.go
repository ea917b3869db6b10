package shell

import (
	"slices"
	"strings"
)

const (
	unset      = "\x00unset" // the value of a variable that has none
	elementGap = "\x00\x00"  // parts the elements of an array
	maxValues  = 8
)

// The rest of a shell's state is kept under names that no variable can have, so
// that subshells and branches treat it all alike.
const (
	keyDir       = "-dir"
	keyDirStack  = "-dirs"
	keyBlankDir  = "-blank" // the empty variable that the last cd went astray by
	keyArguments = "-arguments"
	keyTraps     = "-traps"
	keySourced   = "-sourced" // something unseen may have set any variable
	keyNounset   = "-u"
	keyErrexit   = "-e"
	keyAllexport = "-a"
	keyDotglob   = "-dotglob"
)

type variable struct {
	values   []string // more than one after branches that disagree
	exported bool
	shell    int // the shell that set it
	machine  *machine
}

type change struct {
	name string
	old  variable
}

// scope is the variables, with a trail that lets changes be taken back.
type scope struct {
	vars    map[string]variable
	trail   []change
	varying []string // the variables of loops, and those that hold a sweep
	expansion
}

// expansion is what the words of one command have met.
type expansion struct {
	world, worlds int      // which of a variable's values to use, and how many there are
	blanks        []string // variables that were unset or empty
	vanished      []int    // where empty variables left no argument behind
	quotedGlobs   []string // arguments whose wildcards are quoted
}

// lookup returns a variable as the current shell sees it.
func (a *Analysis) lookup(name string) variable {
	v := a.vars[name]
	if v.values != nil && v.machine == a.machine && (v.exported || v.shell == a.shell) {
		return v
	}
	value, exported := a.inherited(name)
	return variable{values: []string{value}, exported: exported}
}

// inherited is the value of a variable that the call has not set.
func (a *Analysis) inherited(name string) (value string, exported bool) {
	switch {
	case name == keyDir && a.machine == nil:
		return a.ctx.Dir, true
	case name == keyDir:
		return unknown, true
	case name == "" || name[0] == '-':
		return unset, name == keySourced
	case name == "HOME":
		return a.home(), true
	case a.machine != nil:
		return unknown, false
	}
	if a.ctx.LookupEnv != nil {
		if value, ok := a.ctx.LookupEnv(name); ok {
			return value, true
		}
	}
	if name == "SHELL" || name == "BASH" {
		return "/bin/bash", false
	}
	if strings.HasPrefix(name, "BASH") || strings.HasPrefix(name, "ZSH_") || name[0] < 'a' && among(name,
		"RANDOM SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME LINENO PPID UID EUID HOSTNAME OSTYPE HOSTTYPE MACHTYPE "+
			"OPTARG OPTIND REPLY FUNCNAME PIPESTATUS SHLVL OLDPWD _") {
		return unknown, false
	}
	return unset, false
}

// value returns a variable's value in the world at hand.
func (a *Analysis) value(name string) string {
	values := a.lookup(name).values
	a.worlds = max(a.worlds, len(values))
	return values[min(a.world, len(values)-1)]
}

// getenv is what a program would find in its environment.
func (a *Analysis) getenv(name string) string {
	if value := a.value(name); value != unset && a.lookup(name).exported {
		return value
	}
	return ""
}

func (a *Analysis) isOn(key string) bool {
	v := a.vars[key]
	return v.values != nil && v.values[0] != unset && v.machine == a.machine && (v.exported || v.shell == a.shell)
}

func (a *Analysis) dir() string { return a.value(keyDir) }

func (a *Analysis) put(name string, v variable) {
	if a.vars == nil {
		a.vars = map[string]variable{}
	}
	v.shell, v.machine = a.shell, a.machine
	if slices.ContainsFunc(v.values, isSweep) {
		a.varies(name)
	}
	a.trail = append(a.trail, change{name, a.vars[name]})
	a.vars[name] = v
}

func (a *Analysis) set(name string, values ...string) {
	exported := a.lookup(name).exported || strings.IndexByte(name, '-') < 0 && a.isOn(keyAllexport)
	a.put(name, variable{values: values, exported: exported})
}

func (a *Analysis) export(name, value string) {
	a.put(name, variable{values: []string{value}, exported: true})
}

func (a *Analysis) undo(mark int) {
	for _, c := range slices.Backward(a.trail[mark:]) {
		a.vars[c.name] = c.old
	}
	a.trail = a.trail[:mark]
}

// subshell runs f, and takes back whatever it did to the shell's state.
func (a *Analysis) subshell(f func()) {
	mark, outer := len(a.trail), a.frame
	f()
	a.undo(mark)
	a.frame = outer
}

// outcome is the variables that one branch changed.
type outcome map[string]variable

// attempt runs a branch, takes back its changes and returns them.
func (a *Analysis) attempt(f func()) outcome {
	mark := len(a.trail)
	f()
	return a.takeBack(mark)
}

func (a *Analysis) takeBack(mark int) outcome {
	if mark == len(a.trail) {
		return nil
	}
	changed := outcome{}
	for _, c := range a.trail[mark:] {
		changed[c.name] = a.lookup(c.name)
	}
	a.undo(mark)
	return changed
}

// merge continues after branches of which any one may have been taken.
func (a *Analysis) merge(outcomes []outcome) {
	var merged outcome
	var changers map[string]int
	for _, changed := range outcomes {
		for name, v := range changed {
			if merged == nil {
				merged, changers = outcome{}, map[string]int{}
			}
			merged[name] = merged[name].or(v)
			changers[name]++
		}
	}
	for name, v := range merged {
		if changers[name] < len(outcomes) {
			v = v.or(a.lookup(name))
		}
		a.put(name, v)
	}
}

func (v variable) or(other variable) variable {
	v.exported = v.exported || other.exported
	for _, value := range other.values {
		if len(v.values) < maxValues && !slices.Contains(v.values, value) {
			v.values = append(slices.Clip(v.values), value)
		}
	}
	return v
}

func (a *Analysis) varies(name string) {
	if len(a.varying) < maxValues && name != "" && name[0] != '-' && !slices.Contains(a.varying, name) {
		a.varying = append(a.varying, name)
	}
}

// isSweep reports whether a value stands for any of a folder's entries.
func isSweep(value string) bool {
	value = strings.TrimSuffix(value, "/")
	return len(value) <= shortValue && (strings.HasSuffix(value, "*") || strings.HasSuffix(value, listed))
}

// doubted names the variables that would have to differ for the test at hand to
// come out the other way.
func (a *Analysis) doubted() []string {
	if len(a.blanks) > 0 {
		return slices.Clone(a.blanks)
	}
	return slices.Clone(a.varying)
}

// assume records that a test has shown some variables not to be empty, or a
// loop's variable not to be the item at hand.
func (a *Analysis) assume(names []string) {
	for _, name := range names {
		var v variable
		for _, value := range a.lookup(name).values {
			if value == unset || value == "" || slices.Contains(a.varying, name) {
				value = derived(value)
			}
			v = v.or(variable{values: []string{value}})
		}
		a.set(name, v.values...)
	}
}

// eachWorld runs f once for each value that the variables it uses may have.
func (a *Analysis) eachWorld(f func()) {
	outer := a.expansion
	mark := len(a.trail)
	a.expansion = expansion{}
	f()
	if worlds := a.worlds; worlds > 1 && !a.weary() {
		outcomes := []outcome{a.takeBack(mark)}
		for world := 1; world < worlds; world++ {
			a.expansion = expansion{world: world}
			outcomes = append(outcomes, a.attempt(f))
		}
		a.merge(outcomes)
	}
	a.expansion = outer
}

func array(elements []string) string {
	if len(elements) == 0 {
		return unset
	}
	return strings.Join(elements, elementGap)
}

func elements(value string) []string {
	if value == unset {
		return nil
	}
	return strings.Split(value, elementGap)
}
