package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/guardrails/guardrails/internal/edit"
)

// Config names a settings file that we share with its agent and its user.
type Config struct {
	Path   string
	Format edit.Format
}

// JSON names a config in JSON.
func JSON(path string) Config { return Config{path, edit.JSON} }

// TOML names a config in TOML.
func TOML(path string) Config { return Config{path, edit.TOML} }

// YAML names a config in YAML.
func YAML(path string) Config { return Config{path, edit.YAML} }

// Locate puts the config's path in front of an error of the edit package.
func (c Config) Locate(err error) error {
	if located, ok := errors.AsType[*edit.Error](err); ok && located.Line > 0 {
		return fmt.Errorf("%s:%w", c.Path, err)
	}
	return fmt.Errorf("%s: %w", c.Path, err)
}

// Editor splices one config of a draft. After an error it does nothing, and
// Close takes back what it did.
type Editor struct {
	*Change
	config   Config
	original []byte
	start    []byte
	err      error
}

// Edit opens a config.
func (d *Draft) Edit(c Config) *Editor {
	change, err := d.Open(c.Path)
	if err != nil {
		return &Editor{Change: &Change{}, err: err}
	}
	editor := &Editor{Change: change, config: c, original: d.Past(c.Path).Original, start: change.After}
	editor.Get()
	return editor
}

// Close returns the first error.
func (e *Editor) Close() error {
	if e.err != nil {
		e.After = e.start
	}
	return e.err
}

// Get returns the drafted value at a path, or nil.
func (e *Editor) Get(path ...any) any {
	if e.err == nil && (e.decoded == nil || !bytes.Equal(e.decodedFrom, e.After)) {
		doc, err := edit.Decode(e.config.Format, e.After)
		if err != nil {
			e.err = e.config.Locate(err)
		}
		e.decoded, e.decodedFrom = doc, e.After
	}
	return edit.Get(e.decoded, path...)
}

// Append adds an item to a list.
func (e *Editor) Append(path edit.Path, item any) {
	e.splice(edit.Append(e.config.Format, e.After, path, item))
}

// Set creates or replaces a value.
func (e *Editor) Set(path edit.Path, value any) {
	e.splice(edit.Set(e.config.Format, e.After, path, value))
}

// Delete removes a value, and then each parent that this empties and that the
// user did not have.
func (e *Editor) Delete(path edit.Path) {
	e.splice(edit.Remove(e.config.Format, e.After, path))
	parent := path[:len(path)-1]
	if e.err != nil || !isEmpty(e.Get(parent...)) {
		return
	}
	original, _ := edit.Decode(e.config.Format, e.original) // if unreadable, it has no parent to keep
	switch {
	case len(parent) > 0 && edit.Get(original, parent...) == nil:
		e.Delete(parent)
	case len(parent) == 0 && e.original == nil && len(bytes.Trim(e.After, "{} \r\n")) == 0:
		e.After = nil
	}
}

// Because records why the file needs a change, unless a reason is known.
func (e *Editor) Because(reason string) {
	if e.Reason == "" {
		e.Reason = reason
	}
}

func (e *Editor) splice(content []byte, err error) {
	switch {
	case e.err != nil:
	case err != nil:
		e.err = e.config.Locate(err)
	default:
		e.After = content
	}
}

func isEmpty(value any) bool {
	list, _ := value.([]any)
	object, _ := value.(map[string]any)
	return value == nil || (list != nil && len(list) == 0) || (object != nil && len(object) == 0)
}

// Join returns a longer copy of a path.
func Join(path edit.Path, keys ...any) edit.Path { return slices.Concat(path, keys) }
