package groups

import (
	"math/bits"
	"net/url"
	"slices"
	"strconv"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
)

// This file holds what the switch groups share to follow COLLECTORS__PORT_SERIES.

func msAnyPorts(c *config.Config) bool      { return c.Collectors.PortSeries != "none" }
func msConnectedOnly(c *config.Config) bool { return c.Collectors.PortSeries == "connected" }

// msPerConnectedPort is n series for each port that sizing assumes to be in use:
// the few that the switch was put there for, and half of the rest.
func msPerConnectedPort(n float64) group.Estimate {
	const few = 3
	return func(in group.In) float64 { return n * (few + float64(in.Device.Ports()-few)/2) }
}

// msPerKeptPort is n series for each port that the setting keeps.
func msPerKeptPort(n float64) group.Estimate {
	return func(in group.In) float64 {
		if msConnectedOnly(in.Config) {
			return msPerConnectedPort(n)(in)
		}
		return group.PerPort(n)(in)
	}
}

// An msPortSet is port ids in a few bytes: nearly all are small numbers.
type msPortSet struct {
	Numbered uint64   `json:"n,omitzero"`  // a bit each
	Named    []string `json:"s,omitempty"` // module ports, such as 1_MA-MOD-4X10G_2
}

// msPortBit returns 0 for an id that has no bit.
func msPortBit(id string) uint64 {
	if len(id) == 0 || len(id) > 2 || id[0] == '0' {
		return 0
	}
	n, err := strconv.ParseUint(id, 10, 6)
	if err != nil {
		return 0
	}
	return 1 << n
}

func (s *msPortSet) add(id string) {
	if bit := msPortBit(id); bit != 0 {
		s.Numbered |= bit
	} else {
		s.Named = append(s.Named, id)
	}
}

func (s *msPortSet) has(id string) bool {
	return s.Numbered&msPortBit(id) != 0 || slices.Contains(s.Named, id)
}

func (s *msPortSet) ids() []string {
	var ids []string
	for rest := s.Numbered; rest != 0; rest &= rest - 1 {
		ids = append(ids, strconv.Itoa(bits.TrailingZeros64(rest)))
	}
	return append(ids, s.Named...)
}

// msConnectedNote is left, by serial, only when connected ports alone are kept.
var msConnectedNote = group.NewNote[msPortSet]()

// msKeptPorts returns the test of whether a port of the target switch gets
// series. Until its status is known every port does, so that a failing status
// call blinds nothing else.
func msKeptPorts(in group.In) func(id string) bool {
	if msConnectedOnly(in.Config) {
		if connected, ok := msConnectedNote.Get(in, in.Key); ok {
			return connected.has
		}
	}
	return func(id string) bool { return id != "" }
}

// msPollPorts is PollShared for an emit that calls msKeptPorts. It declares two
// variants, so that port status is polled for the job's sake only when it matters.
func msPollPorts[Row any](job group.Job, owner func(Row) string, emit func(group.In, []Row, *group.Out)) []*group.Job {
	variant := func(connectedOnly bool, needs ...group.Topic) *group.Job {
		v := job
		v.When = func(c *config.Config) bool {
			return msConnectedOnly(c) == connectedOnly && (job.When == nil || job.When(c))
		}
		v.Needs = slices.Concat(job.Needs, needs)
		return group.PollShared(v, owner, emit)
	}
	return []*group.Job{variant(false), variant(true, msConnectedNote.Topic)}
}

// msSwitches includes those that are down: their ports are still listed.
var msSwitches = group.Devices(inventory.Switch).Assigned()

var msLastHour = url.Values{"timespan": {"3600"}}
