package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// The library functions that one-liners are followed into.

func (s *snippet) environment(name string) string {
	if value := s.getenv(name); value != "" {
		return value
	}
	return unknown
}

// argument is the program's argument whose subscript has just been read.
func (s *snippet) argument(list string) string {
	i, err := strconv.Atoi(s.tokens[s.at-2].text)
	if list == "argv" {
		i--
	}
	if err != nil || i < 0 || i >= len(s.args) {
		return unknown
	}
	return s.args[i]
}

// evaluate returns the value of a name or a call, and reports whether it knows it.
func (s *snippet) evaluate(name, receiver string, args []string, called bool) (string, bool) {
	owner, member, dotted := strings.Cut(name, ".")
	if !dotted {
		owner, member = "", name
	}
	first := unknown
	if len(args) > 0 {
		first = args[0]
	}
	if value, ok := s.names[name]; ok && !called {
		return s.copyOf(value), true
	}
	switch {
	case owner == "env" && !called:
		return s.environment(member), true
	case member == "homedir" && called, name == "Path.home" && called, name == "Dir.home":
		return s.environment("HOME"), true
	case among(member, "getcwd cwd") && called, name == "Dir.pwd":
		return s.dir(), true
	case member == "parent" && known(receiver):
		return path.Dir(receiver), true
	case member == "rmtree" && s.lang == ruby && !called: // Pathname's
		return s.fileFunction(owner, member, receiver, nil)
	case !called:
		return unknown, false
	case among(member, "startswith endswith startsWith endsWith match fnmatch") && s.loopName != "":
		s.names[s.loopName] = unknown // the loop picks among its items by name
		return unknown, true
	case among(member, "argv ARGV $ARGV"):
		return s.argument(member), true
	case among(member, "environ getenv env ENV $ENV"), among(name, "environ.get ENV.fetch env.get"):
		if s.tokens[s.at-2].kind == identifier && s.lang == perl {
			first = s.tokens[s.at-2].text
		}
		return s.environment(first), true
	}
	if value, ok := s.pathFunction(owner, member, receiver, args); ok {
		return value, true
	}
	if dotted && owner == "" && member == "exec" && !strings.HasSuffix(receiver, "child_process") {
		return unknown, true // a regular expression's
	}
	if s.startsProcess(owner, member, args) {
		return unknown, true
	}
	return s.fileFunction(owner, member, receiver, args)
}

func (s *snippet) pathFunction(owner, member, receiver string, args []string) (string, bool) {
	subject := receiver
	if len(args) > 0 {
		subject = args[0]
	}
	switch member {
	case "expanduser", "expand_path", "glob":
		if subject == "~" || strings.HasPrefix(subject, "~/") {
			subject = s.environment("HOME") + subject[1:]
		}
		return subject, member != "glob" || s.lang == perl || among(owner, "Dir glob")
	case "format":
		return s.fill(receiver, "{}", args), strings.Contains(receiver, "{}")
	case "new":
		return subject, owner == "Pathname"
	case "expandvars":
		return strings.ReplaceAll(subject, "$HOME", s.environment("HOME")), true
	case "str", "String", "abspath", "realpath", "normpath", "absolute", "toString", "to_s", "fspath":
		return subject, true
	case "dirname":
		return path.Dir(s.resolve(subject)), true
	case "Path", "PurePath", "Pathname":
		return cmp.Or(joinPath(args...), "."), true
	case "split":
		if owner != "shlex" {
			subject = receiver
		}
		return array(strings.Fields(subject)), known(subject) && (len(args) == 0 || owner == "shlex" || args[0] == " ")
	case "iterdir":
		return receiver + "/*", true
	case "require":
		return subject, among(subject, "child_process node:child_process rimraf")
	case "joinpath":
		return joinPath(append([]string{receiver}, args...)...), true
	case "resolve":
		if len(args) == 0 {
			return receiver, true
		}
		return joinPath(args...), true
	case "join":
		return strings.Join(args, "/"), len(args) > 1 || owner == "path"
	}
	return "", false
}

