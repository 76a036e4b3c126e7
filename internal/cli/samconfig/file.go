package samconfig

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A File is a samconfig.toml.
type File struct {
	Region  string // "" leaves it to SAM
	Stacks  []Stack
	LeftOut []string // a line for each organization that has no stack here
}

// A Stack is one environment of the file.
type Stack struct {
	Environment string
	Name        string
	Comment     string
	Parameters  Parameters
}

// String returns the file's text. It is all ASCII, as SAM reads it in the encoding of the machine's locale.
func (f File) String() string {
	var b strings.Builder
	b.WriteString("# Written by `meraki-collector samconfig`. To change a setting, change it where that\n")
	b.WriteString("# command reads it and write this file again.\nversion = 0.1\n")
	for _, line := range f.LeftOut {
		fmt.Fprintf(&b, "\n# %s\n", toASCII(line))
	}
	for _, stack := range f.Stacks {
		stack.write(&b, f.Region)
	}
	return b.String()
}

func (s Stack) write(b *strings.Builder, region string) {
	fmt.Fprintf(b, "\n# %s\n", toASCII(s.Comment))
	// The stack's name and region are global parameters, so that `sam delete` and `sam logs` find the stack too.
	fmt.Fprintf(b, "[%s.global.parameters]\n", s.Environment)
	fmt.Fprintf(b, "stack_name = %s\n", tomlString(s.Name))
	if region != "" {
		fmt.Fprintf(b, "region = %s\n", tomlString(region))
	}
	fmt.Fprintf(b, "\n[%s.deploy.parameters]\n", s.Environment)
	b.WriteString("capabilities = \"CAPABILITY_IAM\"\nresolve_s3 = true\nfail_on_empty_changeset = false\n")
	if len(s.Parameters) == 0 {
		return
	}
	b.WriteString("parameter_overrides = [\n")
	for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
		fmt.Fprintf(b, "  %s,\n", tomlString(override(name, s.Parameters[name])))
	}
	b.WriteString("]\n")
}

// override quotes a value for SAM, which would otherwise cut it at a space.
func override(name, value string) string {
	return name + `="` + strings.ReplaceAll(value, `"`, `\"`) + `"`
}

// alteredOnTheWay matches what no quoting protects. SAM drops a backslash before a space or a quote,
// and has no escape for one. ParameterKey= is syntax to SAM, and {{resolve: is syntax to CloudFormation.
var alteredOnTheWay = regexp.MustCompile(`\\([ "']|$)|ParameterKey=|\{\{resolve:`)

func checkForSAM(value string) error {
	if alteredOnTheWay.MatchString(value) {
		return errors.New("it would be altered on the way, as it has a backslash before a space, a quote or its end, " +
			"or `ParameterKey=` or `{{resolve:` in it")
	}
	return nil
}

// tomlString uses TOML's literal form where it can, as that is easier to read.
func tomlString(text string) string {
	if toASCII(text) == text && !strings.Contains(text, "'") {
		return "'" + text + "'"
	}
	return `"` + toASCII(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)) + `"`
}

// toASCII writes all but printable ASCII as TOML's escapes.
func toASCII(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r >= ' ' && r <= '~':
			b.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}
