package auth

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	minSecretBytes   = 32
	minSecretVariety = 8
	secretFile       = "jwt-secret"
	howToMakeASecret = "make one with: openssl rand -hex 32"
)

func checkSecret(secret string) error {
	if len(secret) < minSecretBytes {
		return fmt.Errorf("the JWT secret is weak: it has %d bytes and needs %d; %s", len(secret), minSecretBytes, howToMakeASecret)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values([]byte(secret)))); len(distinct) < minSecretVariety {
		return fmt.Errorf("the JWT secret is weak: it has only %d different characters; %s", len(distinct), howToMakeASecret)
	}
	return nil
}

// StoredSecret returns the secret kept in a data folder, generating it the first time.
func StoredSecret(dataDir string) (string, error) {
	path := filepath.Join(dataDir, secretFile)
	secret, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = generateSecret(path); err == nil {
			secret, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("keep the JWT secret: %w", err)
	}
	return strings.TrimSpace(string(secret)), nil
}

// generateSecret links a finished file into place, so that commands started together agree on one secret.
func generateSecret(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	defer os.Remove(draft) //nolint:errcheck // a leftover draft is harmless
	if err := os.WriteFile(draft, []byte(rand.Text()+rand.Text()), 0o600); err != nil {
		return err
	}
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
