package main

import (
	"archive/tar"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"meraki-collector/internal/fixture"
	"meraki-collector/internal/testing/testrig"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack writes an image's files under root, and returns their owners by path.
func unpack(t *testing.T, image v1.Image, root string) map[string]int {
	files := mutate.Extract(image)
	defer files.Close()
	owners := map[string]int{}
	archive := tar.NewReader(files)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return owners
		}
		must(t, err)
		owners["/"+header.Name] = header.Uid
		path := filepath.Join(root, header.Name)
		if header.Typeflag == tar.TypeDir {
			must(t, os.MkdirAll(path, os.FileMode(header.Mode)))
			continue
		}
		content, err := io.ReadAll(archive)
		must(t, err)
		must(t, os.WriteFile(path, content, os.FileMode(header.Mode)))
	}
}

func TestTheLayoutHasEveryArchitecture(t *testing.T) {
	stage := t.TempDir()
	dist := t.TempDir()
	architectures := []string{"amd64", "arm64"}
	for _, architecture := range architectures {
		must(t, os.WriteFile(filepath.Join(stage, architecture), []byte(architecture), 0o600))
	}
	must(t, build("v1.2.3+dirty", stage, dist))

	outer, err := layout.ImageIndexFromPath(filepath.Join(dist, "oci"))
	must(t, err)
	must(t, validate.Index(outer))
	entries, err := outer.IndexManifest()
	must(t, err)
	index, err := outer.ImageIndex(entries.Manifests[0].Digest)
	must(t, err)
	entries, err = index.IndexManifest()
	must(t, err)
	var found []string
	for _, entry := range entries.Manifests {
		image, err := index.Image(entry.Digest)
		must(t, err)
		root := t.TempDir()
		unpack(t, image, root)
		program, err := os.ReadFile(filepath.Join(root, programPath))
		must(t, err)
		if string(program) != entry.Platform.Architecture {
			t.Errorf("%s has the program for %s", entry.Platform, program)
		}
		found = append(found, entry.Platform.Architecture)
	}
	if !slices.Equal(found, architectures) {
		t.Errorf("the layout has %v", found)
	}
}

func TestWhatIsInsideRuns(t *testing.T) {
	stage := t.TempDir()
	dist := t.TempDir()
	root := t.TempDir()
	must(t, os.Rename(testrig.Build(t, "./cmd/meraki-collector"), filepath.Join(stage, runtime.GOARCH)))
	must(t, build("test", stage, dist))
	image, err := tarball.ImageFromPath(filepath.Join(dist, runtime.GOARCH+".tar"), nil)
	must(t, err)
	file, err := image.ConfigFile()
	must(t, err)
	config := file.Config

	owners := unpack(t, image, root)
	if _, isVolume := config.Volumes[config.WorkingDir]; !isVolume || config.User != "65532:65532" || owners[config.WorkingDir] != 65532 {
		t.Errorf("it must work on a volume of its own, and not as root: %+v, with the owners %v", config, owners)
	}
	roots, err := os.ReadFile(filepath.Join(root, "etc/ssl/certs/ca-certificates.crt"))
	must(t, err)
	if !x509.NewCertPool().AppendCertsFromPEM(roots) {
		t.Error("it has no certificate authority")
	}
	if !slices.Equal(config.Cmd, []string{"run", "--listen", ":9099"}) {
		t.Fatalf("it runs %q", config.Cmd)
	}

	collector := testrig.StartListening(t, filepath.Join(root, config.Entrypoint[0]), filepath.Join(root, config.WorkingDir),
		"MERAKI_EXPORTER_FIXTURE=tiny", "MERAKI_EXPORTER_COLLECTORS__PROFILE=availability", "MERAKI_EXPORTER_PORT=tcp://10.0.0.1:9099")
	for limit := time.Now().Add(time.Minute); !strings.Contains(get(t, collector.URL+"/metrics"), "\nmeraki_device_up{"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("no device was served:\n%s", collector.Log())
		}
	}
	_, err = os.Stat(filepath.Join(root, config.WorkingDir, ".state", fixture.OrgID))
	must(t, err)
}

func get(t *testing.T, url string) string {
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}
