// Package secret finds credentials in text, and redacts them. It makes one pass
// over the words and compiles nothing, because the hook runs it on every write.
package secret

import "strings"

// Mask is what Redact leaves in the place of a credential.
const Mask = "[redacted]"

// Finding is the place of a credential. It never holds the value.
type Finding struct {
	Kind string // "GitHub token", say
	Line int
}

// A span is a credential's place. One without a kind is only likely to be a
// credential: enough to redact it, but not to refuse a write.
type span struct {
	from, to int
	kind     string
}

// Find lists the credentials that their form gives away. Placeholders pass.
func Find(text string) []Finding {
	var findings []Finding
	line, counted := 1, 0
	scan(text, false, func(s span) {
		if s.kind != "" {
			line, counted = line+strings.Count(text[counted:s.from], "\n"), s.from
			findings = append(findings, Finding{s.kind, line})
		}
	})
	return findings
}

// Redact masks what Find finds, and any value that its name or its place marks
// as a credential. The text may be JSON, or hold JSON escapes.
func Redact(text string) string {
	var out strings.Builder
	copied := 0
	scan(text, true, func(s span) {
		out.WriteString(text[copied:s.from])
		out.WriteString(Mask)
		copied = s.to
	})
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Redactor returns a Redact that also masks the credentials of some sources,
// wherever they stand.
func Redactor(sources ...string) func(string) string {
	const shortest, most = 6, 1000 // a shorter value is too likely a common word as well
	var pairs []string
	for _, source := range sources {
		scan(source, true, func(s span) {
			if s.to-s.from >= shortest && len(pairs) < 2*most {
				value := source[s.from:s.to]
				pairs = append(pairs, value, Mask, strings.ReplaceAll(value, " ", "␣"), Mask) // as a fact spells it
			}
		})
	}
	known := strings.NewReplacer(pairs...)
	return func(text string) string { return Redact(known.Replace(text)) }
}

// scan reports spans in order, and none overlap.
func scan(text string, eager bool, found func(span)) {
	var c command
	for i := 0; i < len(text); {
		if !isWord(text[i]) {
			if eager {
				c.see(text, i)
			}
			if isEscapedSpace(text, i) {
				i++
			}
			i++
			continue
		}
		end := skip(text, i, isWord)
		s := byForm(text, i, end)
		if eager && s.to == 0 {
			s = c.byPlace(text, i, end)
		}
		if eager && s.to == 0 {
			s = withinWord(text, i, end)
		}
		if s.from < s.to {
			found(s)
		}
		i = max(end, s.to)
	}
}

func skip(text string, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}

func skipAny(text string, i int, chars string) int {
	return len(text) - len(strings.TrimLeft(text[i:], chars))
}

func skipUntil(text string, i int, chars string) int {
	if n := strings.IndexAny(text[i:], chars); n >= 0 {
		return i + n
	}
	return len(text)
}

func isEscapedSpace(text string, i int) bool {
	return text[i] == '\\' && i+1 < len(text) && (text[i+1] == 'n' || text[i+1] == 'r' || text[i+1] == 't')
}

func isUpper(c byte) bool  { return c-'A' < 26 || c-'0' < 10 }
func isAlnum(c byte) bool  { return c|0x20-'a' < 26 || c-'0' < 10 }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isDotted(c byte) bool { return isWord(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
