package group

import (
	"math/bits"
	"slices"
	"strconv"
)

// A PortSelection says how much of a family is wanted. Only a family with detail about
// each switch port can be wanted in part.
type PortSelection int

// The selections, from the narrowest.
const (
	Unwanted PortSelection = iota
	UplinksOnly
	ConnectedOnly
	AllPorts
)

// Narrowed reports whether some ports are wanted and others are not.
func (r PortSelection) Narrowed() bool { return r == UplinksOnly || r == ConnectedOnly }

// PerPort reports whether the family has a series for each switch port.
func (f *Family) PerPort() bool { return f.portField != nil }

// PortDetail reports whether the family can be narrowed to some of a switch's ports.
func (f *Family) PortDetail() bool { return f.PerPort() && !f.everyPort }

// ForEveryPort declares a family that is never narrowed to some of the ports.
func (m Metric[L]) ForEveryPort() Metric[L] {
	m.everyPort = true
	return m
}

// PortsNote says, by serial, which of a switch's ports are in use.
var PortsNote = NewNote[Ports]()

// Ports is what a switch's status says of its ports.
type Ports struct {
	Connected PortSet `json:",inline"`
	Uplinks   PortSet `json:"uplinks,omitzero"`
}

// Within reports whether a selection includes a port. Until the status is known, p is nil.
// Every port then counts as connected, so that a failing status call blinds nothing else;
// but none counts as an uplink, since that would multiply the series.
func (p *Ports) Within(selection PortSelection, id string) bool {
	switch selection {
	case UplinksOnly:
		return p != nil && p.Uplinks.Has(id)
	case ConnectedOnly:
		return p == nil || p.Connected.Has(id)
	}
	return selection == AllPorts
}

// PortsOf returns the last known ports of a switch, or nil.
func (v *View) PortsOf(serial string) *Ports {
	ports, known := PortsNote.Get(In{View: v}, serial)
	if !known {
		return nil
	}
	return &ports
}

// A PortSet is port ids in a few bytes: nearly all are small numbers.
type PortSet struct {
	Numbered uint64   `json:"n,omitzero"`  // a bit each
	Named    []string `json:"s,omitempty"` // module ports, such as 1_MA-MOD-4X10G_2
}

// portBit returns 0 for an id that has no bit.
func portBit(id string) uint64 {
	if len(id) == 0 || len(id) > 2 || id[0] == '0' {
		return 0
	}
	n, err := strconv.ParseUint(id, 10, 6)
	if err != nil {
		return 0
	}
	return 1 << n
}

// Add puts a port in the set.
func (s *PortSet) Add(id string) {
	if bit := portBit(id); bit != 0 {
		s.Numbered |= bit
	} else {
		s.Named = append(s.Named, id)
	}
}

// Has reports whether a port is in the set.
func (s *PortSet) Has(id string) bool {
	return s.Numbered&portBit(id) != 0 || slices.Contains(s.Named, id)
}

// IDs lists the ports, the numbered ones first.
func (s *PortSet) IDs() []string {
	var ids []string
	for rest := s.Numbered; rest != 0; rest &= rest - 1 {
		ids = append(ids, strconv.Itoa(bits.TrailingZeros64(rest)))
	}
	return append(ids, s.Named...)
}
