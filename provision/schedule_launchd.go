package provision

import (
	"fmt"
	"html"
	"os"
	"strings"

	"github.com/guardrails/guardrails/assets"
	"github.com/guardrails/guardrails/internal/host"
)

const launchdLabel = "guardrails.check"

func plistPath(h host.Host) string { return h.Path("Library", "LaunchAgents", launchdLabel+".plist") }

func launchdDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

// launchdAgent ticks: launchd's own interval starts afresh at each login, so a long one would never end.
func launchdAgent(h host.Host, s Schedule) map[string][]byte {
	text := func(value string) string { return "<string>" + html.EscapeString(value) + "</string>" }
	pair := func(assignment string) string {
		name, value, _ := strings.Cut(assignment, "=")
		return "<key>" + name + "</key>" + text(value)
	}
	const line = "\n    "
	return map[string][]byte{plistPath(h): assets.Render("units/"+launchdLabel+".plist",
		"@COMMAND@", joined(s.command(h, s.tick()), text, line), "@ENVIRONMENT@", joined(environment(h), pair, line),
		"@HOME@", text(h.Home), "@SECONDS@", fmt.Sprint(s.tick().Seconds()))}
}

func startAgent(h host.Host, _ Schedule, changed bool) (bool, error) {
	if _, err := tool(h, "", "launchctl", "print", launchdDomain()+"/"+launchdLabel); err == nil && !changed {
		return false, nil
	}
	_ = stopAgent(h)
	_, err := tool(h, "", "launchctl", "bootstrap", launchdDomain(), plistPath(h))
	return true, err
}

func stopAgent(h host.Host) error {
	_, _ = tool(h, "", "launchctl", "bootout", launchdDomain(), plistPath(h)) // fails if it is not loaded
	return nil
}
