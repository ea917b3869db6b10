package guard

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// expand lists what a shell would make of a glob, which stands for itself when
// nothing matches. A ** is any run of folders, as in zsh and for find.
func (p *filePolicy) expand(glob string) []string {
	if _, err := os.Lstat(glob); err == nil || !strings.ContainsAny(glob, "*?[") {
		return []string{glob}
	}
	// Folders that exist are taken as they are: a project may lie in "[work]".
	dir := filepath.Dir(glob)
	for _, err := os.Lstat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Lstat(dir) {
		dir = filepath.Dir(dir)
	}
	paths := []string{dir}
	for name := range strings.SplitSeq(strings.TrimPrefix(filepath.ToSlash(glob[len(dir):]), "/"), "/") {
		name = strings.ReplaceAll(name, "[!", "[^")
		var matches []string
		for _, parent := range paths {
			if name == "**" {
				matches = append(matches, p.walk(parent+"/", true)...)
				continue
			}
			entries, _ := os.ReadDir(parent)
			for _, entry := range entries {
				hidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(name, ".")
				if matched, _ := filepath.Match(name, entry.Name()); matched && !hidden && len(matches) < maxVisits {
					matches = append(matches, filepath.Join(parent, entry.Name()))
				}
			}
		}
		if paths = matches; len(paths) == 0 {
			return []string{glob}
		}
	}
	return paths
}

// walk lists the folders of a tree, or else its files. It leaves out .git.
func (p *filePolicy) walk(tree string, folders bool) (paths []string) {
	_ = filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		switch p.unvisited--; {
		case p.unvisited <= 0:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() == folders:
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// untracked lists the files in some trees that the project's
// repository does not track. It lists none if the index cannot be read.
func (p *filePolicy) untracked(trees []string) (paths []string) {
	if len(p.Protect) == 0 || p.unvisited <= 0 {
		return nil
	}
	tracked := trackedFiles(filepath.Join(p.Root, ".git", "index"))
	p.unvisited -= len(tracked)
	if tracked == nil {
		return nil
	}
	_, root := p.links.follow(p.Root, true)
	for _, tree := range trees {
		_, tree = p.links.follow(tree, true)
		paths = append(paths, p.walk(tree, false)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		name, err := filepath.Rel(root, path)
		if err != nil || !filepath.IsLocal(name) {
			return true
		}
		for ; name != "." && !tracked[filepath.ToSlash(name)]; name = filepath.Dir(name) {
		}
		return name != "." // it is tracked, or lies in a submodule
	})
}

// trackedFiles reads the names in a git index of version 2 or 3 with SHA-1 ids.
func trackedFiles(file string) map[string]bool {
	const header, fixed, extended, nameLength = 12, 62, 0x4000, 0xfff
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > MaxInput {
		return nil
	}
	index, _ := os.ReadFile(file)
	if len(index) < header || index[7] > 3 {
		return nil
	}
	names, rest := map[string]bool{}, index[header:]
	for range binary.BigEndian.Uint32(index[8:]) {
		if len(rest) < fixed+2 {
			return nil
		}
		start, flags := fixed, binary.BigEndian.Uint16(rest[fixed-2:])
		if flags&extended != 0 {
			start += 2
		}
		name, _, _ := bytes.Cut(rest[start:], []byte{0})
		if len(name) == 0 || len(name) != int(flags&nameLength) {
			return nil
		}
		names[strings.TrimSuffix(string(name), "/")] = true
		rest = rest[min(len(rest), (start+len(name)+8)&^7):]
	}
	return names
}