func (s *snippet) startsProcess(owner, member string, args []string) bool {
	starts := among(member, "system popen Popen execSync spawnSync execFileSync execFile spawn check_call check_output getoutput "+
		"getstatusoutput execvp execv capture2 capture2e capture3 popen3") ||
		among(member, "run call") && owner == "subprocess" ||
		member == "exec" && s.lang != python && (owner == "" || among(owner, "child_process cp"))
	if !starts {
		return false
	}
	if len(args) > 0 {
		args[0] = strings.TrimPrefix(args[0], unknown+"args=")
	}
	if len(args) > 1 && strings.HasPrefix(member, "execv") {
		args = args[1:] // the list repeats the program
	}
	if len(args) == 0 || strings.HasPrefix(args[0], unknown) {
		return true
	}
	var argv []string
	dir := s.dir()
	for _, arg := range args {
		if cwd, ok := strings.CutPrefix(arg, unknown+"cwd="); ok {
			dir = s.resolve(cwd)
		} else if !strings.HasPrefix(arg, unknown) {
			argv = append(argv, elements(arg)...)
		} else if strings.Contains(arg, "cwd=") {
			dir = unknown
		}
	}
	s.subshell(func() {
		s.set(keyDir, dir)
		if len(argv) == 1 {
			s.out.add(derived(s.childShell(argv[0], nil)))
		} else {
			s.out.add(derived(s.run(argv)))
		}
	})
	return true
}

func (s *snippet) fileFunction(owner, member, receiver string, args []string) (string, bool) {
	first, second := receiver, ""
	if len(args) > 0 && !strings.HasPrefix(args[0], unknown+"missing_ok") {
		first = strings.TrimPrefix(args[0], unknown+"path=")
	}
	if len(args) > 1 {
		second = args[1]
	}
	ownsFiles := among(owner, "os shutil fs promises File FileUtils Deno") || strings.HasSuffix(member, "Sync")
	act := func(name string, f func(name string)) {
		if name != unknown {
			f(name)
		}
	}
	switch verb := strings.TrimSuffix(member, "Sync"); {
	case among(verb, "rmtree rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure rimraf emptyDir"),
		verb == "sync" && (owner == "rimraf" || receiver == "rimraf"):
		for _, name := range elements(first) {
			act(name, func(name string) { s.remove(name, true) })
		}
	case verb == "unlink", among(verb, "rm rmdir rm_f remove delete") && (ownsFiles || s.lang == javascript && second != ""):
		act(first, func(name string) { s.remove(name, strings.Contains(second, "recursive=") || member == "removeSync") })
	case among(verb, "rename move mv replace") && ownsFiles:
		act(first, s.moveAway)
		act(second, func(name string) { s.write(name, "") })
	case among(verb, "copy copy2 copyfile copyFile cp") && ownsFiles:
		act(second, func(name string) { s.write(name, "") })
	case among(verb, "writeFile appendFile writeTextFile") || verb == "write" && among(owner, "File IO Bun"):
		act(first, func(name string) { s.write(name, second) })
	case among(verb, "write_text write_bytes touch") && !ownsFiles:
		act(receiver, func(name string) { s.write(name, strings.Join(args[:min(1, len(args))], "")) })
	case verb == "write" && strings.HasPrefix(receiver, openFile):
		s.store(receiver[len(openFile):], first, true)
	case among(verb, "readFile read_text read_bytes") || verb == "read" && owner == "File":
		act(first, func(name string) { s.read(name) })
	case verb == "open":
		return s.open(receiver, args), true
	case verb == "chdir":
		s.set(keyDir, s.resolve(first))
	default:
		return unknown, false
	}
	return unknown, true
}

// openFile opens the value of a file that is open for writing.
const openFile = unknown + "file:"

func (s *snippet) open(receiver string, args []string) string {
	switch {
	case s.lang == perl && len(args) == 3:
		args = []string{args[2], args[1]}
	case s.lang == perl && len(args) == 2:
		name := strings.TrimLeft(args[1], "<> ")
		args = []string{name, args[1][:len(args[1])-len(name)]}
	case receiver != unknown:
		args = append([]string{receiver}, args...)
	}
	if len(args) == 0 || args[0] == unknown {
		return unknown
	}
	writing := slices.ContainsFunc(args[1:], func(mode string) bool {
		mode = strings.TrimPrefix(mode, unknown+"mode=")
		return known(mode) && strings.ContainsAny(mode, "wax+>")
	})
	if !writing {
		s.read(args[0])
		return unknown
	}
	s.write(args[0], "")
	return openFile + args[0]
}
