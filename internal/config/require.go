package config

import (
	"fmt"
)

// RequireKey returns an error unless there is an API key or a place to read one from.
func (c Config) RequireKey() error {
	if c.Meraki.APIKey == "" && c.Meraki.APIKeySecret == "" {
		return fmt.Errorf("no Meraki API key: set %[1]sMERAKI__API_KEY, or %[1]sMERAKI__API_KEY_SECRET if it is stored in AWS",
			prefix)
	}
	return nil
}

// receiverFields lists the URL of each kind of receiver that series can be sent to.
func (c *Config) receiverFields() []*Secret { return []*Secret{&c.RemoteWrite.URL, &c.OTLP.URL} }

// ReceiverURLs returns the URLs that series are sent to.
func (c Config) ReceiverURLs() []Secret {
	var urls []Secret
	for _, field := range c.receiverFields() {
		if *field != "" {
			urls = append(urls, *field)
		}
	}
	return urls
}

// UnsetReceivers leaves no receiver for series or events to be sent to.
func (c *Config) UnsetReceivers() {
	for _, field := range c.receiverFields() {
		*field = ""
	}
	c.Events.OTLP.URL = ""
}

// HasReceiver reports whether there is somewhere to send series.
func (c Config) HasReceiver() bool { return len(c.ReceiverURLs()) > 0 }

// RequireReceiver returns an error unless there is somewhere to send series.
func (c Config) RequireReceiver() error {
	if c.HasReceiver() {
		return nil
	}
	if c.Events.OTLP.URL != "" {
		return fmt.Errorf("no receiver for series, as OTLP takes only events: add metrics to %[1]sOTLP__SIGNALS, or set %[1]sREMOTE_WRITE__URL",
			prefix)
	}
	return fmt.Errorf("no receiver: set %[1]sREMOTE_WRITE__URL to a Prometheus remote-write endpoint, or %[1]sOTLP__ENDPOINT",
		prefix)
}
