package config

import (
	"fmt"
	"slices"
)

// HoldsCredential reports whether a setting's value gives access to something.
func HoldsCredential(name, value string) bool {
	return isCredential(name, value, newDraft(Known{}).catalog())
}

// isCredential covers the settings that have no effect too: their secrets may still be in use elsewhere.
func isCredential(name, value string, settings catalog) bool {
	if value == "" {
		return false
	}
	s, isSetting := settings.find(name)
	if !isSetting {
		return slices.Contains(ignoredCredentials, name) || hasUserinfo(value)
	}
	return s.kind.credential != nil && s.kind.credential(value)
}

// remoteWriteAuthentications are the settings that each choose a way to authenticate to the remote-write receiver.
var remoteWriteAuthentications = []string{
	"REMOTE_WRITE__USERNAME", "REMOTE_WRITE__BEARER_TOKEN", "REMOTE_WRITE__BEARER_TOKEN_SECRET", "REMOTE_WRITE__SIGV4_REGION",
}

// alternatives are lists of settings of which at most one may be set.
var alternatives = [][]string{
	{"MERAKI__API_KEY", "MERAKI__API_KEY_SECRET"},
	{"REMOTE_WRITE__PASSWORD", "REMOTE_WRITE__PASSWORD_SECRET"},
	{"REMOTE_WRITE__TLS_CA", "REMOTE_WRITE__TLS_CA_SECRET"},
	{"REMOTE_WRITE__TLS_CERT", "REMOTE_WRITE__TLS_CERT_SECRET"},
	{"OTLP__TLS_CA", "OTLP__TLS_CA_SECRET"},
	{"OTLP__TLS_CERT", "OTLP__TLS_CERT_SECRET"},
	remoteWriteAuthentications,
}

// checkCredentials returns an error if credentials conflict, or one lacks its other half.
func (d *draft) checkCredentials() error {
	for _, names := range alternatives {
		if given := d.givenAmong(names...); len(given) > 1 {
			return fmt.Errorf("%s and %s are both set: keep one", given[0], given[1])
		}
	}
	passwords := d.givenAmong("REMOTE_WRITE__PASSWORD", "REMOTE_WRITE__PASSWORD_SECRET")
	if len(passwords) > 0 && d.RemoteWrite.Username == "" {
		return fmt.Errorf("%s needs %sREMOTE_WRITE__USERNAME", passwords[0], prefix)
	}
	for _, section := range []string{"REMOTE_WRITE__", "OTLP__"} {
		hasCertificate := d.isGiven(section+"TLS_CERT") || d.isGiven(section+"TLS_CERT_SECRET")
		if d.isGiven(section+"TLS_KEY") && !hasCertificate {
			return fmt.Errorf("%s needs %s%sTLS_CERT", d.nameOf(section+"TLS_KEY"), prefix, section)
		}
	}
	authentications := d.givenAmong(remoteWriteAuthentications...)
	if len(authentications) > 0 && hasUserinfo(d.RemoteWrite.URL.Reveal()) {
		return fmt.Errorf("%sREMOTE_WRITE__URL holds credentials and %s is set too: keep one", prefix, authentications[0])
	}
	return nil
}
