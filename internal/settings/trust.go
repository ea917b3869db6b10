package settings

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/guardrails/guardrails/internal/host"
)

func (f *file) hasWords() bool {
	return f.ReadFirst != "" || f.Instructions != "" || f.Stop.Check != ""
}

func trustFile(h host.Host, root string) string {
	return h.State("trust", fmt.Sprintf("%x", sha256.Sum256([]byte(root))))
}

// record is what the trust file holds while the user trusts this content.
func (f *file) record() (string, error) {
	var instructions []byte
	if f.Instructions != "" {
		name, err := filepath.Rel(f.root, f.Instructions)
		if err == nil {
			instructions, err = readInside(f.root, name)
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", f.Instructions, err)
		}
	}
	return fmt.Sprintf("version 1\nproject %q\nsettings %x\ninstructions %x\n", f.root, sha256.Sum256(f.text), sha256.Sum256(instructions)), nil
}

func (f *file) isTrusted(h host.Host) bool {
	stored, err := os.ReadFile(trustFile(h, f.root))
	if err != nil {
		return false
	}
	record, err := f.record()
	return err == nil && string(stored) == record
}

// Trust puts the words of Load(h).ProjectFile in force, until that file or its
// instructions change, and returns its path. It refuses a file with faults.
func Trust(h host.Host) (file string, err error) {
	if file = Load(h).ProjectFile; file == "" {
		return "", fmt.Errorf("there is no %s in %s or above it", Name, h.Dir)
	}
	project := readProject(filepath.Dir(filepath.Dir(file)))
	record, err := project.record()
	if err := errors.Join(append(project.Faults, err)...); err != nil {
		return file, err
	}
	if err := os.MkdirAll(h.State("trust"), 0o700); err != nil {
		return file, err
	}
	// A record that is cut short reads as no trust, so the write need not be atomic.
	return file, os.WriteFile(trustFile(h, project.root), []byte(record), 0o600)
}

// Untrust withdraws the trust in every project file that holds in h.Dir.
func Untrust(h host.Host) error {
	projects, roots := findProjects(h)
	for _, root := range append(projects, roots[0]) {
		if err := os.Remove(trustFile(h, root)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
