package meraki

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/klauspost/compress/gzhttp"

	"meraki-collector/internal/config"
)

// NewTransport returns the transport for the real API, with the configured proxy and trust.
func NewTransport(cfg config.API) (http.RoundTripper, error) {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost = 32
	if proxy := cfg.Proxy.Reveal(); proxy != "" {
		u, err := url.Parse(proxy)
		if err != nil {
			return nil, errors.New("MERAKI_EXPORTER_API__REQUESTS_PROXY is not a URL") // the cause would quote its password
		}
		t.Proxy = http.ProxyURL(u)
	}
	if cfg.CertificatePath != "" {
		pem, err := os.ReadFile(cfg.CertificatePath)
		if err != nil {
			return nil, fmt.Errorf("MERAKI_EXPORTER_API__CERTIFICATE_PATH: %w", err)
		}
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("MERAKI_EXPORTER_API__CERTIFICATE_PATH: %s holds no PEM certificate", cfg.CertificatePath)
		}
		t.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	isGzip := func(h http.Header) bool { return strings.EqualFold(h.Get("Content-Encoding"), "gzip") }
	return gzhttp.Transport(t, gzhttp.TransportCustomEval(isGzip)), nil
}
