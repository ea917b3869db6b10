package shell

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Models of the programs that bring files in from elsewhere: other machines,
// archives, downloads and patches.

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
		contents := leadsThrough(from)
		a.atEnd(destination, func(target string) {
			if target == "" {
				return
			}
			if !contents && (deletes || strings.HasSuffix(target, "/") || len(sources) > 1 || a.isDir(a.resolve(target))) {
				target = into(target, from)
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

// converts is for a tool that names its files in options.
func converts(a *Analysis, c *command) string {
	a.read(c.value("--in"))
	a.write(c.value("--output"), "")
	return a.opaqueOutput()
}

// compresses models gzip and its kin, which replace the files that they are given.
func compresses(a *Analysis, c *command) string {
	if !c.has("--keep") {
		rm(a, c)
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
		return downloaded + "\n" // not so, but whoever pipes it on believes it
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
	if strings.HasPrefix(text, unknown) {
		a.fail(errors.New("the patch cannot be read: its text is not part of the call; give it in a here-document"))
	} else if text != "" {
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
