//go:build !unix

package e2e

import "os/exec"

func ownGroup(*exec.Cmd) {}
