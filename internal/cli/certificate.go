package cli

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"log/slog"
	"os"
	"sync"
)

// certificateFiles are a certificate that can be renewed while a server runs. Reading them
// costs far less than the handshake that asks, and sees every way of replacing a file.
type certificateFiles struct {
	chainPath, keyPath string
	log                *slog.Logger

	mu sync.Mutex
	// chain and key are what was last read, and pair the last of that which was valid.
	chain, key []byte
	pair       *tls.Certificate
}

// load reports a problem only once, until the files change again.
func (f *certificateFiles) load() error {
	chain, chainErr := os.ReadFile(f.chainPath)
	key, keyErr := os.ReadFile(f.keyPath)
	if f.pair != nil && bytes.Equal(chain, f.chain) && bytes.Equal(key, f.key) {
		return nil
	}
	f.chain, f.key = chain, key
	pair, err := tls.X509KeyPair(chain, key)
	if err = cmp.Or(chainErr, keyErr, err); err == nil {
		f.pair = &pair
	}
	return err
}

func (f *certificateFiles) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.load(); err != nil {
		f.log.Warn("the TLS certificate's files do not load; the last good ones stay in use", "error", err)
	}
	return f.pair, nil
}
