package shell

import "strings"

// language is one of those whose one-liners are read.
type language int

const (
	python language = iota
	javascript
	ruby
	perl
	applescript
)

type tokenKind int

const (
	symbol tokenKind = iota
	identifier
	literal
	template  // a string with expressions in it
	backticks // a shell command
)

type codeToken struct {
	kind tokenKind
	text string
}

// tokenize cuts a program just well enough to tell its calls from its strings
// and comments.
func tokenize(lang language, text string) (tokens []codeToken) {
	comment := "#"
	if lang == javascript {
		comment = "//"
	}
	for text != "" {
		size := 1
		switch c := text[0]; {
		case c == ' ' || c == '\t' || c == '\r':
		case strings.HasPrefix(text, comment):
			size = max(1, len(strings.TrimSuffix(text[:through(text, 1, "\n")], "\n")))
		case lang == javascript && strings.HasPrefix(text, "/*"):
			size = through(text, 2, "*/")
		case c == '"' || c == '\'' || c == '`':
			prefix := ""
			if n := len(tokens) - 1; n >= 0 && tokens[n].kind == identifier && among(tokens[n].text, stringPrefixes(lang)) {
				prefix, tokens = tokens[n].text, tokens[:n]
			}
			var t codeToken
			t, size = stringToken(lang, prefix, text)
			tokens = append(tokens, t)
		case c == '/' && lang != python && expectsOperand(tokens):
			_, size = delimited(text)
			tokens = append(tokens, codeToken{literal, unknown})
		case isWordByte(c), c == '%' && lang == ruby:
			for size < len(text) && isWordByte(text[size]) {
				size++
			}
			t, more := wordToken(lang, text[:size], text[size:])
			tokens, size = append(tokens, t), size+more
		case strings.HasPrefix(text, "::"), strings.HasPrefix(text, "->"):
			size = 2
			tokens = append(tokens, codeToken{symbol, "."})
		default:
			tokens = append(tokens, codeToken{symbol, text[:1]})
		}
		text = text[size:]
	}
	return tokens
}

func stringPrefixes(lang language) string {
	return [...]string{python: "f r b u rb fr rf", javascript: "$", applescript: ""}[lang] // $`…` is Bun's and zx's shell
}

// expectsOperand tells the slash that opens a regular expression from a division.
func expectsOperand(before []codeToken) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return last.kind == symbol && !strings.Contains(")]}<", last.text) ||
		last.kind == identifier && among(last.text, "if unless while and or not return split grep when")
}

// wordToken reads a word, and the text after it if the word is one of Perl's or
// Ruby's ways to quote.
func wordToken(lang language, word, rest string) (t codeToken, size int) {
	quotes := lang == perl && among(word, "q qq qx qw qr m s y tr") || lang == ruby && among(word, "%q %Q %x %w %r")
	if !quotes || rest == "" || !strings.Contains("/({[<|#!@:~", rest[:1]) {
		return codeToken{identifier, word}, 0
	}
	body, size := delimited(rest)
	switch word {
	case "qx", "%x":
		return codeToken{backticks, body}, size
	case "q", "qq", "%q", "%Q":
		return codeToken{template, body}, size
	case "s", "y", "tr":
		if rest[size-1] == rest[0] {
			size-- // one delimiter closes the pattern and opens the replacement
		}
		if size < len(rest) {
			_, more := delimited(rest[size:])
			size += more
		}
	}
	return codeToken{literal, unknown}, size
}

// delimited reads what stands between the first character and its partner, or the line's end.
func delimited(text string) (body string, size int) {
	closer := text[0]
	if i := strings.IndexByte("({[<", closer); i >= 0 {
		closer = ")}]>"[i]
	}
	depth := 1
	for size = 1; size < len(text) && text[size] != '\n'; size++ {
		switch text[size] {
		case '\\':
			size++
		case closer:
			if depth--; depth == 0 {
				return text[1:size], size + 1
			}
		case text[0]:
			depth++
		}
	}
	size = min(size, len(text))
	return text[1:size], size
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

func stringToken(lang language, prefix, text string) (t codeToken, size int) {
	closer := text[:1]
	if lang == python && len(text) > 2 && text[1] == text[0] && text[2] == text[0] {
		closer = text[:3]
	}
	// Elsewhere a quote that its line does not close is part of a regular expression.
	multiline := len(closer) == 3 || closer == "`" || lang == ruby || lang == perl
	end := len(closer)
	for end < len(text) && !strings.HasPrefix(text[end:], closer) && (multiline || text[end] != '\n') {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(text))
	t = codeToken{literal, text[len(closer):end]}
	if !strings.Contains(prefix, "r") {
		t.text = decodeEscapes(t.text)
	}
	switch {
	case closer == "`" && (lang != javascript || prefix == "$"):
		t.kind = backticks
	case closer == "`", strings.Contains(prefix, "f"), closer == `"` && (lang == ruby || lang == perl):
		t.kind = template
	}
	if strings.HasPrefix(text[end:], closer) {
		end += len(closer)
	}
	return t, end
}

func startsWith(tokens []codeToken, symbols ...string) bool {
	for i, text := range symbols {
		if i >= len(tokens) || tokens[i].kind != symbol || tokens[i].text != text {
			return false
		}
	}
	return true
}
