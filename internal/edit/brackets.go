package edit

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A style writes values between brackets: all of JSON, YAML's flow style and
// TOML's inline values.
type style struct {
	colon, comma string
	pad          string // inside braces on one line
	unit         string // of indentation; with none, a value stays on one line
	key, str     func(string) string
}

func (s style) inline(v any) string {
	s.unit = ""
	return s.value(v, "")
}

// value writes v for a line that starts with indent.
func (s style) value(v any, indent string) string {
	var entries []string
	var brackets, pad string
	switch v := v.(type) {
	case string:
		return s.str(v)
	case Object:
		brackets, pad = "{}", s.pad
		for _, m := range v {
			entries = append(entries, s.entry(m.Key, m.Value, indent+s.unit))
		}
	case []any:
		brackets = "[]"
		for _, item := range v {
			entries = append(entries, s.value(item, indent+s.unit))
		}
	default:
		scalar, _ := json.Marshal(v) // an infinity yields nothing, which fails the check
		return string(scalar)
	}
	if len(entries) == 0 {
		return brackets
	}
	if s.unit == "" {
		return brackets[:1] + pad + strings.Join(entries, s.comma) + pad + brackets[1:]
	}
	newline := "\n" + indent + s.unit
	return brackets[:1] + newline + strings.Join(entries, ","+newline) + "\n" + indent + brackets[1:]
}

func (s style) entry(step, v any, indent string) string {
	if key, ok := step.(string); ok {
		return s.key(key) + s.colon + s.value(v, indent)
	}
	return s.value(v, indent)
}

// put replaces the kid at i of a bracketed parent, or adds one if i is negative.
func (s style) put(t text, parent node, i int, step, v any) text {
	if i < 0 && len(parent.kids) == 0 {
		return s.addFirst(t, parent, step, v)
	}
	if i < 0 {
		return s.addLast(t, parent, step, v)
	}
	old := parent.kids[i]
	if !t.startsLine(old.start) && t.lineEnd(old.from) >= old.to {
		s.unit = ""
	}
	return t.splice(old.from, old.to, t.native(s.value(v, t.indent(old.start))))
}

func (s style) addFirst(t text, parent node, step, v any) text {
	inside, closer := parent.from+1, parent.to-1
	indent := t.indent(parent.from)
	entry := indent + s.unit + s.entry(step, v, indent+s.unit)
	blank := t.skip(inside, " \t\r\n") == closer
	switch {
	case blank && s.unit != "" && t.startsLine(parent.start):
		// Any white space stays behind the new lines, so that remove restores it.
		return t.splice(inside, inside, t.native("\n"+entry+"\n"+indent))
	case t.startsLine(closer):
		if s.unit == "" {
			entry = indent + "  " + strings.TrimLeft(entry, " \t")
		}
		return t.addLines(t.beforeEOL(t.lineStart(closer)), entry)
	}
	s.unit = ""
	return t.splice(closer, closer, s.entry(step, v, ""))
}

func (s style) addLast(t text, parent node, step, v any) text {
	last := parent.kids[len(parent.kids)-1]
	if !t.startsLine(last.start) {
		s.unit = ""
		if len(parent.kids) > 1 {
			s.comma = ","
			if t.hasAt(last.start-1, " ") {
				s.comma = ", "
			}
		}
		return t.splice(last.to, last.to, s.comma+s.entry(step, v, ""))
	}
	indent := t.indent(last.start)
	entry := "\n" + indent + s.entry(step, v, indent)
	at, comma := last.to, ","
	if trailing := t.commaAfter(last); trailing >= 0 {
		at, comma, entry = trailing+1, "", entry+","
	}
	// A comment at the end of the line stays with its own entry.
	if end := t.skipComments(at); t.endsLine(end) {
		at = end
	}
	return t.splice(at, at, t.native(entry)).splice(last.to, last.to, comma)
}

// commaAfter is the place of the comma that follows n, or -1.
func (t text) commaAfter(n node) int {
	if i := t.nextToken(n.to); t.hasAt(i, ",") {
		return i
	}
	return -1
}

// remove undoes put: it takes out the kid at i and one comma.
func (s style) remove(t text, parent node, i int) text {
	n := parent.kids[i]
	own, previous := t.commaAfter(n), -1
	if i > 0 {
		previous = t.commaAfter(parent.kids[i-1])
	}
	if previous >= 0 && t.skipSpaces(previous+1) == n.start {
		return t.splice(previous, n.to, "")
	}
	// The closing bracket may go back to the line above, if no comment ends that.
	joins := t.lineStart(n.start) == t.afterEOL(t.skipSpaces(max(previous, parent.from)+1))
	if own >= 0 {
		t = t.splice(own, own+1, "")
		parent.to--
	}
	indent := t.indent(parent.from)
	below := t.afterEOL(n.to)
	switch {
	case !t.startsLine(n.start):
		t = t.cut(n.start, n.to)
	case s.unit != "" && len(parent.kids) == 1 && t.afterEOL(parent.from+1) == t.lineStart(n.start) &&
		below > n.to && t.hasAt(below, indent) && len(bytes.TrimSpace(t[below:parent.to-1])) == 0:
		t = t.splice(parent.from+1, below+len(indent), "")
	case joins && t.skipSpaces(n.to) == parent.to-1:
		t = t.splice(t.beforeEOL(t.lineStart(n.start)), n.to, "")
	default:
		t = t.cut(n.start, n.to)
	}
	if own < 0 && previous >= 0 {
		t = t.splice(previous, previous+1, "")
	}
	return t
}
