package config

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	// credentialHeader matches the names of headers that are likely to give access to something.
	credentialHeader = regexp.MustCompile(`(?i)auth|key|token|secret|password|cookie`)
	// protocolHeaders say what a request is, and so are the collector's own.
	protocolHeaders = []string{
		"Content-Type", "Content-Encoding", "Content-Length", "Host", "Transfer-Encoding", "X-Prometheus-Remote-Write-Version",
	}
)

// ParseHeaders reads pairs of header name and value. Its errors quote no value, as any may be a secret.
func ParseHeaders(text string) (http.Header, error) {
	pairs, err := splitPairs(text)
	if err != nil {
		return nil, errors.New(`must be Name=value pairs separated by commas, or a JSON object such as {"Name": "value"}`)
	}
	header := http.Header{}
	for name, value := range pairs {
		if !headerName.MatchString(name) {
			return nil, errors.New("has a header name that is not allowed: write Name=value, with no colon")
		}
		name = http.CanonicalHeaderKey(name)
		switch {
		case slices.Contains(protocolHeaders, name):
			return nil, fmt.Errorf("cannot set %s, which is part of the protocol", name)
		case value == "":
			// The name is not quoted either: a bare token that ends in "=", as base64 often does, looks like this.
			return nil, errors.New("has a header with no value: write Name=value")
		case strings.ContainsFunc(string(value), unicode.IsControl):
			return nil, fmt.Errorf("needs one line of text for %s", name)
		}
		header.Set(name, string(value))
	}
	return header, nil
}

func headers(field *Secret) kind {
	holdsCredential := func(value string) bool {
		header, _ := ParseHeaders(value) // set reports the error
		for name := range header {
			if credentialHeader.MatchString(name) {
				return true
			}
		}
		return false
	}
	return kind{accepts: "pairs", credential: holdsCredential, set: func(value string) error {
		*field = Secret(value)
		_, err := ParseHeaders(value)
		return err
	}}
}

// pemText reads the PEM text itself. A path goes in the setting's _FILE form.
func pemText(field *Secret) kind {
	holdsKey := func(value string) bool { return strings.Contains(value, "PRIVATE KEY") }
	return kind{accepts: "PEM text", credential: holdsKey, set: func(value string) error {
		if block, _ := pem.Decode([]byte(value)); block == nil {
			return errors.New("must be PEM text, from a -----BEGIN line to an -----END line; to name a file, add _FILE to the setting")
		}
		*field = Secret(value)
		return nil
	}}
}
