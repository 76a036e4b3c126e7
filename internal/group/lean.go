package group

import (
	"fmt"
	"strings"

	"meraki-collector/internal/meraki/wire"
)

// An Omission is something that the lean set leaves out of a family, with the way to
// work it out from the rest. docs/metrics.md and the recording rules are made from these.
type Omission struct {
	Kind OmissionKind
	What string // in words, for the docs
	Expr string // PromQL over the lean set
	// Label and Value, if set, are a label that the series have and Expr does not give.
	Label, Value string
}

// An OmissionKind says how much of a family an Omission covers.
type OmissionKind int

// The kinds.
const (
	SomeSeries  OmissionKind = iota // the family's emit leaves them out, with Out.Implied
	WholeFamily                     // never wanted, so its emit need do nothing
	Zeros                           // as SomeSeries, but not worth a recording rule
)

// LeanOmits declares what the lean set leaves out of the family.
func (m Metric[L]) LeanOmits(omissions ...Omission) Metric[L] {
	m.Omissions = append(m.Omissions, omissions...)
	return m
}

// InSet reports whether the lean set, or else the full one, has any of the family.
func (f *Family) InSet(lean bool) bool {
	if !lean {
		return true
	}
	for _, o := range f.Omissions {
		if o.Kind == WholeFamily {
			return false
		}
	}
	return true
}

// RateOf omits a family that is another's count over a fixed window.
func RateOf(count *Family, seconds int) Omission {
	return Omission{Kind: WholeFamily, What: "All of it", Expr: fmt.Sprintf("%s / %d", count.Restored(), seconds)}
}

// TotalOf omits the series of a family whose label is "total", which are the sum of two others.
func TotalOf(f *Family, label, first, second string) Omission {
	return Omission{
		Kind: SomeSeries, What: "The total of both directions", Label: label, Value: "total",
		Expr: fmt.Sprintf("%[1]s{%[2]s=%[3]q} + ignoring (%[2]s) %[1]s{%[2]s=%[4]q}", f.Name, label, first, second),
	}
}

// PromQL returns an expression for the omitted series, with all of their labels.
func (o Omission) PromQL() string {
	if o.Label == "" {
		return o.Expr
	}
	return fmt.Sprintf(`label_replace(%s, %q, %q, "", "")`, o.Expr, o.Label, o.Value)
}

// Restored returns PromQL for the family's series in the lean set, and those that recording rules would add.
func (f *Family) Restored() string {
	parts := []string{f.Name}
	for _, o := range f.Omissions {
		if o.Kind == SomeSeries {
			parts = append(parts, o.PromQL())
		}
	}
	if len(parts) == 1 {
		return f.Name
	}
	return "(" + strings.Join(parts, " or ") + ")"
}

// IfLean is one estimate for the lean set, and another for the full one.
func IfLean(lean, full Estimate) Estimate {
	return func(in In) float64 {
		if in.Config.Cardinality.Lean() {
			return lean(in)
		}
		return full(in)
	}
}

// Implied returns a value, or none if the set is lean and the value follows from other series.
// The family must declare that with LeanOmits.
func (o *Out) Implied(value wire.Num, follows bool) wire.Num {
	return value.If(!o.Lean || !follows)
}
