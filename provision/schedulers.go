package provision

import (
	"fmt"
	"html"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardrails/guardrails/assets"
	"github.com/guardrails/guardrails/internal/host"
	"github.com/guardrails/guardrails/internal/wire"
)

const (
	day       = 24 * time.Hour
	timerName = "guardrails-check.timer"
	plistName = "guardrails.check.plist"
	cronMark  = " # guardrails check"
)

func systemdUnits(h host.Host, s Schedule) map[string][]byte {
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	word := func(text string) string { return strings.ReplaceAll(quote(text), "$", "$$") }
	// Only a calendar timer catches up after sleep, so it is used wherever it can express the period.
	when := fmt.Sprintf("OnActiveSec=1min\nOnUnitActiveSec=%ds", int(s.Every.Seconds()))
	for calendar, fits := range map[string]bool{
		"weekly": s.Every == 7*day,
		"daily":  s.Every == day,
		fmt.Sprintf("0/%d:00", int(s.Every.Hours())): s.Every >= time.Hour && s.Every < day && s.Every%time.Hour == 0 && day%s.Every == 0,
	} {
		if fits {
			when = "OnCalendar=" + calendar + "\nPersistent=true"
		}
	}
	const service = "guardrails-check.service"
	return map[string][]byte{
		h.Config("systemd", "user", service): assets.Render("units/"+service,
			"@ENVIRONMENT@", "Environment="+strings.Join(mapped(environment(h), quote), "\nEnvironment="),
			"@COMMAND@", strings.Join(mapped(s.command(h), word), " ")),
		h.Config("systemd", "user", timerName): assets.Render("units/"+timerName, "@WHEN@", when),
	}
}

func startTimer(h host.Host, _ Schedule, changed bool) (bool, error) {
	commands := [][]string{{"enable", "--now", timerName}}
	if changed {
		commands = [][]string{{"daemon-reload"}, commands[0], {"restart", timerName}}
	}
	for _, args := range commands {
		if _, err := tool(h, "", "systemctl", append([]string{"--user"}, args...)...); err != nil {
			return false, err
		}
	}
	return false, nil
}

// stopTimer needs no running systemd: without its units the timer is gone at the next login.
func stopTimer(h host.Host) error {
	_, _ = tool(h, "", "systemctl", "--user", "disable", "--now", timerName)
	_ = os.Remove(h.Config("systemd", "user", "timers.target.wants", timerName))
	return nil
}

func launchdAgent(h host.Host, s Schedule) map[string][]byte {
	text := func(value string) string { return "<string>" + html.EscapeString(value) + "</string>" }
	pair := func(assignment string) string {
		name, value, _ := strings.Cut(assignment, "=")
		return "<key>" + name + "</key>" + text(value)
	}
	when := fmt.Sprintf("<key>StartInterval</key><integer>%d</integer>", int(s.Every.Seconds()))
	if s.Every == day { // a calendar job that falls into sleep runs on waking
		when = "<key>StartCalendarInterval</key><dict><key>Hour</key><integer>12</integer><key>Minute</key><integer>0</integer></dict>"
	}
	return map[string][]byte{plistPath(h): assets.Render("units/"+plistName, "@WHEN@", when,
		"@COMMAND@", strings.Join(mapped(s.command(h), text), ""), "@ENVIRONMENT@", strings.Join(mapped(environment(h), pair), ""))}
}

func plistPath(h host.Host) string { return h.Path("Library", "LaunchAgents", plistName) }

func launchdDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func startAgent(h host.Host, _ Schedule, changed bool) (bool, error) {
	if _, err := tool(h, "", "launchctl", "print", launchdDomain()+"/guardrails.check"); err == nil && !changed {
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

// cronScript holds the command, since a crontab line is too short for a PATH.
// Cron does not catch up, so it ticks often, and the check skips until it is due.
func cronScript(h host.Host, s Schedule) map[string][]byte {
	command := slices.Concat([]string{"/usr/bin/env"}, environment(h, "DBUS_SESSION_BUS_ADDRESS", "DISPLAY"), s.command(h))
	if cronTick(s) != s.Every {
		command = append(command, "--if-older", (s.Every - cronTick(s)/2).String())
	}
	script := "#!/bin/sh\n# Written by guardrails schedule.\nexec " + strings.Join(mapped(command, wire.Quote), " ") + "\n"
	return map[string][]byte{h.State("check.sh"): []byte(script)}
}

// cronTick is the longest step that divides both the hour and the period.
func cronTick(s Schedule) time.Duration {
	tick := time.Hour
	for tick > time.Minute && (time.Hour%tick != 0 || s.Every%tick != 0) {
		tick -= time.Minute
	}
	return tick
}

func startCron(h host.Host, s Schedule, _ bool) (bool, error) {
	script := h.State("check.sh")
	if strings.ContainsAny(script, "\n\\") {
		return false, fmt.Errorf("%q: a crontab cannot hold this path", script)
	}
	minutes := "17"
	if tick := cronTick(s); tick < time.Hour {
		minutes = fmt.Sprintf("*/%d", int(tick.Minutes()))
	}
	// Cron reads % as a newline; outside the quotes, \% is a plain one whether or not cron drops the backslash.
	path := strings.ReplaceAll(wire.Quote(script), "%", `'\%'`)
	return setCronLine(h, minutes+" * * * * /bin/sh "+path+" >/dev/null 2>&1"+cronMark+"\n")
}

// setCronLine puts a line in the place of ours in the user's crontab, and keeps all the others.
func setCronLine(h host.Host, ours string) (changed bool, err error) {
	if ours == "" && h.LookPath("crontab") == "" {
		return false, nil
	}
	before, err := tool(h, "", "crontab", "-l")
	if err != nil && !strings.Contains(err.Error(), "no crontab") && !strings.Contains(err.Error(), "No such file") {
		return false, err
	}
	var after strings.Builder
	for line := range strings.Lines(before) {
		if line = strings.TrimSuffix(line, "\n"); strings.HasSuffix(line, cronMark) {
			after.WriteString(ours)
			ours = ""
		} else {
			after.WriteString(line + "\n")
		}
	}
	if after.WriteString(ours); after.String() == before {
		return false, nil
	}
	_, err = tool(h, after.String(), "crontab", "-")
	return true, err
}
