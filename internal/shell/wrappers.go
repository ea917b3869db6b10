package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Models of the programs that run other commands.

// machine is a host or a container whose paths are not this machine's.
type machine struct {
	remote     bool // it is not on this workstation, so its databases are not local
	disposable bool // it is thrown away afterwards, with everything but its mounts
	mounts     []mount
	host       *machine
}

type mount struct{ outside, inside string }

// foreignHome stands for the home on another machine.
const foreignHome = "/home/~"

func (a *Analysis) elsewhere(m *machine, dir string, f func()) {
	a.subshell(func() {
		m.host, m.remote = a.machine, m.remote || a.machine != nil && a.machine.remote
		a.machine, a.sudo = m, false
		a.export(keyDir, dir)
		f()
	})
}

// withAssignments exports the NAME=value arguments before a command, and returns the command.
func (a *Analysis) withAssignments(args []string) []string {
	for ; len(args) > 0; args = args[1:] {
		name, value, found := strings.Cut(args[0], "=")
		if !found || !syntax.ValidName(name) {
			break
		}
		a.export(name, value)
	}
	return args
}

func runs(a *Analysis, c *command) string {
	args := c.subjects()
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) > 1 && among(args[0], "-c --command") {
		return a.childShell(args[1], nil)
	}
	if c.has("--command") {
		return a.childShell(c.value("--command"), nil)
	}
	return a.run(a.withAssignments(args))
}

// rtk runs a command and condenses its output.
func rtk(a *Analysis, c *command) string {
	if among(c.operand(0), "proxy err test summary") {
		return a.run(c.from(1))
	}
	return a.run(c.operands)
}

func nix(a *Analysis, c *command) string {
	if i := slices.IndexFunc(c.operands, func(arg string) bool { return arg == "-c" || arg == "--command" }); i >= 0 {
		return a.run(c.from(i + 1))
	}
	return unknownLine
}

// runsAfterDashes is for a wrapper whose command follows --.
func runsAfterDashes(a *Analysis, c *command) string {
	if c.has("--command") {
		return a.childShell(c.value("--command"), nil)
	}
	if c.dashes < 0 {
		return unknownLine
	}
	return a.run(c.from(c.dashes))
}

// runsWithSecrets is for a wrapper that gives its command an environment of its own.
func runsWithSecrets(a *Analysis, c *command) string {
	a.set(keySourced, "on")
	return runs(a, c)
}

// runsJoined is for a wrapper that hands its operands to a shell as one text.
func runsJoined(a *Analysis, c *command) string {
	return a.childShell(strings.Join(c.subjects(), " "), nil)
}

// runsEach is for a wrapper of which each operand is a shell text.
func runsEach(a *Analysis, c *command) string {
	for _, script := range c.subjects() {
		a.print(a.childShell(script, nil))
	}
	return unknownLine
}

// runsPackage is for npx and its kin, which take name@version.
func runsPackage(a *Analysis, c *command) string {
	if len(c.operands) == 0 {
		return runs(a, c)
	}
	name := c.operands[0]
	if i := strings.LastIndexByte(name, '@'); i > 0 {
		name = name[:i]
	}
	if name == "@bitwarden/cli" {
		name = "bw"
	}
	return a.run(append([]string{name}, c.from(1)...))
}

// launches is for a program whose first operand may name a tool: pnpm prisma, php artisan.
func launches(a *Analysis, c *command) string {
	name := c.operand(0)
	i := slices.Index(c.args[1:], name)
	name, _, _ = strings.Cut(strings.TrimSuffix(path.Base(name), ".go"), "@")
	if p, _ := lookupProgram(family(name)); p.style&launched == 0 || i < 0 {
		return a.opaqueOutput()
	}
	return a.run(append([]string{name}, c.args[i+2:]...))
}

func env(a *Analysis, c *command) string {
	args := c.operands
	if c.has("--ignore-environment") || c.operand(0) == "-" {
		a.steps += len(a.vars)
		for name := range a.vars {
			if syntax.ValidName(name) {
				a.export(name, unset)
			}
		}
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-" })
	}
	for _, name := range c.values("--unset") {
		a.export(name, unset)
	}
	if c.has("--split-string") {
		return a.childShell(c.value("--split-string")+` "$@"`, args)
	}
	for len(args) > 1 && args[0] == unknown { // env $(cat .env) command
		a.set(keySourced, "on")
		args = args[1:]
	}
	if args = a.withAssignments(args); len(args) == 0 {
		return printenv(a, &command{})
	}
	return a.run(args)
}

func sudo(a *Analysis, c *command) string {
	a.sudo = true
	args := a.withAssignments(c.operands)
	switch {
	case c.has("--edit"):
		return writes(a, c)
	case len(args) == 0 && c.has("--shell"):
		return a.shellOnStdin(nil)
	case len(args) == 1 && c.has("--shell"):
		return a.childShell(args[0], nil)
	}
	return a.run(args)
}

func su(a *Analysis, c *command) string {
	a.sudo = true
	switch {
	case c.has("--command"):
		return a.childShell(c.value("--command"), nil)
	case c.has("--user"):
		return a.run(c.operands)
	}
	return a.shellOnStdin(nil)
}

func sh(a *Analysis, c *command) string {
	options := func() { a.shellOptions(c) }
	args := c.operands
	if c.operand(0) == "-" {
		args = args[1:]
	}
	switch {
	case c.has("--command"):
		return a.childShell(c.value("--command"), args)
	case c.has("-c") && len(args) > 0:
		return a.childShell(args[0], args[min(2, len(args)):], options, func() {
			if len(args) > 1 {
				a.set("0", args[1])
			}
		})
	case len(args) == 0 || c.has("-s") || c.operand(0) == "-":
		return a.shellOnStdin(args, options)
	}
	return a.childShell(a.scriptText(args[0]), args[1:], options)
}

