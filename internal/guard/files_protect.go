package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardrails/guardrails/internal/settings"
	"github.com/guardrails/guardrails/internal/shell"
)

// maxVisits bounds the search of deleted trees, which must end well inside the
// hook's timeout.
const maxVisits = 200_000

// protect objects once if target, one of its aliases or a file inside it is protected.
func (p *filePolicy) protect(aliases []string, target string, effect shell.Effect, fromShell bool) {
	if len(p.Protect) == 0 {
		return
	}
	// What a shell creates may be a folder, as with mv or mkdir.
	isDir := effect == shell.DeleteTree || effect == shell.Write && fromShell
	if info, err := os.Lstat(target); err == nil {
		isDir = info.IsDir()
	}
	for _, list := range p.Protect {
		for _, path := range append(aliases, target) {
			if names, inside := p.below(list.Root, path); inside {
				if pattern := list.Match(names, isDir); pattern != nil {
					p.objectProtected(path, pattern)
					return
				}
			}
		}
	}
	if !isDir || effect == shell.Write {
		return
	}
	for _, list := range p.Protect {
		if path, pattern := p.search(list, target); pattern != nil {
			p.objectProtected(path, pattern)
			return
		}
	}
}

func (p *filePolicy) objectProtected(path string, pattern *settings.Pattern) {
	p.object("protect", &pattern.Source, path, fmt.Sprintf("It is protected by %.80q.", pattern.Text), "leave it as it is, and tell the user what should change")
}

// search looks for a protected file in a tree, the shallow ones first.
func (p *filePolicy) search(list settings.Protection, tree string) (string, *settings.Pattern) {
	if list.Root == "" {
		return "", nil // trees outside the project are not searched
	}
	if _, holdsRoot := p.below(tree, list.Root); holdsRoot {
		tree = list.Root
	}
	for queue := []string{tree}; len(queue) > 0 && p.unvisited > 0; queue = queue[1:] {
		names, inside := p.below(list.Root, queue[0])
		if !inside || !list.Reaches(names) {
			continue
		}
		entries, _ := os.ReadDir(queue[0]) // what cannot be listed cannot be deleted
		p.unvisited -= len(entries)
		names = append(slices.Clip(names), "")
		for _, entry := range entries {
			if names[len(names)-1] = entry.Name(); p.foldCase {
				names[len(names)-1] = strings.ToLower(entry.Name())
			}
			if pattern := list.MatchLast(names, entry.IsDir()); pattern != nil {
				return filepath.Join(queue[0], entry.Name()), pattern
			}
			if entry.IsDir() {
				queue = append(queue, filepath.Join(queue[0], entry.Name()))
			}
		}
	}
	return "", nil
}
