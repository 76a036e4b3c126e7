package main

import (
	"os/exec"
	"strings"
	"testing"
)

func dependencies(t *testing.T, pkg string) string {
	out, err := exec.Command("go", "list", "-deps", "-tags", "lambda.norpc", pkg).Output()
	if err != nil {
		t.Fatal(err)
	}
	return "\n" + string(out)
}

// Each import is paid for in every cold start, and in the function's memory.
func TestTheFunctionCarriesNothingThatOnlyOtherProgramsNeed(t *testing.T) {
	function := dependencies(t, ".")
	for program, packages := range map[string][]string{
		"../../cmd/meraki-collector": {
			"meraki-collector/internal/cli/",
			"meraki-collector/internal/output/text",
			"github.com/spf13/",
			"golang.org/x/term",
			"golang.org/x/text/message",
			"github.com/aws/aws-sdk-go-v2/service/cloudformation",
		},
		"../../tools/image": {"github.com/google/go-containerregistry/", "golang.org/x/crypto/x509roots/"},
	} {
		theirs := dependencies(t, program)
		for _, pkg := range packages {
			if !strings.Contains(theirs, "\n"+pkg) {
				t.Errorf("%s does not import %s, so this list is out of date", program, pkg)
			}
			if strings.Contains(function, "\n"+pkg) {
				t.Errorf("the function imports %s", pkg)
			}
		}
	}
}
