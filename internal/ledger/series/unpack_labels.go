package series

import (
	"strings"

	"meraki-collector/internal/ledger/packed"
)

// A labelTable reads what labelColumns wrote.
type labelTable struct {
	rows    int
	columns map[string]*packed.ColumnReader
	schemas *packed.ColumnReader
}

func readLabelTable(r *packed.Reader) labelTable {
	t := labelTable{columns: map[string]*packed.ColumnReader{}}
	for range r.Count() {
		name := r.Text()
		t.columns[name] = r.Column()
	}
	t.rows = r.Count()
	t.schemas = r.Column()
	return t
}

// A labelFormat is a way to write a label: what follows its name and its value, and how the value is escaped.
type labelFormat struct {
	afterName, afterValue string
	escape                func(string) string
}

var packedFormat = labelFormat{afterName: separator, afterValue: separator, escape: func(value string) string { return value }}

// A formattedColumn keeps the text of its last label, which the next row nearly always shares.
type formattedColumn struct {
	name   string
	values *packed.ColumnReader
	value  string
	text   []byte
}

// format calls yield with the labels of each row in turn, or with nothing if the row is not needed. The bytes are reused.
func (t labelTable) format(needed []bool, s labelFormat, yield func([]byte)) {
	bySchema := map[string][]formattedColumn{}
	var schema string
	var columns []formattedColumn
	var set []byte
	for _, wanted := range needed {
		next := t.schemas.Next()
		if next != schema {
			schema = next
			if bySchema[schema] == nil {
				bySchema[schema] = t.columnsOf(schema)
			}
			columns = bySchema[schema]
		}
		set = set[:0]
		for i := range columns {
			c := &columns[i]
			value := c.values.Next()
			if !wanted || value == "" {
				continue
			}
			if value != c.value {
				c.value = value
				c.text = append(append(c.text[:0], c.name...), s.afterName...)
				c.text = append(append(c.text, s.escape(value)...), s.afterValue...)
			}
			set = append(set, c.text...)
		}
		yield(set)
	}
}

func (t labelTable) columnsOf(schema string) []formattedColumn {
	var columns []formattedColumn
	for name := range strings.SplitSeq(schema, separator) {
		if values := t.columns[name]; values != nil {
			columns = append(columns, formattedColumn{name: name, values: values})
		}
	}
	return columns
}
