package mongod

import (
	"os"
	"syscall"
)

// The statuses with which Windows ends a program that cannot run.
const (
	statusIllegalInstruction = 0xC000001D
	statusDLLNotFound        = 0xC0000135
	statusEntryPointNotFound = 0xC0000139
)

// DescribeExit says how mongod ended, and what to do if it was one of the ways in which it prints nothing.
func DescribeExit(state *os.ProcessState) string {
	status, _ := state.Sys().(syscall.WaitStatus)
	return state.String() + adviceFor(uint32(state.ExitCode()), status.Signal())
}

func adviceFor(exitCode uint32, signal syscall.Signal) string {
	switch {
	case exitCode == statusDLLNotFound, exitCode == statusEntryPointNotFound:
		return "; mongod needs the Microsoft Visual C++ Redistributable: install https://aka.ms/vs/17/release/vc_redist.x64.exe"
	case exitCode == statusIllegalInstruction, signal == syscall.SIGILL:
		return "; mongod needs a processor with AVX, or ARMv8.2-A: in a virtual machine, pass the host's through"
	}
	return ""
}
