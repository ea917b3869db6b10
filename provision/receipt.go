package provision

import (
	"os"
	"path/filepath"

	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/state"
	"github.com/guardrails/guardrails/internal/wire"
)

// receipt is what install remembers, so that uninstall takes away that and no more.
type receipt struct {
	Sites    []site                       `json:"sites,omitempty"`
	Files    map[string]record            `json:"files,omitempty"`
	Folders  []string                     `json:"folders,omitempty"`  // those that install made
	Declined []string                     `json:"declined,omitempty"` // agents that the user uninstalled from
	Rules    map[string]map[string]string `json:"rules,omitempty"`    // by file and id, a digest of each rule as it was shipped
	Shell    string                       `json:"shell,omitempty"`    // the real one, behind the stand-in
	NoTrust  bool                         `json:"no_trust,omitempty"`
	HandMade bool                         `json:"hand_made,omitempty"` // a set-up of the user's own was adopted
}

// site is one place where an agent was wired.
type site struct {
	Agent   string   `json:"agent"`
	Root    string   `json:"root"`
	Project string   `json:"project,omitempty"`
	Env     []string `json:"env,omitempty"` // the variables that led there
}

// record is what is known about a file that install wrote to.
type record struct {
	Original string   `json:"original,omitempty"` // the backup of its content without the guard; "" if it did not exist
	Written  string   `json:"written"`            // the digest of what was written
	Added    []string `json:"added,omitempty"`
}

func receiptPath(h host.Host) string { return h.State("install", "receipt.json") }

// Backups is the folder that holds each file as it was before a change.
func Backups(h host.Host) string { return h.State("backups") }

// backUp stores content under a name of its own, and returns that name.
func (w *Workstation) backUp(path string, content []byte) (string, error) {
	if content == nil {
		return "", nil
	}
	name := state.Digest(path, string(content))[:12] + "-" + filepath.Base(path)
	backup := filepath.Join(Backups(w.Host), name)
	if host.Exists(backup) {
		return name, nil
	}
	if err := os.MkdirAll(Backups(w.Host), 0o700); err != nil {
		return "", err
	}
	return name, host.WriteFile(backup, content, 0o600, nil)
}

// original returns a file's content without the guard, if the receipt has it.
func (w *Workstation) original(path string) (content []byte, known bool) {
	r, known := w.receipt.Files[path]
	if !known || r.Original == "" {
		return nil, known
	}
	content, err := os.ReadFile(filepath.Join(Backups(w.Host), r.Original))
	return content, err == nil
}

// untouched reports whether a file still holds what install last wrote.
func (w *Workstation) untouched(c *wire.Change) bool {
	return c.Before != nil && w.receipt.Files[c.Path].Written == state.Digest(string(c.Before))
}
