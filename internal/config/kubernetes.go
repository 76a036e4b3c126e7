package config

import "regexp"

// Kubernetes gives every pod variables that are named after each Service of its namespace. Those of
// one called meraki-exporter, or meraki-exporter-something, start with our prefix.
var (
	serviceVariable = regexp.MustCompile(
		`^([A-Z0-9]+_)*(SERVICE_HOST|SERVICE_PORT(_[A-Z0-9]+)*|PORT_\d+_(TCP|UDP|SCTP)(_ADDR|_PORT|_PROTO)?)$`)
	// A mistyped setting can end in PORT too, so this one is told by its value as well.
	servicePort    = regexp.MustCompile(`^([A-Z0-9]+_)*PORT$`)
	serviceAddress = regexp.MustCompile(`^(tcp|udp|sctp)://`)
)

func setByKubernetes(name, value string) bool {
	return serviceVariable.MatchString(name) || (servicePort.MatchString(name) && serviceAddress.MatchString(value))
}
