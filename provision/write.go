package provision

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

var (
	errChanged  = errors.New("another program changed it meanwhile; try again")
	errReadOnly = errors.New("is read-only")
)

// write makes a file what its change says: through symlinks, with its mode
// kept, atomically, and only if it still is what the plan was made from.
func write(c *wire.Change) error {
	target := host.Resolve(c.Path)
	// A link at the program's place leads to a package's copy, which is not ours to replace.
	if c.Regular || (c.Owned && (c.After == nil || bytes.Contains(c.After, []byte{0}))) {
		target = filepath.Join(host.Resolve(filepath.Dir(c.Path)), filepath.Base(c.Path))
	}
	host.Sweep(filepath.Dir(target))
	if !c.Pending() {
		return nil
	}
	err := replace(c, target)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		err = fmt.Errorf("%s: %w", c.Path, errReadOnly)
	}
	c.Written = err == nil
	return err
}

func replace(c *wire.Change, target string) error {
	unchanged := func() error {
		if now, _ := os.ReadFile(c.Path); !bytes.Equal(now, c.Before) {
			return errChanged
		}
		return nil
	}
	mode := fs.FileMode(0o600) // an agent's config may come to hold keys
	if c.Owned || filepath.Ext(target) == ".txt" {
		mode = 0o644
	}
	if info, err := os.Stat(target); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 && (!c.Owned || isLink(c.Path)) {
			return fs.ErrPermission // even for root: a store such as Nix's must not change
		}
	}
	if c.Executable && mode&0o100 == 0 {
		mode |= 0o100 | mode&0o044>>2
	}

	content := c.After
	switch {
	case content != nil:
	case c.Owned || !isLink(c.Path):
		if err := unchanged(); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
		return os.Remove(target)
	case filepath.Ext(c.Path) == ".json": // the file has moved into the user's dotfiles, so it stays
		content = []byte("{}\n")
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return host.WriteFile(target, content, mode, unchanged)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
