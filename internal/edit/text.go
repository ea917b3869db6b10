package edit

import (
	"bytes"
	"slices"
	"strings"
)

// text is a file without its byte order mark. It is never changed in place.
type text []byte

func (t text) splice(from, to int, with string) text {
	return slices.Concat(t[:from], text(with), t[to:])
}

func (t text) hasAt(i int, s string) bool {
	return i >= 0 && i+len(s) <= len(t) && string(t[i:i+len(s)]) == s
}

// eol is the file's line ending.
func (t text) eol() string {
	if t.hasAt(t.lineEnd(0), "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// native gives new text the file's line endings.
func (t text) native(s string) string { return strings.ReplaceAll(s, "\n", t.eol()) }

func (t text) line(i int) int { return 1 + bytes.Count(t[:i], []byte("\n")) }

func (t text) lineStart(i int) int { return bytes.LastIndexByte(t[:i], '\n') + 1 }

// lineEnd is where the line ending after i begins.
func (t text) lineEnd(i int) int {
	n := bytes.IndexByte(t[i:], '\n')
	if n < 0 {
		return len(t)
	}
	return max(i, t.beforeEOL(i+n+1))
}

// beforeEOL steps back over a line ending that ends at i.
func (t text) beforeEOL(i int) int {
	switch {
	case t.hasAt(i-2, "\r\n"):
		return i - 2
	case t.hasAt(i-1, "\n"):
		return i - 1
	}
	return i
}

// afterEOL steps over a line ending that begins at i.
func (t text) afterEOL(i int) int {
	switch {
	case t.hasAt(i, "\r\n"):
		return i + 2
	case t.hasAt(i, "\n"):
		return i + 1
	}
	return i
}

func (t text) skip(i int, chars string) int { return len(t) - len(bytes.TrimLeft(t[i:], chars)) }

func (t text) skipSpaces(i int) int { return t.skip(i, " \t") }

// skipComments steps over spaces and comments, and stops at a line ending. No
// token starts like a comment of another format, so it serves all three.
func (t text) skipComments(i int) int {
	for {
		i = t.skipSpaces(i)
		if t.hasAt(i, "#") || t.hasAt(i, "//") {
			return t.lineEnd(i)
		}
		if !t.hasAt(i, "/*") {
			return i
		}
		n := bytes.Index(t[i+2:], []byte("*/"))
		if n < 0 {
			return i
		}
		i += n + len("/**/")
	}
}

// nextToken steps over white space and comments.
func (t text) nextToken(i int) int {
	for {
		next := t.skip(t.skipComments(i), "\r\n")
		if next == i {
			return i
		}
		i = next
	}
}

// indent is the white space that starts the line of i.
func (t text) indent(i int) string {
	start := t.lineStart(i)
	return string(t[start:t.skipSpaces(start)])
}

func (t text) startsLine(i int) bool { return t.skipSpaces(t.lineStart(i)) == i }

func (t text) endsLine(i int) bool { return t.skipSpaces(i) == t.lineEnd(i) }

// addLines puts lines below the line of i. The line ending goes in front of
// them, so a file that lacks a final one still does.
func (t text) addLines(i int, lines string) text {
	end := t.lineEnd(i)
	return t.splice(end, end, t.native("\n"+lines))
}

// appendLines puts lines at the end of the file, after gap if it has any others.
func (t text) appendLines(gap, lines string) text {
	if len(t) == 0 {
		return text(lines + "\n")
	}
	return t.addLines(t.beforeEOL(len(t)), gap+lines)
}

// cut undoes addLines. A span that shares a line leaves the rest of it in place.
func (t text) cut(from, to int) text {
	if !t.startsLine(from) || !t.endsLine(to) {
		return t.splice(from, t.skipSpaces(to), "")
	}
	from, to = t.lineStart(from), t.lineEnd(to)
	if from == 0 {
		return t.splice(0, t.afterEOL(to), "")
	}
	return t.splice(t.beforeEOL(from), to, "")
}
