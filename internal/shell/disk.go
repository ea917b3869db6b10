package shell

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// disk is what has been looked up on this machine. Looking is rationed, so that
// a huge call does not turn into a walk of the file system.
type disk struct {
	lookups    int
	realPaths  map[string]string
	repository *repository
	guarded    []string
}

const (
	maxLookups = 4096
	maxLinks   = 40
	maxEntries = 1024
)

// mayLook reports whether a path can be looked up, and counts the look.
func (a *Analysis) mayLook(name string) bool {
	a.lookups++
	return !a.ctx.Imaginary && a.machine == nil && a.lookups <= maxLookups && isAbs(name) && known(name)
}

func isAbs(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

func (a *Analysis) stat(name string) os.FileMode {
	if a.mayLook(name) {
		if info, err := os.Stat(name); err == nil {
			return info.Mode() | 1 // never zero for a file that exists
		}
	}
	return 0
}

func (a *Analysis) exists(name string) bool { return a.stat(name) != 0 }

func (a *Analysis) isDir(name string) bool {
	return name == a.home() || name == a.dir() || a.stat(name).IsDir()
}

// isMissing reports whether a folder is certainly not there.
func (a *Analysis) isMissing(name string) bool {
	return !a.exists(name) && a.exists(a.ctx.Dir)
}

// physical resolves the symbolic links in a path, as far as it exists.
func (a *Analysis) physical(name string) string {
	if a.ctx.Imaginary && a.realPaths == nil || a.machine != nil {
		return name
	}
	return a.followLinks(name, 0)
}

func (a *Analysis) followLinks(name string, links int) string {
	parent := path.Dir(name)
	if parent == name || !isAbs(name) || links > maxLinks || len(name) > maxEntries {
		return name
	}
	if target, ok := a.realPaths[name]; ok {
		return target
	}
	resolved := name
	if realParent := a.followLinks(parent, links); realParent != parent {
		resolved = path.Join(realParent, path.Base(name))
	}
	if a.mayLook(resolved) {
		if target, err := os.Readlink(resolved); err == nil {
			if target = filepath.ToSlash(target); !isAbs(target) {
				target = path.Dir(resolved) + "/" + target
			}
			resolved = a.followLinks(path.Clean(target), links+1)
		}
	}
	a.leadsTo(name, resolved)
	return resolved
}

func (a *Analysis) leadsTo(name, target string) {
	if a.realPaths == nil {
		a.realPaths = map[string]string{}
	}
	a.realPaths[name] = target
}

func (a *Analysis) isLink(name string) bool { return a.physical(name) != a.physicalParent(name) }

// physicalParent resolves the links above a path, but not the path itself.
func (a *Analysis) physicalParent(name string) string {
	return path.Join(a.physical(path.Dir(name)), path.Base(name))
}

func (a *Analysis) entries(folder string) []os.DirEntry {
	if !a.stat(folder).IsDir() {
		return nil
	}
	f, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	entries, _ := f.ReadDir(maxEntries)
	a.lookups += len(entries) / maxValues
	return entries
}

// matchingFolders lists the folders that a glob in a path's last component
// matches: those that are there, and those that a root or a home usually has.
func (a *Analysis) matchingFolders(glob string) (matches []string) {
	parent, pattern := path.Dir(glob), path.Base(glob)
	var names []string
	switch parent {
	case "/":
		names = strings.Fields("bin boot dev etc home lib opt root sbin usr var Applications Library System Users")
	case a.home():
		names = strings.Fields(".ssh .gnupg .password-store Desktop Documents Library Pictures")
	}
	for _, entry := range a.entries(parent) {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && a.matchName(pattern, name) {
			seen[name] = true
			matches = append(matches, path.Join(parent, name))
		}
	}
	return matches
}

// repository is the one that the call starts in.
type repository struct {
	root     string   // empty outside any
	gitDirs  []string // its .git and, for a worktree, the main one
	worktree bool
}

func (a *Analysis) repo() *repository {
	if a.repository == nil {
		a.repository = a.findRepository(a.ctx.Dir)
	}
	return a.repository
}

func (a *Analysis) findRepository(dir string) *repository {
	for folder := dir; ; folder = path.Dir(folder) {
		gitDir := path.Join(folder, ".git")
		if mode := a.stat(gitDir); mode != 0 {
			repo := &repository{root: folder, gitDirs: []string{gitDir}, worktree: mode.IsRegular()}
			if repo.worktree {
				repo.gitDirs = append(repo.gitDirs, mainGitDir(gitDir))
			}
			return repo
		}
		if folder == path.Dir(folder) {
			break
		}
	}
	if dir == a.ctx.Dir && isAbs(dir) && !within(a.ctx.Home, dir) && !a.exists(dir) {
		// A folder that cannot be seen is given the benefit of the doubt.
		return &repository{root: dir, gitDirs: []string{dir + "/.git"}}
	}
	return &repository{}
}

// mainGitDir follows the .git file of a worktree or a submodule.
func mainGitDir(gitFile string) string {
	f, err := os.Open(gitFile)
	if err != nil {
		return gitFile
	}
	defer func() { _ = f.Close() }()
	var text [maxEntries]byte
	n, _ := f.Read(text[:])
	target, ok := strings.CutPrefix(filepath.ToSlash(strings.TrimSpace(string(text[:n]))), "gitdir: ")
	if !ok {
		return gitFile
	}
	if !isAbs(target) {
		target = path.Join(path.Dir(gitFile), target)
	}
	if path.Base(path.Dir(target)) == "worktrees" {
		return path.Dir(path.Dir(target))
	}
	return target
}
