package shell

import (
	"slices"
	"strings"
)

// style is the habits of a program's argument parser.
type style int

const (
	optionsFirst   style = 1 << iota // options end at the first operand
	subcommands                      // the leading operands name what to do
	leadingGlobals                   // its own options do not apply after the subcommand
	abbreviates                      // a unique prefix of a long option will do
	singleDash                       // -name is a long option
	plusOptions                      // +x is an option too
	noOptions                        // every argument is an operand
	textual                          // its operands are text, or are examined by its own model
	launched                         // pnpm, python, php or go run may start it by name
	normalised                       // it has no subcommands, but rules need its normal form
)

// program is one row of the table in programs.go.
type program struct {
	does func(*Analysis, *command) (out string)
	// Options are parted by spaces. Each lists its spellings, parted by |, of
	// which the last is the one that models and rules use. A final = means that
	// it takes a value, and ? that it takes one only when attached.
	options string
	style   style
	skip    int // operands before those that matter to its model
}

type option struct{ name, value string }

// command is the arguments of a program, read by its grammar.
type command struct {
	path     string   // the program as it was named
	args     []string // the program without its directory, and its arguments
	typed    []string // args without the options before a subcommand
	key      string   // its row in the table, such as "git push"
	program  program
	options  []option
	globals  int      // how many options came before the subcommand
	words    []string // the subcommands that the table knows
	operands []string
	dashes   int // how many operands came before --, or -1

	inherited string // options of the rows above
}

// maxOptions bounds the search for an option. Past it, some from the middle are dropped.
const maxOptions = 512

func programName(arg string) string {
	return strings.TrimSuffix(arg[strings.LastIndexByte(arg, '/')+1:], ".exe")
}

func parseCommand(args []string) *command {
	c := &command{path: args[0], args: args, key: programName(args[0]), dashes: -1}
	if c.key != args[0] {
		c.args = append([]string{c.key}, args[1:]...)
	}
	c.typed = c.args
	c.key = family(c.key)
	c.program, _ = lookupProgram(c.key)
	for rest := args[1:]; len(rest) > 0; {
		arg, style := rest[0], c.program.style
		switch {
		case style&noOptions != 0:
			c.operands, rest = rest, nil
		case arg == "--" && (style&subcommands == 0 || len(c.operands)+len(c.words) > 0):
			c.dashes = len(c.operands)
			c.operands, rest = append(c.operands, rest[1:]...), nil
		case len(c.options) > maxOptions:
			c.options = slices.Delete(c.options, maxOptions/2, maxOptions*3/4)
		case len(arg) > 1 && (arg[0] == '-' || arg[0] == '+' && style&plusOptions != 0):
			rest = c.readOption(arg, rest[1:])
		case style&subcommands != 0 && len(c.operands) == 0:
			c.readSubcommand(rest)
			rest = rest[1:]
		case style&optionsFirst != 0 && len(c.operands) >= c.program.skip:
			c.operands, rest = append(c.operands, rest...), nil
		default:
			if c.operands == nil {
				c.operands = make([]string, 0, len(rest))
			}
			c.operands, rest = append(c.operands, arg), rest[1:]
		}
	}
	return c
}

func (c *command) readSubcommand(rest []string) {
	if len(c.words) == 0 {
		c.globals = len(c.options)
		if len(rest) < len(c.args)-1 {
			c.typed = append([]string{c.args[0]}, rest...)
		}
	}
	if c.program.style&leadingGlobals != 0 {
		c.program.options = ""
	}
	key := c.key + " " + rest[0]
	if sub, ok := lookupProgram(key); ok {
		c.inherited += " " + c.program.options
		c.key, c.program, c.words = key, sub, append(c.words, rest[0])
	} else {
		c.operands = append(c.operands, rest[0])
	}
}

// readOption reads one argument's options, and returns the arguments after them.
func (c *command) readOption(arg string, rest []string) []string {
	if arg[1] == '-' || c.program.style&singleDash != 0 {
		written, value, attached := strings.Cut(arg, "=")
		if arg[1] != '-' && len(written) > 2 {
			written = "-" + written
		}
		name, takes := c.findOption(written)
		if takes == '=' && !attached && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		c.options = append(c.options, option{name, value})
		return rest
	}
	for i := 1; i < len(arg) && i < shortValue; i++ {
		written := arg[:2]
		if i > 1 {
			written = arg[:1] + arg[i:i+1]
		}
		name, takes := c.findOption(written)
		if takes == 0 {
			c.options = append(c.options, option{name: name})
			continue
		}
		value := strings.TrimPrefix(arg[i+1:], "=")
		if takes == '=' && i == len(arg)-1 && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		c.options = append(c.options, option{name, value})
		break
	}
	return rest
}

