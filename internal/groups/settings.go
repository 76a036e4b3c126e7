package groups

import "meraki-collector/internal/config"

// These report what the settings ask for, in the form that When and KeepsPrivate take.

func clientsOn(c *config.Config) bool          { return c.Clients.Enabled }
func portSeriesOn(c *config.Config) bool       { return c.Collectors.PortSeries != "none" }
func networkFilterOn(c *config.Config) bool    { return c.NetworkFilter.Active() }
func networkFilterOff(c *config.Config) bool   { return !c.NetworkFilter.Active() }
func eventsOn(c *config.Config) bool           { return c.Events.On() }
func clientIdentitiesOn(c *config.Config) bool { return c.Events.On() && c.Events.ClientIdentities }
func changeValuesOn(c *config.Config) bool     { return c.Events.On() && c.Events.ChangeValues }
