package status

import (
	"fmt"
	"slices"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/telemetry"
)

func (s *State) whyDevice(subject string, device *inventory.Device) Answer {
	if s.view.Inventory.Device(device.Serial) == nil {
		return answer(subject, FilteredOut, "is filtered out: it is in %s, which the network filter does not select", s.networkOf(device))
	}
	e := s.targetEvidence(func(target group.Target) bool { return target.Key == device.Serial })
	if obstacle, found := s.targetObstacle(subject, e); found {
		return obstacle
	}
	in := group.In{View: s.view}
	if !in.Reachable(device.Serial) {
		status, _ := group.StatusNote.Fresh(in, device.Serial)
		return answer(subject, Fine, "is %s, so it is not asked for telemetry; it has %s", status, e)
	}
	return coverage(subject, e)
}

// networkOf names a device's network, for use in a sentence.
func (s *State) networkOf(device *inventory.Device) string {
	for _, network := range s.view.Inventory.AllNetworks {
		if network.ID == device.NetworkID {
			return fmt.Sprintf("network %q (%s)", network.Name, network.ID)
		}
	}
	return "no network"
}

func (s *State) whyNetwork(subject string, network *inventory.Network) Answer {
	if !network.Selected {
		return answer(subject, FilteredOut, "is filtered out: the network filter does not select it")
	}
	e := s.targetEvidence(func(target group.Target) bool {
		isOfNetwork := target.Network != nil && target.Network.ID == network.ID
		isOfItsDevice := target.Device != nil && target.Device.NetworkID == network.ID
		return isOfNetwork || isOfItsDevice
	})
	if obstacle, found := s.targetObstacle(subject, e); found {
		return obstacle
	}
	return coverage(subject, e)
}

// targetObstacle is obstacle for a device or a network, some of whose families the series budget can leave out.
func (s *State) targetObstacle(subject string, e evidence) (Answer, bool) {
	var leftOut []string
	for _, part := range s.report.LeftOut {
		if part.Family == group.DeviceUp && !e.deviceUpDropped { // it is left out only for other devices
			continue
		}
		if slices.Contains(e.possibleFamilies, part.Family) {
			leftOut = append(leftOut, part.Family)
		}
	}
	if slices.Contains(leftOut, group.DeviceUp) {
		e.dropped = 0 // these series were dropped for the series budget, not by a cap
	}
	if obstacle, found := s.obstacle(subject, e); found {
		return obstacle, true
	}
	if len(leftOut) == 0 {
		return Answer{}, false
	}
	return s.partlyLeftOut(subject, e, leftOut), true
}

// coverage answers for a device or a network that meets no obstacle, and names any groups that do not cover it.
func coverage(subject string, e evidence) Answer {
	switch {
	case len(e.outsideProfile) > 0:
		return answer(subject, NotInProfile, "has %s, but none from %s: not in the %s profile",
			e, telemetry.FirstFew(e.outsideProfile), e.profile)
	case len(e.absent) > 0:
		return answer(subject, Unsupported, "has %s, but none from %s: not supported there", e, telemetry.FirstFew(e.absent))
	}
	return answer(subject, Fine, "is fine: it has %s", e)
}
