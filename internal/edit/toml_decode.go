package edit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// An origin is how a table came to be, which decides what may add to it.
type origin int

const (
	implied origin = iota // by the header of a table inside it
	byHeader
	byArrayHeader
	byDottedKey
)

type table struct {
	origin origin
	values map[string]any
	open   map[string]*table // those of its tables that may still grow
}

// parseTOML stands in for toml.Unmarshal, whose time is quadratic in the number
// of sibling tables. Codex writes a table for every project.
func parseTOML(t text) (*tomlFile, error) {
	var parser unstable.Parser
	parser.Reset(t)
	root := &table{values: map[string]any{}}
	current := root
	for parser.NextExpression() {
		var err error
		expr := parser.Expression()
		if expr.Kind == unstable.KeyValue {
			err = current.assign(expr)
		} else {
			current, err = root.header(expr)
		}
		if err != nil {
			_, start, _ := tomlKeys(expr)
			return nil, &Error{t.line(start), strings.TrimPrefix(err.Error(), "toml: ")}
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// The highlight is a slice of the text.
		return nil, &Error{t.line(min(max(cap(t)-cap(syntax.Highlight), 0), len(t))), syntax.Message}
	}
	return &tomlFile{t, root.values}, parser.Error()
}

func (t *table) header(expr *unstable.Node) (_ *table, err error) {
	for it := expr.Key(); err == nil && it.Next(); {
		how := implied
		if it.IsLast() && expr.Kind == unstable.ArrayTable {
			how = byArrayHeader
		} else if it.IsLast() {
			how = byHeader
		}
		t, err = t.enter(string(it.Node().Data), how)
	}
	return t, err
}

func (t *table) enter(key string, how origin) (*table, error) {
	kid := t.open[key]
	old, taken := t.values[key]
	switch {
	case !taken, kid != nil && how == byArrayHeader && kid.origin == how:
	case kid != nil && (how == implied || how == byDottedKey && kid.origin == how):
		return kid, nil
	case kid != nil && how == byHeader && kid.origin == implied:
		kid.origin = how
		return kid, nil
	default:
		return nil, definedTwice(key)
	}
	if t.open == nil {
		t.open = map[string]*table{}
	}
	kid = &table{origin: how, values: map[string]any{}}
	t.open[key], t.values[key] = kid, kid.values
	if how == byArrayHeader {
		list, _ := old.([]any)
		t.values[key] = append(list, kid.values)
	}
	return kid, nil
}

func (t *table) assign(pair *unstable.Node) (err error) {
	for it := pair.Key(); err == nil && it.Next(); {
		key := string(it.Node().Data)
		if !it.IsLast() {
			t, err = t.enter(key, byDottedKey)
		} else if _, taken := t.values[key]; taken {
			err = definedTwice(key)
		} else {
			t.values[key], err = tomlValue(pair.Value())
		}
	}
	return err
}

func definedTwice(key string) error { return fmt.Errorf("%s is defined twice", tomlKey(key)) }

func tomlValue(v *unstable.Node) (_ any, err error) {
	switch v.Kind {
	case unstable.String:
		return string(v.Data), nil
	case unstable.Bool:
		return string(v.Data) == "true", nil
	case unstable.Array:
		list := []any{}
		for it := v.Children(); err == nil && it.Next(); {
			var item any
			item, err = tomlValue(it.Node())
			list = append(list, item)
		}
		return list, err
	case unstable.InlineTable:
		inline := &table{values: map[string]any{}}
		for it := v.Children(); err == nil && it.Next(); {
			err = inline.assign(it.Node())
		}
		return inline.values, err
	default: // a number or a date
		var pair map[string]any
		err = toml.Unmarshal(append([]byte("v="), v.Data...), &pair)
		return Plain(pair["v"]), err
	}
}
