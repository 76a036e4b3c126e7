package testrig

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed stack.py
var stackScript string

// Parameters are the values given to a template.
type Parameters = map[string]string

// Stack is what CloudFormation would create. Values that only AWS knows read
// "<Table>", "<Table.Arn>" or "<import NAME>".
type Stack struct {
	Refused   string // the parameter or rule that would fail the deployment, if any
	Resources map[string]Resource
	Outputs   map[string]struct {
		Value  string
		Export struct{ Name string }
	}
}

// Resource is one resource, with its conditions and intrinsic functions resolved.
type Resource struct {
	Type           string
	DeletionPolicy string
	Properties     map[string]any
}

// Statement is one statement of an IAM policy.
type Statement struct {
	Sid, Effect      string
	Action, Resource oneOrMany
	Condition        map[string]map[string][]string
}

// oneOrMany is a list that IAM also accepts as a single string.
type oneOrMany []string

func (l *oneOrMany) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// Transform returns a stack for each set of parameters, after the SAM
// transform. template is relative to the checkout. Starting Python takes
// seconds, so ask for many at once.
func Transform(t T, template string, sets ...Parameters) []Stack {
	t.Helper()
	input, err := json.Marshal(sets)
	check(t, err)
	var stderr bytes.Buffer
	cmd := exec.Command(Tool(t, "python/bin/python"), "-c", stackScript, filepath.Join(Root(t), template))
	cmd.Env = append(AWSEnv("http://127.0.0.1:0"), "AWS_DEFAULT_REGION="+Region) // the translator loads boto3 but calls nothing
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("transform %s: %v\n%s", template, err, &stderr)
	}
	var stacks []Stack
	check(t, json.Unmarshal(output, &stacks))
	return stacks
}

// Environment returns the function's variables as sorted NAME=value entries, ready for StartLambda.
func (s Stack) Environment(t T) []string {
	t.Helper()
	var function struct {
		Environment struct{ Variables map[string]string }
	}
	s.decode(t, "Collector", &function)
	var env []string
	for name, value := range function.Environment.Variables {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return env
}

// Policy returns all that the function's role is granted.
func (s Stack) Policy(t T) []Statement {
	t.Helper()
	var role struct {
		ManagedPolicyArns []string
		Policies          []struct {
			PolicyDocument struct{ Statement []Statement }
		}
	}
	s.decode(t, "Role", &role)
	if len(role.ManagedPolicyArns) > 0 {
		t.Fatalf("cannot tell what %v allow", role.ManagedPolicyArns)
	}
	var statements []Statement
	for _, p := range role.Policies {
		statements = append(statements, p.PolicyDocument.Statement...)
	}
	return statements
}

// Actions returns, sorted, the IAM actions allowed for the function's own code,
// such as "dynamodb:GetItem". It leaves out those that Lambda uses on its
// behalf, for logs and network interfaces.
func (s Stack) Actions(t T) []string {
	t.Helper()
	var actions []string
	for _, statement := range s.Policy(t) {
		for _, action := range statement.Action {
			if statement.Effect == "Allow" && !strings.HasPrefix(action, "logs:") && !strings.HasPrefix(action, "ec2:") {
				actions = append(actions, action)
			}
		}
	}
	slices.Sort(actions)
	return slices.Compact(actions)
}

func (s Stack) decode(t T, resource string, into any) {
	t.Helper()
	if s.Refused != "" {
		t.Fatalf("the template refuses these parameters: %s", s.Refused)
	}
	data, err := json.Marshal(s.Resources[resource].Properties)
	check(t, err)
	check(t, json.Unmarshal(data, into))
}
