// Command guardrails puts one command guard into every coding agent on a
// workstation, keeps it there, and proves that it works.
package main

import (
	"os"

	"github.com/guardrails/guardrails/internal/cli"
	"github.com/guardrails/guardrails/internal/host"
	_ "github.com/guardrails/guardrails/internal/stack" // for a quicker start
)

func main() {
	// Without these the hook must still answer, so the commands that need them complain.
	home, _ := os.UserHomeDir()
	dir, _ := os.Getwd()
	os.Exit(cli.Main(&cli.Process{
		Host:  host.Host{Home: home, Dir: dir, Env: os.Environ()},
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}, os.Args[1:]))
}
