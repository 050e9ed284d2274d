package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// newCertificate makes one for 127.0.0.1 that servertest's clients trust. Call it before t.Parallel.
func newCertificate(t *testing.T, name string) (chain, key []byte) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	terms := &x509.Certificate{Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	chain, err = x509.CreateCertificate(rand.Reader, terms, terms, private.Public(), private)
	check(t, err)
	key, err = x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	chain = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: chain})
	servertest.Roots.AppendCertsFromPEM(chain)
	return chain, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func secureCookies(s *servertest.Server, headers ...string) (secure int) {
	form := []byte(fields("name", "admin", "password", servertest.AdminPassword).Encode())
	reply := s.Anonymous().Do(post, "/sign-in", form, append(headers, "Content-Type", "application/x-www-form-urlencoded")...).Want(http.StatusSeeOther)
	return strings.Count(strings.Join(reply.Header.Values("Set-Cookie"), " "), "; secure")
}

func TestHTTPSFollowsItsCertificateFiles(t *testing.T) {
	dir := t.TempDir()
	chainFile, keyFile := filepath.Join(dir, "chain.pem"), filepath.Join(dir, "key.pem")
	write := func(path string, content []byte) { check(t, os.WriteFile(path, content, 0o600)) }
	chain, key := newCertificate(t, "old")
	newChain, newKey := newCertificate(t, "new")
	write(chainFile, chain)
	write(keyFile, key)
	s, ada := start(t, fmt.Sprintf("server.certificate = %q\nserver.key = %q\n", chainFile, keyFile))
	dial := func() *tls.Conn {
		conn, err := tls.Dial("tcp", s.Address, &tls.Config{RootCAs: servertest.Roots})
		check(t, err)
		return conn
	}
	served := func() string {
		conn := dial()
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].Subject.CommonName
	}
	equal(t, "verdict", ada.Wait(ada.Submit("sum", "python", adder)).Verdict, "AC")
	equal(t, "secure cookies", secureCookies(s), 2)
	equal(t, "plain HTTP", statusOn(t, begin(t, s, s.Anonymous(), "/", 0, "")), http.StatusBadRequest)
	ada.Do(post, "/api/v1/runs", make([]byte, 9<<20)).Want(http.StatusRequestEntityTooLarge)
	run(t, s.Command("reset-password", "ada"), 0) // the owner's socket stays plain

	write(chainFile, newChain)
	servertest.Eventually(t, "half a renewal is refused", func() bool {
		equal(t, "the certificate", served(), "old")
		return strings.Contains(s.Log(), "the old one stays")
	})
	run(t, s.Command("serve"), 2, "key.pem", "does not match")
	write(keyFile, []byte("\ufeff"+strings.ReplaceAll(string(newKey), "\n", "\r\n")))
	servertest.Eventually(t, "the new certificate is served", func() bool { return served() == "new" })
}

func TestCookiesAreSecureBehindAProxyThatEndsTLS(t *testing.T) {
	s, _ := start(t, "admit.proxies = ['127.0.0.1']\n")
	equal(t, "over HTTP", secureCookies(s), 0)
	equal(t, "over HTTPS", secureCookies(s, "X-Forwarded-Proto", "https"), 2)
}
