package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog/plugins"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// The queries are tested in the parent folder, from the JSON, against a real Prometheus.

func TestJSONIsCurrent(t *testing.T) {
	for _, b := range boards {
		want, err := b.render()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(b.path()); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is missing or out of date; run `make generate`", b.path())
		}
	}
	if files, _ := filepath.Glob(filepath.Join(folder, "*")); len(files) != len(boards) {
		t.Errorf("%d dashboards, but the files are %v", len(boards), files)
	}
}

func TestJSONFitsTheSchemaAndTheGrid(t *testing.T) {
	plugins.RegisterDefaultPlugins()
	for _, b := range boards {
		t.Run(b.uid, func(t *testing.T) {
			text, err := b.render()
			if err != nil {
				t.Fatal(err)
			}
			var strict, d dashboard.Dashboard //nolint:staticcheck // the format that we write
			// For a sound panel, the SDK returns an empty list of errors and drops the panel.
			if err := strict.UnmarshalJSONStrict(text); err != nil && err.Error() != "" {
				t.Fatal(err)
			}
			if err := errors.Join(json.Unmarshal(text, &d), d.Validate()); err != nil {
				t.Fatal(err)
			}
			var placed []dashboard.GridPos
			for _, item := range d.Panels {
				if item.Panel == nil {
					continue
				}
				at := *item.Panel.GridPos
				for _, other := range placed {
					if at.X < other.X+other.W && other.X < at.X+at.W && at.Y < other.Y+other.H && other.Y < at.Y+at.H {
						t.Errorf("%q overlaps another panel", *item.Panel.Title)
					}
				}
				placed = append(placed, at)
				if at.X+at.W > gridWidth {
					t.Errorf("%q runs off the page", *item.Panel.Title)
				}
			}
			if len(placed) == 0 {
				t.Error("no panels")
			}
		})
	}
}
