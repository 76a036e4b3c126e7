// Package table reads and writes testdata/meraki-api.yaml: the facts about
// Meraki's API that the groups' requests and row types are checked against.
package table

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// File is where the table is, from the root of the checkout.
const File = "testdata/meraki-api.yaml"

// A Table holds GET operations by their operation id.
type Table map[string]Operation

// An Operation is what one request may ask, and what its answer holds.
type Operation struct {
	Path string `yaml:"path"`
	// Query holds the parameters by the name that is sent, which for a list ends in "[]".
	Query  map[string]Parameter `yaml:"query,omitempty"`
	Answer *Schema              `yaml:"answer"`
}

// A Parameter is the type and the bounds of a query parameter, or of each value of a list.
type Parameter struct {
	Type         string   `yaml:"type"`
	Required     bool     `yaml:"required,omitempty"`
	Enum         []string `yaml:"enum,omitempty"`
	Min          *int     `yaml:"min,omitempty"`
	Max          *int     `yaml:"max,omitempty"`
	MaxItems     *int     `yaml:"maxItems,omitempty"`
	LookbackDays *int     `yaml:"lookbackDays,omitempty"`
}

// The types of schema that hold other values.
const (
	Array  = "array"
	Object = "object"
)

// A Schema is the type of a JSON value. In the file it looks like the value itself:
// a list of one item, a map of fields, or the name of a scalar type.
type Schema struct {
	Type   string
	Item   *Schema            // of an array; nil if the specification does not say
	Fields map[string]*Schema // of an object
}

// Parse reads a table. A key that it does not know is an error, so that a misspelt bound is not ignored.
func Parse(text []byte) (Table, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var table Table
	err := decoder.Decode(&table)
	return table, err
}

// Format returns the table as Parse reads it.
func (t Table) Format() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(t); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}

// MarshalYAML puts a parameter on one line.
func (p Parameter) MarshalYAML() (any, error) {
	type fields Parameter // without this method
	var node yaml.Node
	err := node.Encode(fields(p))
	node.Style = yaml.FlowStyle
	return &node, err
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Schema) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.MappingNode:
		s.Type = Object
		return node.Decode(&s.Fields)
	case node.Kind != yaml.SequenceNode:
		return node.Decode(&s.Type)
	case len(node.Content) > 1:
		return fmt.Errorf("line %d: a list shows the type of one item, not of %d", node.Line, len(node.Content))
	}
	s.Type = Array
	if len(node.Content) == 0 {
		return nil
	}
	return node.Content[0].Decode(&s.Item)
}

// MarshalYAML implements yaml.Marshaler.
func (s *Schema) MarshalYAML() (any, error) { return s.node(), nil }

// mostOnOneLine is how many scalars a list or a map may hold before it is spread over several lines.
const mostOnOneLine = 5

func (s *Schema) node() *yaml.Node {
	var node yaml.Node
	switch s.Type {
	case Array:
		node.Kind = yaml.SequenceNode
		if s.Item != nil {
			node.Content = append(node.Content, s.Item.node())
		}
	case Object:
		node.Kind = yaml.MappingNode
		for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
			node.Content = append(node.Content, textNode(name), s.Fields[name].node())
		}
	default:
		return textNode(s.Type)
	}
	if s.scalars() <= mostOnOneLine {
		node.Style = yaml.FlowStyle
	}
	return &node
}

// scalars counts the scalar types within a schema.
func (s *Schema) scalars() int {
	if s.Item != nil {
		return s.Item.scalars()
	}
	count := 0
	for _, field := range s.Fields {
		count += field.scalars()
	}
	return max(count, 1)
}

func textNode(text string) *yaml.Node {
	var node yaml.Node
	node.SetString(text)
	return &node
}
