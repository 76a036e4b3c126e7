package series

import (
	"slices"
	"strings"

	"meraki-collector/internal/ledger/packed"
)

// labelColumns stores label sets as the rows of a table, with a column for each label name.
type labelColumns struct {
	rows    int
	names   []string
	columns []*packed.ColumnWriter // by name; any more are empty, and kept for their memory
	schemas packed.ColumnWriter    // the names that each row has

	lastRow      []storedLabel
	knownSchemas []string
}

type storedLabel struct {
	name   string
	text   string // as Labels has it: the name, the value and their separators
	column *packed.ColumnWriter
}

// add appends a row. It nearly always has the names of the row before, and most of its values.
func (t *labelColumns) add(set Labels) {
	sameNames := t.rows > 0
	nth := 0
	for rest := string(set); rest != ""; nth++ {
		if nth < len(t.lastRow) && strings.HasPrefix(rest, t.lastRow[nth].text) {
			t.lastRow[nth].column.Repeat()
			rest = rest[len(t.lastRow[nth].text):]
			continue
		}
		name, value, after := cutLabel(rest)
		if nth == len(t.lastRow) || t.lastRow[nth].name != name {
			t.lastRow = append(t.lastRow[:nth], storedLabel{name: name, column: t.column(name)})
			sameNames = false
		}
		t.lastRow[nth].text = rest[:len(rest)-len(after)]
		t.lastRow[nth].column.Add(value)
		rest = after
	}
	t.rows++
	if sameNames && nth == len(t.lastRow) {
		t.schemas.Repeat()
		return
	}
	t.lastRow = t.lastRow[:nth]
	t.schemas.Add(t.lastSchema())
}

// lastSchema joins the last row's names. A table has few such lists, so each is allocated once.
func (t *labelColumns) lastSchema() string {
	joined := make([]byte, 0, 256)
	for _, label := range t.lastRow {
		joined = append(append(joined, label.name...), separator...)
	}
	for _, known := range t.knownSchemas {
		if known == string(joined) {
			return known
		}
	}
	t.knownSchemas = append(t.knownSchemas, string(joined))
	return t.knownSchemas[len(t.knownSchemas)-1]
}

func (t *labelColumns) column(name string) *packed.ColumnWriter {
	i := slices.Index(t.names, name)
	if i < 0 {
		i = len(t.names)
		t.names = append(t.names, name)
	}
	if i == len(t.columns) {
		t.columns = append(t.columns, &packed.ColumnWriter{})
	}
	return t.columns[i]
}

func (t *labelColumns) writeTo(w *packed.Writer) {
	w.Count(len(t.names))
	for i, name := range t.names {
		w.Text(name)
		w.Column(t.columns[i])
	}
	w.Count(t.rows)
	w.Column(&t.schemas)
}

// reset keeps the memory of a few columns, which is all that most tables need.
func (t *labelColumns) reset() {
	const keptColumns = 8
	columns := slices.Clone(t.columns[:min(len(t.columns), keptColumns)])
	for _, c := range columns {
		c.Reset()
	}
	t.schemas.Reset()
	*t = labelColumns{columns: columns, schemas: t.schemas}
}
