package secret

import (
	"slices"
	"strings"
)

// secretNames are the endings of names whose values are credentials.
var secretNames = []string{
	"token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "authorization", "cookie",
	"apikey", "accesskey", "secretkey", "privatekey", "accountkey", "signingkey", "encryptionkey",
}

const wordEnd = " \t\r\n\"'`\\;&|"

// command remembers the program, which decides what its short options mean.
type command struct{ program string }

// see forgets the program at the end of its command. A quoted & in a URL is
// no such end, so curl is never forgotten.
func (c *command) see(text string, i int) {
	if b := text[i]; c.program != "curl" && (b == ';' || b == '|' || b == '&' || b == '\n' && !strings.HasSuffix(text[:i], `\`)) {
		c.program = ""
	}
}

// byPlace finds a value that the word from start to end marks as a credential.
func (c *command) byPlace(text string, start, end int) span {
	word := text[start:end]
	switch word {
	case "curl", "sshpass", "login", "secret", "redis-cli", "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		c.program = word
	case "aws_secret_access_key", "aws_session_token", "_authToken": // as a word of `aws configure set` or `npm config set`
		if next := skipAny(text, end, " "); next > end && !startsWith(text[next:], "=", ":") {
			return value(text, next, wordEnd)
		}
	case "PASSWORD", "BY": // in SQL
		if startsWith(text[end:], " '") && (word == "PASSWORD" || strings.HasSuffix(text[:start], "IDENTIFIED ")) {
			return value(text, end+1, wordEnd)
		}
	case "pass": // openssl's
		if startsWith(text[end:], ":") {
			return value(text, end+1, wordEnd)
		}
	case "echo", "printf":
		line := text[end:min(len(text), end+256)]
		if _, next, _ := strings.Cut(line[:skipUntil(line, 0, "\n;&")], "|"); strings.Contains(next, "-stdin") || strings.Contains(next, "--with-token") {
			from := skipAny(text, end, " ")
			if startsWith(text[from:], "-n ", "%s ") {
				from += len("-n ")
			}
			return value(text, from, wordEnd)
		}
	case "Bearer":
		if s := value(text, skipAny(text, end, " "), wordEnd); s.to-s.from >= 12 {
			return s
		}
	}
	switch {
	case strings.HasPrefix(text[end:], "://"):
		return urlPassword(text, end+len("://"))
	case word[0] == '-' && start > 0 && text[start-1] <= ' ':
		if s := c.option(text, start, end); s.to > 0 {
			return s
		}
	}
	return assigned(text, word, end)
}

func (c *command) option(text string, start, end int) span {
	word, next := text[start:end], skipAny(text, end, " ")
	switch {
	case c.program == "curl" && (word == "--user" || word == "--proxy-user" || word[len(word)-1] == 'u' && word[1] != '-'):
		return afterColon(text, value(text, skipAny(text, end, " ="), wordEnd))
	case c.program == "curl" && strings.HasPrefix(word, "-u"):
		return afterColon(text, value(text, start+2, wordEnd))
	case strings.HasPrefix(c.program, "m") && strings.HasPrefix(word, "-p"):
		return value(text, start+2, wordEnd)
	case (c.program == "sshpass" || c.program == "login") && strings.HasPrefix(word, "-p"), c.program == "redis-cli" && word == "-a":
		c.program = "" // the next -p is ssh's port
		return value(text, skipAny(text, start+2, " "), wordEnd)
	case next > end && (isSecretName(word) || c.program == "secret" && (word == "--body" || word == "-b")) && !strings.HasPrefix(text[next:], "-"):
		return value(text, next, wordEnd)
	}
	return span{}
}

func isSecretName(word string) bool {
	return strings.HasSuffix(word, "_KEY") || strings.HasSuffix(word, "_PASS") || strings.HasSuffix(word, "_PWD") ||
		word == "_auth" || word == "--pass" ||
		slices.ContainsFunc(secretNames, func(name string) bool { return endsWith(word, name) })
}

// assigned reads NAME=value, NAME: value and "NAME": "value".
func assigned(text, name string, end int) span {
	closed := skip(text, end, func(c byte) bool { return c == '\\' || c == '"' || c == '\'' })
	sign := skip(text, closed, func(c byte) bool { return c == ' ' })
	if sign == len(text) || text[sign] != '=' && text[sign] != ':' || !isSecretName(name) {
		return span{}
	}
	from, stops := skipAny(text, sign+1, " \t"), wordEnd
	switch {
	case text[sign] == '=' && sign == end && from > sign+1: // NAME= command
		return span{}
	case endsWith(name, "cookie"):
		stops = "\r\n\"'\\"
	case text[sign] == ':' && (from > sign+1 || endsWith(name, "authorization")):
		stops = strings.TrimLeft(wordEnd, " \t")
	}
	s := value(text, from, stops)
	if closed > end && text[sign] == ':' && s.from == from { // a JSON number, list or object
		return span{}
	}
	return s
}

// value reads a quoted string, or else up to one of stops. A variable is no secret.
func value(text string, from int, stops string) span {
	s := span{from: from}
	if quote := skipAny(text, from, `\`); quote < len(text) && (text[quote] == '"' || text[quote] == '\'') {
		s.from = quote + 1
		s.to = closingQuote(text, s.from, text[quote], quote-from)
		// The quote ended a JSON string, as in "TOKEN=","next".
		if startsWith(text[s.from:], `,"`, `,\`, "}", "]") {
			return span{}
		}
	}
	if s.to == 0 {
		if startsWith(text[s.from:], "${", "$(", "-----BEGIN") { // a key is found by its form, across lines
			return span{}
		}
		s.to = skipUntil(text, s.from, stops)
	}
	if v := text[s.from:s.to]; v == "" || v == Mask || isVariable(v) {
		return span{s.from, s.from, ""}
	}
	return s
}

func isVariable(v string) bool {
	return startsWith(v, "${", "$(") || v[0] == '$' && skip(v, 1, isWord) == len(v)
}

func startsWith(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// closingQuote finds the quote that is escaped as often as the opening one, or 0.
func closingQuote(text string, i int, quote byte, escapes int) int {
	const longest = 8 << 10
	run := 0
	for end := min(len(text), i+longest); i < end; i++ {
		if text[i] == quote && run%(2*escapes+2) == escapes {
			return i - escapes
		}
		if run++; text[i] != '\\' {
			run = 0
		}
	}
	return 0
}

func urlPassword(text string, from int) span {
	authority := text[from:skipUntil(text, from, " \t\r\n\"'`\\/")]
	user := authority[:max(strings.LastIndexByte(authority, '@'), 0)]
	s := span{from: from, to: from + len(user)}
	if len(user) >= shortest && skip(user, 0, isWord) == len(user) { // a token in the place of the name
		return s
	}
	return afterColon(text, s)
}

// afterColon narrows user:password to the password.
func afterColon(text string, s span) span {
	_, password, _ := strings.Cut(text[s.from:s.to], ":")
	if password == "" || isVariable(password) {
		return span{}
	}
	return span{from: s.to - len(password), to: s.to}
}
