package guard

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	maxPath  = 4096 // PATH_MAX on Linux
	maxLinks = 40   // in one path, as on Linux
)

// links caches the targets of symlinks, and "" for any other path.
type links map[string]string

// follow resolves a path as the kernel would, even if its end does not exist or
// a link dangles. The aliases are its spellings at each symlink on the way.
func (l links) follow(path string, lastToo bool) (aliases []string, target string) {
	if len(path) > maxPath {
		path = filepath.Clean(path)
		path = path[:min(len(path), maxPath)]
	}
	target, rest := splitRoot(path)
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(target, name)
		link, known := l[next]
		if !known {
			link, _ = os.Readlink(next)
			l[next] = link
		}
		if link == "" || rest == "" && !lastToo || len(aliases) == maxLinks {
			target = next
			continue
		}
		aliases = append(aliases, filepath.Join(next, rest))
		if filepath.IsAbs(link) {
			target, link = splitRoot(link)
		}
		rest = filepath.ToSlash(link) + "/" + rest
	}
	return aliases, target
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.ToSlash(path[len(volume):])
}

// readings lists the files that a tool could take a path for. Some tools clean
// "link/.." away, and others leave it to the kernel.
func readings(clean, named string) []string {
	paths := []string{clean}
	if named == "" {
		named = clean
	}
	if named != clean && filepath.IsAbs(named) {
		paths = append(paths, named)
	}
	if runtime.GOOS != "windows" && strings.ContainsAny(named, `\:`) {
		paths = append(paths, fromWindows(named))
	}
	return slices.Compact(paths)
}

// fromWindows reads a Windows spelling as WSL does. It has been joined to a
// POSIX folder, so an absolute one starts in the middle.
func fromWindows(path string) string {
	if i := strings.LastIndex(path, `/\`); i >= 0 {
		path = path[i:]
	}
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	if len(names) >= 2 && (names[0] == "wsl$" || names[0] == "wsl.localhost") {
		names = names[2:]
	}
	for i, name := range slices.Backward(names) {
		if len(name) == 2 && name[1] == ':' && name[0]|0x20-'a' < 26 {
			names = append([]string{"mnt", strings.ToLower(name[:1])}, names[i+1:]...)
			break
		}
	}
	return "/" + strings.Join(names, "/")
}

// ignoresCase asks the file system, since macOS and WSL each have both kinds.
func ignoresCase(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		other := strings.ToUpper(name)
		if other == name {
			other = strings.ToLower(name)
		}
		if other != name {
			a, errA := os.Lstat(dir)
			b, errB := os.Lstat(filepath.Join(filepath.Dir(dir), other))
			return errA == nil && errB == nil && os.SameFile(a, b)
		}
	}
	return false
}
