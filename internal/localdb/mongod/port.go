package mongod

import (
	"errors"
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
	address := listener.Addr().(*net.TCPAddr) //nolint:forcetypeassert // a TCP listener has a TCP address
	return address.Port, errors.Join(reserve(listener, address), listener.Close())
}

// reserve leaves a port in TIME_WAIT. mongod can still bind it, but while mongod loads, the system
// will not give it to someone who asks for any port.
func reserve(listener net.Listener, address *net.TCPAddr) error {
	client, err := net.DialTCP("tcp", nil, address)
	if err != nil {
		return err
	}
	defer client.Close() //nolint:errcheck // nothing was sent
	accepted, err := listener.Accept()
	if err != nil {
		return err
	}
	return accepted.Close() // The side that closes first is the one that waits.
}
