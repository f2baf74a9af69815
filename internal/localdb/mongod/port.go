package mongod

import (
	"fmt"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// Address returns the host and port of the mongod that listens on port.
func Address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// FreePort returns preferred if it is free, and otherwise another free port.
// Zero prefers none.
func FreePort(preferred int) (int, error) {
	listener, err := net.Listen("tcp", Address(preferred))
	if err != nil {
		listener, err = net.Listen("tcp", Address(0))
	}
	if err != nil {
		return 0, fmt.Errorf("find a port for mongod: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
