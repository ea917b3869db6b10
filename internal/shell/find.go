package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// find is modelled by trying its expression on a few stand-ins: the start, any
// folder or file beneath it, the names that it asks for, and the repository. An
// action gets the stand-ins that surely reach it, so a filtered find never
// looks like the deletion of everything.

// standIn is a file that find might meet.
type standIn struct {
	path  string
	name  string // what -name sees
	depth int
	isDir bool
}

const (
	anyName     = "\x02"
	maxFindArgs = 512
)

// search is one walk of find's expression.
type search struct {
	args    []string
	at      int
	file    standIn
	reached map[int][]standIn // by the position of an action
	pruned  bool
	user    string
}

func find(a *Analysis, c *command) string {
	args := c.operands
	for len(args) > 0 && among(args[0], "-H -L -P -E -X -x -s -d --") {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if n < 0 {
		n = len(args)
	}
	starts, expr := args[:n], args[n:min(len(args), n+maxFindArgs)]
	if slices.Contains(expr, "--help") || slices.Contains(expr, "-help") {
		return unknownLine
	}
	if len(starts) == 0 {
		starts = []string{"."}
	}
	if !slices.ContainsFunc(expr, isFindAction) {
		expr = slices.Concat([]string{"("}, expr, []string{")", "-print"})
	}
	follows := slices.ContainsFunc(c.operands, func(arg string) bool { return among(arg, "-H -L -follow") })
	var out output
	for _, start := range starts {
		if a.mention(start); start != "" && a.enter() {
			a.steps += len(expr)
			if !follows && !leadsThrough(start) && a.isLink(a.resolve(start)) {
				out.add(a.findFrom(start, slices.Concat([]string{"-maxdepth", "0"}, expr)))
			} else {
				out.add(a.findFrom(start, expr))
			}
			a.leave()
		}
	}
	return out.String()
}

func isFindAction(arg string) bool {
	return among(arg, "-delete -exec -execdir -ok -okdir -print -print0 -printf -ls")
}

func (a *Analysis) findFrom(start string, expr []string) string {
	s := search{args: expr, user: a.getenv("USER"), reached: map[int][]standIn{}}
	least, most := depthOption(expr, "-mindepth", 0), depthOption(expr, "-maxdepth", maxDepth)
	var pruned []string
	for _, file := range a.standIns(start, expr, max(least, 2)) {
		hidden := slices.ContainsFunc(pruned, func(folder string) bool { return strings.HasPrefix(file.path, folder+"/") })
		if file.depth < least || file.depth > most || hidden {
			continue
		}
		s.at, s.file, s.pruned = 0, file, false
		if s.or(yes); s.pruned {
			pruned = append(pruned, file.path)
		}
	}
	var out output
	for at := 0; at < len(expr); at += 1 + findOperands(expr, at) {
		if !isFindAction(expr[at]) {
			continue
		}
		files := s.reached[at]
		if len(files) == 0 {
			files = []standIn{{path: strings.TrimSuffix(start, "/") + "/" + unknown}}
		}
		out.add(a.findAction(expr[at:at+1+findOperands(expr, at)], files))
	}
	return out.String()
}

func depthOption(expr []string, name string, otherwise int) int {
	if i := slices.Index(expr, name); i >= 0 && i+1 < len(expr) {
		if n, err := strconv.Atoi(expr[i+1]); err == nil {
			return n
		}
	}
	return otherwise
}

func (a *Analysis) standIns(start string, expr []string, deep int) []standIn {
	prefix := strings.TrimSuffix(start, "/") + "/"
	files := []standIn{
		{start, path.Base(start), 0, true},
		{prefix + "*", anyName, 1, true},
		{prefix + "*", anyName, 1, false},
		{prefix + "*/*", anyName, deep, false},
	}
	from := a.resolve(start)
	// A glob can say where the deeper matches are only if no part of the tree is left out.
	wholeTree := !slices.ContainsFunc(expr, func(arg string) bool {
		return among(arg, "! -not -path -ipath -wholename -maxdepth")
	}) && (!slices.Contains(expr, "-prune") || !slices.Contains(expr, "-o"))
	for i, arg := range expr[:len(expr)-1] {
		name := expr[i+1]
		if !among(arg, "-name -iname") || len(files) >= maxSequence {
			continue
		}
		// A name that is sought through all the homes is not itself a user's.
		if !among(from, "/home /Users") || slices.Contains(expr, "-maxdepth") || matchGlob(name, path.Base(a.home())) {
			files = append(files, standIn{prefix + name, name, 1, true}, standIn{prefix + name, name, 1, false})
		}
		if wholeTree {
			files = append(files, standIn{prefix + "**/" + name, name, deep, true}, standIn{prefix + "**/" + name, name, deep, false})
		}
	}
	if a.machine != nil {
		return files
	}
	for _, gitDir := range a.repo().gitDirs {
		for _, file := range [...]standIn{{path: gitDir, isDir: true}, {path: gitDir + looseObject}, {path: gitDir + packedObjects}} {
			if file.path != from && within(file.path, from) {
				below := strings.TrimPrefix(file.path[len(from):], "/")
				files = append(files, standIn{prefix + below, path.Base(below), 1 + strings.Count(below, "/"), file.isDir})
			}
		}
	}
	return files
}

func (a *Analysis) findAction(action []string, files []standIn) string {
	var paths []string
	for _, file := range files {
		switch {
		case action[0] != "-delete":
		case file.isDir: // it goes only once it is empty, which the files beneath decide
			rmdir(a, &command{operands: []string{file.path}})
		default:
			a.remove(file.path, file.name == anyName && file.depth > 1)
		}
		if !slices.Contains(paths, file.path) {
			paths = append(paths, file.path)
		}
	}
	switch action[0] {
	case "-delete":
		return ""
	case "-print", "-print0":
		return strings.Join(paths, "\n") + "\n"
	case "-printf", "-ls":
		return unknownLine
	}
	template := action[1:]
	if n := len(template); n > 0 && (template[n-1] == ";" || template[n-1] == "+") {
		template = template[:n-1]
	}
	var out output
	for _, name := range paths {
		out.add(a.run(substitute(template, "{}", name)))
	}
	return out.String()
}

func substitute(template []string, placeholder, value string) []string {
	args := make([]string, len(template))
	for i, arg := range template {
		if len(value) > shortValue && arg != placeholder {
			value = derived(value)
		}
		args[i] = strings.ReplaceAll(arg, placeholder, value)
	}
	return args
}

// findOperands counts the arguments that belong to the primary at a position.
func findOperands(expr []string, at int) int {
	rest := expr[at+1:]
	switch primary := expr[at]; {
	case among(primary, "-exec -execdir -ok -okdir"):
		for i, arg := range rest {
			if arg == ";" || arg == "+" && i > 0 && rest[i-1] == "{}" {
				return i + 1
			}
		}
		return len(rest)
	case !strings.HasPrefix(primary, "-"), among(primary, "-o -or -a -and -not -delete -print -print0 -ls -prune -quit -depth -xdev "+
		"-mount -follow -daystart -noleaf -true -false -empty -readable -writable -executable -nouser -nogroup -ignore_readdir_race"):
		return 0
	}
	return min(1, len(rest))
}

// The parts of the expression are told how surely the file gets to them, and
// return whether they hold for it.

func (s *search) or(reach truth) truth {
	holds := s.and(reach)
	for s.at < len(s.args) && among(s.args[s.at], "-o -or ,") {
		s.at++
		holds = max(holds, s.and(min(reach, holds.not())))
	}
	return holds
}

func (s *search) and(reach truth) truth {
	holds := yes
	for s.at < len(s.args) && !among(s.args[s.at], "-o -or , )") {
		holds = min(holds, s.primary(min(reach, holds)))
	}
	return holds
}

func (s *search) primary(reach truth) truth {
	if s.at >= len(s.args) {
		return yes
	}
	at := s.at
	name, operand := s.args[at], ""
	if s.at += 1 + findOperands(s.args, at); s.at > at+1 {
		operand = s.args[at+1]
	}
	switch name {
	case "!", "-not":
		return s.primary(reach).not()
	case "(":
		holds := s.or(reach)
		s.at++
		return holds
	case "-name", "-iname":
		return truthOf(operand == s.file.name || matchGlob(operand, s.file.name))
	case "-path", "-ipath", "-wholename":
		return truthOf(matchGlob(operand, strings.ReplaceAll(s.file.path, "*", anyName)))
	case "-type":
		return truthOf(s.file.isDir && strings.Contains(operand, "d") || !s.file.isDir && strings.Contains(operand, "f"))
	case "-user", "-regex":
		return max(maybe, truthOf(operand == s.user || operand == ".*"))
	case "-prune":
		s.pruned = s.pruned || reach == yes
		return yes
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-follow", "-daystart", "-noleaf", "-mindepth", "-maxdepth",
		"-regextype", "-ignore_readdir_race", "-readable", "-writable":
		return yes
	}
	if !isFindAction(name) {
		return maybe
	}
	if reach == yes {
		s.reached[at] = append(s.reached[at], s.file)
	}
	if strings.HasPrefix(name, "-exec") && among(operand, "test [ grep sh bash") {
		return maybe
	}
	return yes
}

// fd finds everything unless it has a pattern or a filter, and skips hidden files.
func fd(a *Analysis, c *command) string {
	args, template := c.operands, []string(nil)
	if i := slices.IndexFunc(args, func(arg string) bool { return among(arg, "-x -X --exec --exec-batch") }); i >= 0 {
		args, template = args[:i], args[i+1:]
	}
	c = parseCommand(append([]string{"fd options"}, args...))
	found := unknown
	if among(c.operand(0)+".", ". ..") && !c.has("--filter") {
		found = "*"
	}
	starts := c.from(1)
	if len(starts) == 0 {
		starts = []string{"."}
	}
	var out output
	for _, start := range starts {
		a.mention(start)
		switch name := start + "/" + found; {
		case template == nil:
			out.add(name + "\n")
		case slices.Contains(template, "{}"):
			out.add(a.run(substitute(template, "{}", name)))
		default:
			out.add(a.run(append(slices.Clip(template), name)))
		}
	}
	return out.String()
}
