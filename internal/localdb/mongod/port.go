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
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback), Port: preferred})
	if err != nil && preferred != 0 {
		return FreePort(0)
	}
	if err != nil {
		return 0, fmt.Errorf("find a port for mongod: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close() //nolint:forcetypeassert // a TCP listener has a TCP address
}
