// Archive packs each folder of built binaries into a release archive and lists
// the checksums. It exists because zip and sha256sum are not on every machine.
//
//	archive -prefix NAME -from STAGE -to DIST [files to add to each command-line archive]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	prefix := flag.String("prefix", "", "start of each archive's name")
	from := flag.String("from", "", "folder with a subfolder per platform")
	to := flag.String("to", "", "folder for the archives")
	flag.Parse()
	if err := pack(*prefix, *from, *to, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func pack(prefix, from, to string, docs []string) error {
	platforms, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		archive, extension, err := newArchive(filepath.Join(from, platform.Name()), docs)
		if err != nil {
			return err
		}
		name := prefix + "_" + platform.Name() + extension
		if err := os.WriteFile(filepath.Join(to, name), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(to, "checksums.txt"), checksums, 0o644)
}

// newArchive packs a folder named SYSTEM_ARCH in that system's format. All but the function's get the docs too.
func newArchive(dir string, docs []string) (content []byte, extension string, err error) {
	system, _, _ := strings.Cut(filepath.Base(dir), "_")
	if system != "lambda" {
		if err := copyInto(dir, docs); err != nil {
			return nil, "", err
		}
	}
	var archive bytes.Buffer
	if system == "lambda" || system == "windows" {
		err = writeZip(&archive, os.DirFS(dir))
		return archive.Bytes(), ".zip", err
	}
	err = writeTarGz(&archive, os.DirFS(dir))
	return archive.Bytes(), ".tar.gz", err
}

func copyInto(dir string, files []string) error {
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(file)), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	if err := archive.AddFS(files); err != nil {
		return err
	}
	return archive.Close()
}

func writeTarGz(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	if err := archive.AddFS(files); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return compressed.Close()
}
