// Command dashboards writes the Grafana dashboards to the json folder.
// `make generate` runs it. It is a module of its own, so that the collector
// does not depend on Grafana's SDK.
package main

import (
	"log"
	"os"
	"path/filepath"
)

const folder = "json"

var boards = []board{overview, wireless, switching, wan, sensors, cameras, clients, changes, lifecycle, collector}

func main() {
	for _, b := range boards {
		if err := b.write(); err != nil {
			log.Fatalf("%s: %v", b.uid, err)
		}
	}
}

func (b board) path() string { return filepath.Join(folder, b.uid+".json") }

func (b board) write() error {
	text, err := b.render()
	if err != nil {
		return err
	}
	return os.WriteFile(b.path(), text, 0o644)
}
