package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"meraki-collector/tools/apitable/table"
)

// fansSpec describes, as Meraki's specification would, the example in the table's header.
const fansSpec = `{"info": {"version": "9.9.9"}, "paths": {
	"/other": {"get": {"operationId": "getOther"}},
	"/devices/{serial}/switch/fans": {"get": {
		"operationId": "getDeviceSwitchFans",
		"description": "PROSE",
		"parameters": [
			{"name": "serial", "in": "path", "required": true, "schema": {"type": "string"}},
			{"name": "perPage", "in": "query", "description": "PROSE range is 3 - 1000.", "schema": {"type": "integer"}},
			{"name": "t0", "in": "query", "description": "PROSE lookback period is 31 days.", "schema": {"type": "string"}},
			{"name": "slots", "in": "query", "required": true,
				"schema": {"type": "array", "maxItems": 2, "items": {"type": "string", "enum": ["front", "rear"]}}}],
		"responses": {"200": {"content": {"application/json": {"schema": {"type": "array", "items": {"type": "object", "properties": {
			"speed": {"type": "integer", "description": "PROSE"},
			"slot": {"type": "object", "properties": {"name": {"type": "string"}}}}}}}}}}}}}}`

func writeFansSpec(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.json")
	if err := os.WriteFile(path, []byte(fansSpec), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAGeneratedEntryIsTheSameAsTheHeadersExample(t *testing.T) {
	text, err := generate(writeFansSpec(t), []string{"getDeviceSwitchFans"})
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(text), "PROSE") || !strings.Contains(string(text), "version 9.9.9") {
		t.Errorf("the table should name the specification's version and have none of its prose:\n%s", text)
	}
	got, err := table.Parse(text)
	if err != nil {
		t.Fatal(err)
	}

	var example strings.Builder
	for line := range strings.Lines(header) {
		if indented, isExample := strings.CutPrefix(line, "#   "); isExample {
			example.WriteString(indented)
		}
	}
	want, err := table.Parse([]byte(example.String()))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-example +generated):\n%s", diff)
	}
}

func TestAnOperationThatTheSpecLacksIsNamed(t *testing.T) {
	_, err := generate(writeFansSpec(t), []string{"getNothing"})
	if err == nil || !strings.Contains(err.Error(), "getNothing") {
		t.Errorf("error is %v", err)
	}
}

func TestMistakesInAHandWrittenEntryAreRefused(t *testing.T) {
	for _, entry := range []string{
		"getFans: {query: {perPage: {type: integer, maximum: 5}}}",
		"getFans: {answer: [string, integer]}",
	} {
		if _, err := table.Parse([]byte(entry)); err == nil {
			t.Errorf("%s was accepted", entry)
		}
	}
}
