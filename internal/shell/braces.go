package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBraceParts = 1 << 14 // in all the words that one word expands to
	maxSequence   = 32
)

// braces expands {a,b} and {1..3}. An unknown word stands for those past the limits.
func (a *Analysis) braces(word *syntax.Word) [][]syntax.WordPart {
	split := *word
	if !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{word.Parts}
	}
	limit := maxBraceParts
	if a.weary() {
		limit = maxSequence
	}
	size := max(1, int(word.End().Offset())-int(word.Pos().Offset()))
	words, complete := a.braceProduct(split.Parts, max(2, min(limit/len(split.Parts), baseBytes/size)))
	a.steps += len(words) * len(split.Parts) / maxSequence
	a.bytes += len(words) * size
	if !complete {
		words = append(words, []syntax.WordPart{&syntax.Lit{Value: unknown}})
	}
	for i, parts := range words {
		words[i] = joinLeadingLiterals(parts)
	}
	return words
}

func (a *Analysis) braceProduct(parts []syntax.WordPart, limit int) (words [][]syntax.WordPart, complete bool) {
	words, complete = [][]syntax.WordPart{nil}, true
	if !a.enter() {
		return words, false
	}
	defer a.leave()
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = a.braceChoices(brace, limit)
		}
		if room := max(1, limit/len(words)); len(choices) > room {
			choices, complete = choices[:room], false
		}
		product := make([][]syntax.WordPart, 0, len(words)*len(choices))
		for _, start := range words {
			if len(choices) > 1 {
				start = slices.Clip(start)
			}
			for _, choice := range choices {
				product = append(product, append(start, choice...))
			}
		}
		words = product
	}
	return words, complete
}

func (a *Analysis) braceChoices(brace *syntax.BraceExp, limit int) (choices [][]syntax.WordPart) {
	if brace.Sequence {
		for _, item := range sequence(brace.Elems) {
			choices = append(choices, []syntax.WordPart{&syntax.Lit{Value: item}})
		}
		return choices
	}
	for _, elem := range brace.Elems {
		words, _ := a.braceProduct(elem.Parts, max(1, limit-len(choices)))
		choices = append(choices, words...)
	}
	return choices
}

func sequence(bounds []*syntax.Word) []string {
	first, last := bounds[0].Lit(), bounds[1].Lit()
	from, fromErr := strconv.Atoi(first)
	to, toErr := strconv.Atoi(last)
	show := strconv.Itoa
	switch {
	case len(bounds) > 2 || first == "" || last == "" || len(first) > 1 && first[0] == '0':
		return []string{unknown}
	case fromErr != nil || toErr != nil:
		from, to = int(first[0]), int(last[0])
		show = func(c int) string { return string(rune(c)) }
	}
	step := 1
	if to < from {
		step = -1
	}
	var items []string
	for ; len(items) < maxSequence; from += step {
		if items = append(items, show(from)); from == to {
			return items
		}
	}
	return append(items, unknown)
}

// joinLeadingLiterals lets a tilde be recognised in ~{,/x} and {~,x}/y.
func joinLeadingLiterals(parts []syntax.WordPart) []syntax.WordPart {
	var text strings.Builder
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			return append([]syntax.WordPart{&syntax.Lit{Value: text.String()}}, parts[i:]...)
		}
		text.WriteString(lit.Value)
	}
	return []syntax.WordPart{&syntax.Lit{Value: text.String()}}
}