// scriptText returns a script that is about to run, as far as this call wrote it.
func (a *Analysis) scriptText(name string) string {
	if among(name, "- /dev/stdin /dev/fd/0") {
		return a.read(name)
	}
	if text, ok := a.recall(a.resolve(name)); ok {
		return text
	}
	return unknownLine
}

func xargs(a *Analysis, c *command) string {
	template := c.operands
	if len(template) == 0 {
		template = []string{"echo"}
	}
	in := a.input(c.values("--arg-file"))
	a.stdin = ""
	placeholder := c.value("--replace")
	if placeholder == "" && c.has("--replace") {
		placeholder = "{}"
	}
	items := splitItems(in, placeholder != "" || c.has("--null") || c.has("--delimiter"))
	if placeholder == "" && c.value("--max-args") != "1" {
		return a.run(slices.Concat(template, items))
	}
	return a.eachItem(items, func(item string) string {
		if placeholder == "" {
			return a.run(append(slices.Clip(template), item))
		}
		return a.run(substitute(template, placeholder, item))
	})
}

func splitItems(in string, byLine bool) []string {
	items := strings.FieldsFunc(in, func(r rune) bool { return r == '\n' || !byLine && (r == ' ' || r == '\t') })
	if len(items) == 0 {
		return []string{unknown}
	}
	for i, item := range items {
		items[i] = strings.Trim(item, `"'`)
	}
	return items
}

func (a *Analysis) eachItem(items []string, f func(item string) string) string {
	var out output
	for _, item := range items {
		if a.weary() {
			out.add(f(unknown))
			break
		}
		out.add(f(item))
	}
	return out.String()
}

func parallel(a *Analysis, c *command) string {
	words, items := c.operands, splitItems(a.copyOf(a.stdin), true)
	if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, ":::") }); i >= 0 {
		words, items = words[:i], words[i+1:]
	}
	template := strings.Join(words, " ")
	a.stdin = ""
	return a.eachItem(items, func(item string) string {
		if template == "" {
			return a.childShell(item, nil)
		}
		if !strings.Contains(template, "{}") {
			return a.childShell(template+` "$1"`, []string{item})
		}
		return a.childShell(strings.ReplaceAll(template, "{}", `"$1"`), []string{item})
	})
}

func ssh(a *Analysis, c *command) (out string) {
	script := strings.Join(c.subjects(), " ")
	if c.has("--command") {
		script = c.value("--command")
	}
	a.elsewhere(&machine{remote: true}, foreignHome, func() {
		if script == "" {
			out = a.shellOnStdin(nil)
		} else {
			out = a.childShell(script, nil)
		}
	})
	return out
}

func containerExec(a *Analysis, c *command) (out string) {
	m := &machine{
		remote: strings.HasPrefix(c.key, "kubectl") || c.has("--context") ||
			slices.ContainsFunc(c.values("--host"), func(host string) bool { return strings.HasPrefix(host, "ssh:") }),
		disposable: strings.HasSuffix(c.key, " run"),
	}
	for _, volume := range c.values("--volume") {
		parts := strings.Split(volume, ":")
		if len(parts) > 1 && strings.ContainsAny(parts[0], "/.") && !slices.Contains(parts[2:], "ro") {
			m.mounts = append(m.mounts, mount{a.resolve(parts[0]), path.Clean(parts[1])})
		}
	}
	for _, spec := range c.values("--mount") {
		fields := map[string]string{}
		for field := range strings.SplitSeq(spec, ",") {
			key, value, _ := strings.Cut(field, "=")
			fields[key] = cmp.Or(value, "true")
		}
		if fields["type"] == "bind" && !among(cmp.Or(fields["readonly"], fields["ro"]), "true 1") {
			inside := cmp.Or(fields["target"], fields["dst"], fields["destination"])
			m.mounts = append(m.mounts, mount{a.resolve(cmp.Or(fields["source"], fields["src"])), path.Clean(inside)})
		}
	}
	args := c.subjects()
	if c.dashes >= 0 {
		args = c.from(max(c.dashes, min(c.program.skip, c.dashes+1)))
	}
	if entry := c.value("--entrypoint"); entry != "" {
		args = append([]string{entry}, args...)
	}
	dir := unknown
	if workdir := c.value("--workdir"); path.IsAbs(workdir) {
		dir = workdir
	}
	a.elsewhere(m, dir, func() {
		a.withAssignments(c.values("--env"))
		out = a.run(args)
	})
	return out
}

func chroot(a *Analysis, c *command) (out string) {
	m := &machine{disposable: true, mounts: []mount{{a.resolve(c.operand(0)), "/"}}}
	asRoot := a.sudo
	a.elsewhere(m, "/", func() {
		a.sudo = asRoot
		out = a.run(c.subjects())
	})
	return out
}

// runsInput is for a program that hands its input to a shell, as at does.
func runsInput(a *Analysis, _ *command) string { return a.shellOnStdin(nil) }

// tmux runs the text that it is given for a new window, or types it into one.
func tmux(a *Analysis, c *command) string {
	keys := slices.DeleteFunc(slices.Clone(c.operands), func(key string) bool { return among(key, "Enter C-m C-c") })
	if len(keys) > 1 && !strings.Contains(c.key, "send") {
		return a.run(keys)
	}
	a.childShell(strings.Join(keys, " "), nil)
	return ""
}
