package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Models of Python, Node, Ruby and Perl. They follow the plain forms only: calls
// to a few well-known functions, with paths built from strings, the home, the
// environment and simple variables.

func interpreter(a *Analysis, c *command) string {
	lang := python
	switch c.key {
	case "node", "deno eval":
		lang = javascript
	case "ruby":
		lang = ruby
	case "perl":
		lang = perl
	}
	text, args := strings.Join(c.values("--eval"), "\n"), c.operands
	switch {
	case c.has("--module"):
		return launches(a, c)
	case c.has("--eval"):
	case c.key == "deno eval" || c.has("--print"):
		text, args = c.operand(0), c.from(1)
	case len(args) == 0:
		text = a.stdin
	default:
		launches(a, c)
		text, args = a.scriptText(args[0]), args[1:]
	}
	if strings.HasPrefix(text, downloaded) {
		a.note("@run-download", c.key)
	}
	if c.has("--in-place") {
		for _, name := range args {
			a.write(name, "")
		}
	}
	return a.code(lang, text, args)
}

// snippet is a program being read.
type snippet struct {
	*Analysis
	lang     language
	args     []string
	tokens   []codeToken
	at       int
	names    map[string]string
	imports  map[string]string // Python's dotted names, by the names that they were imported as
	loopName string
	out      output
}

func (a *Analysis) code(lang language, text string, args []string) string {
	a.bytes += len(text)
	s := snippet{Analysis: a, lang: lang, args: args, tokens: tokenize(lang, text), names: map[string]string{}, imports: map[string]string{}}
	s.out.add(a.opaqueOutput())
	a.stdin = ""
	for s.at < len(s.tokens) && a.err == nil {
		s.statement()
	}
	return s.out.String()
}

func (s *snippet) peek(symbols ...string) bool { return startsWith(s.tokens[s.at:], symbols...) }

func (s *snippet) take(symbols ...string) bool {
	found := s.peek(symbols...)
	if found {
		s.at += len(symbols)
	}
	return found
}

func (s *snippet) statement() {
	first := s.tokens[s.at]
	after := s.tokens[s.at+1:]
	switch {
	case first.kind == symbol && first.text != "(" && first.text != "[":
		s.at++
	case first.kind == identifier && startsWith(after, "=") && !startsWith(after, "=", "="):
		s.at += 2
		s.names[first.text] = s.expression(0)
	case first.kind == identifier && (startsWith(after, "+", "=") || startsWith(after, ".", "=") || startsWith(after, "/", "=")):
		s.at += 3
		s.names[first.text] = s.copyOf(cmp.Or(s.names[first.text], unknown) + strings.Trim(after[0].text, "+.") + s.expression(0))
	case s.lang == python && first.kind == identifier && among(first.text, "from import"):
		s.importNames()
	case first.kind == identifier && among(first.text, "for as") && len(after) > 1 && after[0].kind == identifier:
		s.at += 2
		s.names[after[0].text] = unknown
		if after[1].text == "in" {
			s.at++
			s.names[after[0].text], s.loopName = s.expression(0), after[0].text
		}
	case first.text == "while" && s.forksForever():
		s.note("@fork-bomb", "fork")
		s.at++
	default:
		s.expression(0)
	}
}

// importNames reads Python's `import a as b` and `from a import b, c as d`.
func (s *snippet) importNames() {
	var module, name, previous string
	for ; s.at < len(s.tokens) && !s.peek("\n") && !s.peek(";"); s.at++ {
		switch t := s.tokens[s.at]; {
		case t.kind != identifier || among(t.text, "from as"):
		case t.text == "import":
			module = name
		case previous == "as":
			s.imports[t.text] = name
		case module != "":
			name = module + "." + t.text
			s.imports[t.text] = name
		default:
			name = t.text
		}
		previous = s.tokens[s.at].text
	}
}

// forksForever recognises `fork while fork` and `while True: os.fork()`.
func (s *snippet) forksForever() bool {
	var words []string
	for _, t := range s.tokens[max(0, s.at-1):min(len(s.tokens), s.at+maxValues)] {
		if t.kind == identifier {
			words = append(words, t.text)
		}
	}
	loop := strings.Join(words, " ")
	return strings.HasPrefix(loop, "fork while") || strings.HasSuffix(loop, "while True os fork") || strings.HasSuffix(loop, "while 1 os fork")
}

// expression reads operands joined by + and /, and returns their value. A list
// is an array, and anything that is not followed is unknown.
func (s *snippet) expression(depth int) string {
	value := s.operand(depth)
	for {
		switch {
		case s.take("+"), s.lang == perl && s.take("."):
			value = s.copyOf(value + s.operand(depth))
		case s.take("/"):
			value = s.copyOf(joinPath(value, s.operand(depth)))
		case s.take("%"):
			value = s.fill(value, "%s", elements(s.operand(depth)))
		default:
			return value
		}
	}
}

// fill puts values in place of a format's placeholders.
func (s *snippet) fill(format, placeholder string, values []string) string {
	for _, value := range values[:min(len(values), maxValues)] {
		format = strings.Replace(format, placeholder, value, 1)
	}
	return s.copyOf(strings.ReplaceAll(format, placeholder, unknown))
}

func joinPath(parts ...string) string {
	joined := ""
	for _, part := range parts {
		if joined == "" || path.IsAbs(part) {
			joined = part
		} else {
			joined += "/" + part
		}
	}
	return joined
}

