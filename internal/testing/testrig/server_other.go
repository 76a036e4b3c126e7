//go:build !linux

package testrig

import "os/exec"

func dieWithParent(*exec.Cmd) {}
