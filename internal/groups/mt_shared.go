package groups

import (
	"github.com/go-json-experiment/json"

	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

type sensorMetricLabels struct {
	networkLabels
	Metric string `label:"metric"`
}

// A sensorAlertCount is a number or, as for noise, an object of numbers.
type sensorAlertCount struct {
	total wire.Num
	parts map[string]wire.Num
}

func (c *sensorAlertCount) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, &c.parts) != nil {
		return c.total.UnmarshalJSON(raw)
	}
	for _, part := range c.parts {
		c.total = c.total.PlusKnown(part)
	}
	return nil
}

// sensorsQuiet returns the Steady of a job that counts sensor alerts, and notes
// whether it found any. Without a profile or a sensor nothing can raise one, so
// zeros hold until the network's configuration or devices change.
func sensorsQuiet(alerting group.Note[bool]) func(group.In) bool {
	return func(in group.In) bool {
		if found, ok := alerting.Get(in, in.Key); !ok || found {
			return false
		}
		profiles, ok := sensorProfilesNote.Fresh(in, in.Key)
		return ok && profiles == 0 || in.Network.Count(inventory.Sensor) == 0
	}
}

const (
	sensorQuietShare   = 0.1
	sensorAlertMetrics = 16
)
