// Package edit changes one value in a JSON, YAML or TOML file and leaves every
// other byte alone. Each splice is decoded again, and is refused unless it
// yields the old value with exactly the intended change.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Format is the syntax of a file.
type Format int

// The formats. Each may start with a byte order mark.
const (
	JSON Format = iota // with comments and trailing commas
	YAML
	TOML
	JSON5 // can be decoded, but not edited
)

const bom = "\xef\xbb\xbf"

// Path leads to a value, by string keys and int indexes.
type Path []any

// String spells the path as a.b[0].c.
func (p Path) String() string {
	var out strings.Builder
	for _, step := range p {
		if key, ok := step.(string); ok {
			out.WriteString("." + tomlKey(key))
		} else {
			fmt.Fprintf(&out, "[%v]", step)
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

func (p Path) with(step any) Path { return append(slices.Clip(p), step) }

func (p Path) within(parent Path) bool {
	return len(p) >= len(parent) && slices.Equal(p[:len(parent)], parent)
}

// Error says why a file cannot be read or edited. It is returned as a pointer.
type Error struct {
	Line  int
	Cause string
}

// Error reads "LINE: cause", to follow a file's name and a colon.
func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Cause) }

// A document is a parsed file. Its edits need the path's parent to exist.
type document interface {
	values() map[string]any
	put(path Path, value any) (text, error)
	remove(path Path) (text, error)
	line(path Path) int
}

func parse(f Format, src []byte) (document, error) {
	if bytes.IndexByte(src, 0) >= 0 || bytes.HasPrefix(src, []byte("\xff\xfe")) || bytes.HasPrefix(src, []byte("\xfe\xff")) {
		return nil, &Error{1, "the file is UTF-16 or binary; save it as UTF-8"}
	}
	body := text(bytes.TrimPrefix(src, []byte(bom)))
	switch f {
	case YAML:
		return parseYAML(body)
	case TOML:
		return parseTOML(body)
	default:
		return parseJSON(body)
	}
}

// Decode reads a file into map[string]any, []any, string, bool, float64 and
// nil, whatever its format. Dates become strings, the last of two equal keys
// wins, and a file with no value is an empty map.
func Decode(f Format, src []byte) (map[string]any, error) {
	doc, err := parse(f, src)
	if err == nil {
		return doc.values(), nil
	}
	if f == JSON5 && bytes.IndexByte(src, 0) < 0 {
		return decodeJSON5(bytes.TrimPrefix(src, []byte(bom)))
	}
	return nil, err
}

// Line is the line of the key or list item at path, or 0 if there is none.
func Line(f Format, src []byte, path Path) int {
	doc, err := parse(f, src)
	if err != nil {
		return 0
	}
	return doc.line(path)
}

// Append adds item to the end of the list at path. It creates the list and its
// parents where they are missing or null.
func Append(f Format, src []byte, path Path, item any) ([]byte, error) {
	doc, err := parse(f, src)
	if err != nil {
		return nil, err
	}
	list, _ := Get(doc.values(), path...).([]any)
	return set(f, src, doc, path.with(len(list)), item)
}

// Set replaces the value at path, or creates its key and any missing parents.
func Set(f Format, src []byte, path Path, value any) ([]byte, error) {
	doc, err := parse(f, src)
	if err != nil {
		return nil, err
	}
	return set(f, src, doc, path, value)
}

func set(f Format, src []byte, doc document, path Path, value any) ([]byte, error) {
	if len(path) == 0 {
		return nil, errors.New("edit: empty path")
	}
	old, value := doc.values(), ordered(value)
	// Parents that are missing become part of the value.
	for len(path) > 1 && Get(old, path[:len(path)-1]...) == nil {
		if key, ok := path[len(path)-1].(string); ok {
			value = Object{{key, value}}
		} else if path[len(path)-1] == 0 {
			value = []any{value}
		} else {
			return nil, &Error{1, path.String() + " does not exist"}
		}
		path = path[:len(path)-1]
	}
	parent, step := path[:len(path)-1], path[len(path)-1]
	if cause := misfit(Get(old, parent...), step); cause != "" {
		return nil, &Error{max(doc.line(parent), 1), parent.String() + " " + cause}
	}
	want := replaced(old, path, Plain(value))
	if reflect.DeepEqual(want, any(old)) {
		return src, nil
	}
	body, err := doc.put(path, value)
	if err != nil {
		return nil, err
	}
	return checked(f, src, doc, body, path, func(map[string]any) any { return want })
}

// misfit says why a container cannot take a value at step, or returns "".
func misfit(container, step any) string {
	index, wantsList := step.(int)
	list, isList := container.([]any)
	_, isObject := container.(map[string]any)
	switch {
	case wantsList && !isList:
		return "is " + Kind(container) + ", not a list"
	case !wantsList && !isObject:
		return "is " + Kind(container) + ", not an object"
	case wantsList && (index < 0 || index > len(list)):
		return fmt.Sprintf("has no item %d", index)
	}
	return ""
}

// Remove takes out the key or list item at path, if there is one, and keeps the
// comments around it. It undoes Append and Set byte for byte, except that an
// explicit null does not come back and an empty JSON file becomes {}.
//
// A YAML block that loses its last entry reads as null, and a TOML table that
// has no header goes with its last key.
func Remove(f Format, src []byte, path Path) ([]byte, error) {
	doc, err := parse(f, src)
	if err != nil {
		return nil, err
	}
	old := doc.values()
	if !has(old, path) {
		return src, nil
	}
	body, err := doc.remove(path)
	if err != nil {
		return nil, err
	}
	return checked(f, src, doc, body, path, func(got map[string]any) any {
		want := without(old, path)
		for p := path[:len(path)-1]; len(p) > 0 && isEmpty(Get(want, p...)) && Get(got, p...) == nil; p = p[:len(p)-1] {
			if has(got, p) {
				return replaced(want, p, nil)
			}
			want = without(want, p)
		}
		return want
	})
}

// checked returns the edited file if it decodes to what was wanted.
func checked(f Format, src []byte, doc document, body text, path Path, want func(got map[string]any) any) ([]byte, error) {
	if bytes.HasPrefix(src, []byte(bom)) {
		body = body.splice(0, 0, bom)
	}
	if got, err := Decode(f, body); err == nil && reflect.DeepEqual(any(got), want(got)) {
		return body, nil
	}
	if bytes.IndexByte(src, '\r') >= 0 && bytes.IndexByte(src, '\n') < 0 {
		return nil, &Error{1, "its lines end in CR alone; save it with LF or CRLF"}
	}
	line := max(doc.line(path), doc.line(path[:len(path)-1]), 1)
	return nil, &Error{line, "cannot edit " + path.String() + " without changing something else; edit it by hand"}
}
