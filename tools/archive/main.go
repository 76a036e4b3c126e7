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
	"errors"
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
	var sums []byte
	for _, p := range platforms {
		dir := filepath.Join(from, p.Name())
		system, _, _ := strings.Cut(p.Name(), "_")
		if system != "lambda" {
			if err := copyInto(dir, docs); err != nil {
				return err
			}
		}
		write := writeTarGz
		extension := ".tar.gz"
		if system == "lambda" || system == "windows" {
			write = writeZip
			extension = ".zip"
		}
		var archive bytes.Buffer
		if err := write(&archive, os.DirFS(dir)); err != nil {
			return err
		}
		name := prefix + "_" + p.Name() + extension
		if err := os.WriteFile(filepath.Join(to, name), archive.Bytes(), 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	return os.WriteFile(filepath.Join(to, "checksums.txt"), sums, 0o644)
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
	z := zip.NewWriter(w)
	return errors.Join(z.AddFS(files), z.Close())
}

func writeTarGz(w io.Writer, files fs.FS) error {
	gz := gzip.NewWriter(w)
	t := tar.NewWriter(gz)
	return errors.Join(t.AddFS(files), t.Close(), gz.Close())
}
