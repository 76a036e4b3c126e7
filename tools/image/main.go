// Image builds the container image from static binaries, with no base image and no container engine.
// It writes ARCH.tar for `docker load`, and the OCI layout oci/ with every architecture, for a registry.
//
//	image -version VERSION -from STAGE -to DIST
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	version := flag.String("version", "", "the image's tag")
	from := flag.String("from", "", "folder with a Linux binary named after each architecture")
	to := flag.String("to", "", "folder for the image")
	flag.Parse()
	if err := build(*version, *from, *to); err != nil {
		log.Fatal(err)
	}
}

func build(version, from, to string) error {
	tag, err := name.NewTag("meraki-collector:" + strings.ReplaceAll(version, "+", "_")) // a tag cannot hold a version's plus
	if err != nil {
		return err
	}
	binaries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var index v1.ImageIndex = empty.Index
	for _, binary := range binaries {
		platform := v1.Platform{OS: "linux", Architecture: binary.Name()}
		image, err := newImage(filepath.Join(from, binary.Name()), platform, version)
		if err != nil {
			return err
		}
		if err := tarball.WriteToFile(filepath.Join(to, binary.Name()+".tar"), tag, image); err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
	}

	// Tools look for one entry in a layout, so the architectures are an index inside it.
	tagged := v1.Descriptor{Annotations: map[string]string{"org.opencontainers.image.ref.name": tag.TagStr()}}
	outerIndex := mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: index, Descriptor: tagged})
	_, err = layout.Write(filepath.Join(to, "oci"), outerIndex)
	return err
}

func newImage(binary string, platform v1.Platform, version string) (v1.Image, error) {
	layer, err := newLayer(binary)
	if err != nil {
		return nil, err
	}
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err = mutate.ConfigFile(image, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{programPath},
			Cmd:        []string{"run", "--listen", ":9099"},
			Env:        []string{"PATH=" + path.Dir(programPath)},
			// The user is a number, so that Kubernetes can tell that it is not root.
			User: fmt.Sprintf("%d:%d", userID, userID),
			// Working in the volume puts the default state folder there, whatever the arguments are.
			WorkingDir:   volumePath,
			Volumes:      map[string]struct{}{volumePath: {}},
			ExposedPorts: map[string]struct{}{"9099/tcp": {}},
			Labels: map[string]string{
				"org.opencontainers.image.title":    "meraki-collector",
				"org.opencontainers.image.version":  version,
				"org.opencontainers.image.licenses": "Apache-2.0",
			},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
