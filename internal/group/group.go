// Package group defines what an endpoint group is.
//
// A Group is what users name in settings. It has metric families, and jobs that
// fill them. A Job is one API operation, or one derivation, over a Scope of
// targets. Each series belongs to one target of one job, and is replaced or
// ended with it. Jobs tell each other what they have learnt through notes.
//
// Nothing here does I/O or reads a clock.
package group

import (
	"time"

	"meraki-collector/internal/config"
)

// Priority orders groups when the budget is short; 1 goes first.
type Priority int

// The first two never stretch.
const (
	Availability Priority = 1 + iota
	Health
	Performance
	Configuration
)

// A Collector is a set of groups that one setting switches.
type Collector struct {
	Name  string // in settings
	Label string // in the collector's own metrics
}

// The collectors. Shared groups have no switch.
var (
	Alerts        = Collector{"alerts", "AlertsCollector"}
	Clients       = Collector{"clients", "ClientsCollector"}
	Config        = Collector{"config", "ConfigCollector"}
	Device        = Collector{"device", "DeviceCollector"}
	Insight       = Collector{"insight", "InsightCollector"}
	NetworkHealth = Collector{"networkhealth", "NetworkHealthCollector"}
	Organization  = Collector{"organization", "OrganizationCollector"}
	Sensor        = Collector{"mtsensor", "MTSensorCollector"}
	SensorAlerts  = Collector{"mtsensoralerts", "MTSensorAlertsCollector"}
	Shared        = Collector{"", "InventoryCollector"}
)

// A Group is the unit of scheduling settings: profiles, pins and stretching.
type Group struct {
	Name      string
	Priority  Priority
	Floor     time.Duration // the shortest interval worth polling at
	Collector Collector
	When      func(*config.Config) bool // a further switch; nil means on

	Families []*Family // added by Gauge
	Jobs     []*Job    // added by Poll and Derive
}
