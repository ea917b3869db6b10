package guard_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/guardrails/guardrails/patterns"
)

var updatePolicy = flag.Bool("update-policy", false, "rewrite the rule reference in docs/policy.md")

func ruleTable(heading, text string) string {
	code := func(commands []string) string {
		return "`" + strings.ReplaceAll(strings.Join(commands, "`<br>`"), "|", `\|`) + "`"
	}
	table := "\n### " + heading + "\n\n| Rule | Why | Blocks | Allows |\n|---|---|---|---|\n"
	for _, r := range ownRules(text).Rules {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", r.ID, r.Why, code(r.Block), code(r.Allow))
	}
	return table
}

func TestTheRuleReferenceIsCurrent(t *testing.T) {
	const path, marker = "../../docs/policy.md", "<!-- Generated: go test ./internal/guard -run RuleReference -update-policy -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), marker)
	want += marker
	for _, group := range strings.Split(patterns.Defaults(), "\n# == ")[1:] {
		if heading, text, _ := strings.Cut(group, "\n"); text != "" {
			want += ruleTable(heading, text)
		}
	}
	for _, name := range patterns.Packs() {
		text, _ := patterns.Pack(name)
		want += ruleTable("Pack `"+name+"`", text)
	}
	if *updatePolicy {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/policy.md is out of date; run this test with -update-policy")
	}
}
