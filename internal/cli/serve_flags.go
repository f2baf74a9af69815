package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"reflect"
	"strings"

	"satchel/internal/auth"
	"satchel/internal/httpapi"
	"satchel/resolvers"
)

// accessFlags say who may call a server, and how.
type accessFlags struct {
	AlsoAccept       string        `name:"jwt-also-accept" env:"SATCHEL_JWT_ALSO_ACCEPT" placeholder:"SECRET" help:"A second secret whose tokens are valid, while changing secrets."`
	Provider         providerFlags `embed:""`
	Origins          []string      `name:"allow-origin" env:"SATCHEL_ALLOW_ORIGIN" placeholder:"ORIGIN" help:"Other sites whose pages may call the API, such as https://game.example.com."`
	PlayerOperations string        `env:"SATCHEL_PLAYER_OPERATIONS" placeholder:"DIR" help:"Let players run only the operations in this folder's .graphql files."`
	Certificate      string        `name:"tls-cert" env:"SATCHEL_TLS_CERT" placeholder:"FILE" help:"Serve HTTPS with this certificate chain, as PEM. A renewal needs no restart."`
	Key              string        `name:"tls-key" env:"SATCHEL_TLS_KEY" placeholder:"FILE" help:"The certificate's private key, as PEM."`
}

// providerFlags are the fields of an [auth.Provider].
type providerFlags struct {
	KeysURL       string   `name:"jwks-url" env:"SATCHEL_JWKS_URL" placeholder:"URL" help:"Also accept tokens signed with an identity provider's keys."`
	Secret        string   `name:"jwks-secret" env:"SATCHEL_JWKS_SECRET" placeholder:"SECRET" help:"Also accept tokens signed with an identity provider's HS256 secret."`
	Issuer        string   `name:"jwks-issuer" env:"SATCHEL_JWKS_ISSUER" placeholder:"ISS" help:"The issuer that those tokens must have."`
	Audiences     []string `name:"jwks-audience" env:"SATCHEL_JWKS_AUDIENCE" placeholder:"AUD" help:"The audiences of which those tokens must have one."`
	AudienceClaim string   `name:"jwks-audience-claim" env:"SATCHEL_JWKS_AUDIENCE_CLAIM" placeholder:"NAME" help:"The claim that holds their audience, such as client_id (default: aud)."`
	PlayerClaim   string   `name:"jwks-player-claim" env:"SATCHEL_JWKS_PLAYER_CLAIM" placeholder:"NAME" help:"The claim that holds a player's id (default: sub)."`
	RoleClaim     string   `name:"jwks-role-claim" env:"SATCHEL_JWKS_ROLE_CLAIM" placeholder:"NAME" help:"The claim that holds their role (default: all are players')."`
}

// loadFlags say how much a server takes on.
type loadFlags struct {
	PlayerRate   uint32 `env:"SATCHEL_PLAYER_RATE" default:"100" placeholder:"N" help:"Requests a second for each player's tokens, or 0 for any number. A costly request counts as many (default: ${default})."`
	MaxInFlight  uint32 `env:"SATCHEL_MAX_IN_FLIGHT" placeholder:"N" help:"Requests at once, past which the rest are UNAVAILABLE (default: 4096)."`
	MemoryBudget uint32 `env:"SATCHEL_MEMORY_BUDGET" default:"256" placeholder:"MIB" help:"Memory that requests may hold together, in MiB (default: ${default})."`
}

func (f *accessFlags) configure(ctx context.Context, config *httpapi.Config) (err error) {
	for _, origin := range f.Origins {
		if parsed, err := url.Parse(origin); origin != "*" && (err != nil || origin != parsed.Scheme+"://"+parsed.Host) {
			return errors.New("--allow-origin takes a scheme and a host with nothing after them, such as https://game.example.com")
		}
	}
	config.Origins = f.Origins
	if f.PlayerOperations != "" {
		if config.PlayerOperations, err = resolvers.LoadAllowList(os.DirFS(f.PlayerOperations)); err != nil {
			return fmt.Errorf("--player-operations: %w", err)
		}
	}
	if f.AlsoAccept != "" {
		if err := config.Authority.Accept(f.AlsoAccept); err != nil {
			return fmt.Errorf("--jwt-also-accept: %w", err)
		}
	}
	if !reflect.ValueOf(f.Provider).IsZero() {
		if err := config.Authority.Trust(ctx, auth.Provider(f.Provider), config.Log); err != nil {
			return fmt.Errorf("the --jwks flags: %w", err)
		}
	}
	return nil
}

// secure adds TLS to a listener if there is a certificate, and returns its address.
func (f *accessFlags) secure(listener net.Listener, log *slog.Logger) (net.Listener, string, error) {
	address := addressOf(listener)
	if f.Certificate == "" && f.Key == "" {
		return listener, address, nil
	}
	// The error for a file that is not there would repeat a key that was given in place of its path.
	if _, err := os.Stat(f.Key); err != nil || f.Certificate == "" {
		return nil, "", errors.New("--tls-cert and --tls-key go together, and each names a file")
	}
	files := &certificateFiles{chainPath: f.Certificate, keyPath: f.Key, log: log}
	if err := files.load(); err != nil {
		return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	config := &tls.Config{GetCertificate: files.current, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	return tls.NewListener(listener, config), strings.Replace(address, "http:", "https:", 1), nil
}
