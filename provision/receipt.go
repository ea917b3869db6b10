package provision

import (
	"crypto/sha256"
	"fmt"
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
	Written  string   `json:"written"`            // the checksum of what was written
	Made     string   `json:"made,omitempty"`     // the file that install made at the end of a dangling link
	Added    []string `json:"added,omitempty"`
}

func receiptPath(h host.Host) string { return h.State("install", "receipt.json") }

// Backups is the folder that holds each file as it was before a change.
func Backups(h host.Host) string { return h.State("backups") }

// finish saves the receipt, and clears away what killed runs left beside it.
func (w *Workstation) finish() error {
	host.Sweep(Backups(w.Host))
	host.Sweep(filepath.Dir(receiptPath(w.Host)))
	return state.Save(receiptPath(w.Host), w.receipt)
}

// backUp stores a version of a file under a name of its own, and returns that name.
func (w *Workstation) backUp(c *wire.Change, content []byte) (string, error) {
	if content == nil || c.Program {
		return "", nil
	}
	name := state.Digest(c.Path, checksum(content))[:12] + "-" + filepath.Base(c.Path)
	backup := filepath.Join(Backups(w.Host), name)
	if host.Exists(backup) {
		return name, nil
	}
	if err := os.MkdirAll(Backups(w.Host), 0o700); err != nil {
		return "", err
	}
	return name, host.WriteFile(backup, content, 0o600, nil)
}

func (w *Workstation) wrote(path string) bool {
	_, known := w.receipt.Files[path]
	return known
}

// past is what the receipt says of a file. Without its backup, only our additions are known.
func (w *Workstation) past(path string, content []byte) wire.Past {
	r, known := w.receipt.Files[path]
	past := wire.Past{Known: known, Added: r.Added}
	if r.Original != "" {
		var err error
		past.Original, err = os.ReadFile(filepath.Join(Backups(w.Host), r.Original))
		past.Known = err == nil
	}
	past.Untouched = past.Known && content != nil && r.Written == checksum(content)
	return past
}

// checksum tells versions of a file apart.
func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
