package shell

import (
	"path"
	"strings"
)

func isGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

// matchGlob matches as case and find -path do: * also matches a slash.
func matchGlob(pattern, text string) bool {
	if !isGlob(pattern) {
		return pattern == text
	}
	if len(pattern) > shortValue {
		return false
	}
	const slash = "\x01"
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "[!", "[^"), "/", slash)
	matched, _ := path.Match(pattern, strings.ReplaceAll(text, "/", slash))
	return matched
}

// matchName matches one component of a path, where only a dot matches a leading dot.
func (a *Analysis) matchName(pattern, name string) bool {
	if pattern == name {
		return true
	}
	hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".")
	return isGlob(pattern) && (!hidden || a.isOn(keyDotglob)) && matchGlob(pattern, name)
}

// relation is how one path lies to another.
type relation int

const (
	apart relation = iota
	above
	same
	below
)

// relate says how the paths that a glob matches lie to a target.
func (a *Analysis) relate(glob, target string) relation {
	glob, target = strings.TrimPrefix(glob, "/"), strings.TrimPrefix(target, "/")
	for glob != "" && target != "" {
		var pattern, name string
		pattern, glob, _ = strings.Cut(glob, "/")
		name, target, _ = strings.Cut(target, "/")
		if !a.matchName(pattern, name) {
			return apart
		}
	}
	switch {
	case target != "":
		return above
	case glob != "":
		return below
	}
	return same
}

// holds reports whether deleting the trees that a glob matches deletes target.
func (a *Analysis) holds(glob, target string) bool {
	r := a.relate(glob, target)
	return r == above || r == same
}

// emptied returns the folder of which a glob matches everything, or everything hidden.
func emptied(glob string) (folder string, ok bool) {
	for among(path.Base(glob), "* ** ?* .* .?* .??* .[!.]* .[^.]* [!.]* [^.]*") && glob != path.Dir(glob) {
		glob, ok = path.Dir(glob), true
	}
	return glob, ok
}

func within(name, folder string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}
