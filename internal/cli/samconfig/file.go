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

// SharedTable is the stack of infra/fleet.yaml, which `make deploy-fleet` knows by its environment's name.
var SharedTable = Stack{Environment: "fleet", Name: "meraki-collector-fleet", Comment: "The table that egress groups share"}

// String returns the file's text. It is all ASCII, as SAM reads it in the encoding of the machine's locale.
func (f File) String() string {
	var b strings.Builder
	b.WriteString("# Written by `meraki-collector samconfig`. To change a setting, change it where that\n")
	b.WriteString("# command reads it and write this file again.\nversion = 0.1\n")
	for _, line := range f.LeftOut {
		fmt.Fprintf(&b, "\n# %s\n", toASCII(line))
	}
	for _, s := range f.Stacks {
		// Under global, `sam delete` and `sam logs` find the stack too.
		fmt.Fprintf(&b, "\n# %s\n[%s.global.parameters]\nstack_name = %s\n", toASCII(s.Comment), s.Environment, tomlString(s.Name))
		if f.Region != "" {
			fmt.Fprintf(&b, "region = %s\n", tomlString(f.Region))
		}
		fmt.Fprintf(&b, "\n[%s.deploy.parameters]\n", s.Environment)
		b.WriteString("capabilities = \"CAPABILITY_IAM\"\nresolve_s3 = true\nfail_on_empty_changeset = false\n")
		if len(s.Parameters) == 0 {
			continue
		}
		b.WriteString("parameter_overrides = [\n")
		for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
			fmt.Fprintf(&b, "  %s,\n", tomlString(override(name, s.Parameters[name])))
		}
		b.WriteString("]\n")
	}
	return b.String()
}

// override quotes a value for SAM, which would otherwise cut it at a space.
func override(name, value string) string {
	return name + `="` + strings.ReplaceAll(value, `"`, `\"`) + `"`
}

// alteredOnTheWay matches what no quoting protects. SAM drops a backslash before a space or a quote,
// and has no escape for one; it and CloudFormation take the other two for syntax of their own.
var alteredOnTheWay = regexp.MustCompile(`\\([ "']|$)|ParameterKey=|\{\{resolve:`)

func checkForSAM(value string) error {
	if alteredOnTheWay.MatchString(value) {
		return errors.New("it would be altered on the way, as it has a backslash before a space, a quote or its end, or `ParameterKey=` or `{{resolve:` in it")
	}
	return nil
}

// ParseExtra reads Name=value for the parameters in StackOnly. CloudFormation judges the values.
func ParseExtra(entries []string) (Parameters, error) {
	p := Parameters{}
	for _, entry := range entries {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || !slices.Contains(StackOnly, name) {
			return nil, fmt.Errorf("must be Name=value for one of %s; the other parameters come from the settings", strings.Join(StackOnly, ", "))
		}
		if err := checkForSAM(value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		p[name] = value
	}
	return p, nil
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
