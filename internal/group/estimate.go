package group

import (
	"slices"

	"meraki-collector/internal/inventory"
)

// An Estimate predicts a count for one target from the inventory alone.
type Estimate func(In) float64

// Fills names the families that a job fills, and predicts a target's series of each.
type Fills map[*Family]Estimate

// Evenly divides an estimate among families.
func Evenly(total Estimate, families ...*Family) Fills {
	fills := Fills{}
	for _, f := range families {
		fills[f] = func(in In) float64 { return total(in) / float64(len(families)) }
	}
	return fills
}

// AllFills returns what the job fills, however that was declared.
func (j *Job) AllFills() Fills {
	total := j.Series
	if total == nil && (j.Fills != nil || j.WritesNote.noteKind != nil) {
		return j.Fills
	}
	if total == nil {
		total = About(1) // a job that writes no note can only be there for its series
	}
	var families []*Family
	for _, g := range j.Groups() {
		families = append(families, g.Families...)
	}
	return Evenly(total, families...)
}

// About is the same for every target.
func About(n float64) Estimate { return func(In) float64 { return n } }

// PerPort is n for each port of a switch.
func PerPort(n float64) Estimate {
	return func(in In) float64 { return n * float64(in.Device.Ports()) }
}

// PerDevice is n for each device in the target network, or else in the
// organization; given products, for each device of those.
func PerDevice(n float64, products ...string) Estimate {
	return func(in In) float64 {
		devices := in.Inventory.Devices
		if in.Network != nil {
			devices = in.Network.Devices
		}
		return n * float64(countOf(devices, products))
	}
}

// Listed is the rows of an organization-wide listing with one for each device
// of these products, or of any. Filtered-out networks are listed too.
func Listed(products ...string) Estimate {
	return func(in In) float64 { return float64(countOf(in.Inventory.AllDevices, products)) }
}

func countOf(devices []*inventory.Device, products []string) int {
	count := 0
	for _, d := range devices {
		if len(products) == 0 || slices.Contains(products, d.Product) {
			count++
		}
	}
	return count
}
