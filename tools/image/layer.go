package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"io"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	programPath = "/usr/local/bin/meraki-collector"
	rootsPath   = "/etc/ssl/certs/ca-certificates.crt"
	volumePath  = "/var/lib/meraki-collector"
	userID      = 65532 // the usual one for an image's user who is not root
)

// newLayer returns all of the image's files. They have no dates, so one binary always gives one digest.
func newLayer(binary string) (v1.Layer, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range []struct {
		path    string
		mode    int64
		owner   int
		content []byte // nil for a folder
	}{
		{"/etc", 0o755, 0, nil}, {"/etc/ssl", 0o755, 0, nil}, {"/etc/ssl/certs", 0o755, 0, nil},
		{rootsPath, 0o644, 0, rootCertificates()},
		{"/usr", 0o755, 0, nil}, {"/usr/local", 0o755, 0, nil}, {"/usr/local/bin", 0o755, 0, nil},
		{programPath, 0o755, 0, program},
		{"/var", 0o755, 0, nil}, {"/var/lib", 0o755, 0, nil},
		{volumePath, 0o750, userID, nil}, // a new volume gets this owner
	} {
		header := &tar.Header{Name: strings.TrimPrefix(entry.path, "/"), Mode: entry.mode, Uid: entry.owner, Gid: entry.owner, Size: int64(len(entry.content))}
		if entry.content == nil {
			header.Typeflag = tar.TypeDir
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(entry.content); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// rootCertificates returns Mozilla's authorities as go.mod pins them, and never those of the machine that builds.
func rootCertificates() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil { // a file cannot say that one is trusted only in part
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
