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

// An entry is a file or a folder of the image.
type entry struct {
	path    string
	mode    int64
	owner   int
	content []byte // nil for a folder
}

// newLayer returns all of the image's files. They have no dates, so one binary always gives one digest.
func newLayer(binary string) (v1.Layer, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	archive, err := tarOf([]entry{
		{path: "/etc", mode: 0o755},
		{path: "/etc/ssl", mode: 0o755},
		{path: "/etc/ssl/certs", mode: 0o755},
		{path: rootsPath, mode: 0o644, content: rootCertificates()},
		{path: "/usr", mode: 0o755},
		{path: "/usr/local", mode: 0o755},
		{path: "/usr/local/bin", mode: 0o755},
		{path: programPath, mode: 0o755, content: program},
		{path: "/var", mode: 0o755},
		{path: "/var/lib", mode: 0o755},
		{path: volumePath, mode: 0o750, owner: userID}, // a new volume gets this owner
	})
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

func tarOf(entries []entry) ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range entries {
		header := &tar.Header{
			Name: strings.TrimPrefix(entry.path, "/"),
			Mode: entry.mode,
			Uid:  entry.owner,
			Gid:  entry.owner,
			Size: int64(len(entry.content)),
		}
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
	return archive.Bytes(), nil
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
