package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestArchivesKeepBinariesExecutableAndMatchTheirChecksums(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	must(os.CopyFS(".", fstest.MapFS{
		"stage/lambda_arm64/bootstrap": {Mode: 0o755},
		"stage/linux_amd64/tool":       {Mode: 0o755},
		"LICENSE":                      {},
	}))
	must(os.Mkdir("dist", 0o755))
	must(pack("x_1", "stage", "dist", []string{"LICENSE"}))
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("dist", name))
		must(err)
		return data
	}
	lambda := read("x_1_lambda_arm64.zip")
	linux := read("x_1_linux_amd64.tar.gz")

	z, err := zip.NewReader(bytes.NewReader(lambda), int64(len(lambda)))
	must(err)
	if len(z.File) != 1 || z.File[0].Name != "bootstrap" || z.File[0].Mode()&0o100 == 0 {
		t.Errorf("Lambda needs an executable bootstrap at the top, got %v", z.File)
	}

	gz, err := gzip.NewReader(bytes.NewReader(linux))
	must(err)
	files := tar.NewReader(gz)
	for _, want := range []string{"LICENSE", "tool"} {
		h, err := files.Next()
		must(err)
		if h.Name != want || (h.Mode&0o100 != 0) != (want == "tool") {
			t.Errorf("got %s with mode %o, want %s", h.Name, h.Mode, want)
		}
	}

	want := fmt.Sprintf("%x  x_1_lambda_arm64.zip\n%x  x_1_linux_amd64.tar.gz\n", sha256.Sum256(lambda), sha256.Sum256(linux))
	if got := string(read("checksums.txt")); got != want {
		t.Errorf("checksums:\n%swant:\n%s", got, want)
	}
}