func (s *snippet) operand(depth int) string {
	if s.at >= len(s.tokens) || depth > maxSequence {
		return unknown
	}
	t := s.tokens[s.at]
	if t.kind == symbol && !strings.Contains("([{", t.text) {
		return unknown
	}
	s.at++
	value, name := unknown, ""
	switch t.kind {
	case literal:
		value = t.text
	case template:
		value = s.interpolate(t.text, depth)
	case backticks:
		value = s.childShell(s.interpolate(t.text, depth), nil)
	case identifier:
		if name = cmp.Or(s.imports[t.text], t.text); s.lang != perl && s.at > 1 && startsWith(s.tokens[s.at-2:], ".") {
			name = "." + t.text // a member of something that was not followed
		}
	case symbol:
		s.bindComprehension(depth)
		if value = array(s.list(depth)); t.text == "{" {
			return unknown + value
		}
	}
	return s.postfix(value, name, depth)
}

// postfix follows the members, calls and subscripts of an operand. Name is the
// dotted name so far, whose value is worked out only when the next step is known.
func (s *snippet) postfix(receiver, name string, depth int) string {
	for {
		var args []string
		called := s.take("(") || s.take("[") || name == "$ENV" && s.take("{")
		if called || s.takesBareArguments(name) {
			args = s.arguments(called, depth)
		}
		if name != "" || called {
			if value, ok := s.evaluate(name, receiver, args, called || args != nil); ok || called {
				receiver, name = value, ""
			}
		}
		if called {
			continue
		}
		isMember := s.peek(".") && s.at+1 < len(s.tokens) && s.tokens[s.at+1].kind == identifier && s.tokens[s.at+1].text[0] != '$'
		if !isMember {
			if name != "" {
				return unknown
			}
			return receiver
		}
		name, s.at = path.Ext("." + name)[1:]+"."+s.tokens[s.at+1].text, s.at+2
	}
}

// takesBareArguments recognises Ruby's and Perl's calls without parentheses.
func (s *snippet) takesBareArguments(name string) bool {
	return (s.lang == ruby || s.lang == perl) && s.at < len(s.tokens) && s.tokens[s.at].kind != symbol &&
		among(name[strings.LastIndexByte(name, '.')+1:], "system exec spawn rm_rf rm_r rmtree remove_tree remove_dir unlink chdir")
}

func (s *snippet) arguments(bracketed bool, depth int) []string {
	if bracketed {
		return s.list(depth)
	}
	args := []string{s.expression(depth + 1)}
	for s.take(",") {
		args = append(args, s.expression(depth+1))
	}
	return args
}

// bindComprehension looks ahead in [f(x) for x in items], so that f sees the items.
func (s *snippet) bindComprehension(depth int) {
	start := s.at
	ahead := s.tokens[start:min(len(s.tokens), start+maxSequence)]
	i := slices.Index(ahead, codeToken{identifier, "for"})
	if s.lang != python || depth > 0 || i < 0 || i+2 >= len(ahead) || ahead[i+2].text != "in" || slices.Contains(ahead[:i], codeToken{symbol, "]"}) {
		return
	}
	s.at += i + 3
	items := s.expression(depth + 1)
	if !s.peek("]") { // a condition picks among them
		items = unknown
	}
	s.names[ahead[i+1].text], s.at = items, start
}

// list reads up to a closing bracket. A named item is kept as "…name=value".
func (s *snippet) list(depth int) (items []string) {
	fresh := true
	for s.at < len(s.tokens) && !s.take(")") && !s.take("]") && !s.take("}") {
		start := s.at
		t, after := s.tokens[s.at], s.tokens[s.at+1:]
		var item string
		switch {
		case s.take(","):
			fresh = true
			continue
		case s.take("\n"):
			continue
		case t.kind != symbol && (startsWith(after, ":") || startsWith(after, "=") && !startsWith(after, "=", "=")):
			s.at += 2
			item = unknown + t.text + "=" + s.expression(depth+1)
		default:
			item = s.expression(depth + 1)
		}
		if s.at == start {
			s.at++
		}
		if fresh {
			items = append(items, item)
		} else if !strings.HasPrefix(items[len(items)-1], unknown) {
			items[len(items)-1] = unknown
		}
		fresh = false
	}
	return items
}

// interpolate fills in the expressions of a template string.
func (s *snippet) interpolate(text string, depth int) string {
	opener := [...]string{python: "{", javascript: "${", ruby: "#{", perl: "$", applescript: "{"}[s.lang]
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, opener)
		if escaped, ok := strings.CutSuffix(before, `\`); ok && found {
			out.WriteString(escaped + opener)
			text = after
			continue
		}
		out.WriteString(before)
		if !found {
			return out.String()
		}
		var inside string
		if s.lang == perl {
			inside, text = perlVariable(after)
		} else {
			inside, text, _ = strings.Cut(after, "}")
		}
		inner := snippet{Analysis: s.Analysis, lang: s.lang, args: s.args, tokens: tokenize(s.lang, inside), names: s.names, imports: s.imports}
		out.WriteString(inner.expression(depth + 1))
	}
}

// perlVariable parts what follows a $ in a string into the variable and the rest.
func perlVariable(text string) (variable, rest string) {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	if strings.HasPrefix(text[end:], "{") {
		end = through(text, end, "}")
	}
	return "$" + text[:end], text[end:]
}
