// Package wire holds the ways in which the guard is put into an agent's files.
// Wires work on a draft in memory, so install, its dry run and verify share
// one plan.
package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// A Wire is one piece of wiring. Add and Remove are idempotent.
type Wire interface {
	Add(*Draft) error
	Remove(*Draft) error
}

// Change is one file as it is and as it should be. Nil content means no file.
type Change struct {
	Path          string
	Before, After []byte
	Owned         bool     // the whole file is ours
	Executable    bool     // it must have an execute bit
	Regular       bool     // it must not be a symlink
	Added         []string // the list items that install put there
	Reason        string   // what is wrong with the file as it is
	Written       bool     // the change has been made

	decoded     map[string]any // of decodedFrom, since a large config is slow to read
	decodedFrom []byte
}

// Pending reports whether the file on disk differs from the draft.
func (c *Change) Pending() bool {
	if c.Before == nil || c.After == nil {
		return (c.Before == nil) != (c.After == nil)
	}
	return !bytes.Equal(c.Before, c.After) || c.wrongKind()
}

func (c *Change) wrongKind() bool {
	if info, err := os.Stat(c.Path); c.Executable && err == nil && info.Mode()&0o100 == 0 {
		c.Reason = "is not executable"
		return true
	}
	if info, err := os.Lstat(c.Path); c.Regular && err == nil && !info.Mode().IsRegular() {
		c.Reason = "is a symlink, which the agent skips"
		return true
	}
	return false
}

// Past is what an earlier install knew about a file.
type Past struct {
	Original []byte // its content without the guard
	Added    []string
}

// Draft is a set of changes to files.
type Draft struct {
	Past  func(path string) Past
	Blank func(path string) bool // files to draft as if they did not exist; may be nil

	Changes  []*Change
	Commands []string // the command lines that the agent runs before a tool, as they are spelt
}

// Open returns the change to a file, which starts out as no change.
func (d *Draft) Open(path string) (*Change, error) {
	for _, change := range d.Changes {
		if change.Path == path {
			return change, nil
		}
	}
	var content []byte
	if d.Blank == nil || !d.Blank(path) {
		var err error
		content, err = os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
	}
	change := &Change{Path: path, Before: content, After: content, Added: d.Past(path).Added}
	d.Changes = append(d.Changes, change)
	return change, nil
}

// Quote makes text one word of a shell command. A quote follows each dollar
// sign, because some agents substitute $NAME before the shell sees the line.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, "'", `'\''`), "$", "$''") + "'"
}
