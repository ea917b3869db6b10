//go:build system

package fleet

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/guardrails/guardrails/internal/trial"
)

// serve starts a server on a free port of loopback, for as long as the test runs.
func serve(h *trial.Home, program string, args ...string) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.Must(err)
	address = listener.Addr().String()
	h.Must(listener.Close())
	server := h.Command(trial.Need(h.T, program), append(args, "--log.level=error", "--web.listen-address="+address)...)
	server.Stderr = os.Stderr
	h.Must(server.Start())
	h.T.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	return address
}

func TestDriftIsVisibleInPrometheus(t *testing.T) {
	t.Parallel()
	h := trial.Named(t, "home")
	h.Run(0, "install", "--agent", "claude")
	h.Write("alerts.yml", read(t, "alerts.yml"))
	exporter := serve(h, "prometheus-node-exporter", "--collector.disable-defaults", "--collector.textfile", "--collector.textfile.directory="+h.Dir)
	h.Write("prometheus.yml", fmt.Sprintf(`
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [alerts.yml]
scrape_configs: [{job_name: node, static_configs: [{targets: [%q]}]}]`, exporter))
	prometheus := serve(h, "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path="+h.Path("data"))
	await := func(query string) {
		t.Helper()
		var result trial.Result
		for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(result.Stdout, " => "); time.Sleep(250 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s has no result: %s", query, result)
			}
			result = h.Exec("", trial.Need(t, "promtool"), "query", "instant", "http://"+prometheus, query)
		}
	}
	const guarded, alert = `guardrails_agent_guarded{user="dev",agent="claude"}`, `ALERTS{alertname="GuardrailsAgentUnguarded",agent="claude"}`

	h.Run(0, "check", "--output", "guardrails.prom")
	await(guarded + " == 1")

	h.Write("~/.claude/settings.json", "{}")
	h.Run(1, "check", "--output", "guardrails.prom")
	await(guarded + " == 0")
	await(alert)

	h.Run(0, "check", "--fix", "--output", "guardrails.prom")
	trial.Has(t, h.Read("~/.claude/settings.json"), "deny-dangerous.sh")
	await(guarded + " == 1")
	await("guardrails_repaired_files == 1")
	await("absent(" + alert + ")")
}
