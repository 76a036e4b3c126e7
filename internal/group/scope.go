package group

import (
	"slices"

	"meraki-collector/internal/inventory"
)

// A Scope lists a job's targets. A target that leaves the scope has its series ended.
type Scope struct {
	list func(*View) []Target
	// assume stands in for list when there are no notes to consult: the
	// candidates, and how many targets each is expected to give.
	assume    func(*View) ([]Target, float64)
	reachable bool
}

func newScope(list func(*View) []Target) Scope {
	return Scope{list: list, assume: func(v *View) ([]Target, float64) { return list(v), 1 }}
}

// Targets returns the targets in a stable order, a network's together.
func (s Scope) Targets(v *View) []Target { return s.list(v) }

// Org is the organization; given products, only if it has a device of one of them.
func Org(products ...string) Scope {
	return newScope(func(v *View) []Target {
		if len(products) > 0 && !slices.ContainsFunc(products, func(p string) bool { return len(v.Inventory.Of(p)) > 0 }) {
			return nil
		}
		return []Target{{Key: OrgKey}}
	})
}

// Networks is every selected network; given products, those set up for one of them.
func Networks(products ...string) Scope {
	return newScope(func(v *View) []Target {
		var targets []Target
		for _, n := range v.Inventory.Networks {
			if len(products) == 0 || slices.ContainsFunc(products, n.Has) {
				targets = append(targets, Target{Key: n.ID, Network: n})
			}
		}
		return targets
	})
}

// NetworksHolding is the selected networks with at least this many devices of a product.
func NetworksHolding(atLeast int, product string) Scope {
	return Networks().Where(func(in In) bool { return in.Network.Count(product) >= atLeast })
}

// Devices is every selected device; given products, the devices of those.
func Devices(products ...string) Scope {
	return newScope(func(v *View) []Target {
		devices := v.Inventory.Devices
		if len(products) > 0 {
			devices = nil
			for _, product := range products {
				devices = append(devices, v.Inventory.Of(product)...)
			}
		}
		targets := make([]Target, len(devices))
		for i, d := range devices {
			targets[i] = Target{Key: d.Serial, Network: v.Inventory.Network(d.NetworkID), Device: d}
		}
		return targets
	})
}

func keepIf(v *View, targets []Target, keep func(In) bool) []Target {
	return slices.DeleteFunc(targets, func(t Target) bool { return !keep(In{View: v, Target: t}) })
}

// Where narrows the scope by the inventory or the settings.
func (s Scope) Where(keep func(In) bool) Scope {
	list, assume := s.list, s.assume
	s.list = func(v *View) []Target { return keepIf(v, list(v), keep) }
	s.assume = func(v *View) ([]Target, float64) {
		targets, each := assume(v)
		return keepIf(v, targets, keep), each
	}
	return s
}

// WhereNoted narrows the scope by notes, which the job must list in Needs.
// Sizing assumes that the given share of targets is kept.
func (s Scope) WhereNoted(share float64, keep func(In) bool) Scope {
	list := s.list
	s.list = func(v *View) []Target { return keepIf(v, list(v), keep) }
	return s.times(share)
}

// Items replaces each target with the distinct, non-empty items that notes show
// within it. Sizing assumes the typical number.
func (s Scope) Items(typical float64, items func(In) []string) Scope {
	list := s.list
	s.list = func(v *View) []Target {
		var targets []Target
		for _, t := range list(v) {
			for _, item := range slices.Compact(slices.Sorted(slices.Values(items(In{View: v, Target: t})))) {
				if item != "" {
					targets = append(targets, Target{t.Key + "/" + item, t.Network, t.Device, item})
				}
			}
		}
		return targets
	}
	return s.times(typical)
}

// typicalReachable is the share of devices that sizing assumes to be up.
const typicalReachable = 0.96

// Reachable keeps the devices worth asking for telemetry: assigned to a network,
// and not known to be offline or dormant.
func (s Scope) Reachable() Scope {
	s.reachable = true
	return s.Assigned().WhereNoted(typicalReachable, func(in In) bool { return in.Reachable(in.Device.Serial) })
}

// Assigned keeps the devices that are in a network; calls about any other answer 404.
func (s Scope) Assigned() Scope { return s.Where(func(in In) bool { return in.Network != nil }) }

func (s Scope) times(factor float64) Scope {
	assume := s.assume
	s.assume = func(v *View) ([]Target, float64) {
		targets, each := assume(v)
		return targets, each * factor
	}
	return s
}

// Assume returns the candidates for sizing, and how many targets each stands for.
func (s Scope) Assume(v *View) ([]Target, float64) { return s.assume(v) }

// An Estimate predicts a count for one target from the inventory alone.
type Estimate func(In) float64

// About is the same for every target.
func About(n float64) Estimate { return func(In) float64 { return n } }

// PerPort is n for each port of a switch.
func PerPort(n float64) Estimate {
	return func(in In) float64 { return n * float64(in.Device.Ports()) }
}

// PerNetwork is n for each selected network of the organization.
func PerNetwork(n float64) Estimate {
	return func(in In) float64 { return n * float64(len(in.Inventory.Networks)) }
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