// findOption returns an option's usual name, and its = or ? if it takes a value.
func (c *command) findOption(written string) (name string, takes byte) {
	entry := entryFor(written, c.program.options, false)
	if entry == "" {
		entry = entryFor(written, c.inherited, false)
	}
	if entry == "" && c.program.style&abbreviates != 0 && len(written) > 3 {
		entry = entryFor(written, c.program.options, true)
	}
	if entry == "" {
		return written, 0
	}
	if last := entry[len(entry)-1]; last == '=' || last == '?' {
		entry, takes = entry[:len(entry)-1], last
	}
	return entry[strings.LastIndexByte(entry, '|')+1:], takes
}

// entryFor finds the one entry of a grammar that has a spelling, or a prefix of one.
func entryFor(written, grammar string, prefix bool) (entry string) {
	for from := 0; ; {
		i := strings.Index(grammar[from:], written)
		if i < 0 {
			return entry
		}
		start, end := from+i, from+i+len(written)
		from = end
		if start > 0 && grammar[start-1] != ' ' && grammar[start-1] != '|' {
			continue
		}
		if !prefix && end < len(grammar) && strings.IndexByte(" |=?", grammar[end]) < 0 {
			continue
		}
		found, _, _ := strings.Cut(grammar[strings.LastIndexByte(grammar[:start], ' ')+1:], " ")
		if !prefix {
			return found
		}
		if entry != "" && entry != found {
			return ""
		}
		entry = found
	}
}

// has reports whether an option is given, and not switched off with =false.
func (c *command) has(name string) bool {
	return slices.ContainsFunc(c.options, func(o option) bool { return o.name == name && o.value != "false" })
}

// value returns the last value of an option.
func (c *command) value(name string) string {
	for _, o := range slices.Backward(c.options) {
		if o.name == name {
			return o.value
		}
	}
	return ""
}

func (c *command) values(name string) (values []string) {
	for _, o := range c.options {
		if o.name == name {
			values = append(values, o.value)
		}
	}
	return values
}

// operand returns one operand, or nothing if there are too few.
func (c *command) operand(i int) string {
	if i < 0 || i >= len(c.operands) {
		return ""
	}
	return c.operands[i]
}

func (c *command) from(i int) []string { return c.operands[min(i, len(c.operands)):] }

// subjects are the operands that matter to the program's model.
func (c *command) subjects() []string { return c.from(c.program.skip) }

// needs counts the places that an unknown value fills and that cannot stay
// empty: the values of options, and operands such as the host of ssh.
func (c *command) needs() (count int) {
	for _, o := range c.options {
		if o.value == unknown {
			count++
		}
	}
	for _, operand := range c.operands[:min(c.program.skip, len(c.operands))] {
		if operand == unknown {
			count++
		}
	}
	return count
}

// inquiry returns the label of a command that only explains or rehearses, or that
// talks to a local stand-in for a cloud.
func (c *command) inquiry() string {
	switch {
	case c.has("--help"), c.has("--version") && len(c.operands)+len(c.words) == 0:
		return "@help"
	case c.program.style&subcommands != 0 && among(c.operand(0), "help version"),
		c.args[0] == "aws" && c.args[len(c.args)-1] == "help":
		return "@help"
	case c.has("--dry-run") && (c.value("--dry-run") == "" || among(c.value("--dry-run"), "true client server")):
		return "@dry-run"
	case slices.ContainsFunc(connectionHosts(c.value("--endpoint-url")), isLocalHost):
		return "@emulated"
	}
	return ""
}

// normalForm spells a command with its operands first, and then each option on
// its own under its usual name. It is empty where the grammar says too little.
func (c *command) normalForm() string {
	style := c.program.style
	if len(c.options) == c.globals || style&optionsFirst != 0 || style&(subcommands|normalised) == 0 && len(c.words) == 0 {
		return ""
	}
	words := slices.Concat(c.args[:1], c.words, c.operands)
	for _, o := range c.options[min(c.globals, len(c.options)):] {
		if o.value == "" || o.value == "true" {
			words = append(words, o.name)
		} else {
			words = append(words, o.name+"="+o.value)
		}
	}
	return spell(words)
}
