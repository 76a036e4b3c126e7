// Command dashboards writes the Grafana dashboards to the json folder.
// `make generate` runs it. It is a module of its own, so that the collector
// does not depend on Grafana's SDK.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
)

const folder = "json"

var boards = []board{overview, wireless, switching, wan, sensors, cameras, clients, changes, lifecycle, collector}

func main() {
	for _, b := range boards {
		text, err := b.render()
		if err == nil {
			err = os.WriteFile(b.path(), text, 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", b.uid, err)
		}
	}
}

func (b board) path() string { return filepath.Join(folder, b.uid+".json") }

func (b board) render() ([]byte, error) {
	built, err := b.builder().Build()
	if err != nil {
		return nil, err
	}
	built.Links[0].Placement = nil // the SDK's default tucks the link into a menu
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(built)
	return text.Bytes(), err
}
