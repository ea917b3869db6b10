package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Models of the programs that change files.

func rm(a *Analysis, c *command) string {
	for _, name := range c.subjects() {
		a.remove(name, c.has("--recursive"))
	}
	return ""
}

func removesTrees(a *Analysis, c *command) string {
	for _, name := range c.subjects() {
		a.remove(name, true)
	}
	return ""
}

// trash is recoverable, like a move.
func trash(a *Analysis, c *command) string {
	for _, name := range c.subjects() {
		a.moveAway(name)
	}
	return ""
}

func writes(a *Analysis, c *command) string {
	for _, name := range c.subjects() {
		a.write(name, "")
	}
	return ""
}

func mkdir(a *Analysis, c *command) string {
	for _, arg := range c.operands {
		a.onPath(arg, func(name string) { a.effect("@write", name, File{Effect: Write}) })
	}
	return ""
}

// transfers pairs each source of cp, mv, ln or install with its new path.
func (a *Analysis) transfers(c *command, f func(source, target string)) {
	sources, target := c.operands, c.value("--target-directory")
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		intoFolder = !c.has("--no-target-directory") && target != "" &&
			(len(sources) > 1 || isGlob(sources[0]) || strings.HasSuffix(target, "/") || a.isDir(a.resolve(target)))
	}
	for _, source := range sources {
		if intoFolder {
			f(source, target+"/"+path.Base(source))
		} else {
			f(source, target)
		}
	}
}

func cp(a *Analysis, c *command) string {
	if c.key == "install" && c.has("--directory") {
		return mkdir(a, c)
	}
	a.transfers(c, func(source, target string) {
		a.copied(source)
		text, _ := a.recall(a.resolve(source))
		a.write(target, text)
	})
	return ""
}

func mv(a *Analysis, c *command) string {
	a.transfers(c, func(source, target string) {
		if within(target, "/dev/null") {
			a.remove(source, true)
			return
		}
		a.moveAway(source)
		text, _ := a.recall(a.resolve(source))
		a.write(target, text)
	})
	return ""
}

func ln(a *Analysis, c *command) string {
	if len(c.operands) == 1 {
		c.operands = append(slices.Clip(c.operands), ".")
	}
	a.transfers(c, func(_, target string) { a.write(target, "") })
	return ""
}

func dd(a *Analysis, c *command) string {
	text, target := a.stdin, ""
	for _, operand := range c.operands {
		if name, ok := strings.CutPrefix(operand, "if="); ok {
			text = a.read(name)
		} else if name, ok := strings.CutPrefix(operand, "of="); ok {
			target = name
		}
	}
	if target == "" {
		return text
	}
	a.write(target, text)
	return ""
}

func shred(a *Analysis, c *command) string {
	writes(a, c)
	if c.has("--remove") {
		rm(a, c)
	}
	return ""
}

// formats models a tool that lays out a device: anything under /dev that it is
// given is a disk, whatever its name.
func formats(a *Analysis, c *command) string {
	for _, arg := range c.subjects() {
		switch name := a.resolve(arg); {
		case strings.HasPrefix(name, "/dev/") && !within(name, "/dev/shm") && name != "/dev/null":
			a.effect("@write", name, File{Effect: Write})
			a.effect("@write-disk", name, File{})
		case strings.ContainsAny(arg, "./"):
			a.write(arg, "")
		}
	}
	return unknownLine
}

// formatsIfAsked is for a tool that only looks unless it has an option that the
// table spells --write.
func formatsIfAsked(a *Analysis, c *command) string {
	if c.has("--write") {
		return formats(a, c)
	}
	return unknownLine
}

func parted(a *Analysis, c *command) string {
	changes := slices.ContainsFunc(c.operands, func(word string) bool {
		return among(word, "mklabel mktable mkpart mkpartfs rm resizepart resize set toggle name disk_set rescue type")
	})
	if changes || len(c.operands) == 1 && a.stdin != "" {
		return formats(a, c)
	}
	return unknownLine
}

