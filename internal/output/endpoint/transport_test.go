package endpoint

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/config/secret"
	"meraki-collector/internal/output"
)

func pemOf(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

// selfSigned returns a client certificate and its key, as PEM.
func selfSigned(t *testing.T) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return pemOf("CERTIFICATE", der), pemOf("PRIVATE KEY", keyDER)
}

func TestAPrivateAuthorityAndAClientCertificate(t *testing.T) {
	certificate, key := selfSigned(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	// Under TLS 1.3 the refusal comes after the handshake, and races with the request.
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(), MaxVersion: tls.VersionTLS12}
	server.TLS.ClientCAs.AppendCertsFromPEM([]byte(certificate))
	server.StartTLS()
	defer server.Close()
	ca := secret.Literal(pemOf("CERTIFICATE", server.Certificate().Raw))

	for name, c := range map[string]struct {
		trust  Trust
		advice string
	}{
		"neither":         {Trust{}, "TLS_CA_FILE"},
		"no certificate":  {Trust{CA: ca}, "TLS_CERT"},
		"apart":           {Trust{ca, secret.Literal(certificate), secret.Literal(key)}, ""},
		"stored together": {Trust{CA: ca, Certificate: storedAs(t, certificate+key)}, ""},
	} {
		r := newRig(t, Credentials{}, "URL="+server.URL)
		var err error
		r.transport, err = NewTransport(t.Context(), testProtocol, 1, c.trust)
		if err != nil {
			t.Fatal(err)
		}
		reply := r.send(t.Context())
		if accepted := reply.Outcome == output.Accepted; accepted != (c.advice == "") || !accepted && !strings.Contains(reply.Err.Error(), c.advice) {
			t.Errorf("%s: %+v", name, reply)
		}
	}
}

func TestUnusablePEMNamesItsSetting(t *testing.T) {
	certificate, _ := selfSigned(t)
	_, otherKey := selfSigned(t)
	for setting, trust := range map[string]Trust{
		"TLS_CA":   {CA: secret.Literal(otherKey)},
		"TLS_CERT": {Certificate: secret.Literal(certificate), Key: secret.Literal(otherKey)},
	} {
		_, err := NewTransport(t.Context(), testProtocol, 1, trust)
		if err == nil || !strings.Contains(err.Error(), setting) || strings.Contains(err.Error(), otherKey[30:60]) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
