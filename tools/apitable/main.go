// Apitable rewrites testdata/meraki-api.yaml from Meraki's OpenAPI specification,
// for the operations that the groups call. Run it from the root of the checkout:
//
//	go run ./tools/apitable -spec FILE
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/tools/apitable/table"
)

const header = `# Facts about the operations that the groups call, which TestSpec checks requests and row types against.
# They are taken from Cisco Meraki's OpenAPI specification of the Dashboard API, version %s
# (https://github.com/meraki/openapi). %s
#
# To rewrite this file from a copy of the specification: go run ./tools/apitable -spec FILE
# Without a copy, add an entry by hand, from the operation's page in Meraki's API reference:
#
#   getDeviceSwitchFans:
#     path: /devices/{serial}/switch/fans
#     query:
#       perPage: {type: integer, min: 3, max: 1000}
#       slots[]: {type: string, required: true, enum: [front, rear], maxItems: 2}
#       t0: {type: string, lookbackDays: 31}
#     answer: [{speed: integer, slot: {name: string}}]
#
# An answer looks like its JSON, with string, integer, number or boolean in place of each value.
# An entry needs only the parameters that are sent and the fields that are read.

`

func main() {
	log.SetFlags(0)
	specFile := flag.String("spec", "", "Meraki's OpenAPI 3 specification, as .json or .json.gz")
	flag.Parse()
	if *specFile == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	text, err := generate(*specFile, operationsCalled())
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(table.File, text, 0o644); err != nil {
		log.Fatalf("%v; run this from the root of the checkout", err)
	}
}

func operationsCalled() []string {
	var ids []string
	for _, g := range groups.All() {
		for _, job := range g.Jobs {
			if job.Kind != group.Derived {
				ids = append(ids, job.Request.Operation)
			}
		}
	}
	return ids
}

// generate returns the text of a table of these operations.
func generate(specFile string, ids []string) ([]byte, error) {
	spec, err := readSpec(specFile)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", specFile, err)
	}
	all := spec.operations()
	called := table.Table{}
	for _, id := range ids {
		operation, found := all[id]
		if !found {
			return nil, fmt.Errorf("a group calls %s, but %s has no GET with that operation id", id, specFile)
		}
		called[id] = operation
	}
	body, err := called.Format()
	if err != nil {
		return nil, err
	}
	license := "The specification states no licence."
	if spec.Info.License.Name != "" {
		license = "Its licence is " + spec.Info.License.Name + "."
	}
	return append(fmt.Appendf(nil, header, spec.Info.Version, license), body...), nil
}
