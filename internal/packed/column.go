package packed

// A column of strings stores each distinct one once, and a code for each row.
const (
	codeSame  = iota // as the row before
	codeNew          // the next string of the dictionary, not used yet
	codeNext         // the dictionary entry after the one of the row before
	codeIndex        // and above: a dictionary entry
)

// A ColumnWriter collects a column of strings.
type ColumnWriter struct {
	codes, dictionary Writer
	indexes           map[string]int
	last              string
	lastIndex         int
}

// Add appends a row.
func (c *ColumnWriter) Add(s string) {
	if c.indexes == nil {
		c.indexes = map[string]int{}
	} else if s == c.last {
		c.codes.Count(codeSame)
		return
	}
	index, known := c.indexes[s]
	switch {
	case !known:
		index = len(c.indexes)
		c.indexes[s] = index
		c.codes.Count(codeNew)
		c.dictionary.Text(s)
	case index == c.lastIndex+1:
		c.codes.Count(codeNext)
	default:
		c.codes.Count(codeIndex + index)
	}
	c.last, c.lastIndex = s, index
}

// Column appends a finished column.
func (w *Writer) Column(c *ColumnWriter) {
	w.Bytes(c.codes)
	w.Bytes(c.dictionary)
}

// A ColumnReader yields a column's rows. Equal rows share their memory.
type ColumnReader struct {
	codes, dictionary *Reader
	strings           []string
	index             int
}

// Column starts reading a column.
func (r *Reader) Column() *ColumnReader {
	return &ColumnReader{codes: r.Section(), dictionary: r.Section()}
}

// Next returns the next row.
func (c *ColumnReader) Next() string {
	switch code := c.codes.Uint(); code {
	case codeSame:
	case codeNew:
		c.index, c.strings = len(c.strings), append(c.strings, c.dictionary.Text())
	case codeNext:
		c.index++
	default:
		c.index = int(min(code-codeIndex, uint64(len(c.strings))))
	}
	if c.index >= len(c.strings) {
		c.codes.Fail()
		return ""
	}
	return c.strings[c.index]
}
