package config

import (
	"strings"
	"testing"
)

const (
	someCertificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"
	someKey         = "-----BEGIN PRIVATE KEY-----\nhunter2A\n-----END PRIVATE KEY-----"
)

func TestHeadersAreReadInEitherForm(t *testing.T) {
	for _, text := range []string{"THANOS-TENANT=campus, x-team=a=b", `{"Thanos-Tenant": "campus", "X-Team": "a=b"}`} {
		header, err := ParseHeaders(text)
		if err != nil || header.Get("Thanos-Tenant") != "campus" || header.Get("X-Team") != "a=b" {
			t.Errorf("%s: got %v, %v", text, header, err)
		}
	}
}

func TestBadReceiverSettingsNameTheCauseAndNoSecret(t *testing.T) {
	for setting, want := range map[string]string{
		"REMOTE_WRITE__HEADERS=Authorization: hunter2":     "Name=value",
		"REMOTE_WRITE__HEADERS=Content-Type=hunter2":       "part of the protocol",
		"REMOTE_WRITE__HEADERS=X-Key=hunter2\x1b":          "one line of text for X-Key",
		"OTLP__HEADERS=dXNlcjphunter2=":                    "a header with no value",
		"REMOTE_WRITE__TLS_CA=/etc/ssl/ca.pem":             "_FILE",
		"REMOTE_WRITE__TLS_KEY=" + someKey:                 "TLS_CERT",
		"SETTINGS=REMOTE_WRITE__HEADERS=X-Api-Key=hunter2": "HEADERS_SECRET",
	} {
		_, _, err := Load([]string{prefix + setting}, "", Known{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestACertificateAndItsKeyAreReadFromFiles(t *testing.T) {
	cfg, _, err := Load([]string{
		prefix + "REMOTE_WRITE__TLS_CERT_FILE=" + write(t, someCertificate+"\r\n"),
		prefix + "REMOTE_WRITE__TLS_KEY_FILE=" + write(t, someKey+"\n"),
	}, "", Known{})
	if err != nil {
		t.Fatal(err)
	}
	if cfg.RemoteWrite.Certificate.Reveal() != someCertificate || cfg.RemoteWrite.Key.Reveal() != someKey {
		t.Error("the files were not read as they are")
	}
}