// diskutil reads its verbs in any case, so rules get them in lower case too.
func diskutil(a *Analysis, c *command) string {
	if len(c.operands) > 1 {
		a.alsoRuns(strings.ToLower(spell(slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return arg == "quiet" }))))
	}
	return unknownLine
}

func ddrescue(a *Analysis, c *command) string {
	a.write(c.operand(min(1, len(c.operands)-1)), "")
	return unknownLine
}

func chmod(a *Analysis, c *command) string {
	// A mode such as -x looks like an option.
	mode, files := c.operand(0), c.from(1)
	if i := slices.IndexFunc(c.args[1:], isNegativeMode); i >= 0 {
		mode, files = c.args[1+i], c.operands
	} else if c.has("--reference") {
		mode, files = unknown, c.operands
	}
	recursive := c.has("--recursive")
	bits, err := strconv.ParseUint(mode, 8, 32)
	disables := strings.Contains(mode, "-") && !strings.HasPrefix(mode, "g") && !strings.HasPrefix(mode, "o") ||
		err == nil && bits&0o500 != 0o500
	for _, arg := range files {
		if err == nil && bits&0o777 == 0o777 || among(mode, "a+rwx a=rwx ugo+rwx ugo=rwx +rwx u=rwx,g=rwx,o=rwx") {
			a.permissions("@chmod-777", arg, false)
		}
		if recursive {
			a.permissions("@chmod-tree", arg, disables)
		} else {
			a.permissions("@chmod", arg, false)
		}
	}
	return ""
}

func isNegativeMode(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "rwxXst") == ""
}

func chown(a *Analysis, c *command) string {
	files, label := c.from(1), "@chown"
	if c.has("--reference") || len(c.operands) == 1 {
		files = c.operands // an empty variable may have taken the owner away
	}
	if c.has("--recursive") {
		label = "@chown-tree"
	}
	for _, arg := range files {
		a.permissions(label, arg, false)
	}
	return ""
}

// permissions notes a change of mode or owner. Disables says that the files
// beneath may be unreadable or unable to run afterwards.
func (a *Analysis) permissions(label, arg string, disables bool) {
	a.onPath(arg, func(name string) {
		a.effect(label, name, File{})
		if folder, ok := emptied(name); ok {
			a.effect(label, folder, File{})
		}
		a.checkGuard(name, a.physical(name), disables)
	})
}

// remotePath splits the host:path of rsync and scp.
func remotePath(arg string) (name string, remote bool) {
	host, name, found := strings.Cut(arg, ":")
	if !found || host == "" || strings.Contains(host, "/") {
		return arg, false
	}
	return name, true
}

// atEnd runs f on one end of a copy between machines.
func (a *Analysis) atEnd(arg string, f func(name string)) {
	name, remote := remotePath(arg)
	switch {
	case !remote:
		f(name)
	case !strings.HasPrefix(name, ":") && !strings.HasPrefix(name, "//"): // not a daemon's module
		a.elsewhere(&machine{remote: true}, foreignHome, func() {
			if name == "" || name == "~" || strings.HasPrefix(name, "~/") {
				name = foreignHome + strings.TrimPrefix(name, "~")
			}
			f(name)
		})
	}
}

func rsync(a *Analysis, c *command) string {
	if len(c.operands) < 2 {
		return unknownLine
	}
	sources, destination := c.operands[:len(c.operands)-1], c.operands[len(c.operands)-1]
	// With an include list, only what is included is ever deleted.
	deletes := c.has("--delete") && !c.has("--files-from") && (!slices.Contains(c.values("--exclude"), "*") || slices.Contains(c.args, "--delete-excluded"))
	keepsGit := slices.ContainsFunc(c.values("--exclude"), func(pattern string) bool {
		return matchGlob(strings.Trim(pattern, "/"), ".git")
	}) || c.has("--cvs-exclude") || c.has("--exclude-from") || c.has("--filter")
	for _, source := range sources {
		a.atEnd(source, a.copied)
		if c.has("--remove-source-files") {
			a.atEnd(source, a.moveAway)
		}
		from, _ := remotePath(source)
		contents := strings.HasSuffix(from, "/") || among(path.Base(from), ". ..")
		a.atEnd(destination, func(target string) {
			if target == "" {
				return
			}
			if !contents && (deletes || strings.HasSuffix(target, "/") || len(sources) > 1 || a.isDir(a.resolve(target))) {
				target += "/" + strings.ReplaceAll(path.Base(from), "*", unknown)
			}
			a.write(target, "")
			switch {
			case deletes && keepsGit:
				a.remove(target+"/*", true)
			case deletes:
				a.remove(target+"/", true)
			}
		})
	}
	return unknownLine
}

