package auth

import (
	"context"
	"time"

	"satchel/inventory"
)

// Role is a token's role claim.
type Role string

// The roles.
const (
	Player   Role = inventory.PlayerRole
	Reader   Role = "reader"
	Designer Role = "designer"
	Support  Role = "support"
	Server   Role = "server"
	Admin    Role = "admin"
)

// roles are in order of rank. Each of the staff may do all that the later ones may, except a designer's work.
var roles = []Role{Admin, Server, Support, Designer, Reader, Player}

// Caller is who a request comes from.
type Caller struct {
	// ID is the token's subject, or the role's name if a token that is not a player's has none.
	ID   string
	Role Role
	// AlsoDesigner says that a provider listed Designer beside a higher role.
	AlsoDesigner bool
	Expires      time.Time

	// token is nil for a caller that a command makes up.
	token *credential
}

// Roles returns the caller's role, and then any other that adds to it.
func (c Caller) Roles() []Role {
	if c.AlsoDesigner {
		return []Role{c.Role, Designer}
	}
	return []Role{c.Role}
}

// EditsCatalog reports whether the caller may change the catalog, and so needs room to upload one.
func (c Caller) EditsCatalog() bool { return c.Role == Admin || c.Role == Designer || c.AlsoDesigner }

type callerKey struct{}

// WithCaller returns a context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the context's caller, or one with no role.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
