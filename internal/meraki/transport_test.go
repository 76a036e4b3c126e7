package meraki

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"meraki-collector/internal/config"
)

// overHTTP returns a rig with the real transport, whose base URL is a loopback server.
func overHTTP(t *testing.T, server *httptest.Server, api config.API) *rig {
	t.Helper()
	t.Cleanup(server.Close)
	transport, err := NewTransport(api)
	if err != nil {
		t.Fatal(err)
	}
	return newRig(t, transport, base(server.URL))
}

func gzipped(text string) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, text) // to memory
	_ = w.Close()
	return out.Bytes()
}

func servingGzip(t *testing.T, status int, body []byte) *rig {
	return overHTTP(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			t.Error("gzip was not asked for")
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(status)
		_, _ = w.Write(body) // the client may hang up
	})), config.API{})
}

func TestGzip(t *testing.T) {
	whole := gzipped(rows)
	servingGzip(t, 200, whole).wantRows("/things", "A")
	if !servingGzip(t, 204, nil).wantRows("/things", "").Empty {
		t.Error("a 204 is not empty")
	}
	_ = servingGzip(t, 404, gzipped(`{"errors":["no mesh"]}`)).wantFailure(NotAvailable, "no mesh")
	_ = servingGzip(t, 200, whole[:len(whole)/2]).wantFailure(Connectivity, "cut off")
	whole[len(whole)-6]++ // in the checksum
	_ = servingGzip(t, 200, whole).wantFailure(Connectivity, "checksum")
}

func TestSizeLimitCountsDecompressedBytes(t *testing.T) {
	megabyte := gzipped(`"` + strings.Repeat("x", 1<<20) + `",`)
	r := servingGzip(t, 200, append(gzipped("["), bytes.Repeat(megabyte, MaxBodyBytes>>20)...))
	_ = r.wantFailure(Invalid, "over the limit")
	if len(r.requests) != 1 {
		t.Errorf("it was asked for %d times", len(r.requests))
	}
}

func TestConnectionLostInMidBodyIsNeverAShortAnswer(t *testing.T) {
	for _, sent := range []string{"", "[", `[{"serial":"A"}`} {
		_ = overHTTP(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, sent)
		})), config.API{}).wantFailure(Connectivity, "cut off")
	}
}

func TestCertificatePath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "roots.pem")
	for _, trusted := range []bool{false, true} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, rows) }))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		if !trusted {
			_ = overHTTP(t, server, config.API{}).wantFailure(Connectivity, "certificate")
			continue
		}
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
			t.Fatal(err)
		}
		overHTTP(t, server, config.API{CertificatePath: path}).wantRows("/things", "A")
	}
	for _, bad := range []string{path + ".absent", os.DevNull} {
		if _, err := NewTransport(config.API{CertificatePath: bad}); err == nil || !strings.Contains(err.Error(), "API__CERTIFICATE_PATH") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "" {
			_, _ = io.WriteString(w, rows)
		}
	}))
	api := config.API{Proxy: config.Secret(strings.Replace(proxy.URL, "//", "//user:hunter2@", 1))}
	r := overHTTP(t, httptest.NewServer(http.NotFoundHandler()), api)
	r.wantRows("/things", "A")
	proxy.Close()
	if err := r.wantFailure(Connectivity, "proxy"); strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