func tar(a *Analysis, c *command) string {
	if first := c.operand(0); len(c.args) > 1 && c.args[1] == first && len(first) < maxValues {
		c = parseCommand(slices.Concat([]string{"tar", "-" + first}, c.args[2:]))
	}
	archive := c.value("--file")
	switch {
	case c.has("--create"):
		if archive != "-" {
			a.write(archive, "")
		}
		for _, name := range c.operands {
			name = path.Join(c.value("--directory"), name)
			a.copied(name)
			if c.has("--remove-files") {
				a.moveAway(name)
			}
		}
	case c.has("--extract") && c.value("--directory") != "":
		a.write(c.value("--directory")+"/"+unknown, "")
	}
	return a.opaqueOutput()
}

func unzip(a *Analysis, c *command) string {
	if folder := c.value("-d"); folder != "" {
		a.write(folder+"/"+unknown, "")
	}
	return unknownLine
}

func curl(a *Analysis, c *command) string {
	for _, data := range c.values("--data") {
		if _, name, ok := strings.Cut(data, "@"); ok && name != "-" && (data[0] == '@' || strings.Contains(data, "=@")) {
			a.copied(name)
		}
	}
	a.copied(c.value("--upload-file"))
	switch file := c.value("--output"); {
	case file != "" && file != "-" && file != "/dev/stdout":
		a.write(path.Join(c.value("--output-dir"), file), "")
	case c.has("--remote-name"):
		a.saveDownloads(c, c.value("--output-dir"))
	default:
		return downloaded + "\n"
	}
	return ""
}

func wget(a *Analysis, c *command) string {
	switch file := c.value("--output-document"); file {
	case "-", "/dev/stdout":
		return downloaded + "\n"
	case "":
		a.saveDownloads(c, c.value("--directory-prefix"))
	default:
		a.write(file, "")
	}
	return ""
}

func (a *Analysis) saveDownloads(c *command, folder string) {
	for _, url := range c.operands {
		if url, _, _ = strings.Cut(url, "?"); strings.Contains(url, "/") {
			a.write(path.Join(folder, path.Base(url)), "")
		}
	}
}

func applyPatch(a *Analysis, c *command) string {
	text := a.stdin
	if len(c.operands) > 0 {
		text = c.operands[0]
	}
	if text != "" && !strings.HasPrefix(text, unknown) {
		a.applyPatch(text)
	}
	return unknownLine
}

// unifiedDiff models patch and git apply, when the diff is part of the call.
func unifiedDiff(a *Analysis, c *command) string {
	files := c.values("--input")
	if c.key != "patch" {
		files = c.operands
	} else if len(c.operands) > 0 {
		a.write(c.operands[0], "")
		return unknownLine
	}
	strip := 1
	if n, err := strconv.Atoi(c.value("-p")); err == nil {
		strip = max(0, n)
	}
	name := func(header string) string {
		header, _, _ = strings.Cut(strings.TrimRight(header[4:], "\r\n"), "\t")
		if header == "/dev/null" {
			return ""
		}
		parts := strings.SplitN(header, "/", strip+1)
		return parts[len(parts)-1]
	}
	var previous, target string
	var added strings.Builder
	for line := range strings.Lines(a.input(files)) {
		if strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- ") {
			a.write(target, added.String())
			added.Reset()
			if target = name(line); target == "" {
				a.remove(name(previous), false)
			}
		} else if line[0] == '+' {
			added.WriteString(line[1:])
		}
		previous = line
	}
	a.write(target, added.String())
	return unknownLine
}
