package series

import (
	"strconv"
	"strings"
)

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// String renders the set as Prometheus text, braces included, or "" if it is empty.
func (l Labels) String() string { return string(l.AppendText(nil)) }

// AppendText appends what String returns.
func (l Labels) AppendText(text []byte) []byte {
	if l == "" {
		return text
	}
	// Three searches for a byte are quicker than one for any of them.
	if s := string(l); strings.Contains(s, `\`) || strings.Contains(s, `"`) || strings.Contains(s, "\n") {
		l = Labels(labelEscaper.Replace(s))
	}
	lead := byte('{')
	for name, value := range l.All() {
		text = append(append(append(text, lead), name...), `="`...)
		text = append(append(text, value...), '"')
		lead = ','
	}
	return append(text, '}')
}

// AppendLine appends a line of Prometheus text. The labels come rendered, as
// many samples share them.
func AppendLine(text []byte, name string, labels []byte, value float64) []byte {
	text = append(append(append(text, name...), labels...), ' ')
	if whole := int64(value); float64(whole) == value {
		text = strconv.AppendInt(text, whole, 10)
	} else {
		text = strconv.AppendFloat(text, value, 'g', -1, 64)
	}
	return append(text, '\n')
}

// String renders the sample as a line of Prometheus text, without the newline.
func (s Sample) String() string {
	return strings.TrimSuffix(string(AppendLine(nil, s.Name, s.Labels.AppendText(nil), s.Value)), "\n")
}
