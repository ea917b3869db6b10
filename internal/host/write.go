package host

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces a file atomically. If ready is not nil, it is asked once
// the content is on disk, and may call the write off.
func WriteFile(path string, content []byte, mode fs.FileMode, ready func() error) error {
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+".guardrails-"
	temp, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return failure(path, err)
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(content)
	for _, next := range []error{temp.Chmod(mode), temp.Sync(), temp.Close()} {
		err = cmp.Or(err, next)
	}
	if err == nil && ready != nil {
		err = ready()
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	return failure(path, err)
}

// Sweep removes what killed writes left in a folder. The caller holds the lock for those writes.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if left, _ := filepath.Match(".*.guardrails-[0-9]*", entry.Name()); left {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// failure names the file that was meant, not the temporary one.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Resolve follows the symlinks of a path whose end may not exist yet.
func Resolve(path string) string {
	for range 40 { // the kernel's limit too
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return resolved
		}
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			break
		}
		path = filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}
