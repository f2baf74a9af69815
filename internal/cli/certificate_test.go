//go:build unix

package cli_test

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// selfSigned returns a certificate for 127.0.0.1 and its key, and adds it to those that are trusted.
func selfSigned(t *testing.T, serial int64, trusted *x509.CertPool) (certificate, key string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	succeed(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(nil, template, template, public, private)
	succeed(t, err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	succeed(t, err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	trusted.AppendCertsFromPEM(chain)
	return string(chain), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

func TestTLSServesHTTP2AndFollowsARenewal(t *testing.T) {
	t.Parallel()
	sh, _ := onSharedMongo(t)
	trusted, token := x509.NewCertPool(), sh.token("--role", "admin")
	first, firstKey := selfSigned(t, 1, trusted)
	second, secondKey := selfSigned(t, 2, trusted)
	flags := []string{"--tls-cert", sh.write("cert.pem", first), "--tls-key", sh.write("key.pem", secondKey)}
	sh.refuses("does not match", flags...)
	sh.write("key.pem", firstKey)
	s := sh.serve(flags...)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true, DisableKeepAlives: true}}
	servedSerial := func() int64 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", strings.NewReader(`{"query": "{ __typename }"}`))
		succeed(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
		response, err := client.Do(request)
		succeed(t, err)
		body, err := io.ReadAll(response.Body)
		equal(t, err, response.Body.Close())
		equal(t, response.Proto+string(body), "HTTP/2.0:\n\nevent: next\ndata: {\"data\":{\"__typename\":\"Query\"}}\n\nevent: complete\ndata:\n\n")
		return response.TLS.PeerCertificates[0].SerialNumber.Int64()
	}
	equal(t, servedSerial(), 1)

	sh.write("cert.pem", second)
	equal(t, servedSerial(), 1)
	equal(t, servedSerial(), 1)
	sh.write("key.pem", secondKey)
	equal(t, servedSerial(), 2)
	succeed(t, os.Remove(filepath.Join(sh.dir, "key.pem")))
	equal(t, servedSerial(), 2)
	equal(t, strings.Count(s.Stop(syscall.SIGTERM), "the last good ones stay in use"), 2)
}
