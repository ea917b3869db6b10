package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Models of the programs whose output matters: what they print may become a
// path, a script, or the content of a file.

func echo(_ *Analysis, c *command) string {
	args, ending, escapes := c.operands, "\n", false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			ending = ""
		}
		escapes, args = escapes || strings.Contains(args[0], "e"), args[1:]
	}
	text := strings.Join(args, " ")
	if escapes {
		text = decodeEscapes(text)
	}
	return text + ending
}

func printf(a *Analysis, c *command) string { return a.format(c.operands) }

// format is printf without widths, which do not change what a text means.
func (a *Analysis) format(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	format, args := decodeEscapes(args[0]), args[1:]
	var out strings.Builder
	for {
		before := len(args)
		for rest := a.copyOf(format); rest != ""; {
			text, directive, _ := strings.Cut(rest, "%")
			out.WriteString(text)
			if rest = strings.TrimLeft(directive, "-+ #.0123456789"); rest == "" {
				break
			}
			switch verb := rest[0]; {
			case verb == '%':
				out.WriteByte('%')
			case len(args) == 0:
			case verb == 'b':
				out.WriteString(decodeEscapes(args[0]))
			case verb == 'q':
				out.WriteString(quote(args[0]))
			default:
				out.WriteString(args[0])
			}
			if rest[0] != '%' && len(args) > 0 {
				args = args[1:]
			}
			rest = rest[1:]
		}
		if len(args) == 0 || len(args) == before {
			return out.String()
		}
	}
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func silent(*Analysis, *command) string { return "" }

func yesProgram(_ *Analysis, c *command) string {
	if len(c.operands) == 0 {
		return "y\n"
	}
	return strings.Join(c.operands, " ") + "\n"
}

// input reads the files that a filter is given, or else its standard input.
func (a *Analysis) input(files []string) string {
	if len(files) == 0 {
		return a.copyOf(a.stdin)
	}
	var out output
	for _, name := range files {
		out.add(a.read(name))
	}
	return out.String()
}

// passes models a program that prints all that it reads.
func passes(a *Analysis, c *command) string {
	out := a.input(c.subjects())
	if file := c.value("--output"); file != "" {
		a.write(file, out)
		return ""
	}
	return out
}

// filters models a program that prints a part or another form of what it reads.
func filters(a *Analysis, c *command) string { return derived(passes(a, c)) + "\n" }

// digests models a program whose output gives nothing of its input away.
func digests(a *Analysis, c *command) string {
	for _, name := range c.operands {
		a.mention(name)
	}
	return unknownLine
}

func tail(a *Analysis, c *command) string {
	if c.value("--lines") != "+2" {
		return filters(a, c)
	}
	in := a.input(c.operands)
	if first, rest, _ := strings.Cut(in, "\n"); known(first) && !isGlob(first) {
		return rest
	}
	return in // the first line stands for many
}

// cut follows one field of one known line.
func cut(a *Analysis, c *command) string {
	in, delimiter := strings.TrimSuffix(a.input(c.operands), "\n"), c.value("--delimiter")
	n, _ := strconv.Atoi(c.value("--fields"))
	if len(in) <= shortValue && delimiter != "" && known(in) && !isGlob(in) && !strings.Contains(in, "\n") {
		if fields := strings.Split(in, delimiter); n > 0 && n <= len(fields) {
			return fields[n-1] + "\n"
		}
	}
	return derived(in) + "\n"
}

// translates follows tr where it swaps or drops one character, as between separators.
func translates(a *Analysis, c *command) string {
	from, to := decodeEscapes(c.operand(0)), decodeEscapes(c.operand(1))
	if len(from) != 1 || len(to) > 1 || c.has("-c") || to == "" && !c.has("-d") {
		return derived(a.stdin) + "\n"
	}
	return strings.ReplaceAll(a.copyOf(a.stdin), from, to)
}

// scriptedFiles returns the files of grep, sed, awk or jq, whose first operand
// is the script unless an option gives that.
func (c *command) scriptedFiles() []string {
	if c.has("--expression") || c.has("--file") {
		return c.operands
	}
	return c.from(1)
}

func grep(a *Analysis, c *command) string {
	if c.has("--files") || c.has("--quiet") || c.has("--count") {
		for _, name := range c.scriptedFiles() {
			a.mention(name)
		}
		return unknownLine
	}
	in := a.input(c.scriptedFiles())
	if c.has("--invert-match") && (isGlob(in) || strings.Contains(in, listed)) {
		return in // nearly everything is left
	}
	return derived(in) + "\n"
}

func sed(a *Analysis, c *command) string {
	files := slices.DeleteFunc(slices.Clone(c.operands), func(s string) bool { return s == "" }) // BSD's -i ''
	if !c.has("--expression") && !c.has("--file") && len(files) > 0 {
		files = files[1:]
	}
	if !c.has("--in-place") {
		return derived(a.input(files)) + "\n"
	}
	for _, name := range files {
		a.write(name, derived(strings.Join(c.args[:min(len(c.args), maxValues)], " ")))
	}
	return ""
}

func awk(a *Analysis, c *command) string {
	if script := c.operand(0); strings.HasSuffix(c.key, "awk") && strings.Contains(script, "system") {
		a.subshell(func() { a.code(ruby, script, nil) }) // whose strings, comments and calls look the same
	}
	files := c.scriptedFiles()
	files = files[min(len(files), len(c.values("--arg"))):] // each of jq's has a second value
	files = slices.DeleteFunc(slices.Clone(files), func(s string) bool { return strings.Contains(s, "=") })
	if c.value("--include") == "inplace" || c.has("--inplace") {
		for _, name := range files {
			a.write(name, "")
		}
		return ""
	}
	return derived(a.input(files)) + "\n"
}

func tee(a *Analysis, c *command) string {
	appending := c.has("--append")
	for _, name := range c.operands {
		a.store(name, a.copyOf(a.stdin), appending)
	}
	return a.stdin
}

func clipboard(a *Analysis, _ *command) string {
	if strings.Contains(a.stdin, token) {
		a.note("@save-token", "clipboard")
	}
	return ""
}

func which(a *Analysis, c *command) string { return a.locate(c.operand(0)) }

// locate prints where a program is: in some folder, unless it is the guard's own.
func (a *Analysis) locate(program string) string {
	if program == "guardrails" && a.machine == nil {
		for _, name := range a.guardPaths() {
			if strings.HasSuffix(name, "/bin/"+program) {
				return name + "\n"
			}
		}
	}
	return unknown + "/" + program + "\n"
}

func pwd(a *Analysis, _ *command) string { return a.dir() + "\n" }

func whoami(a *Analysis, c *command) string {
	if user := a.getenv("USER"); user != "" && (c.key != "id" || c.has("-u") && c.has("-n")) {
		return user + "\n"
	}
	return unknownLine
}

func getent(a *Analysis, c *command) string {
	if user := c.operand(1); c.operand(0) == "passwd" && user != "" && user == a.getenv("USER") {
		return user + ":x:1000:1000::" + a.home() + ":/bin/sh\n"
	}
	return unknownLine
}

func printenv(a *Analysis, c *command) string {
	if len(c.operands) > 0 {
		return a.getenv(c.operands[0]) + "\n"
	}
	a.steps += len(a.vars)
	for name := range a.vars {
		if strings.Contains(a.getenv(name), token) {
			return token + "\n"
		}
	}
	return unknownLine
}

func dirname(_ *Analysis, c *command) string {
	if name := c.operand(0); known(name) || path.IsAbs(name) {
		return path.Dir(strings.TrimSuffix(name, "/")) + "\n"
	}
	return unknownLine
}

func basename(a *Analysis, c *command) string {
	switch name := c.operand(0); {
	case path.Base(name) == "*" && len(c.operands) == 1:
		return a.namesIn(name+"/..") + "\n"
	case known(name) && !isGlob(name) && name != "":
		return strings.TrimSuffix(path.Base(name), c.operand(1)) + "\n"
	}
	return unknownLine
}

func realpath(a *Analysis, c *command) string {
	name := a.resolve(c.operand(0))
	if c.operand(0) == "" || c.key == "readlink" && !c.has("-f") && !a.isLink(name) {
		return unknownLine
	}
	return a.physical(name) + "\n"
}

func mktemp(a *Analysis, c *command) string {
	switch template := c.operand(0); {
	case c.value("--tmpdir") != "":
		return a.resolve(c.value("--tmpdir")) + "/tmp." + unknownLine
	case strings.Contains(template, "/"):
		return path.Dir(template) + "/tmp." + unknownLine
	}
	return "/tmp/tmp." + unknownLine
}

// ls prints globs in place of the names that it would list.
func ls(a *Analysis, c *command) string {
	switch {
	case c.has("-l"):
		return unknownLine
	case len(c.operands) == 0 && c.has("--all"):
		return "*\n.[!.]*\n"
	case len(c.operands) == 0:
		return "*\n"
	case c.has("--directory") || isGlob(c.operands[0]):
		return strings.Join(c.operands, "\n") + "\n"
	case c.has("--all"):
		return a.namesIn(c.operands[0]) + "\n." + listed + "\n"
	}
	return a.namesIn(c.operands[0]) + "\n"
}
